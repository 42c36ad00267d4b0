//! The names of backends and devices.

use std::fmt;
use std::str::FromStr;

use hashgrove_io::{Error, input_error};

/// Where batches run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// CUDA, or else a GPU through wgpu, if the work amortises its start; otherwise the CPU. The work of a GPU that
    /// fails or is full goes to the next of these, with a warning.
    #[default]
    Auto,
    /// An NVIDIA card. Without a usable one, building the engine fails.
    Cuda,
    /// Any GPU, through Vulkan, Metal or Direct3D 12; failing that, a software adapter. Without either, building
    /// the engine fails.
    Wgpu,
    /// The reference, on all cores.
    Cpu,
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Cuda => "cuda",
            Self::Wgpu => "wgpu",
            Self::Cpu => "cpu",
        })
    }
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known = [Self::Auto, Self::Cuda, Self::Wgpu, Self::Cpu]
            .into_iter()
            .find(|b| b.to_string().eq_ignore_ascii_case(name));
        known.ok_or_else(|| {
            input_error(format!("unknown backend {name:?}; the backends are auto, cuda, wgpu and cpu"))
        })
    }
}

/// Which GPUs share each batch. Parsed from `all`, or from a list such as `cuda:0,wgpu:1`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Devices(pub(crate) Selection);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Selection {
    All,
    Named(Vec<(Backend, usize)>),
}

impl FromStr for Devices {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self, Error> {
        let list = list.to_ascii_lowercase();
        if list.trim() == "all" {
            return Ok(Self(Selection::All));
        }
        let read = |name: &str| {
            let (backend, ordinal) = name.trim().split_once(':')?;
            let backend =
                backend.parse().ok().filter(|backend| [Backend::Cuda, Backend::Wgpu].contains(backend))?;
            Some((backend, ordinal.parse().ok()?))
        };
        let unknown =
            |name| input_error(format!("unknown device {name:?}; name one as cuda:0 or wgpu:0, or say all"));
        let mut names = list
            .split(',')
            .map(|name| read(name).ok_or_else(|| unknown(name)))
            .collect::<Result<Vec<_>, _>>()?;
        names.sort_by_key(|&(backend, ordinal)| (backend as u8, ordinal));
        names.dedup();
        Ok(Self(Selection::Named(names)))
    }
}
