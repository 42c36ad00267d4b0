//! A [`Device`] that is another one with something wrong with it.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use hashgrove_core::gpu::{
    BufferId, Copies, Device, DeviceError, DeviceErrorKind, DeviceInfo, DeviceMemory, Kernel, KernelReport,
    LaneUse, Launch, LaunchId, Limits, Plan, Stream,
};

/// What goes wrong with a chunk.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// One bit changes in this word of the results, before any second pass is compared with them. A negative index counts
    /// from their end.
    FlipBit(isize),
    /// The same, and in that word of the second pass's results too.
    WeakSpot(isize),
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
    /// Whether its compiler waits.
    pub is_compiler_stalled: AtomicBool,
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
            is_compiler_stalled: false.into(),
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
        while self.is_compiler_stalled.load(Ordering::Relaxed) {
            std::thread::sleep(Duration::from_millis(1));
        }
        if self.compiles { self.inner.compile(kernel) } else { Err(DeviceError::new("the compiler crashed")) }
    }

    fn allocate(&self, bytes: usize) -> Result<Box<dyn DeviceMemory>, DeviceError> {
        self.inner.allocate(bytes)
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
        let mut largest = largest.clone();
        if let Some((Fault::FlipBit(_) | Fault::WeakSpot(_), _)) = self.fault {
            flip_on_device(&mut largest, &[Plan::RESULTS; 2], 0);
        }
        Ok(Box::new(FaultyStream {
            device: self,
            inner: self.inner.open_stream(&largest)?,
            added: 0..0,
            counters: Vec::new(),
        }))
    }
}

/// Changes one bit on the device.
pub fn flip_kernel() -> Kernel {
    Kernel::new("checks/flip_bit", 32, Vec::new())
}

/// The comparison with which `plan` ends, if it has a second pass.
fn comparison(plan: &Plan) -> Option<&Launch> {
    plan.launches.last().filter(|launch| launch.kernel.entry_point() == "compare_results")
}

/// Adds launches that flip a bit of `word` in each of `buffers`, after all but a comparison. Gives their places.
fn flip_on_device(plan: &mut Plan, buffers: &[BufferId], word: u32) -> Range<usize> {
    let comparison = comparison(plan).is_some().then(|| plan.launches.remove(plan.launches.len() - 1));
    let first = plan.launches.len();
    let flip = |&buffer| {
        let (buffers, arguments) = (vec![buffer], vec![word]);
        Launch {
            kernel: flip_kernel().into(),
            blocks: 1,
            work: 0,
            lane_use: LaneUse::FULL,
            buffers,
            arguments,
            after: Vec::new(),
        }
    };
    for launch in buffers.iter().map(flip).chain(comparison) {
        plan.launch(Launch { after: (0..plan.launches.len()).map(LaunchId).collect(), ..launch });
    }
    first..first + buffers.len()
}

struct FaultyStream<'a> {
    device: &'a Faulty,
    inner: Box<dyn Stream + 'a>,
    /// The launches that were added to the last plan, whose counters its owner must not see.
    added: Range<usize>,
    counters: Vec<u32>,
}

impl Stream for FaultyStream<'_> {
    fn input(&mut self, buffer: BufferId) -> Result<&mut [u32], DeviceError> {
        self.inner.input(buffer)
    }

    fn output(&mut self, buffer: BufferId) -> Result<&[u32], DeviceError> {
        let words = self.inner.output(buffer)?;
        if buffer != Plan::COUNTERS {
            return Ok(words);
        }
        self.counters = [&words[..self.added.start], &words[self.added.end..]].concat();
        Ok(&self.counters)
    }

    fn start(&mut self, plan: &Plan, copies: Copies) -> Result<(), DeviceError> {
        let chunk = self.device.chunks.fetch_add(1, Ordering::Relaxed);
        let mut plan = plan.clone();
        self.added = 0..0;
        match self.device.fault.as_ref().filter(|(_, strikes)| strikes(chunk, &plan)).map(|fault| fault.0) {
            None => {}
            Some(Fault::Fail) => return Err(DeviceError::new("the device was lost")),
            Some(Fault::LoseBlock(launch)) => plan.launches[launch].blocks -= 1,
            Some(fault @ (Fault::FlipBit(word) | Fault::WeakSpot(word))) => {
                let both = comparison(&plan).filter(|_| matches!(fault, Fault::WeakSpot(_)));
                let buffers = both.map_or(vec![Plan::RESULTS], |comparison| comparison.buffers.clone());
                let word = word.rem_euclid(plan.words(Plan::RESULTS) as isize);
                self.added = flip_on_device(&mut plan, &buffers, word as u32);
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
