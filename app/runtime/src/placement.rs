//! Where batches run. For the `auto` backend: when to start a GPU, and where its work goes if it fails.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use hashgrove_core::gpu::{Device, DeviceError, DeviceErrorKind, Settings};
use hashgrove_io::{About, Error, device_error, input_error};

use crate::backend::Backend;
use crate::background::Background;
use crate::discovery;
use crate::event::{Event, Listener};
use crate::folders::Folders;
use crate::gpus::Gpus;
use crate::options::{GivenDevices, Options};

/// About what it takes to start a GPU and load its kernels.
const GPU_START_SECONDS: f64 = 0.3;
/// About what the smallest batch takes on a GPU that is started.
const GPU_BATCH_SECONDS: f64 = 0.0003;
/// How long a GPU whose memory is full is left alone before it is tried again.
const FULL_PAUSE: Duration = Duration::from_secs(30);

pub struct Placement {
    pub mode: Mode,
    /// Whether a batch waits for its kernels to be compiled, where the CPU would otherwise start on it.
    pub waits_for_kernels: bool,
    /// The opening of the first choice, once `auto` wants it.
    opening: OnceLock<Background>,
    opener: Arc<Opener>,
    /// wgpu's best GPU, which `auto` opens when CUDA first fails.
    second_choice: OnceLock<Option<Gpus>>,
    history: Mutex<History>,
    /// How often `auto` has turned away from some GPUs.
    fallbacks: AtomicUsize,
}

/// What opening GPUs takes, on any thread.
struct Opener {
    listener: Listener,
    kernel_folder: Option<PathBuf>,
    profile_folder: Option<PathBuf>,
    knobs: Settings,
    /// Opened at once if it was named. `auto` looks for it when it first wants a GPU.
    first_choice: OnceLock<Result<Gpus, Error>>,
    /// Why the first choice is driven through wgpu, though it is NVIDIA's.
    cuda_problem: OnceLock<String>,
    /// What `auto` finds in a test, in place of this machine's GPUs.
    given_first_choice: Option<Vec<Arc<dyn Device>>>,
}

/// Where a batch should run now.
pub enum Choice<'a> {
    Cpu,
    /// On the CPU for a moment, since a GPU is on its way.
    CpuMeanwhile,
    Gpus(&'a Gpus),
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

impl Opener {
    fn gpus_of(&self, devices: Vec<Arc<dyn Device>>) -> Gpus {
        Gpus::new(devices, self.knobs.clone(), self.profile_folder.clone())
    }

    /// Opens the first choice of `auto`, or waits for the thread that is doing so.
    fn open(&self) -> &Result<Gpus, Error> {
        self.first_choice.get_or_init(|| {
            if let Some(devices) = &self.given_first_choice {
                return Ok(self.gpus_of(devices.clone()));
            }
            let opened = discovery::open_gpus(Backend::Auto, None, self.kernel_folder.as_deref())
                .inspect_err(|problem| {
                    (self.listener)(Event::Chose { summary: &format!("using the CPU: {problem}") })
                })?;
            if let Some(problem) = opened.cuda_problem {
                _ = self.cuda_problem.set(problem.to_string());
            }
            Ok(self.gpus_of(opened.devices))
        })
    }
}

impl Placement {
    /// Opens any GPU that `options` name.
    pub fn new(options: Options, folders: &Folders, listener: Listener) -> Result<Self, Error> {
        let mut opener = Opener {
            listener,
            kernel_folder: folders.kernels.clone(),
            profile_folder: folders.profiles.clone(),
            knobs: options.knobs,
            first_choice: OnceLock::new(),
            cuda_problem: OnceLock::new(),
            given_first_choice: None,
        };
        let mut second_choice = OnceLock::new();
        let (mode, opened) = match (options.given, options.backend, options.devices) {
            (Some(GivenDevices::Named(devices)), ..) => (Mode::Gpus, Some(devices)),
            (Some(GivenDevices::Auto { first, second, is_started }), ..) => {
                second_choice = (!second.is_empty()).then(|| opener.gpus_of(second)).into();
                if is_started {
                    (Mode::Auto, Some(first))
                } else {
                    opener.given_first_choice = Some(first);
                    (Mode::Auto, None)
                }
            }
            (None, Backend::Cpu, Some(_)) => return Err(input_error("the cpu backend takes no GPU devices")),
            (None, Backend::Cpu, None) => (Mode::Cpu, None),
            (None, Backend::Auto, None) => (Mode::Auto, None),
            (None, backend, chosen) => (
                Mode::Gpus,
                Some(discovery::open_gpus(backend, chosen.as_ref(), folders.kernels.as_deref())?.devices),
            ),
        };
        let waits_for_kernels = opened.is_some();
        if let Some(devices) = opened {
            opener.first_choice = Ok(opener.gpus_of(devices)).into();
        }
        let (opening, history, fallbacks) = Default::default();
        Ok(Self {
            mode,
            waits_for_kernels,
            opening,
            opener: opener.into(),
            second_choice,
            history,
            fallbacks,
        })
    }

    /// Where to run work that would take the CPU `cpu_seconds`. It never waits.
    pub fn choose(&self, cpu_seconds: f64) -> Choice<'_> {
        let is_decided = self.opener.first_choice.get().is_some();
        match self.mode {
            Mode::Cpu => Choice::Cpu,
            // Beside a GPU that is at work, a small step on the CPU is not worth announcing.
            Mode::Auto if cpu_seconds <= GPU_BATCH_SECONDS && self.is_gpu_wanted() => Choice::Cpu,
            Mode::Auto if !is_decided => self.choose_before_start(cpu_seconds),
            Mode::Auto | Mode::Gpus => self.started_gpus().map_or(Choice::Cpu, Choice::Gpus),
        }
    }

    /// As [`choose`](Self::choose), but it waits for a GPU that is on its way.
    pub fn wait_for(&self, cpu_seconds: f64) -> Option<&Gpus> {
        let gpus = match self.choose(cpu_seconds) {
            Choice::Cpu => None,
            Choice::CpuMeanwhile => self.opener.open().as_ref().ok().and_then(|_| self.started_gpus()),
            Choice::Gpus(gpus) => Some(gpus),
        };
        gpus.inspect(|gpus| self.announce_use_of(gpus))
    }

    /// Starts a GPU in the background, if work that would take the CPU `cpu_seconds` is worth that.
    pub fn expect(&self, cpu_seconds: f64) {
        if self.mode == Mode::Auto && cpu_seconds > GPU_START_SECONDS {
            let opener = self.opener.clone();
            self.opening.get_or_init(|| Background::start(move || _ = opener.open()));
        }
    }

    /// The GPUs that are in use or on their way, once they have started. It asks for none.
    pub fn expected_gpus(&self) -> Option<&Gpus> {
        self.is_gpu_wanted().then(|| self.opener.open())?.as_ref().ok()?;
        self.started_gpus()
    }

    /// The GPUs, for work that makes sense only on one.
    pub fn require_gpus(&self) -> Result<&Gpus, Error> {
        self.wait_for(f64::INFINITY).ok_or_else(|| match self.opener.first_choice.get() {
            Some(Err(problem)) => problem.clone().about("this requires a GPU"),
            _ => input_error("this requires a GPU, and the backend is cpu"),
        })
    }

    /// Says, once, that `auto` has turned to these `gpus`.
    pub fn announce_use_of(&self, gpus: &Gpus) {
        if self.mode == Mode::Auto && self.is_first_choice(gpus) {
            self.announce(true, || {
                format!("using {}{}", gpus.describe(), also(self.opener.cuda_problem.get().cloned()))
            });
        }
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
        let first = self.opener.first_choice.get().and_then(|opened| opened.as_ref().ok());
        [first, self.second_choice.get().and_then(Option::as_ref)]
    }

    fn is_first_choice(&self, gpus: &Gpus) -> bool {
        self.choices()[0].is_some_and(|first| std::ptr::eq(first, gpus))
    }

    /// Whether a GPU is in use or on its way.
    pub fn is_gpu_wanted(&self) -> bool {
        self.opening.get().is_some() || self.opener.first_choice.get().is_some()
    }

    /// Starts a GPU once the work so far would have paid for that, so that many small batches get one in the end.
    fn choose_before_start(&self, cpu_seconds: f64) -> Choice<'_> {
        if cpu_seconds > GPU_BATCH_SECONDS {
            let mut history = self.history();
            history.forgone_seconds += cpu_seconds;
            self.expect(history.forgone_seconds);
        }
        if self.is_gpu_wanted() {
            return Choice::CpuMeanwhile;
        }
        let cause = "the work so far is too small to be worth starting a GPU";
        self.announce(false, || format!("using the CPU: {cause}{}", also(discovery::evident_cuda_problem())));
        Choice::Cpu
    }

    /// Tells of a choice: once for work that is too small for a GPU, and once for work that `wants_gpu`.
    fn announce(&self, wants_gpu: bool, summary: impl FnOnce() -> String) {
        let mut history = self.history();
        let has_announced =
            if wants_gpu { &mut history.has_announced_gpu } else { &mut history.has_announced_cpu };
        let is_first_time = !std::mem::replace(has_announced, true);
        drop(history);
        if is_first_time {
            (self.opener.listener)(Event::Chose { summary: &summary() });
        }
    }

    /// Sends the work of these `failed` GPUs to the next choice from now on, and says so once.
    fn set_aside(&self, failed: &Gpus, cause: &DeviceError) {
        let is_first_choice = self.is_first_choice(failed);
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
            (self.opener.listener)(Event::Warning { summary: &format!("{cause}; the work goes to {next}") });
        }
    }

    /// Opens the GPUs to fall back on from the `failed` ones. Only CUDA has any.
    fn open_second_choice(&self, failed: &Gpus) -> Option<Gpus> {
        if !failed.devices().iter().any(|device| device.info().backend == "cuda") {
            return None;
        }
        let devices =
            discovery::open_instead_of_cuda(&failed.faulty_cards(), self.opener.kernel_folder.as_deref())?;
        Some(self.opener.gpus_of(devices))
    }
}

/// A second sentence, if there is a `problem`.
fn also(problem: Option<String>) -> String {
    problem.map_or(String::new(), |problem| format!(". {problem}"))
}
