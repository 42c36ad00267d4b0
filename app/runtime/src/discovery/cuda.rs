//! Finding and opening NVIDIA's cards through CUDA.

use std::path::Path;
use std::sync::Arc;

use hashgrove_cuda::{Card, CudaDevice, Unusable};
use hashgrove_io::{Error, device_error};

use super::found::{Gpu, first_usable, no_such_device};
use super::report::{DeviceReport, run_a_kernel};
use crate::backend::Backend;
use crate::folders::KernelFolder;

/// Why CUDA cannot be used, if that is known without starting it.
pub fn evident_problem() -> Option<String> {
    hashgrove_cuda::find_driver().err().map(|problem| format!("CUDA is unavailable: {problem}"))
}

/// The PCI address of each card that CUDA shows, and whether its compute mode is exclusive.
#[cfg(feature = "wgpu")]
pub fn visible_cards() -> Vec<(String, bool)> {
    let cards = hashgrove_cuda::cards().unwrap_or_default();
    cards.into_iter().map(|card| (card.pci_address, card.is_exclusive)).collect()
}

/// Opens `cuda:ordinal`.
pub fn open(ordinal: usize, cache: Option<&Path>) -> Result<Gpu, Error> {
    let cards = hashgrove_cuda::cards().map_err(explain)?;
    let card = cards.get(ordinal).ok_or_else(|| no_such_device(Backend::Cuda, ordinal, cards.len()))?;
    open_card(card, cache).map_err(explain)
}

/// Opens up to `wanted` cards. The PCI address of each that another process has to itself is added to `reserved`.
pub fn open_first(
    wanted: usize,
    cache: Option<&Path>,
    reserved: &mut Vec<String>,
) -> Result<Vec<Gpu>, Error> {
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

/// A report on each card, or one on why there is none.
pub fn survey() -> Vec<DeviceReport> {
    match hashgrove_cuda::cards() {
        Ok(cards) => cards.iter().map(report_card).collect(),
        Err(problem) => vec![DeviceReport::no_device(Backend::Cuda, &problem.to_string(), &problem.fix())],
    }
}

fn open_card(card: &Card, cache: Option<&Path>) -> Result<Gpu, Unusable> {
    let device = CudaDevice::open(card, card.compiler()?, cache.map(KernelFolder::store));
    Ok(Arc::new(device?))
}

fn explain(problem: Unusable) -> Error {
    device_error(format!("CUDA is unavailable: {problem}. To fix: {}", problem.fix()))
}

fn report_card(card: &Card) -> DeviceReport {
    let Card { name, architecture, multiprocessors, driver, .. } = card;
    let nvrtc = card
        .compiler()
        .map_or(String::new(), |nvrtc| format!(", NVRTC {} from {}", nvrtc.version, nvrtc.path.display()));
    let gibibytes = card.memory_bytes as f64 / f64::from(1 << 30);
    let description = format!(
        "{name}, sm_{architecture}, {multiprocessors} multiprocessors, {gibibytes:.0} GiB, driver for CUDA {driver}{nvrtc}"
    );
    let problem = open_card(card, None).and_then(|device| Ok(run_a_kernel(&*device)?)).err();
    let (fix, problem) = problem.map(|problem| (problem.fix(), problem.to_string())).unzip();
    let id = format!("cuda:{}", card.ordinal);
    DeviceReport { backend: Backend::Cuda, id, description, problem, fix, ..Default::default() }
}
