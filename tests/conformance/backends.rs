//! The backends under test.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, OnceLock};

use hashgrove::Engine;
use hashgrove_core::catalogue::KNOBS;
use hashgrove_core::gpu::{Device, DeviceInfo, Features, Settings};
use hashgrove_cuda::CudaDevice;
use hashgrove_runtime::{GivenDevices, KernelFolder, Options};
use hashgrove_shaders::{Adapter, Kind, WgpuDevice};
pub use hashgrove_tests::engines::reference;
use hashgrove_tests::engines::{self, engine_with};
use hashgrove_tests::faults::Faulty;
use hashgrove_tests::host_build::HostBuild;
use hashgrove_tests::knob_cover::Configuration;
use hashgrove_tests::trial::Missing;
use hashgrove_tests::{like_a_card, sample};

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

    /// The test if it `is_in_sample`; otherwise one of its name that is listed as ignored.
    pub fn sampled(self, is_in_sample: bool) -> Self {
        if is_in_sample { self } else { Self::new(self.name, || Err(Missing::Time)) }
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

    /// Whether it runs only a sample of the slow cases this time.
    pub fn is_sampled(self) -> bool {
        self.is_emulated() && !sample::is_wide()
    }

    /// All of `tests`. Where only a sample runs, all but `size` of them are listed as ignored.
    pub fn sample(self, tests: impl IntoIterator<Item = Test>, size: usize) -> Vec<Test> {
        let tests = Vec::from_iter(tests);
        let cases = tests.len();
        let is_in_sample = |index| !self.is_sampled() || sample::includes(index, cases, size);
        tests.into_iter().enumerate().map(|(index, test)| test.sampled(is_in_sample(index))).collect()
    }

    /// A test for each of the knobs' `configurations`, which has `check` try an engine on the configuration's scheme.
    pub fn knob_tests(
        self,
        configurations: Vec<Configuration>,
        sample_size: usize,
        check: impl Fn(&Engine, &str) + Copy + Send + 'static,
    ) -> Vec<Test> {
        let test = |(index, Configuration { scheme, settings, .. })| {
            Test::new(format!("knobs::{index}::{scheme}"), move || {
                let engine = self.engine(&settings)?;
                let outcome = catch_unwind(AssertUnwindSafe(|| check(&engine, &scheme)));
                assert!(outcome.is_ok(), "with --knob {}", settings.join(","));
                Ok(())
            })
        };
        self.sample(configurations.into_iter().enumerate().map(test), sample_size)
    }

    /// A handle on the device that counts its chunks, and has no fault.
    pub fn counting_device(self) -> Result<Faulty, Missing> {
        Ok(Faulty::with_limits(self.device()?, |_| {}))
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
            .map(|home| KernelFolder::store(PathBuf::from(home).join("kernels")));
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
        Ok(if self == Self::Cpu { engines::cpu() } else { engine_on(vec![self.device()?], knobs) })
    }
}

/// The first adapter. It is said to be as large and as fast as a card, so that every machine runs the same plans.
fn adapter() -> Result<Adapter, Missing> {
    static FIRST: LazyLock<Option<Adapter>> =
        LazyLock::new(|| hashgrove_shaders::adapters().into_iter().next());
    let mut adapter =
        FIRST.clone().ok_or(Missing::Tool("there is no wgpu adapter, not even lavapipe".into()))?;
    (adapter.hash_rate, adapter.multiprocessors) = (Some(13e9), Some(132));
    Ok(adapter)
}

/// wgpu enforces these, so a plan that overstepped one would fail.
fn with_low_limits(mut adapter: Adapter) -> Adapter {
    adapter.features = wgpu::Features::empty();
    adapter.limits = wgpu::Limits {
        max_storage_buffer_binding_size: 256 << 10,
        max_compute_workgroups_per_dimension: 100,
        ..wgpu::Limits::defaults()
    };
    (adapter.hash_rate, adapter.multiprocessors) = (Some(1e6), None);
    adapter
}

/// Options to run on these `devices`. The CPU's sample is the first result of every 1,024, so that a test can put a
/// fault inside it or outside.
pub fn options(devices: Vec<Arc<dyn Device>>, knobs: &[impl AsRef<str>]) -> Options {
    let knobs = Settings::parse(&KNOBS, knobs).unwrap();
    Options { given: Some(GivenDevices::Named(devices)), sample_seed: Some(0), knobs, ..Options::default() }
}

/// An engine with those [`options`].
pub fn engine_on(devices: Vec<Arc<dyn Device>>, knobs: &[impl AsRef<str>]) -> Engine {
    engine_with(options(devices, knobs))
}
