//! A [`Device`] that is another one with something wrong with it.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use hashgrove_core::gpu::{
    BufferId, Copies, Device, DeviceError, DeviceErrorKind, DeviceInfo, Kernel, KernelReport, Limits, Plan,
    Stream,
};

/// What goes wrong with a chunk.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// One bit changes in this word of the results. A negative index counts from their end.
    FlipBit(isize),
    /// The last block of this launch never runs.
    LoseBlock(usize),
    /// The device reports a failure.
    Fail,
}

/// Whether the chunk with this number and plan has the fault.
type Trigger = dyn Fn(usize, &Plan) -> bool + Send + Sync;

/// The device.
pub struct Faulty {
    inner: Arc<dyn Device>,
    info: DeviceInfo,
    fault: Option<(Fault, Box<Trigger>)>,
    chunks: AtomicUsize,
    /// What other programs have left of its memory.
    pub free_bytes: AtomicUsize,
    compiles: bool,
}

impl Faulty {
    /// Has `fault` in the chunks with these numbers. Chunk 0 is a new engine's known-answer test.
    pub fn new(inner: Arc<dyn Device>, fault: Fault, chunks: Range<usize>) -> Self {
        Self {
            fault: Some((fault, Box::new(move |chunk, _| chunks.contains(&chunk)))),
            ..Self::with_limits(inner, |_| {})
        }
    }

    /// Has `fault` in every plan that `is_affected`.
    pub fn whenever(
        inner: Arc<dyn Device>,
        fault: Fault,
        is_affected: impl Fn(&Plan) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self {
            fault: Some((fault, Box::new(move |_, plan| is_affected(plan)))),
            ..Self::with_limits(inner, |_| {})
        }
    }

    /// Has no fault, but fails a plan that is past the limits that `change` leaves.
    pub fn with_limits(inner: Arc<dyn Device>, change: impl FnOnce(&mut Limits)) -> Self {
        let mut info = inner.info().clone();
        change(&mut info.limits);
        Self {
            inner,
            info,
            fault: None,
            chunks: AtomicUsize::new(0),
            free_bytes: usize::MAX.into(),
            compiles: true,
        }
    }

    /// Says that it has so many multiprocessors, and so is that fast.
    pub fn sized(mut self, multiprocessors: usize) -> Self {
        self.info.multiprocessors = multiprocessors;
        self
    }

    /// Its compiler fails.
    pub fn without_compiler(self) -> Self {
        Self { compiles: false, ..self }
    }

    /// How many chunks it has started.
    pub fn chunks(&self) -> usize {
        self.chunks.load(Ordering::Relaxed)
    }
}

impl Device for Faulty {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn compile(&self, kernel: &Kernel) -> Result<KernelReport, DeviceError> {
        if self.compiles { self.inner.compile(kernel) } else { Err(DeviceError::new("the compiler crashed")) }
    }

    fn open_stream(&self, largest: &Plan) -> Result<Box<dyn Stream + '_>, DeviceError> {
        let limits = &self.info.limits;
        let sizes = || largest.buffers.iter().map(|buffer| buffer.bytes());
        if sizes().sum::<usize>() > limits.memory_bytes
            || sizes().any(|bytes| bytes > limits.buffer_bytes)
            || largest.launches.iter().any(|launch| launch.blocks > limits.blocks)
        {
            return Err(DeviceError::new("the plan is past a limit"));
        }
        if sizes().sum::<usize>() > self.free_bytes.load(Ordering::Relaxed) {
            return Err(DeviceError::new("out of memory").of_kind(DeviceErrorKind::OutOfMemory));
        }
        Ok(Box::new(FaultyStream {
            device: self,
            inner: self.inner.open_stream(largest)?,
            word_to_flip: None,
            flipped: Vec::new(),
        }))
    }
}

struct FaultyStream<'a> {
    device: &'a Faulty,
    inner: Box<dyn Stream + 'a>,
    word_to_flip: Option<usize>,
    flipped: Vec<u32>,
}

impl Stream for FaultyStream<'_> {
    fn input(&mut self, buffer: BufferId) -> Result<&mut [u32], DeviceError> {
        self.inner.input(buffer)
    }

    fn output(&mut self, buffer: BufferId) -> Result<&[u32], DeviceError> {
        let words = self.inner.output(buffer)?;
        let Some(word) = self.word_to_flip.filter(|_| buffer == Plan::RESULTS) else { return Ok(words) };
        self.flipped = words.to_vec();
        self.flipped[word] ^= 1;
        Ok(&self.flipped)
    }

    fn start(&mut self, plan: &Plan, copies: Copies) -> Result<(), DeviceError> {
        let chunk = self.device.chunks.fetch_add(1, Ordering::Relaxed);
        let mut plan = plan.clone();
        self.word_to_flip = None;
        match self.device.fault.as_ref().filter(|(_, strikes)| strikes(chunk, &plan)).map(|fault| fault.0) {
            None => {}
            Some(Fault::Fail) => return Err(DeviceError::new("the device was lost")),
            Some(Fault::LoseBlock(launch)) => plan.launches[launch].blocks -= 1,
            Some(Fault::FlipBit(word)) => {
                self.word_to_flip = Some(word.rem_euclid(plan.words(Plan::RESULTS) as isize) as usize);
            }
        }
        self.inner.start(&plan, copies)
    }

    fn wait(&mut self) -> Result<(), DeviceError> {
        self.inner.wait()
    }

    fn time_launches(&mut self, plan: &Plan) -> Result<Vec<Duration>, DeviceError> {
        self.inner.time_launches(plan)
    }
}
