//! Runs a batch of any job where it is best run, with every check.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::fmt::{self, Display};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use hashgrove_core::cost::HashCalls;
use hashgrove_core::gpu::{DeviceError, Sink, Source};
use hashgrove_core::job::{Executor, FlatJob, Job, RunOptions, Target};
use hashgrove_core::simd::Simd;
use hashgrove_core::workers::Workers;
use hashgrove_io::{Error, ErrorKind, device_error, error_of_kind, input_error};

use crate::background::Background;
use crate::batch::{Batch, Rows, Values};
use crate::check::{Check, Host};
use crate::discovery;
use crate::event::{Event, Listener};
use crate::folders::Folders;
use crate::gpus::{Gpus, Outcome};
use crate::options::Options;
use crate::placement::{Choice, Mode, Placement};
use crate::refusals::Confirmed;
use crate::sample::Sampler;
use crate::window::{Ring, Window};

/// Under `auto`, work may fail on CUDA and on wgpu before the CPU does it.
const MAX_FALLBACKS: usize = 2;
/// How long the CPU works before it looks again whether a GPU is ready.
const MEANWHILE_SECONDS: f64 = 0.005;
/// What staging and the bus together can be counted on for, on a machine with few cores.
const UPLOAD_BYTES_PER_SECOND: f64 = 5e9;
/// Far above any machine's cores, and below where starting threads would take minutes.
const MAX_THREADS: usize = 4096;

/// The threads, the GPUs and their compiled kernels. It runs batches as an [`Executor`]. A clone shares them all.
#[derive(Clone)]
pub struct Runtime {
    workers: Arc<Workers>,
    ring: Arc<Ring>,
    placement: Arc<Placement>,
    check: Check,
    simd: Simd,
    sampler: Arc<Sampler>,
    listener: Listener,
    folders: Arc<Folders>,
    states: Arc<Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>>,
    cancelled: Arc<AtomicBool>,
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
            sampler: Sampler::new(options.sample_seed).into(),
            placement: Placement::new(options, &folders, listener.clone())?.into(),
            workers: Workers::new(threads)
                .map_err(|cause| device_error(format!("cannot start threads: {cause}")))?
                .into(),
            ring: Arc::default(),
            listener,
            folders: folders.into(),
            states: Arc::default(),
            cancelled: Arc::default(),
        })
    }

    /// A clone whose batches fail soon after `flag` is set.
    pub fn cancel_on(&self, flag: Arc<AtomicBool>) -> Self {
        Self { cancelled: flag, ..self.clone() }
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

    /// The SIMD that the CPU hashes with.
    pub fn simd(&self) -> Simd {
        self.simd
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

    /// Tells the listener how far one long item is.
    pub fn report_step(&self, doing: &str, fraction: f64, time_left: Duration) {
        self.tell(Event::Step { doing, fraction, time_left });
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
        let mode = if self.gpus().is_some() { Mode::Gpus } else { Mode::Cpu };
        let placement = Arc::get_mut(&mut self.placement).expect("it is pinned before it is cloned");
        (placement.mode, placement.waits_for_kernels) = (mode, true);
    }

    /// The GPUs that a very large batch would go to.
    pub fn gpus(&self) -> Option<&Gpus> {
        self.placement.wait_for(f64::INFINITY)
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
        let placement = &*self.placement;
        let Some(gpus) = placement.wait_for(self.cpu_seconds(&job.hash_calls(), count)) else {
            return Ok(None);
        };
        let host = self.host(self.check, &*self.listener);
        match gpus.proven_target(job, count, host) {
            Ok((index, target)) => Ok(Some((ResidentGpu { placement, gpus, index }, target))),
            Err(cause) => Err(placement.gpus_failed(gpus, cause)),
        }
    }

    /// Does `work` in the background as soon as a GPU has started, if one is in use or on its way.
    pub fn when_gpu_starts(&self, work: impl FnOnce(&Self) + Send + 'static) -> Option<Background> {
        // The usual workers would finish all that they have before they turned to this.
        let workers =
            self.placement.is_gpu_wanted().then(|| Workers::new(self.workers.threads().div_ceil(4)))?;
        let runtime = Self { workers: workers.ok()?.into(), ..self.clone() };
        Some(Background::start(move || {
            if runtime.placement.expected_gpus().is_some() {
                work(&runtime);
            }
        }))
    }

    /// Loads and tests the kernels, and pins the memory, that a stream of `job` in pieces of `count` will need.
    pub fn prepare(&self, job: &impl Job, count: usize) {
        if let Some(gpus) = self.placement.started_gpus() {
            gpus.prepare(job, count, self.host(self.check, &*self.listener));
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

    /// As [`run_with`](Executor::run_with), from one flat buffer into another. A GPU works straight on those that it reaches.
    pub fn run_flat<J: FlatJob>(
        &self,
        job: &J,
        items: Source,
        results: Sink,
        options: RunOptions,
    ) -> Result<(), Error> {
        let count = items.bytes() / job.item_bytes();
        assert_eq!(
            [items.bytes(), results.as_source().bytes()],
            [count * job.item_bytes(), count * job.result_bytes()]
        );
        let (on_device, units) = match results {
            Sink::Host(bytes) => (None, bytes),
            Sink::Device(place) => (Some(place), &mut *vec![0; count]),
        };
        self.with_fallback(|| self.run_once(&Rows { job, items, on_device }, units, options))
    }

    /// Room for so many `bytes`, which may hold anything.
    pub fn window(&self, bytes: usize) -> Window<'_> {
        self.ring.window(bytes)
    }

    /// Whether a large batch would go to a GPU that has started.
    pub fn has_started_gpu(&self) -> bool {
        self.placement.started_gpus().is_some()
    }

    /// Whether a GPU that has started could work straight on a window, once that is [pinned](Self::pin).
    pub fn can_pin(&self) -> bool {
        self.placement.started_gpus().is_some_and(|gpus| gpus.devices().iter().any(|device| device.can_pin()))
    }

    /// Pins `window` for the GPUs that have started. That takes milliseconds, once for each buffer of the ring.
    pub fn pin(&self, window: &Window) {
        if let Some((gpus, buffer)) = self.placement.started_gpus().zip(window.buffer()) {
            gpus.devices().iter().for_each(|device| device.pin(buffer));
        }
    }

    fn host<'a>(&'a self, check: Check, tell: &'a (dyn Fn(Event) + Sync)) -> Host<'a> {
        Host { workers: &self.workers, simd: self.simd, check, sampler: &self.sampler, tell }
    }

    /// While a GPU starts or compiles, the CPU works through the batch from its front. The GPU gets what is left.
    fn run_once<B: Confirmed>(
        &self,
        batch: &B,
        results: &mut [B::Unit],
        options: RunOptions,
    ) -> Result<(), Error> {
        let tell = &|event: Event| {
            if options.reports_progress || !matches!(event, Event::Computed { .. }) {
                self.tell(event);
            }
        };
        let host = self.host(if options.always_twice { Check::Twice } else { self.check }, tell);
        let (placement, count, mut done) = (&self.placement, batch.count(), 0);
        let item_seconds = self.cpu_seconds(&batch.job().hash_calls(), 1);
        let (meanwhile, home) = ((MEANWHILE_SECONDS / item_seconds).ceil() as usize, batch.job().home());
        let upload_seconds = batch.job().upload_bytes() as f64 / UPLOAD_BYTES_PER_SECOND;

        while done < count {
            if self.cancelled.load(Ordering::Relaxed) {
                return Err(cancelled());
            }
            let (rest, results) = (batch.part(done..count), &mut results[done * batch.units()..]);
            // Data on a GPU is hashed there, however little it is. Only if that cannot be is it fetched for the CPU.
            let choice = match home {
                _ if options.always_on_cpu => Choice::Cpu,
                Some(home) => placement
                    .wait_for(f64::INFINITY)
                    .filter(|gpus| gpus.has_trusted(home))
                    .map_or(Choice::Cpu, Choice::Gpus),
                None if self.is_auto() && item_seconds < upload_seconds => Choice::Cpu,
                None => placement.choose(item_seconds * rest.count() as f64),
            };
            let for_cpu = match choice {
                Choice::Cpu => rest.count(),
                Choice::CpuMeanwhile => meanwhile.min(rest.count()),
                Choice::Gpus(gpus) => {
                    let ran =
                        gpus.run(&rest, results, done, placement.waits_for_kernels || home.is_some(), host);
                    if ran.map_err(|cause| placement.gpus_failed(gpus, cause))? == Outcome::Computed {
                        placement.announce_use_of(gpus);
                        return Ok(());
                    }
                    meanwhile.min(rest.count())
                }
            };
            self.on_cpu(&rest, &mut results[..for_cpu * batch.units()], host)?;
            done += for_cpu;
        }
        Ok(())
    }

    /// Roughly what the workers would take over `count` items of these `calls`.
    fn cpu_seconds(&self, calls: &HashCalls, count: usize) -> f64 {
        calls.typical_cpu_seconds() * count as f64
            / (self.workers.threads() as f64 * self.simd.typical_gain())
    }

    /// Computes as many of the first items of `batch` as there is room for in `results`.
    fn on_cpu<B: Batch>(&self, batch: &B, results: &mut [B::Unit], host: Host) -> Result<(), Error> {
        let compute = |item, result: &mut [B::Unit]| {
            batch.on_cpu(item, host.simd, result)?;
            if host.check == Check::Twice && !batch.agrees(item, result, &batch.afresh(item, host.simd)?)? {
                return Err(DeviceError::new("the CPU gave two different results for the same input"));
            }
            (host.tell)(Event::Computed { items: batch.job().units_per_item() });
            Ok(())
        };
        let computed = host.workers.map_rows(results, batch.units(), |item, result| {
            (!self.cancelled.load(Ordering::Relaxed)).then(|| compute(item, result))
        });
        computed.into_iter().try_for_each(|own| own.ok_or_else(cancelled)?.map_err(device_error))
    }
}

fn cancelled() -> Error {
    error_of_kind(ErrorKind::Cancelled, "the work was cancelled")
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
        let batch = Values { job, items };
        let mut results = batch.room(&self.workers);
        self.with_fallback(|| self.run_once(&batch, &mut results, options)).map(|()| results)
    }

    fn expect_work(&self, calls: &HashCalls, count: usize) {
        self.placement.expect(self.cpu_seconds(calls, count));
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
