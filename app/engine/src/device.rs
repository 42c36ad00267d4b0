//! Naming, listing and opening devices.

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use hashgrove_core::gpu::Device;
use hashgrove_cuda::{Card, CudaDevice, Unusable};

use crate::Error;

/// Where batches run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// A GPU if there is one and the work repays starting it, else the CPU.
    #[default]
    Auto,
    /// An NVIDIA card. Without a usable one, building the engine fails.
    Cuda,
    /// The reference, on all cores.
    Cpu,
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Cuda => "cuda",
            Self::Cpu => "cpu",
        })
    }
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known = [Self::Auto, Self::Cuda, Self::Cpu]
            .into_iter()
            .find(|b| b.to_string().eq_ignore_ascii_case(name));
        known.ok_or_else(|| {
            Error::input(format!("unknown backend {name:?}; the backends are auto, cuda and cpu"))
        })
    }
}

/// Which GPUs share each batch. Parsed from `all`, or from a list such as `cuda:0,cuda:2`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Devices(Selection);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Selection {
    All,
    Cuda(Vec<usize>),
}

impl FromStr for Devices {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self, Error> {
        let list = list.to_ascii_lowercase();
        if list.trim() == "all" {
            return Ok(Self(Selection::All));
        }
        let ordinal = |name: &str| {
            let ordinal = name.trim().strip_prefix("cuda:").and_then(|number| number.parse().ok());
            ordinal.ok_or_else(|| {
                Error::input(format!("unknown device {name:?}; name one as cuda:0, or say all"))
            })
        };
        let mut ordinals = list.split(',').map(ordinal).collect::<Result<Vec<usize>, _>>()?;
        ordinals.sort_unstable();
        ordinals.dedup();
        Ok(Self(Selection::Cuda(ordinals)))
    }
}

/// Whether a device, or a backend that has none, can be used.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceReport {
    /// Its backend.
    pub backend: Backend,
    /// `cpu`, a name such as `cuda:0`, or the backend's name if it has no device.
    pub id: String,
    /// What it is, in words. Empty if there is no device.
    pub description: String,
    /// Why it cannot be used, if it cannot.
    pub problem: Option<String>,
    /// What to do about the problem.
    pub fix: Option<String>,
}

/// Every device of every backend, with the reason for each that cannot be used.
pub fn survey_devices() -> Vec<DeviceReport> {
    let cuda = |id: String, description: String, problem: Option<Unusable>| DeviceReport {
        backend: Backend::Cuda,
        id,
        description,
        problem: problem.as_ref().map(Unusable::to_string),
        fix: problem.as_ref().map(Unusable::fix),
    };
    let describe = |card: &Card| {
        let Card { name, architecture, multiprocessors, driver, .. } = card;
        let compiler = card.compiler();
        let nvrtc = compiler.as_ref().map_or(String::new(), |nvrtc| format!(", NVRTC {}", nvrtc.version));
        let gibibytes = card.memory_bytes as f64 / f64::from(1 << 30);
        let description = format!(
            "{name}, sm_{architecture}, {multiprocessors} multiprocessors, {gibibytes:.0} GiB, driver for CUDA {driver}{nvrtc}"
        );
        cuda(format!("cuda:{}", card.ordinal), description, open_card(card, None).err())
    };
    let mut reports = match hashgrove_cuda::cards() {
        Ok(cards) => cards.iter().map(describe).collect(),
        Err(problem) => vec![cuda("cuda".into(), String::new(), Some(problem))],
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    reports.push(DeviceReport {
        backend: Backend::Cpu,
        id: "cpu".into(),
        description: describe_cpu(threads),
        problem: None,
        fix: None,
    });
    reports
}

pub(crate) fn describe_cpu(threads: usize) -> String {
    #[cfg(target_arch = "x86_64")]
    let has_sha = std::arch::is_x86_feature_detected!("sha");
    #[cfg(target_arch = "aarch64")]
    let has_sha = std::arch::is_aarch64_feature_detected!("sha2");
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let has_sha = false;
    let (plural, with) = (if threads == 1 { "" } else { "s" }, if has_sha { "with" } else { "without" });
    format!("{}, {threads} thread{plural}, {with} SHA instructions", std::env::consts::ARCH)
}

/// Why no GPU can be used, if that is known without starting one.
pub(crate) fn evident_problem() -> Option<Unusable> {
    hashgrove_cuda::find_driver().err()
}

/// Opens the `chosen` GPUs, or else the first usable one.
pub(crate) fn open_gpus(
    chosen: Option<&Devices>,
    home: Option<&Path>,
) -> Result<Vec<Arc<dyn Device>>, Error> {
    let explain = |problem: Unusable| {
        Error::device(format!("CUDA is unavailable: {problem}. To fix: {}", problem.fix()))
    };
    let cards = hashgrove_cuda::cards().map_err(explain)?;
    let open = |card: &Card| open_card(card, home).map_err(explain);

    if let Some(Devices(Selection::Cuda(ordinals))) = chosen {
        let missing = |ordinal| {
            Error::device(format!("there is no cuda:{ordinal}; the last card is cuda:{}", cards.len() - 1))
        };
        return ordinals
            .iter()
            .map(|&ordinal| open(cards.get(ordinal).ok_or_else(|| missing(ordinal))?))
            .collect();
    }
    let wanted = if chosen.is_some() { cards.len() } else { 1 };
    let mut first_problem = None;
    let usable = cards
        .iter()
        .filter_map(|card| open(card).map_err(|error| _ = first_problem.get_or_insert(error)).ok());
    let devices: Vec<_> = usable.take(wanted).collect();
    first_problem.filter(|_| devices.is_empty()).map_or(Ok(devices), Err)
}

fn open_card(card: &Card, home: Option<&Path>) -> Result<Arc<dyn Device>, Unusable> {
    let device = CudaDevice::open(card, card.compiler()?, home.map(|home| home.join("kernels")));
    Ok(Arc::new(device.map_err(|error| Unusable::DriverFailed(error.0))?))
}
