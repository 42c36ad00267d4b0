//! Chooses where a batch runs, and runs it there.

pub(crate) mod gpus;
pub(crate) mod profiles;
pub(crate) mod trust;

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::{Mutex, OnceLock, PoisonError};

use hashgrove_core::ceiling::HashCalls;
use hashgrove_core::gpu::{DeviceError, Settings};
use hashgrove_core::job::Job;
use hashgrove_core::lanes::Lanes;
use hashgrove_core::workers::Workers;

use self::gpus::Gpus;
use self::trust::Host;
use crate::event::Listener;
use crate::folders::Folders;
use crate::{Backend, Check, Error, Event, StatefulVerifyingKey, TreeScheme, device};

/// About what it takes to start a GPU and load its kernels.
const GPU_START_SECONDS: f64 = 1.0;
/// About what the smallest batch takes on a GPU that is started.
const GPU_BATCH_SECONDS: f64 = 0.001;

pub(crate) struct Dispatcher {
    pub workers: Workers,
    pub place: Place,
    pub check: Check,
    pub listener: Listener,
    pub folders: Folders,
    pub overrides: Settings,
    /// Set from the start unless the place is `Auto`, which looks for a GPU when it first wants one.
    pub gpus: OnceLock<Result<Gpus, Error>>,
    pub history: Mutex<History>,
}

/// Where batches run.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    Cpu,
    Gpus,
    Auto,
}

/// What `Auto` remembers, and what the user has been told.
#[derive(Default)]
pub(crate) struct History {
    /// The CPU time that a started GPU would have saved so far.
    forgone_seconds: f64,
    told_cpu: bool,
    told_gpu: bool,
    told_insecure: bool,
    told_signatures_left: HashMap<StatefulVerifyingKey, u64>,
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

    fn run_checking<J: Job>(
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
            return gpus.run(job, items, Host { check, ..self.host(tell) }).map_err(Error::from_device);
        }
        let lanes = Lanes::best();
        let outputs = self.workers.map(items.len(), |i| {
            let output = job.on_cpu(items[i], lanes);
            tell(Event::Computed { items: job.units_per_item() });
            output
        });
        if check == Check::Twice && self.workers.map(items.len(), |i| job.on_cpu(items[i], lanes)) != outputs
        {
            return Err(Error::device("the CPU gave two different results for the same input"));
        }
        Ok(outputs)
    }

    pub fn host<'a>(&'a self, tell: &'a (dyn Fn(Event) + Sync)) -> Host<'a> {
        Host { workers: &self.workers, check: self.check, tell }
    }

    fn started_gpus(&self) -> Option<&Gpus> {
        self.gpus.get()?.as_ref().ok()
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
        let cpu = || format!("cpu ({})", device::describe_cpu(self.workers.threads()));
        self.started_gpus().map_or_else(cpu, Gpus::describe)
    }

    /// The error for results that cannot all be right. Any GPU that has been started may be to blame.
    pub fn fault(&self, cause: &str) -> Error {
        let gpus = self.started_gpus();
        let fault = DeviceError(format!("{}: {cause}", gpus.map_or("the CPU".into(), Gpus::describe)));
        gpus.inspect(|gpus| gpus.distrust_all(&fault));
        Error::from_device(fault)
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
            !std::mem::replace(
                &mut self.history.lock().unwrap_or_else(PoisonError::into_inner).told_insecure,
                true,
            )
        };
        if scheme.is_insecure() && is_news() {
            self.warn(crate::unstable::INSECURE_TREES);
        }
    }

    /// Whether to say that `key` has so few signatures `left`: at first, and then whenever that has halved.
    pub fn is_news_of_key(&self, key: StatefulVerifyingKey, left: u64) -> bool {
        let mut history = self.history.lock().unwrap_or_else(PoisonError::into_inner);
        let told = history.told_signatures_left.entry(key).or_insert(u64::MAX);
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
            _ => Error::input("this takes a GPU: the cpu backend has no knobs"),
        })
    }

    /// Starts a GPU once the work so far would have repaid it, so that many small batches get one in the end.
    fn choose_automatically(&self, cpu_seconds: f64) -> Option<&Gpus> {
        let faster_on_gpu = cpu_seconds > GPU_BATCH_SECONDS;
        // Beside a GPU that is at work, a small step on the CPU is no news.
        if !faster_on_gpu && self.gpus.get().is_some() {
            return None;
        }
        let mut history = self.history.lock().unwrap_or_else(PoisonError::into_inner);
        history.forgone_seconds += if faster_on_gpu { cpu_seconds } else { 0.0 };
        let mut cuda_problem = None;
        let opened = (faster_on_gpu && history.forgone_seconds > GPU_START_SECONDS).then(|| {
            self.gpus.get_or_init(|| {
                let opened = device::open_gpus(Backend::Auto, None, self.folders.kernels.as_deref())?;
                cuda_problem = opened.cuda_problem;
                Ok(Gpus::new(opened.devices, self.overrides.clone(), self.folders.profiles.clone()))
            })
        });

        let gpus = opened.and_then(|opened| opened.as_ref().ok());
        let told = if gpus.is_some() { &mut history.told_gpu } else { &mut history.told_cpu };
        let is_news = !std::mem::replace(told, true);
        drop(history);
        if is_news {
            let also =
                |problem: Option<String>| problem.map_or(String::new(), |problem| format!(". {problem}"));
            let summary = &match opened {
                Some(Ok(gpus)) => {
                    format!("using {}{}", gpus.describe(), also(cuda_problem.map(|e| e.to_string())))
                }
                Some(Err(problem)) => format!("using the CPU: {problem}"),
                None => format!(
                    "using the CPU: the work so far is too small to repay starting a GPU{}",
                    also(device::evident_problem().map(|problem| format!("CUDA is unavailable: {problem}")))
                ),
            };
            (self.listener)(Event::Chose { summary });
        }
        gpus
    }
}
