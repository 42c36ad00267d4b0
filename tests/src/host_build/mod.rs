//! A [`Device`] that runs the CUDA kernels without a GPU, to test their indexing, layout and barriers.
//!
//! Plans run over poisoned memory. Each new one runs twice: forwards, and then with threads, blocks and independent
//! launches in the opposite order. The two runs must agree.

mod kernel;
mod memory;

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use hashgrove_core::gpu::{
    BufferId, Compiled, Copies, Device, DeviceError, DeviceInfo, DeviceMemory, Features, HostBuffer, Kernel,
    KernelReport, Plan, Role, Sink, Source, Stream,
};
use rand::RngExt;

use self::kernel::HostKernel;
pub use self::kernel::compiler;
use crate::sample;
use crate::trial::Missing;

/// Poison before and after each buffer, which must still be there afterwards.
const GUARD_WORDS: usize = 1024;

/// The device.
pub struct HostBuild {
    info: DeviceInfo,
    fault: Option<StageFault>,
    runs: AtomicUsize,
}

/// One bit that changes in what a launch has just written, so that the later stages compute on from a wrong value.
#[derive(Clone, Copy, Debug)]
pub struct StageFault {
    /// Which of the plans that the device runs, from 0.
    pub run: usize,
    /// Which of that plan's launches.
    pub launch: usize,
    /// It chooses the word, and so the item, and the bit.
    pub seed: u64,
}

impl HostBuild {
    /// All of CUDA's but its assembly language.
    pub const FEATURES: Features = Features { ptx: false, ..Features::CUDA };

    /// The device, if this machine can build for it.
    pub fn new() -> Result<Self, Missing> {
        if !cfg!(target_os = "linux") || compiler().arg("--version").output().is_err() {
            return Err(Missing::Tool("the host build of the kernels needs Linux and a C++ compiler".into()));
        }
        Ok(Self { info: crate::like_a_card(Self::FEATURES), fault: None, runs: AtomicUsize::new(0) })
    }

    /// The same device, with that one `fault`.
    pub fn with_fault(self, fault: StageFault) -> Self {
        Self { fault: Some(fault), ..self }
    }

    fn kernel(&self, kernel: &Kernel) -> Result<Arc<HostKernel>, DeviceError> {
        static KERNELS: LazyLock<Compiled<Arc<HostKernel>>> = LazyLock::new(Compiled::default);
        KERNELS.get_or_compile(kernel, || HostKernel::build(kernel).map(Arc::new))
    }

    /// The contents of each output and resident buffer after `plan` has run on `host`'s inputs.
    fn run(
        &self,
        plan: &Plan,
        host: &[Vec<u32>],
        descending: bool,
        fault: Option<StageFault>,
    ) -> Result<Vec<Vec<u32>>, DeviceError> {
        let poison = if descending { 0x5a5a_5a5a } else { 0xa5a5_a5a5 };
        let mut memory: Vec<_> =
            plan.buffers.iter().map(|buffer| Guarded::new(buffer.words, poison)).collect();
        for ((buffer, memory), host) in plan.buffers.iter().zip(&mut memory).zip(host) {
            match buffer.role {
                Role::Input | Role::Resident => memory.words().copy_from_slice(&host[..buffer.words]),
                Role::Output => memory.words().fill(0),
                Role::Scratch => {}
            }
        }
        let addresses: Vec<_> = memory.iter_mut().map(|memory| memory.words().as_mut_ptr()).collect();
        for index in launch_order(plan, descending) {
            let launch = &plan.launches[index];
            let counter = addresses[Plan::COUNTERS.0].wrapping_add(index);
            let own: Vec<_> =
                [counter].into_iter().chain(launch.buffers.iter().map(|id| addresses[id.0])).collect();
            let struck = fault.filter(|fault| fault.launch == index);
            let before = struck.map(|_| Vec::from_iter(memory.iter().map(|own| own.all.clone())));
            self.kernel(&launch.kernel)?.run(launch, &own, descending)?;
            if let Some((fault, before)) = struck.zip(before) {
                flip_a_written_bit(&mut memory[Plan::ITEMS.0..], &before[Plan::ITEMS.0..], fault.seed);
            }
        }
        if !memory.iter().all(|memory| memory.is_intact(poison)) {
            return Err(DeviceError::new("a kernel wrote outside its buffers"));
        }
        let contents = plan.buffers.iter().zip(&mut memory);
        Ok(contents
            .map(|(buffer, memory)| {
                if matches!(buffer.role, Role::Output | Role::Resident) {
                    memory.words().to_vec()
                } else {
                    Vec::new()
                }
            })
            .collect())
    }
}

/// Whether this process meets these very launches for the first time. A race depends on them, and seldom on the data.
fn is_new(plan: &Plan) -> bool {
    static MET: LazyLock<Mutex<HashSet<String>>> = LazyLock::new(Mutex::default);
    MET.lock().unwrap().insert(format!("{:?}", plan.launches))
}

fn flip_a_written_bit(memory: &mut [Guarded], before: &[Vec<u32>], seed: u64) {
    let words = memory.iter_mut().zip(before).flat_map(|(now, before)| now.all.iter_mut().zip(before));
    let mut written = Vec::from_iter(words.filter(|(now, before)| **now != **before).map(|(now, _)| now));
    let mut rng = crate::seeded(seed);
    let at = rng.random_range(0..written.len());
    *written[at] ^= 1 << rng.random_range(0..32);
}

/// The plan's own order, or one that always takes the last launch whose dependencies are met.
fn launch_order(plan: &Plan, descending: bool) -> Vec<usize> {
    let mut order = Vec::new();
    while order.len() < plan.launches.len() {
        let is_ready =
            |i: &usize| !order.contains(i) && plan.launches[*i].after.iter().all(|id| order.contains(&id.0));
        let mut ready = (0..plan.launches.len()).filter(is_ready);
        let next = if descending { ready.next_back() } else { ready.next() };
        order.push(next.expect("launches wait only for earlier ones"));
    }
    order
}

struct Guarded {
    all: Vec<u32>,
    inner: std::ops::Range<usize>,
}

impl Guarded {
    fn new(words: usize, poison: u32) -> Self {
        let all = vec![poison; words + 3 * GUARD_WORDS];
        let start = GUARD_WORDS + all.as_ptr().align_offset(256);
        Self { all, inner: start..start + words }
    }

    fn words(&mut self) -> &mut [u32] {
        &mut self.all[self.inner.clone()]
    }

    fn is_intact(&self, poison: u32) -> bool {
        self.all[..self.inner.start].iter().chain(&self.all[self.inner.end..]).all(|&word| word == poison)
    }
}

impl Device for HostBuild {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn compile(&self, kernel: &Kernel) -> Result<KernelReport, DeviceError> {
        self.kernel(kernel).map(|_| KernelReport::default())
    }

    fn can_pin(&self) -> bool {
        true
    }

    fn pin(&self, buffer: &HostBuffer) {
        memory::pin(buffer);
    }

    fn reaches(&self, memory: Source) -> bool {
        match memory {
            Source::Host(bytes) => memory::is_pinned(bytes),
            Source::Device(slice) => slice.device() == (self.info.backend, self.info.ordinal),
        }
    }

    fn allocate(&self, bytes: usize) -> Result<Box<dyn DeviceMemory>, DeviceError> {
        Ok(Box::new(memory::Pretended::new(&self.info, bytes)))
    }

    unsafe fn adopt(&self, address: u64, bytes: usize) -> Result<Box<dyn DeviceMemory>, DeviceError> {
        // SAFETY: the caller has made the same promise.
        Ok(Box::new(unsafe { memory::Pretended::adopt(&self.info, address, bytes) }))
    }

    fn open_stream(&self, largest: &Plan) -> Result<Box<dyn Stream + '_>, DeviceError> {
        let host = largest.buffers.iter().map(|buffer| vec![0xdead_beef; buffer.words]).collect();
        Ok(Box::new(HostStream { device: self, host }))
    }
}

struct HostStream<'a> {
    device: &'a HostBuild,
    host: Vec<Vec<u32>>,
}

impl Stream for HostStream<'_> {
    fn input(&mut self, buffer: BufferId) -> Result<&mut [u32], DeviceError> {
        Ok(&mut self.host[buffer.0])
    }

    fn output(&mut self, buffer: BufferId) -> Result<&[u32], DeviceError> {
        Ok(&self.host[buffer.0])
    }

    fn start(&mut self, plan: &Plan, _: Copies) -> Result<(), DeviceError> {
        let run = self.device.runs.fetch_add(1, Ordering::Relaxed);
        let fault = self.device.fault.filter(|fault| fault.run == run);
        let outputs = self.device.run(plan, &self.host, false, fault)?;
        // The opposite order would catch a fault that is meant for the engine to catch.
        let runs_twice = self.device.fault.is_none() && (sample::is_wide() || is_new(plan));
        if runs_twice && outputs != self.device.run(plan, &self.host, true, None)? {
            return Err(DeviceError::new(
                "the result depends on the order of threads, or on memory that was never written",
            ));
        }
        for (host, output) in self.host.iter_mut().zip(outputs) {
            host[..output.len()].copy_from_slice(&output);
        }
        Ok(())
    }

    fn run_lent(
        &mut self,
        plan: &Plan,
        items: Option<Source>,
        results: Option<Sink>,
    ) -> Result<(), DeviceError> {
        let mut staged = plan.clone();
        for (buffer, lent, role) in [
            (Plan::ITEMS, items, Role::Input),
            (Plan::RESULTS, results.as_ref().map(Sink::as_source), Role::Output),
        ] {
            let expected = if lent.is_some() { Role::Scratch } else { role };
            assert!(
                plan.buffers[buffer.0].role == expected && lent.is_none_or(|lent| self.device.reaches(lent))
            );
            staged.buffers[buffer.0].role = role;
        }
        let [item_words, result_words] = [Plan::ITEMS, Plan::RESULTS].map(|buffer| plan.words(buffer));
        items.map_or(Ok(()), |items| {
            items.copy_to(bytemuck::cast_slice_mut(&mut self.host[Plan::ITEMS.0][..item_words]))
        })?;
        self.start(&staged, Copies::Both)?;
        results.map_or(Ok(()), |results| {
            results.copy_from(bytemuck::cast_slice(&self.host[Plan::RESULTS.0][..result_words]))
        })
    }

    fn wait(&mut self) -> Result<(), DeviceError> {
        Ok(())
    }

    fn time_launches(&mut self, _: &Plan) -> Result<Vec<Duration>, DeviceError> {
        Err(DeviceError::new("the host build is not timed"))
    }
}
