//! Opening the GPUs that were asked for, or the best that there are.

use std::cell::LazyCell;
use std::path::Path;
use std::sync::Arc;

use hashgrove_core::gpu::Device;
use hashgrove_cuda::{Card, CudaDevice, Unusable};
use hashgrove_io::{device_error, input_error};
use hashgrove_shaders::{Adapter, Kind, WgpuDevice};

use super::claims::{Claims, may_be};
use super::{Backend, Devices, Selection};
use crate::Error;
use crate::folders::KernelFolder;

pub(super) const NO_ADAPTER: &str = "no Vulkan, Metal or Direct3D 12 adapter was found";
pub(super) const ADAPTER_FIX: &str = "install the GPU's driver; on Linux also Vulkan's loader (`libvulkan1`)";

type Gpu = Arc<dyn Device>;

/// At least one GPU.
pub(crate) struct Opened {
    pub devices: Vec<Gpu>,
    /// Why an NVIDIA card is driven through wgpu, which is slower.
    pub cuda_problem: Option<Error>,
}

/// Why CUDA cannot be used, if that is known without starting it.
pub(crate) fn evident_problem() -> Option<Unusable> {
    hashgrove_cuda::find_driver().err()
}

/// Opens the `chosen` GPUs of `backend`, or else its first usable one.
pub(crate) fn open_gpus(
    backend: Backend,
    chosen: Option<&Devices>,
    cache: Option<&Path>,
) -> Result<Opened, Error> {
    let wanted = match chosen {
        Some(Devices(Selection::Named(names))) => {
            return Ok(Opened { devices: open_named(backend, names, cache)?, cuda_problem: None });
        }
        Some(Devices(Selection::All)) => usize::MAX,
        None => 1,
    };
    let devices = match backend {
        Backend::Cuda => open_cards(wanted, cache, &mut Vec::new())?,
        Backend::Wgpu => open_unclaimed(hashgrove_shaders::adapters(), wanted, cache)?,
        _ => return open_best(wanted, cache),
    };
    Ok(Opened { devices, cuda_problem: None })
}

/// CUDA's cards, and then the GPUs that only wgpu can drive.
fn open_best(wanted: usize, cache: Option<&Path>) -> Result<Opened, Error> {
    let mut reserved = Vec::new();
    let cards = match open_cards(wanted, cache, &mut reserved) {
        Ok(devices) if devices.len() == wanted => return Ok(Opened { devices, cuda_problem: None }),
        cards => cards,
    };
    let mut adapters = hardware_adapters(&reserved);
    adapters.retain(|adapter| !(adapter.is_nvidia() && cards.is_ok()));
    let (has_none, has_nvidia) = (adapters.is_empty(), adapters.iter().any(Adapter::is_nvidia));
    match (cards, open_unclaimed(adapters, wanted, cache)) {
        (Ok(cards), others) => {
            Ok(Opened { devices: [cards, others.unwrap_or_default()].concat(), cuda_problem: None })
        }
        (Err(problem), Ok(devices)) => Ok(Opened { devices, cuda_problem: has_nvidia.then_some(problem) }),
        (Err(problem), Err(_)) if has_none => Err(device_error(format!("wgpu finds no GPU, and {problem}"))),
        (Err(problem), Err(other)) => Err(device_error(format!("{other}. {problem}"))),
    }
}

/// The best GPU that wgpu drives, for when CUDA has failed. The `faulty` cards, by PCI address, are left out.
pub(crate) fn open_instead_of_cuda(faulty: &[String], cache: Option<&Path>) -> Result<Vec<Gpu>, Error> {
    open_unclaimed(hardware_adapters(faulty), 1, cache)
}

/// Those that are neither software nor any of the `excluded` NVIDIA cards.
fn hardware_adapters(excluded: &[String]) -> Vec<Adapter> {
    let mut adapters = hashgrove_shaders::adapters();
    adapters.retain(|adapter| {
        adapter.kind != Kind::Software && !excluded.iter().any(|card| may_be(adapter, card))
    });
    adapters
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

fn open_named(backend: Backend, names: &[(Backend, usize)], cache: Option<&Path>) -> Result<Vec<Gpu>, Error> {
    if let Some((own, ordinal)) = names.iter().find(|name| ![Backend::Auto, name.0].contains(&backend)) {
        return Err(input_error(format!("{own}:{ordinal} is not a device of the {backend} backend")));
    }
    let adapters = LazyCell::new(hashgrove_shaders::adapters);
    let open = |&(own, ordinal): &(Backend, usize)| {
        let missing = |count: usize| {
            device_error(format!("there is no {own}:{ordinal}; the last is {own}:{}", count - 1))
        };
        if own == Backend::Cuda {
            let cards = hashgrove_cuda::cards().map_err(explain)?;
            open_card(cards.get(ordinal).ok_or_else(|| missing(cards.len()))?, cache).map_err(explain)
        } else if adapters.is_empty() {
            Err(no_adapter())
        } else {
            open_adapter(adapters.get(ordinal).ok_or_else(|| missing(adapters.len()))?, cache)
        }
    };
    names.iter().map(open).collect()
}

/// The PCI address of each card that another process has to itself is added to `reserved`.
fn open_cards(wanted: usize, cache: Option<&Path>, reserved: &mut Vec<String>) -> Result<Vec<Gpu>, Error> {
    let cards = hashgrove_cuda::cards().map_err(explain)?;
    let open = |card: &Card| {
        let opened = open_card(card, cache);
        if matches!(opened, Err(Unusable::Reserved)) {
            reserved.push(card.pci_address.clone());
        }
        opened.map_err(explain)
    };
    first_usable(cards.iter().map(open), wanted)
}

/// A GPU may be listed once for each API, so only the first's is used. Software is taken only if there is no GPU.
fn open_adapters(adapters: &[Adapter], wanted: usize, cache: Option<&Path>) -> Result<Vec<Gpu>, Error> {
    let class = |adapter: &Adapter| (adapter.api(), adapter.kind == Kind::Software);
    let first = class(adapters.first().ok_or_else(no_adapter)?);
    let alike = adapters.iter().filter(|adapter| class(adapter) == first);
    first_usable(alike.map(|adapter| open_adapter(adapter, cache)), wanted)
}

/// Up to `wanted` devices, or if none opens, the first one's problem.
fn first_usable(
    attempts: impl Iterator<Item = Result<Gpu, Error>>,
    wanted: usize,
) -> Result<Vec<Gpu>, Error> {
    let mut first_problem = None;
    let usable =
        attempts.filter_map(|attempt| attempt.map_err(|error| _ = first_problem.get_or_insert(error)).ok());
    let devices: Vec<_> = usable.take(wanted).collect();
    first_problem.filter(|_| devices.is_empty()).map_or(Ok(devices), Err)
}

pub(super) fn open_card(card: &Card, cache: Option<&Path>) -> Result<Gpu, Unusable> {
    let device = CudaDevice::open(card, card.compiler()?, cache.map(KernelFolder::store));
    Ok(Arc::new(device?))
}

fn open_adapter(adapter: &Adapter, cache: Option<&Path>) -> Result<Gpu, Error> {
    let device = WgpuDevice::open(adapter, cache.map(KernelFolder::store));
    let failed =
        |error| device_error(format!("wgpu:{} ({}) failed: {error}", adapter.ordinal, adapter.info.name));
    Ok(Arc::new(device.map_err(failed)?))
}

fn explain(problem: Unusable) -> Error {
    device_error(format!("CUDA is unavailable: {problem}. To fix: {}", problem.fix()))
}

fn no_adapter() -> Error {
    device_error(format!("wgpu is unavailable: {NO_ADAPTER}. To fix: {ADAPTER_FIX}"))
}
