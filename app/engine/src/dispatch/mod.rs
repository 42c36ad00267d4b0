//! Chooses where a batch runs, and runs it there.

pub(crate) mod auto;
pub(crate) mod gpus;
pub(crate) mod profiles;
pub(crate) mod sample;
mod second_pass;
pub(crate) mod trust;

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use hashgrove_core::catalogue::INSECURE_TREES;
use hashgrove_core::ceiling::HashCalls;
use hashgrove_core::gpu::{DeviceError, Settings};
use hashgrove_core::job::Job;
use hashgrove_core::lanes::Lanes;
use hashgrove_core::workers::Workers;
use hashgrove_io::{About, device_error, input_error};

use self::auto::{Auto, GPU_START_SECONDS};
use self::gpus::Gpus;
use self::sample::Sampler;
use self::trust::Host;
use crate::event::Listener;
use crate::folders::Folders;
use crate::{Check, Error, ErrorKind, Event, StatefulVerifyingKey, TreeScheme};

/// Under `auto`, work may fail on CUDA and on wgpu before the CPU does it.
const MAX_FALLBACKS: usize = 2;

pub(crate) struct Dispatcher {
    pub workers: Workers,
    pub place: Place,
    pub check: Check,
    pub sampler: Sampler,
    pub listener: Listener,
    pub folders: Folders,
    pub overrides: Settings,
    /// Set from the start unless the place is `Auto`, which looks for a GPU when it first wants one.
    pub gpus: OnceLock<Result<Gpus, Error>>,
    pub auto: Auto,
    /// How often `auto` has turned away from some GPUs.
    pub fallbacks: AtomicUsize,
    pub told: Mutex<Told>,
}

/// Where batches run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Place {
    Cpu,
    Gpus,
    Auto,
}

/// The warnings that the user has had.
#[derive(Default)]
pub(crate) struct Told {
    insecure: bool,
    signatures_left: HashMap<StatefulVerifyingKey, u64>,
}

impl Dispatcher {
    /// A result for each item, or the failure that makes all of them worthless.
    pub fn run<J: Job>(&self, job: &J, items: &[&J::Item<'_>]) -> Result<Vec<J::Output>, Error> {
        self.run_counting(job, items, true)
    }

    /// The same. Unless it `counts`, the items are only steps towards the caller's, and the listener is not told of them.
    pub fn run_counting<J: Job>(
        &self,
        job: &J,
        items: &[&J::Item<'_>],
        counts: bool,
    ) -> Result<Vec<J::Output>, Error> {
        self.run_checking(job, items, counts, self.check)
    }

    /// For such steps, when many of the caller's items will rest on each.
    pub fn run_twice<J: Job>(&self, job: &J, items: &[&J::Item<'_>]) -> Result<Vec<J::Output>, Error> {
        self.run_checking(job, items, false, Check::Twice)
    }

    /// As [`run_counting`](Self::run_counting), with a `check` of the caller's choice.
    pub fn run_checking<J: Job>(
        &self,
        job: &J,
        items: &[&J::Item<'_>],
        counts: bool,
        check: Check,
    ) -> Result<Vec<J::Output>, Error> {
        self.with_fallback(|| self.run_once(job, items, counts, check))
    }

    /// Does `work`, and does it again if it failed because `auto` had to turn away from a GPU.
    pub fn with_fallback<T>(&self, mut work: impl FnMut() -> Result<T, Error>) -> Result<T, Error> {
        for _ in 0..MAX_FALLBACKS {
            let before = self.fallbacks.load(Ordering::SeqCst);
            match work() {
                Err(error)
                    if error.kind() == ErrorKind::Device
                        && self.fallbacks.load(Ordering::SeqCst) != before => {}
                outcome => return outcome,
            }
        }
        work()
    }

    /// The error for work that these `gpus` could not do. `auto` takes others from now on.
    pub fn gpus_failed(&self, gpus: &Gpus, cause: DeviceError) -> Error {
        if self.place == Place::Auto {
            self.set_aside(gpus, &cause);
            self.fallbacks.fetch_add(1, Ordering::SeqCst);
        }
        device_error(cause)
    }

    fn run_once<J: Job>(
        &self,
        job: &J,
        items: &[&J::Item<'_>],
        counts: bool,
        check: Check,
    ) -> Result<Vec<J::Output>, Error> {
        if items.is_empty() {
            return Ok(Vec::new());
        }
        let tell = &|event: Event| {
            if counts || !matches!(event, Event::Computed { .. }) {
                (self.listener)(event);
            }
        };
        if let Some(gpus) = self.choose(self.cpu_seconds(&job.hash_calls(), items.len())) {
            return gpus
                .run(job, items, Host { check, ..self.host(tell) })
                .map_err(|cause| self.gpus_failed(gpus, cause));
        }
        let lanes = Lanes::best();
        let outputs = self.workers.map(items.len(), |i| {
            let output = job.on_cpu(items[i], lanes);
            tell(Event::Computed { items: job.units_per_item() });
            output
        });
        if check == Check::Twice && self.workers.map(items.len(), |i| job.on_cpu(items[i], lanes)) != outputs
        {
            return Err(device_error("the CPU gave two different results for the same input"));
        }
        Ok(outputs)
    }

    pub fn host<'a>(&'a self, tell: &'a (dyn Fn(Event) + Sync)) -> Host<'a> {
        Host { workers: &self.workers, check: self.check, sampler: &self.sampler, tell }
    }

    /// The [work](hashgrove_core::gpu::Launch::work) that fills what has been started, and takes it half a second or less.
    pub fn brief_work(&self) -> u64 {
        const BRIEF_MULTIPROCESSOR_WORK: u64 = 1 << 26;
        const BRIEF_THREAD_WORK: u64 = 1 << 22;
        let of_gpus = |gpus: &Gpus| gpus.multiprocessors() as u64 * BRIEF_MULTIPROCESSOR_WORK;
        self.started_gpus().map_or(self.workers.threads() as u64 * BRIEF_THREAD_WORK, of_gpus)
    }

    /// What batches have run on, or would.
    #[cfg(feature = "unstable-jobs")]
    pub fn describe(&self) -> String {
        let cpu = || format!("cpu ({})", crate::device::describe_cpu(self.workers.threads()));
        self.started_gpus().map_or_else(cpu, Gpus::describe)
    }

    /// The error for results that cannot all be right. Any GPU that has been started may be to blame.
    pub fn fault(&self, cause: &str) -> Error {
        let Some(gpus) = self.started_gpus() else { return device_error(format!("the CPU: {cause}")) };
        let fault = DeviceError::new(cause).about(gpus.describe());
        gpus.distrust_all(&fault);
        self.gpus_failed(gpus, fault)
    }

    /// Roughly what the workers would take over `count` items of these `calls`.
    pub fn cpu_seconds(&self, calls: &HashCalls, count: usize) -> f64 {
        calls.typical_cpu_seconds() * count as f64 / self.workers.threads() as f64
    }

    pub fn warn(&self, summary: impl Display) {
        (self.listener)(Event::Warning { summary: &summary.to_string() });
    }

    /// Once for each engine.
    pub fn warn_if_insecure(&self, scheme: TreeScheme) {
        let is_news = || {
            !std::mem::replace(&mut self.told.lock().unwrap_or_else(PoisonError::into_inner).insecure, true)
        };
        if scheme.is_insecure() && is_news() {
            self.warn(INSECURE_TREES);
        }
    }

    /// Whether to say that `key` has so few signatures `left`: at first, and then whenever that has halved.
    pub fn is_news_of_key(&self, key: StatefulVerifyingKey, left: u64) -> bool {
        let mut all = self.told.lock().unwrap_or_else(PoisonError::into_inner);
        let told = all.signatures_left.entry(key).or_insert(u64::MAX);
        let is_news = left <= *told / 2;
        *told = if is_news { left } else { *told };
        is_news
    }

    /// The GPUs for work that would take the CPU `cpu_seconds`, if it is to go to any.
    pub fn choose(&self, cpu_seconds: f64) -> Option<&Gpus> {
        match self.place {
            Place::Cpu => None,
            Place::Gpus => self.started_gpus(),
            Place::Auto => self.choose_automatically(cpu_seconds),
        }
    }

    /// Starts them now if work of `cpu_seconds` is sure to, so that what prepares for it can use them too.
    pub fn start_gpus_for(&self, cpu_seconds: f64) {
        if cpu_seconds > GPU_START_SECONDS {
            self.choose(cpu_seconds);
        }
    }

    /// The GPUs, for what makes sense only on one.
    pub fn require_gpus(&self) -> Result<&Gpus, Error> {
        self.choose(f64::INFINITY).ok_or_else(|| match self.gpus.get() {
            Some(Err(problem)) => problem.clone().about("this takes a GPU"),
            _ => input_error("this takes a GPU: the cpu backend has no knobs"),
        })
    }
}
