//! The backends under test.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock, OnceLock};

use hashgrove::{Engine, EngineBuilder, unstable};
use hashgrove_core::gpu::{Device, DeviceInfo, Features};
use hashgrove_cuda::CudaDevice;
use hashgrove_shaders::{Adapter, Kind, WgpuDevice};
use hashgrove_tests::host_build::HostBuild;
pub use hashgrove_tests::is_sample_wide;
use hashgrove_tests::like_a_card;
use hashgrove_tests::trial::Missing;

pub const NO_KNOBS: &[&str] = &[];

#[derive(Clone, Copy, PartialEq)]
pub enum Backend {
    Cpu,
    HostBuild,
    Cuda,
    /// The first adapter, with all that it offers.
    Wgpu,
    /// The same with no optional feature, and limits so low that a few items meet each of them.
    WgpuLowLimits,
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
            Self::Wgpu => "wgpu",
            Self::WgpuLowLimits => "wgpu_low_limits",
        }
    }

    /// Whether it runs kernels on the CPU, and so slowly that it gets a sample of the larger tests.
    pub fn is_emulated(self) -> bool {
        match self {
            Self::Cpu | Self::Cuda => false,
            Self::HostBuild => true,
            Self::Wgpu | Self::WgpuLowLimits => {
                adapter().map_or(true, |adapter| adapter.kind == Kind::Software)
            }
        }
    }

    /// What it offers or, if it is missing, might: its tests are listed either way.
    pub fn info(self) -> DeviceInfo {
        match self {
            Self::Cuda => like_a_card(Features::CUDA),
            _ => self.device().map_or(like_a_card(Features::default()), |device| device.info().clone()),
        }
    }

    /// All tests share one device, and so its compiled kernels.
    pub fn device(self) -> Result<Arc<dyn Device>, Missing> {
        static SHARED: [OnceLock<Result<Arc<dyn Device>, Missing>>; 5] = [const { OnceLock::new() }; 5];
        SHARED[self as usize].get_or_init(|| self.new_device()).clone()
    }

    pub fn new_device(self) -> Result<Arc<dyn Device>, Missing> {
        let cache = std::env::var_os("HASHGROVE_HOME")
            .map(|home| hashgrove::unstable::KernelFolder::store(PathBuf::from(home).join("kernels")));
        Ok(match self {
            Self::Cpu => unreachable!("the CPU runs no plans"),
            Self::HostBuild => Arc::new(HostBuild::new()?),
            Self::Cuda => {
                let missing = |problem: hashgrove_cuda::Unusable| Missing::Gpu(problem.to_string());
                let card = &hashgrove_cuda::cards().map_err(missing)?[0];
                Arc::new(CudaDevice::open(card, card.compiler().map_err(missing)?, cache).unwrap())
            }
            Self::Wgpu => Arc::new(WgpuDevice::open(&adapter()?, cache).unwrap()),
            Self::WgpuLowLimits => Arc::new(WgpuDevice::open(&with_low_limits(adapter()?), cache).unwrap()),
        })
    }

    pub fn engine(self, knobs: &[impl AsRef<str>]) -> Result<Engine, Missing> {
        Ok(if self == Self::Cpu {
            reference()
        } else {
            builder(vec![self.device()?], knobs).build().unwrap()
        })
    }
}

/// The first adapter. It is said to be as fast as a card, so that every machine runs the same plans.
fn adapter() -> Result<Adapter, Missing> {
    static FIRST: LazyLock<Option<Adapter>> =
        LazyLock::new(|| hashgrove_shaders::adapters().into_iter().next());
    let mut adapter =
        FIRST.clone().ok_or(Missing::Tool("there is no wgpu adapter, not even lavapipe".into()))?;
    adapter.hash_rate = Some(13e9);
    Ok(adapter)
}

/// wgpu enforces these, so a plan that overstepped one would fail.
fn with_low_limits(mut adapter: Adapter) -> Adapter {
    adapter.features = wgpu::Features::empty();
    adapter.limits = wgpu::Limits {
        max_storage_buffer_binding_size: 128 << 10,
        max_compute_workgroups_per_dimension: 40,
        ..wgpu::Limits::defaults()
    };
    adapter.hash_rate = Some(1e6);
    adapter
}

/// Its sample is the first result of every 1,024, so that a test can put a fault inside it or outside.
pub fn builder(devices: Vec<Arc<dyn Device>>, knobs: &[impl AsRef<str>]) -> EngineBuilder {
    let builder = unstable::with_sample_seed(unstable::with_devices(Engine::builder(), devices), 0);
    unstable::with_knobs(builder, knobs).unwrap()
}

pub fn reference() -> Engine {
    Engine::builder().backend(hashgrove::Backend::Cpu).build().unwrap()
}
