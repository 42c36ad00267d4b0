//! Listing devices, usable or not.

use hashgrove_core::catalogue::GGM_TREES;
use hashgrove_core::ggm::Expand;
use hashgrove_core::gpu::{Batch, Device, DeviceError, Settings, Target, compile_all};
use hashgrove_core::job::Job;
use hashgrove_core::workers::Workers;
use hashgrove_cuda::{Card, Unusable};
use hashgrove_shaders::{Adapter, Kind, WgpuDevice};

use super::Backend;
use super::claims::Claims;
use super::open::{ADAPTER_FIX, NO_ADAPTER, open_card};

/// Whether a device, or a backend that has none, can be used.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DeviceReport {
    /// Its backend.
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

/// Every device of every backend, with the reason for each that cannot be used. A GPU counts as usable only
/// once it has compiled a kernel and given the right answer with it.
pub fn survey_devices() -> Vec<DeviceReport> {
    let mut reports = match hashgrove_cuda::cards() {
        Ok(cards) => cards.iter().map(report_card).collect(),
        Err(problem) => vec![cuda_report("cuda".into(), String::new(), Some(problem))],
    };
    let adapters = hashgrove_shaders::adapters();
    let claims = Claims::new();
    reports.extend(adapters.iter().map(|adapter| report_adapter(adapter, claims.against(adapter))));
    if adapters.is_empty() {
        let (problem, fix) = (Some(NO_ADAPTER.into()), Some(ADAPTER_FIX.into()));
        reports.push(DeviceReport {
            backend: Backend::Wgpu,
            id: "wgpu".into(),
            problem,
            fix,
            ..Default::default()
        });
    }
    let description = describe_cpu(std::thread::available_parallelism().map_or(1, usize::from));
    reports.push(DeviceReport { backend: Backend::Cpu, id: "cpu".into(), description, ..Default::default() });
    reports
}

fn report_card(card: &Card) -> DeviceReport {
    let Card { name, architecture, multiprocessors, driver, .. } = card;
    let nvrtc = card.compiler().map_or(String::new(), |nvrtc| format!(", NVRTC {}", nvrtc.version));
    let gibibytes = card.memory_bytes as f64 / f64::from(1 << 30);
    let description = format!(
        "{name}, sm_{architecture}, {multiprocessors} multiprocessors, {gibibytes:.0} GiB, driver for CUDA {driver}{nvrtc}"
    );
    let problem = open_card(card, None).and_then(|device| Ok(run_a_kernel(&*device)?)).err();
    cuda_report(format!("cuda:{}", card.ordinal), description, problem)
}

/// A known-answer test of the kernel that is quickest to compile.
fn run_a_kernel(device: &dyn Device) -> Result<(), DeviceError> {
    let kind = GGM_TREES.iter().find(|kind| kind.name == "ggm-chacha20").expect("it is in the catalogue");
    let (job, workers) = (&Expand { kind, height: 1 }, &Workers::new(1).map_err(DeviceError::new)?);
    job.with_probes(1, |items| {
        let target = Target::new(job, items.len(), device, &Settings::default())?;
        compile_all(device, &target.largest.kernels(), workers)?;
        Batch { job, items, audited: &[0], workers, progress: &|_| {} }.run(&[target]).map(drop)
    })
}

fn cuda_report(id: String, description: String, problem: Option<Unusable>) -> DeviceReport {
    let (fix, problem) = problem.map(|problem| (problem.fix(), problem.to_string())).unzip();
    DeviceReport { backend: Backend::Cuda, id, description, problem, fix, ..Default::default() }
}

/// One that has a `claim` against it is not opened.
fn report_adapter(adapter: &Adapter, claim: Option<&str>) -> DeviceReport {
    let Adapter { ordinal, kind, info, limits, .. } = adapter;
    let left_out = if *kind == Kind::Software { "never taken by auto" } else { "" };
    let parts = [&info.name, adapter.api(), &kind.to_string(), &adapter.driver(), left_out];
    let limits = [
        ("binding_bytes", adapter.buffer_bytes()),
        ("groups_per_axis", limits.max_compute_workgroups_per_dimension.into()),
        ("group_size", adapter.threads().into()),
        ("group_memory_bytes", limits.max_compute_workgroup_storage_size.into()),
        ("subgroup_lanes", adapter.subgroup_lanes().into()),
        ("integer_bits", if adapter.has_int64() { 64 } else { 32 }),
    ];
    let (problem, fix) = match claim {
        Some(claim) => {
            Some((claim.into(), format!("if it is yours to use, name it with --device wgpu:{ordinal}")))
        }
        None => WgpuDevice::open(adapter, None).and_then(|device| run_a_kernel(&device)).err().map(|error| {
            (error.to_string(), "update its driver, and close other programs that use it".into())
        }),
    }
    .unzip();
    DeviceReport {
        backend: Backend::Wgpu,
        id: format!("wgpu:{ordinal}"),
        description: parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", "),
        api: Some(adapter.api().into()),
        kind: Some(kind.to_string()),
        limits: limits.map(|(name, value)| (name.into(), value)).into(),
        fix,
        problem,
    }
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
