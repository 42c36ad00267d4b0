//! Why CUDA or a card cannot be used, and how to fix that.

use hashgrove_core::gpu::{DeviceError, DeviceErrorKind};

use crate::{Version, driver};

/// The first driver with every function that this crate calls.
pub const OLDEST_DRIVER: Version = Version { major: 12, minor: 0 };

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
            let wheel = if major == 12 { "nvidia-cuda-nvrtc-cu12" } else { "nvidia-cuda-nvrtc" };
            format!(
                "install NVRTC {major} (in the CUDA toolkit, or `pip install {wheel}`), or if you have it, \
                 name its library in HASHGROVE_NVRTC"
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
                install(driver::version().map_or(13, |driver| driver.major.clamp(12, 13)))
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
