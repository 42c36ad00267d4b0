//! The `auto` backend: when to start a GPU, and where its work goes if it fails.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use hashgrove_core::gpu::{DeviceError, DeviceErrorKind};

use super::Dispatcher;
use super::gpus::Gpus;
use crate::{Backend, Event, device};

/// About what it takes to start a GPU and load its kernels.
pub(super) const GPU_START_SECONDS: f64 = 1.0;
/// About what the smallest batch takes on a GPU that is started.
const GPU_BATCH_SECONDS: f64 = 0.001;
/// How long a GPU whose memory is full is left alone before it is tried again.
const FULL_PAUSE: Duration = Duration::from_secs(30);

/// What `auto` remembers.
#[derive(Default)]
pub(crate) struct Auto {
    history: Mutex<History>,
    /// wgpu's best GPU, which is opened when CUDA first fails.
    second_choice: OnceLock<Option<Gpus>>,
}

#[derive(Default)]
struct History {
    /// The CPU time that a started GPU would have saved so far.
    forgone_seconds: f64,
    told_cpu: bool,
    told_gpu: bool,
    /// What became of the first choice and of the second, if they have failed.
    set_aside: [Option<SetAside>; 2],
}

enum SetAside {
    Until(Instant),
    ForGood,
}

impl Auto {
    /// For tests: as if the first choice were started already, and this were the second.
    pub fn started(second_choice: Option<Gpus>) -> Self {
        let history = History { forgone_seconds: f64::INFINITY, told_gpu: true, ..History::default() };
        Self { history: history.into(), second_choice: second_choice.into() }
    }

    fn history(&self) -> MutexGuard<'_, History> {
        self.history.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Dispatcher {
    /// The first choice and the second, as far as they have been opened.
    fn choices(&self) -> [Option<&Gpus>; 2] {
        let first = self.gpus.get().and_then(|opened| opened.as_ref().ok());
        [first, self.auto.second_choice.get().and_then(Option::as_ref)]
    }

    /// The GPUs that batches go to now, if any have been started and not set aside.
    pub(super) fn started_gpus(&self) -> Option<&Gpus> {
        let history = self.auto.history();
        let is_in_use = |set_aside: &Option<SetAside>| match set_aside {
            None => true,
            Some(SetAside::Until(end)) => Instant::now() >= *end,
            Some(SetAside::ForGood) => false,
        };
        self.choices()
            .into_iter()
            .zip(&history.set_aside)
            .find_map(|(gpus, own)| gpus.filter(|_| is_in_use(own)))
    }

    /// Starts a GPU once the work so far would have repaid it, so that many small batches get one in the end.
    pub(super) fn choose_automatically(&self, cpu_seconds: f64) -> Option<&Gpus> {
        let faster_on_gpu = cpu_seconds > GPU_BATCH_SECONDS;
        // Beside a GPU that is at work, a small step on the CPU is no news.
        if !faster_on_gpu && self.gpus.get().is_some() {
            return None;
        }
        let is_repaid = {
            let mut history = self.auto.history();
            history.forgone_seconds += if faster_on_gpu { cpu_seconds } else { 0.0 };
            faster_on_gpu && history.forgone_seconds > GPU_START_SECONDS
        };
        let also = |problem: Option<String>| problem.map_or(String::new(), |problem| format!(". {problem}"));
        if !is_repaid {
            self.tell_choice(false, || {
                let problem =
                    device::evident_problem().map(|problem| format!("CUDA is unavailable: {problem}"));
                format!(
                    "using the CPU: the work so far is too small to repay starting a GPU{}",
                    also(problem)
                )
            });
            return None;
        }
        let mut cuda_problem = None;
        let opened = self.gpus.get_or_init(|| {
            let opened = device::open_gpus(Backend::Auto, None, self.folders.kernels.as_deref())?;
            cuda_problem = opened.cuda_problem.map(|problem| problem.to_string());
            Ok(Gpus::new(opened.devices, self.overrides.clone(), self.folders.profiles.clone()))
        });
        self.tell_choice(true, || match opened {
            Ok(gpus) => format!("using {}{}", gpus.describe(), also(cuda_problem)),
            Err(problem) => format!("using the CPU: {problem}"),
        });
        self.started_gpus()
    }

    /// Once for work that is too small for a GPU, and once for work that `wants_gpu`.
    fn tell_choice(&self, wants_gpu: bool, summary: impl FnOnce() -> String) {
        let mut history = self.auto.history();
        let told = if wants_gpu { &mut history.told_gpu } else { &mut history.told_cpu };
        let is_news = !std::mem::replace(told, true);
        drop(history);
        if is_news {
            (self.listener)(Event::Chose { summary: &summary() });
        }
    }

    /// Sends the work of these `failed` GPUs to the next choice from now on, and says so once.
    pub(super) fn set_aside(&self, failed: &Gpus, cause: &DeviceError) {
        let is_first = self.choices()[0].is_some_and(|first| std::ptr::eq(first, failed));
        if is_first {
            self.auto.second_choice.get_or_init(|| {
                let was_cuda = failed.devices().iter().any(|device| device.info().backend == "cuda");
                let open = || {
                    device::open_instead_of_cuda(&failed.faulty_cards(), self.folders.kernels.as_deref()).ok()
                };
                let devices = was_cuda.then(open).flatten()?;
                Some(Gpus::new(devices, self.overrides.clone(), self.folders.profiles.clone()))
            });
        }
        let set_aside = match (cause.kind, failed.failure()) {
            (DeviceErrorKind::OutOfMemory, None) => SetAside::Until(Instant::now() + FULL_PAUSE),
            _ => SetAside::ForGood,
        };
        let is_news = self.auto.history().set_aside[usize::from(!is_first)].replace(set_aside).is_none();
        if is_news {
            let next = self.started_gpus().map_or("the CPU".into(), Gpus::describe);
            self.warn(format_args!("{cause}; the work goes to {next}"));
        }
    }
}
