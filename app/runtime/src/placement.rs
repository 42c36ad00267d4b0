//! Where batches run. For the `auto` backend: when to start a GPU, and where its work goes if it fails.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use hashgrove_core::gpu::{Device, DeviceError, DeviceErrorKind, Settings};
use hashgrove_io::{About, Error, device_error, input_error};

use crate::backend::Backend;
use crate::discovery;
use crate::event::{Event, Listener};
use crate::folders::Folders;
use crate::gpus::Gpus;
use crate::options::{GivenDevices, Options};

/// About what it takes to start a GPU and load its kernels.
pub const GPU_START_SECONDS: f64 = 1.0;
/// About what the smallest batch takes on a GPU that is started.
const GPU_BATCH_SECONDS: f64 = 0.001;
/// How long a GPU whose memory is full is left alone before it is tried again.
const FULL_PAUSE: Duration = Duration::from_secs(30);

pub struct Placement {
    pub mode: Mode,
    listener: Listener,
    kernel_folder: Option<PathBuf>,
    profile_folder: Option<PathBuf>,
    knobs: Settings,
    /// Opened at once if it was named. `auto` looks for it when it first wants a GPU.
    first_choice: OnceLock<Result<Gpus, Error>>,
    /// wgpu's best GPU, which `auto` opens when CUDA first fails.
    second_choice: OnceLock<Option<Gpus>>,
    /// What `auto` finds in a test, in place of this machine's GPUs.
    given_first_choice: Option<Vec<Arc<dyn Device>>>,
    history: Mutex<History>,
    /// How often `auto` has turned away from some GPUs.
    fallbacks: AtomicUsize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Cpu,
    Gpus,
    Auto,
}

/// What `auto` remembers.
#[derive(Default)]
struct History {
    /// The CPU time that a started GPU would have saved so far.
    forgone_seconds: f64,
    has_announced_cpu: bool,
    has_announced_gpu: bool,
    /// What became of the first choice and of the second, if they have failed.
    set_aside: [Option<SetAside>; 2],
}

enum SetAside {
    Until(Instant),
    ForGood,
}

impl Placement {
    /// Opens any GPU that `options` name.
    pub fn new(options: Options, folders: &Folders, listener: Listener) -> Result<Self, Error> {
        let mut own = Self {
            mode: Mode::Auto,
            listener,
            kernel_folder: folders.kernels.clone(),
            profile_folder: folders.profiles.clone(),
            knobs: options.knobs,
            first_choice: OnceLock::new(),
            second_choice: OnceLock::new(),
            given_first_choice: None,
            history: Mutex::default(),
            fallbacks: AtomicUsize::new(0),
        };
        match (options.given, options.backend, options.devices) {
            (Some(GivenDevices::Named(devices)), ..) => own.use_only(devices),
            (Some(GivenDevices::Auto { first, second, is_started }), ..) => {
                own.given_first_choice = Some(first);
                own.second_choice = (!second.is_empty()).then(|| own.gpus_of(second)).into();
                if is_started {
                    own.choose(f64::INFINITY);
                }
            }
            (None, Backend::Cpu, Some(_)) => return Err(input_error("the cpu backend takes no GPU devices")),
            (None, Backend::Cpu, None) => own.mode = Mode::Cpu,
            (None, Backend::Auto, None) => {}
            (None, backend, chosen) => {
                own.use_only(
                    discovery::open_gpus(backend, chosen.as_ref(), folders.kernels.as_deref())?.devices,
                );
            }
        }
        Ok(own)
    }

    fn use_only(&mut self, devices: Vec<Arc<dyn Device>>) {
        self.first_choice = Ok(self.gpus_of(devices)).into();
        self.mode = Mode::Gpus;
    }

    fn gpus_of(&self, devices: Vec<Arc<dyn Device>>) -> Gpus {
        Gpus::new(devices, self.knobs.clone(), self.profile_folder.clone())
    }

    /// The GPUs for work that would take the CPU `cpu_seconds`, if it is to go to any.
    pub fn choose(&self, cpu_seconds: f64) -> Option<&Gpus> {
        match self.mode {
            Mode::Cpu => None,
            Mode::Gpus => self.started_gpus(),
            Mode::Auto => self.choose_automatically(cpu_seconds),
        }
    }

    /// The GPUs, for work that makes sense only on one.
    pub fn require_gpus(&self) -> Result<&Gpus, Error> {
        self.choose(f64::INFINITY).ok_or_else(|| match self.first_choice.get() {
            Some(Err(problem)) => problem.clone().about("this requires a GPU"),
            _ => input_error("this requires a GPU: the cpu backend has no knobs"),
        })
    }

    /// The GPUs that batches go to now, if any have been started and not set aside.
    pub fn started_gpus(&self) -> Option<&Gpus> {
        let history = self.history();
        for (gpus, set_aside) in self.choices().into_iter().zip(&history.set_aside) {
            let is_in_use = match set_aside {
                None => true,
                Some(SetAside::Until(end)) => Instant::now() >= *end,
                Some(SetAside::ForGood) => false,
            };
            if gpus.is_some() && is_in_use {
                return gpus;
            }
        }
        None
    }

    /// The error for work that these `gpus` could not do. `auto` takes others from now on.
    pub fn gpus_failed(&self, gpus: &Gpus, cause: DeviceError) -> Error {
        if self.mode == Mode::Auto {
            self.set_aside(gpus, &cause);
            self.fallbacks.fetch_add(1, Ordering::SeqCst);
        }
        device_error(cause)
    }

    /// How often `auto` has turned away from some GPUs.
    pub fn fallbacks(&self) -> usize {
        self.fallbacks.load(Ordering::SeqCst)
    }

    fn history(&self) -> MutexGuard<'_, History> {
        self.history.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The first choice and the second, as far as they have been opened.
    fn choices(&self) -> [Option<&Gpus>; 2] {
        let first = self.first_choice.get().and_then(|opened| opened.as_ref().ok());
        [first, self.second_choice.get().and_then(Option::as_ref)]
    }

    /// Starts a GPU once the work so far would have paid for that, so that many small batches get one in the end.
    fn choose_automatically(&self, cpu_seconds: f64) -> Option<&Gpus> {
        let is_faster_on_gpu = cpu_seconds > GPU_BATCH_SECONDS;
        // Beside a GPU that is at work, a small step on the CPU is not worth announcing.
        if !is_faster_on_gpu && self.first_choice.get().is_some() {
            return None;
        }
        let is_worth_starting = is_faster_on_gpu && {
            let mut history = self.history();
            history.forgone_seconds += cpu_seconds;
            history.forgone_seconds > GPU_START_SECONDS
        };
        let also = |problem: Option<String>| problem.map_or(String::new(), |problem| format!(". {problem}"));
        if !is_worth_starting {
            self.announce(false, || {
                format!(
                    "using the CPU: the work so far is too small to be worth starting a GPU{}",
                    also(discovery::evident_cuda_problem())
                )
            });
            return None;
        }
        let mut cuda_problem = None;
        let opened = self.first_choice.get_or_init(|| {
            if let Some(devices) = &self.given_first_choice {
                return Ok(self.gpus_of(devices.clone()));
            }
            let opened = discovery::open_gpus(Backend::Auto, None, self.kernel_folder.as_deref())?;
            cuda_problem = opened.cuda_problem.map(|problem| problem.to_string());
            Ok(self.gpus_of(opened.devices))
        });
        self.announce(true, || match opened {
            Ok(gpus) => format!("using {}{}", gpus.describe(), also(cuda_problem)),
            Err(problem) => format!("using the CPU: {problem}"),
        });
        self.started_gpus()
    }

    /// Tells of a choice: once for work that is too small for a GPU, and once for work that `wants_gpu`.
    fn announce(&self, wants_gpu: bool, summary: impl FnOnce() -> String) {
        let mut history = self.history();
        let has_announced =
            if wants_gpu { &mut history.has_announced_gpu } else { &mut history.has_announced_cpu };
        let is_first_time = !std::mem::replace(has_announced, true);
        drop(history);
        if is_first_time {
            (self.listener)(Event::Chose { summary: &summary() });
        }
    }

    /// Sends the work of these `failed` GPUs to the next choice from now on, and says so once.
    fn set_aside(&self, failed: &Gpus, cause: &DeviceError) {
        let is_first_choice = self.choices()[0].is_some_and(|first| std::ptr::eq(first, failed));
        if is_first_choice {
            self.second_choice.get_or_init(|| self.open_second_choice(failed));
        }
        let set_aside = match (cause.kind, failed.failure()) {
            (DeviceErrorKind::OutOfMemory, None) => SetAside::Until(Instant::now() + FULL_PAUSE),
            _ => SetAside::ForGood,
        };
        let is_first_time =
            self.history().set_aside[usize::from(!is_first_choice)].replace(set_aside).is_none();
        if is_first_time {
            let next = self.started_gpus().map_or("the CPU".into(), Gpus::describe);
            (self.listener)(Event::Warning { summary: &format!("{cause}; the work goes to {next}") });
        }
    }

    /// Opens the GPUs to fall back on from the `failed` ones. Only CUDA has any.
    fn open_second_choice(&self, failed: &Gpus) -> Option<Gpus> {
        if !failed.devices().iter().any(|device| device.info().backend == "cuda") {
            return None;
        }
        let devices = discovery::open_instead_of_cuda(&failed.faulty_cards(), self.kernel_folder.as_deref())?;
        Some(self.gpus_of(devices))
    }
}
