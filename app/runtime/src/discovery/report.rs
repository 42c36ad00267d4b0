//! Saying whether a device can be used.

use hashgrove_core::catalogue::GGM_TREES;
use hashgrove_core::ggm::Expand;
use hashgrove_core::gpu::{Device, DeviceError, Settings};
use hashgrove_core::job::{Job, Target};
use hashgrove_core::simd::Simd;
use hashgrove_core::workers::Workers;

use crate::backend::Backend;
use crate::batch::Values;
use crate::pipeline::{Pipeline, compile_all};

/// Whether a device, or a backend that has none, can be used.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DeviceReport {
    /// The backend that drives the device.
    pub backend: Backend,
    /// `cpu`, a name such as `cuda:0`, or the backend's name if it has no device.
    pub id: String,
    /// What it is, in words. Empty if there is no device.
    pub description: String,
    /// The API behind a wgpu adapter, such as `Vulkan`.
    pub api: Option<String>,
    /// What sort of device a wgpu adapter is, such as `discrete GPU` or `software`.
    pub kind: Option<String>,
    /// The limits that a wgpu adapter's work is cut to, each with its name.
    pub limits: Vec<(String, u64)>,
    /// Why it cannot be used, if it cannot.
    pub problem: Option<String>,
    /// What to do about the problem.
    pub fix: Option<String>,
}

impl DeviceReport {
    /// The report on a backend that has no device.
    pub(super) fn no_device(backend: Backend, problem: &str, fix: &str) -> Self {
        let (problem, fix) = (Some(problem.into()), Some(fix.into()));
        Self { backend, id: backend.to_string(), problem, fix, ..Self::default() }
    }
}

/// A known-answer test of the kernel that is quickest to compile.
pub(super) fn run_a_kernel(device: &dyn Device) -> Result<(), DeviceError> {
    let kind = GGM_TREES.iter().find(|kind| kind.name == "ggm-chacha20").expect("it is in the catalogue");
    let (job, workers) = (&Expand { kind, height: 1 }, &Workers::new(1).map_err(DeviceError::new)?);
    job.with_known_inputs(1, |items| {
        let target = Target::new(job, items.len(), device, &Settings::default())?;
        compile_all(device, &target.largest.kernels(), workers)?;
        Pipeline { audited: &[0], ..Pipeline::new(workers) }
            .run_values(Values { job, items }, &[target])
            .map(drop)
    })
}

/// The CPU in words, where so many `threads` are used.
pub fn describe_cpu(threads: usize) -> String {
    let has_sha = Simd::best().has_sha256_instructions();
    let (plural, with) = (if threads == 1 { "" } else { "s" }, if has_sha { "with" } else { "without" });
    format!("{}, {threads} thread{plural}, {with} SHA instructions", std::env::consts::ARCH)
}
