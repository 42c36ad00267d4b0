//! Finding and opening GPUs through wgpu.

use std::path::Path;
use std::sync::Arc;

use hashgrove_io::{Error, device_error};
use hashgrove_shaders::{Adapter, Kind, WgpuDevice};

use super::claims::{Claims, may_be};
use super::found::{Gpu, Hardware, first_usable, no_such_device};
use super::report::{DeviceReport, run_a_kernel};
use crate::backend::Backend;
use crate::folders::KernelFolder;

const NO_ADAPTER: &str = "no Vulkan, Metal or Direct3D 12 adapter was found";
const ADAPTER_FIX: &str = "install the GPU's driver; on Linux also Vulkan's loader (`libvulkan1`)";

/// Opens `wgpu:ordinal`.
pub fn open(ordinal: usize, cache: Option<&Path>) -> Result<Gpu, Error> {
    let adapters = hashgrove_shaders::adapters();
    match adapters.get(ordinal) {
        Some(adapter) => open_adapter(adapter, cache),
        None if adapters.is_empty() => Err(no_adapter()),
        None => Err(no_such_device(Backend::Wgpu, ordinal, adapters.len())),
    }
}

/// Opens up to `wanted` adapters: GPUs, or failing those, software.
pub fn open_first(wanted: usize, cache: Option<&Path>) -> Result<Vec<Gpu>, Error> {
    open_unclaimed(hashgrove_shaders::adapters(), wanted, cache)
}

/// Opens up to `wanted` real GPUs. The NVIDIA cards at the `excluded` PCI addresses are left out, and with
/// `skips_nvidia` so are all the others.
pub fn open_hardware(
    wanted: usize,
    cache: Option<&Path>,
    excluded: &[String],
    skips_nvidia: bool,
) -> Hardware {
    let mut adapters = hashgrove_shaders::adapters();
    adapters.retain(|adapter| {
        let is_excluded =
            skips_nvidia && adapter.is_nvidia() || excluded.iter().any(|card| may_be(adapter, card));
        adapter.kind != Kind::Software && !is_excluded
    });
    let has_nvidia = adapters.iter().any(Adapter::is_nvidia);
    Hardware { opened: (!adapters.is_empty()).then(|| open_unclaimed(adapters, wanted, cache)), has_nvidia }
}

/// A report on each adapter, or one on why there is none.
pub fn survey() -> Vec<DeviceReport> {
    let (adapters, claims) = (hashgrove_shaders::adapters(), Claims::new());
    if adapters.is_empty() {
        return vec![DeviceReport::no_device(Backend::Wgpu, NO_ADAPTER, ADAPTER_FIX)];
    }
    adapters.iter().map(|adapter| report_adapter(adapter, claims.against(adapter))).collect()
}

/// Up to `wanted` of the `adapters` that may be taken without being named.
fn open_unclaimed(
    mut adapters: Vec<Adapter>,
    wanted: usize,
    cache: Option<&Path>,
) -> Result<Vec<Gpu>, Error> {
    let claims = Claims::new();
    let claimed = adapters.iter().find_map(|adapter| Some((adapter.ordinal, claims.against(adapter)?)));
    adapters.retain(|adapter| claims.against(adapter).is_none());
    match claimed {
        Some((ordinal, cause)) if adapters.is_empty() => {
            Err(device_error(format!("wgpu:{ordinal} is left alone unless --device names it: {cause}")))
        }
        _ => open_adapters(&adapters, wanted, cache),
    }
}

/// A GPU may be listed once for each API, so only the first's is used. Software is taken only if there is no GPU.
fn open_adapters(adapters: &[Adapter], wanted: usize, cache: Option<&Path>) -> Result<Vec<Gpu>, Error> {
    let class = |adapter: &Adapter| (adapter.api(), adapter.kind == Kind::Software);
    let first = class(adapters.first().ok_or_else(no_adapter)?);
    let alike = adapters.iter().filter(|adapter| class(adapter) == first);
    first_usable(alike.map(|adapter| open_adapter(adapter, cache)), wanted)
}

fn open_adapter(adapter: &Adapter, cache: Option<&Path>) -> Result<Gpu, Error> {
    let device = WgpuDevice::open(adapter, cache.map(KernelFolder::store));
    let failed =
        |error| device_error(format!("wgpu:{} ({}) failed: {error}", adapter.ordinal, adapter.info.name));
    Ok(Arc::new(device.map_err(failed)?))
}

fn no_adapter() -> Error {
    device_error(format!("wgpu is unavailable: {NO_ADAPTER}. To fix: {ADAPTER_FIX}"))
}

/// An adapter that has a `claim` against it is not opened.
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
