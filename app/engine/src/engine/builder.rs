//! An engine's options.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use hashgrove_core::gpu::{Device, Settings};
use hashgrove_core::workers::Workers;
use hashgrove_io::{device_error, input_error};

use crate::dispatch::auto::Auto;
use crate::dispatch::gpus::Gpus;
use crate::dispatch::sample::Sampler;
use crate::dispatch::{Dispatcher, Place};
use crate::event::Listener;
use crate::folders::Folders;
use crate::key_cache::KeyCache;
use crate::{Backend, Check, Devices, Engine, Error, Event, device};

/// Far above any machine's cores, and below where starting threads would take minutes.
const MAX_THREADS: usize = 4096;

/// Sets up an [`Engine`].
///
/// ```
/// use hashgrove::{Backend, Check, Engine, Event};
///
/// let engine = Engine::builder()
///     .backend(Backend::Auto)
///     .check(Check::Twice)
///     .on_event(|event| {
///         if let Event::Chose { summary, .. } = event {
///             eprintln!("{summary}");
///         }
///     })
///     .build()?;
/// # Ok::<(), hashgrove::Error>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct EngineBuilder {
    backend: Backend,
    devices: Option<Devices>,
    threads: Option<NonZeroUsize>,
    check: Check,
    home: Option<PathBuf>,
    listener: Option<Listener>,
    pub(crate) given_devices: Option<Vec<Arc<dyn Device>>>,
    /// With given devices: has them be `auto`'s first choice, and these its second.
    pub(crate) given_fallback: Option<Vec<Arc<dyn Device>>>,
    pub(crate) sample_seed: Option<u64>,
    pub(crate) overrides: Settings,
}

impl EngineBuilder {
    /// Where batches run. A backend that is named and missing is an error, never a silent fallback.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// The GPUs to use, for every batch however small. By default it is the first usable one.
    pub fn devices(self, devices: Devices) -> Self {
        Self { devices: Some(devices), ..self }
    }

    /// The CPU threads that hash, stage and check, at most 4,096. By default there is one for each core.
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// How far results are checked. The default is [`Check::Auto`].
    pub fn check(self, check: Check) -> Self {
        Self { check, ..self }
    }

    /// The folder for tuning profiles, compiled kernels and the ledger of stateful keys.
    /// By default it is `HASHGROVE_HOME`, or else the
    /// platform's folders for each.
    pub fn home(self, folder: impl Into<PathBuf>) -> Self {
        Self { home: Some(folder.into()), ..self }
    }

    /// Calls `listener` with each [`Event`], from any of the engine's threads.
    pub fn on_event(self, listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Box::new(listener)), ..self }
    }

    /// Starts the threads, and any GPU that was asked for by name.
    pub fn build(self) -> Result<Engine, Error> {
        let threads = self.threads.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
        if threads > MAX_THREADS {
            return Err(input_error(format!("{threads} threads are too many: the most is {MAX_THREADS}")));
        }
        // Tests bring their own devices, and must not meet the user's profiles.
        let folders = if self.given_devices.is_some() && self.home.is_none() {
            Folders::default()
        } else {
            Folders::new(self.home)
        };
        let devices = match (self.given_devices, self.backend, &self.devices) {
            (Some(given), ..) => Some(given),
            (_, Backend::Cpu, Some(_)) => return Err(input_error("the cpu backend takes no GPU devices")),
            (_, Backend::Cpu | Backend::Auto, None) => None,
            (_, backend, chosen) => {
                Some(device::open_gpus(backend, chosen.as_ref(), folders.kernels.as_deref())?.devices)
            }
        };
        let gpus_of = |devices| Gpus::new(devices, self.overrides.clone(), folders.profiles.clone());
        let dispatcher = Dispatcher {
            workers: Workers::new(threads)
                .map_err(|cause| device_error(format!("cannot start threads: {cause}")))?,
            place: match (&devices, self.backend) {
                (Some(_), _) if self.given_fallback.is_none() => Place::Gpus,
                (None, Backend::Cpu) => Place::Cpu,
                _ => Place::Auto,
            },
            check: self.check,
            sampler: Sampler::new(self.sample_seed),
            listener: self.listener.unwrap_or_else(|| Box::new(|_| {})),
            gpus: devices.map_or_else(OnceLock::new, |devices| Ok(gpus_of(devices)).into()),
            auto: self.given_fallback.map_or_else(Auto::default, |devices| {
                Auto::started((!devices.is_empty()).then(|| gpus_of(devices)))
            }),
            fallbacks: Default::default(),
            folders,
            overrides: self.overrides,
            told: Mutex::default(),
        };
        Ok(Engine { dispatcher, key_cache: KeyCache::default() })
    }
}
