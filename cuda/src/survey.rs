//! Which cards there are, and for each whether it can be used, or why not and how to fix that.

use std::fmt;

use hashgrove_core::gpu::{DeviceError, DeviceErrorKind, Multiprocessor};

use crate::{Nvrtc, driver};

/// The first driver with every function that this crate calls.
const OLDEST_DRIVER: Version = Version { major: 12, minor: 0 };

/// A release of CUDA.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Version {
    pub major: u32,
    pub minor: u32,
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// Why CUDA, or one card, cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Unusable {
    #[error("no NVIDIA driver was found")]
    NoDriver,
    #[error("the NVIDIA driver is too old: it supports CUDA {0}, and {OLDEST_DRIVER} is needed")]
    OldDriver(Version),
    #[error("the NVIDIA driver found no card")]
    NoCard,
    #[error("the NVIDIA driver failed: {0}")]
    DriverFailed(String),
    #[error("another process has the card in exclusive mode")]
    Reserved,
    #[error("the card's memory is full")]
    Full,
    #[error("NVRTC, NVIDIA's run-time compiler, was not found")]
    NoNvrtc,
    #[error("NVRTC {0} is too old")]
    OldNvrtc(Version),
    #[error("the NVIDIA driver is too old for NVRTC {nvrtc}: it supports CUDA {driver}")]
    DriverOlderThanNvrtc { driver: Version, nvrtc: Version },
    #[error(
        "the card is unsupported: its architecture, sm_{architecture}, is older than NVRTC {nvrtc} compiles for"
    )]
    OldCard { architecture: u32, nvrtc: Version },
    #[error("the card is unsupported: NVRTC {nvrtc} does not know its architecture, sm_{architecture}")]
    NewCard { architecture: u32, nvrtc: Version },
}

impl From<DeviceError> for Unusable {
    fn from(error: DeviceError) -> Self {
        match error.kind {
            DeviceErrorKind::Reserved => Self::Reserved,
            DeviceErrorKind::OutOfMemory => Self::Full,
            _ => Self::DriverFailed(error.to_string()),
        }
    }
}

impl Unusable {
    /// What to do about it.
    pub fn fix(&self) -> String {
        let install = |major| {
            let search_path = if cfg!(windows) { "PATH" } else { "LD_LIBRARY_PATH" };
            let wheel = if major == 12 { "nvidia-cuda-nvrtc-cu12" } else { "nvidia-cuda-nvrtc" };
            format!(
                "install NVRTC {major} (in the CUDA toolkit, or `pip install {wheel}`) and put its library's \
                 folder first on {search_path}"
            )
        };
        match self {
            Self::NoDriver => {
                "if this machine has an NVIDIA card, install its driver, version 525 or later".into()
            }
            Self::OldDriver(_) => "update the driver to version 525 or later".into(),
            Self::NoCard => {
                "check that `nvidia-smi` lists a card, and that CUDA_VISIBLE_DEVICES does not hide it".into()
            }
            Self::DriverFailed(_) => {
                "see what `nvidia-smi` says; after a driver update, restart the machine".into()
            }
            Self::Reserved | Self::Full => {
                "wait for the programs that `nvidia-smi` lists, or use another card".into()
            }
            Self::NoNvrtc | Self::OldNvrtc(_) => {
                install(find_driver().map_or(13, |driver| driver.major.min(13)))
            }
            Self::DriverOlderThanNvrtc { driver, .. } => {
                format!("update the driver, or {}", install(driver.major))
            }
            Self::OldCard { architecture: 50.., .. } => install(12),
            Self::OldCard { .. } => "use a newer card: CUDA 12 starts at sm_50".into(),
            Self::NewCard { .. } => "install a later NVRTC".into(),
        }
    }
}

/// One card.
#[derive(Clone, Debug)]
pub struct Card {
    /// Its number, as in `cuda:0`.
    pub ordinal: usize,
    /// NVIDIA's name for it.
    pub name: String,
    /// Its compute capability, as 90 for 9.0.
    pub architecture: u32,
    /// How many multiprocessors it has.
    pub multiprocessors: usize,
    /// What each has.
    pub multiprocessor: Multiprocessor,
    /// Where it is on the PCI bus.
    pub pci_address: String,
    /// Whether its compute mode admits one process at most. Only CUDA enforces that.
    pub is_exclusive: bool,
    /// All of its memory.
    pub memory_bytes: usize,
    /// The release of CUDA that its driver supports.
    pub driver: Version,
}

impl Card {
    /// The compiler for this card, if there is one whose code the driver will load.
    pub fn compiler(&self) -> Result<Nvrtc, Unusable> {
        let nvrtc = Nvrtc::load()?;
        let (architecture, version) = (self.architecture, nvrtc.version);
        if version.major > self.driver.major {
            Err(Unusable::DriverOlderThanNvrtc { driver: self.driver, nvrtc: version })
        } else if nvrtc.architectures.contains(&architecture) {
            Ok(nvrtc)
        } else if nvrtc.architectures.iter().all(|&known| architecture < known) {
            Err(Unusable::OldCard { architecture, nvrtc: version })
        } else {
            Err(Unusable::NewCard { architecture, nvrtc: version })
        }
    }
}

/// The driver's version, if it is recent enough. This wakes no card, and so is quick.
pub fn find_driver() -> Result<Version, Unusable> {
    match driver::version() {
        None => Err(Unusable::NoDriver),
        Some(version) if version < OLDEST_DRIVER => Err(Unusable::OldDriver(version)),
        Some(version) => Ok(version),
    }
}

/// Every card, of which there is at least one.
pub fn cards() -> Result<Vec<Card>, Unusable> {
    let cards = driver::cards(find_driver()?)?;
    if cards.is_empty() { Err(Unusable::NoCard) } else { Ok(cards) }
}
