//! Runs a batch of any job where it is best run, with every check.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::fmt::{self, Display};
use std::sync::{Arc, Mutex, PoisonError};

use hashgrove_core::cost::HashCalls;
use hashgrove_core::gpu::DeviceError;
use hashgrove_core::job::{Executor, Job, RunOptions, Target};
use hashgrove_core::simd::Simd;
use hashgrove_core::workers::Workers;
use hashgrove_io::{Error, ErrorKind, device_error, input_error};

use crate::check::{Check, Host};
use crate::discovery;
use crate::event::{Event, Listener};
use crate::folders::Folders;
use crate::gpus::Gpus;
use crate::options::Options;
use crate::placement::{GPU_START_SECONDS, Mode, Placement};
use crate::sample::Sampler;

/// Under `auto`, work may fail on CUDA and on wgpu before the CPU does it.
const MAX_FALLBACKS: usize = 2;
/// Far above any machine's cores, and below where starting threads would take minutes.
const MAX_THREADS: usize = 4096;

/// The threads, the GPUs and their compiled kernels. It runs batches as an [`Executor`].
pub struct Runtime {
    workers: Workers,
    placement: Placement,
    check: Check,
    simd: Simd,
    sampler: Sampler,
    listener: Listener,
    folders: Folders,
    states: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
}

/// The one GPU that some device-resident data is on.
#[derive(Clone, Copy)]
pub struct ResidentGpu<'a> {
    placement: &'a Placement,
    gpus: &'a Gpus,
    index: usize,
}

impl Runtime {
    /// Starts the threads, and any GPU that was asked for by name.
    pub fn new(mut options: Options) -> Result<Self, Error> {
        let threads = options.threads.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
        if threads > MAX_THREADS {
            return Err(input_error(format!("{threads} threads are too many: the most is {MAX_THREADS}")));
        }
        let folders = match options.home.take() {
            // A test that brings its own devices must not meet the user's profiles.
            None if options.given.is_some() => Folders::default(),
            home => Folders::new(home),
        };
        let listener = options.listener.take().unwrap_or_else(|| Arc::new(|_| {}));
        Ok(Self {
            check: options.check,
            simd: if options.is_scalar { Simd::NONE } else { Simd::best() },
            sampler: Sampler::new(options.sample_seed),
            placement: Placement::new(options, &folders, listener.clone())?,
            workers: Workers::new(threads)
                .map_err(|cause| device_error(format!("cannot start threads: {cause}")))?,
            listener,
            folders,
            states: Mutex::default(),
        })
    }

    /// How far results are checked.
    pub fn check(&self) -> Check {
        self.check
    }

    /// The folders of profiles, compiled kernels and the ledger.
    pub fn folders(&self) -> &Folders {
        &self.folders
    }

    /// The runtime's one value of type `T`: what a family of schemes keeps from one batch to the next.
    pub fn state<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let mut states = self.states.lock().unwrap_or_else(PoisonError::into_inner);
        let state = states.entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(T::default()));
        state.clone().downcast().expect("it is stored under its own type")
    }

    /// Tells the listener of `event`.
    pub fn tell(&self, event: Event) {
        (self.listener)(event);
    }

    /// Warns the listener.
    pub fn warn(&self, summary: impl Display) {
        self.tell(Event::Warning { summary: &summary.to_string() });
    }

    /// Tells the listener that so many more of the user's `items` are computed.
    pub fn report_progress(&self, items: usize) {
        self.tell(Event::Computed { items });
    }

    /// What batches have run on, or would.
    pub fn describe(&self) -> String {
        self.placement.started_gpus().map_or_else(|| format!("cpu ({})", self.describe_cpu()), Gpus::describe)
    }

    /// The CPU, as far as it is used.
    pub fn describe_cpu(&self) -> String {
        discovery::describe_cpu(self.workers.threads())
    }

    /// Whether the backend is `auto`, which finishes the work of a GPU that fails.
    pub fn is_auto(&self) -> bool {
        self.placement.mode == Mode::Auto
    }

    /// Holds `auto` to one backend for batches of any size: a GPU if there is one.
    pub fn pin_backend(&mut self) {
        self.placement.mode = if self.gpus().is_some() { Mode::Gpus } else { Mode::Cpu };
    }

    /// The GPUs that a very large batch would go to.
    pub fn gpus(&self) -> Option<&Gpus> {
        self.placement.choose(f64::INFINITY)
    }

    /// The GPUs, for work that makes sense only on one.
    pub fn require_gpus(&self) -> Result<&Gpus, Error> {
        self.placement.require_gpus()
    }

    /// A GPU on which `count` items of `job` can run and stay, if they are worth one. Its kernels have been tested.
    pub fn resident_target(
        &self,
        job: &impl Job,
        count: usize,
    ) -> Result<Option<(ResidentGpu<'_>, Target<'_>)>, Error> {
        let placement = &self.placement;
        let Some(gpus) = placement.choose(self.cpu_seconds(&job.hash_calls(), count)) else {
            return Ok(None);
        };
        let host =
            Host { workers: &self.workers, check: self.check, sampler: &self.sampler, tell: &*self.listener };
        match gpus.proven_target(job, count, host) {
            Ok((index, target)) => Ok(Some((ResidentGpu { placement, gpus, index }, target))),
            Err(cause) => Err(placement.gpus_failed(gpus, cause)),
        }
    }

    /// Does `work`, and does it again if it failed because `auto` had to turn away from a GPU.
    pub fn with_fallback<T>(&self, mut work: impl FnMut() -> Result<T, Error>) -> Result<T, Error> {
        for _ in 0..MAX_FALLBACKS {
            let before = self.placement.fallbacks();
            match work() {
                Err(error) if error.kind() == ErrorKind::Device && self.placement.fallbacks() != before => {}
                outcome => return outcome,
            }
        }
        work()
    }

    /// The error for results that cannot all be right. Any GPU that has been started may be to blame.
    pub fn fault(&self, cause: &str) -> Error {
        let Some(gpus) = self.placement.started_gpus() else {
            return device_error(format!("the CPU: {cause}"));
        };
        let fault = DeviceError::new(cause).about(gpus.describe());
        gpus.distrust_all(&fault);
        self.placement.gpus_failed(gpus, fault)
    }

    fn run_once<J: Job>(
        &self,
        job: &J,
        items: &[&J::Item<'_>],
        options: RunOptions,
    ) -> Result<Vec<J::Output>, Error> {
        let check = if options.always_twice { Check::Twice } else { self.check };
        let tell = &|event: Event| {
            if options.reports_progress || !matches!(event, Event::Computed { .. }) {
                self.tell(event);
            }
        };
        if let Some(gpus) = self.placement.choose(self.cpu_seconds(&job.hash_calls(), items.len())) {
            let host = Host { workers: &self.workers, check, sampler: &self.sampler, tell };
            return gpus.run(job, items, host).map_err(|cause| self.placement.gpus_failed(gpus, cause));
        }
        let simd = self.simd;
        let outputs = self.workers.map(items.len(), |i| {
            let output = job.on_cpu(items[i], simd);
            tell(Event::Computed { items: job.units_per_item() });
            output
        });
        if check == Check::Twice && self.workers.map(items.len(), |i| job.on_cpu(items[i], simd)) != outputs {
            return Err(device_error("the CPU gave two different results for the same input"));
        }
        Ok(outputs)
    }

    /// Roughly what the workers would take over `count` items of these `calls`.
    fn cpu_seconds(&self, calls: &HashCalls, count: usize) -> f64 {
        calls.typical_cpu_seconds() * count as f64 / self.workers.threads() as f64
    }
}

impl Executor for Runtime {
    type Error = Error;

    fn workers(&self) -> &Workers {
        &self.workers
    }

    fn run_with<J: Job>(
        &self,
        job: &J,
        items: &[&J::Item<'_>],
        options: RunOptions,
    ) -> Result<Vec<J::Output>, Error> {
        if items.is_empty() {
            return Ok(Vec::new());
        }
        self.with_fallback(|| self.run_once(job, items, options))
    }

    fn expect_work(&self, calls: &HashCalls, count: usize) {
        let cpu_seconds = self.cpu_seconds(calls, count);
        if cpu_seconds > GPU_START_SECONDS {
            self.placement.choose(cpu_seconds);
        }
    }

    fn brief_work(&self) -> u64 {
        const BRIEF_MULTIPROCESSOR_WORK: u64 = 1 << 26;
        const BRIEF_THREAD_WORK: u64 = 1 << 22;
        match self.placement.started_gpus() {
            Some(gpus) => gpus.multiprocessors() as u64 * BRIEF_MULTIPROCESSOR_WORK,
            None => self.workers.threads() as u64 * BRIEF_THREAD_WORK,
        }
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Runtime")
            .field("mode", &self.placement.mode)
            .field("check", &self.check)
            .finish_non_exhaustive()
    }
}

impl ResidentGpu<'_> {
    /// The error for a failure on this GPU. Unless it only lacked memory, it is not used again.
    pub fn fault(self, cause: DeviceError) -> Error {
        let error = cause.about(self.gpus.devices()[self.index].info());
        self.gpus.note_failure(self.index, &error);
        self.placement.gpus_failed(self.gpus, error)
    }
}
