//! Listing devices, usable or not.

use hashgrove_cuda::{Card, Unusable};
use hashgrove_shaders::{Adapter, Kind, WgpuDevice};

use super::Backend;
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

/// Every device of every backend, with the reason for each that cannot be used.
pub fn survey_devices() -> Vec<DeviceReport> {
    let mut reports = match hashgrove_cuda::cards() {
        Ok(cards) => cards.iter().map(report_card).collect(),
        Err(problem) => vec![cuda_report("cuda".into(), String::new(), Some(problem))],
    };
    let adapters = hashgrove_shaders::adapters();
    reports.extend(adapters.iter().map(report_adapter));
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
    cuda_report(format!("cuda:{}", card.ordinal), description, open_card(card, None).err())
}

fn cuda_report(id: String, description: String, problem: Option<Unusable>) -> DeviceReport {
    let (fix, problem) = problem.map(|problem| (problem.fix(), problem.to_string())).unzip();
    DeviceReport { backend: Backend::Cuda, id, description, problem, fix, ..Default::default() }
}

fn report_adapter(adapter: &Adapter) -> DeviceReport {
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
    let problem = WgpuDevice::open(adapter, None).err().map(|error| error.0);
    DeviceReport {
        backend: Backend::Wgpu,
        id: format!("wgpu:{ordinal}"),
        description: parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", "),
        api: Some(adapter.api().into()),
        kind: Some(kind.to_string()),
        limits: limits.map(|(name, value)| (name.into(), value)).into(),
        fix: problem.as_ref().map(|_| "update its driver, and close other programs that use it".into()),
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
