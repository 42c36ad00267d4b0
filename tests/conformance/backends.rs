//! The backends under test.

use std::sync::{Arc, LazyLock};

use hashgrove::{Engine, EngineBuilder, unstable};
use hashgrove_core::gpu::Device;
use hashgrove_cuda::CudaDevice;
use hashgrove_tests::host_build::HostBuild;
use hashgrove_tests::trial::Missing;

pub const NO_KNOBS: &[&str] = &[];

#[derive(Clone, Copy, PartialEq)]
pub enum Backend {
    Cpu,
    /// Some twenty times slower than the CPU, so it gets a sample of the larger tests.
    HostBuild,
    Cuda,
}

pub struct Test {
    pub name: String,
    pub run: Box<dyn FnOnce() -> Result<(), Missing> + Send>,
}

impl Test {
    pub fn new(name: impl Into<String>, run: impl FnOnce() -> Result<(), Missing> + Send + 'static) -> Self {
        Self { name: name.into(), run: Box::new(run) }
    }
}

/// A [`Test`] of `$backend` for each function, under its own name.
macro_rules! tests_of {
    ($backend:ident: $($test:ident),* $(,)?) => {
        vec![$(Test::new(stringify!($test), move || $test($backend))),*]
    };
}
pub(crate) use tests_of;

impl Backend {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::HostBuild => "host_build",
            Self::Cuda => "cuda",
        }
    }

    /// All tests share one device, and so its compiled kernels.
    pub fn device(self) -> Result<Arc<dyn Device>, Missing> {
        type Shared = LazyLock<Result<Arc<dyn Device>, Missing>>;
        static HOST_BUILD: Shared = LazyLock::new(|| Ok(Arc::new(HostBuild::new()?)));
        static CUDA: Shared = LazyLock::new(|| {
            let missing = |problem: hashgrove_cuda::Unusable| Missing::Gpu(problem.to_string());
            let card = &hashgrove_cuda::cards().map_err(missing)?[0];
            let cache =
                std::env::var_os("HASHGROVE_HOME").map(|home| std::path::Path::new(&home).join("kernels"));
            Ok(Arc::new(
                CudaDevice::open(card, card.compiler().map_err(missing)?, cache).expect("the card opens"),
            ))
        });
        match self {
            Self::Cpu => unreachable!("the CPU runs no plans"),
            Self::HostBuild => HOST_BUILD.clone(),
            Self::Cuda => CUDA.clone(),
        }
    }

    pub fn engine(self, knobs: &[impl AsRef<str>]) -> Result<Engine, Missing> {
        Ok(if self == Self::Cpu {
            reference()
        } else {
            builder(vec![self.device()?], knobs).build().unwrap()
        })
    }
}

pub fn builder(devices: Vec<Arc<dyn Device>>, knobs: &[impl AsRef<str>]) -> EngineBuilder {
    unstable::with_knobs(unstable::with_devices(Engine::builder(), devices), knobs).unwrap()
}

pub fn reference() -> Engine {
    Engine::builder().backend(hashgrove::Backend::Cpu).build().unwrap()
}
