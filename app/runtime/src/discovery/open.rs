//! Opening the GPUs that were asked for, or the best that there are.

use std::path::Path;

use hashgrove_io::{Error, device_error, input_error};

use super::found::{Gpu, Hardware};
use super::{cuda, wgpu};
use crate::backend::{Backend, Devices, Selection};

/// The GPUs that were opened: at least one.
pub struct Opened {
    pub devices: Vec<Gpu>,
    /// Why an NVIDIA card is driven through wgpu, which is slower.
    pub cuda_problem: Option<Error>,
}

/// Opens the `chosen` GPUs of `backend`, or else its first usable one.
pub fn open_gpus(backend: Backend, chosen: Option<&Devices>, cache: Option<&Path>) -> Result<Opened, Error> {
    let wanted = match chosen {
        Some(Devices(Selection::Named(names))) => {
            return Ok(Opened { devices: open_named(backend, names, cache)?, cuda_problem: None });
        }
        Some(Devices(Selection::All)) => usize::MAX,
        None => 1,
    };
    let devices = match backend {
        Backend::Cuda => cuda::open_first(wanted, cache, &mut Vec::new())?,
        Backend::Wgpu => wgpu::open_first(wanted, cache)?,
        _ => return open_best(wanted, cache),
    };
    Ok(Opened { devices, cuda_problem: None })
}

/// The best GPU that wgpu drives, for when CUDA has failed. The `faulty` cards, by PCI address, are left out.
pub fn open_instead_of_cuda(faulty: &[String], cache: Option<&Path>) -> Option<Vec<Gpu>> {
    wgpu::open_hardware(1, cache, faulty, false).opened?.ok()
}

/// Opens CUDA's cards, and then the GPUs that only wgpu can drive.
fn open_best(wanted: usize, cache: Option<&Path>) -> Result<Opened, Error> {
    let mut reserved = Vec::new();
    let cards = match cuda::open_first(wanted, cache, &mut reserved) {
        Ok(devices) if devices.len() == wanted => return Ok(Opened { devices, cuda_problem: None }),
        cards => cards,
    };
    let Hardware { opened, has_nvidia } = wgpu::open_hardware(wanted, cache, &reserved, cards.is_ok());
    match (cards, opened) {
        (Ok(cards), others) => {
            let others = others.and_then(Result::ok).unwrap_or_default();
            Ok(Opened { devices: [cards, others].concat(), cuda_problem: None })
        }
        (Err(problem), Some(Ok(devices))) => {
            Ok(Opened { devices, cuda_problem: has_nvidia.then_some(problem) })
        }
        (Err(problem), Some(Err(other))) => Err(device_error(format!("{other}. {problem}"))),
        (Err(problem), None) => Err(device_error(format!("wgpu finds no GPU, and {problem}"))),
    }
}

fn open_named(backend: Backend, names: &[(Backend, usize)], cache: Option<&Path>) -> Result<Vec<Gpu>, Error> {
    if let Some((own, ordinal)) = names.iter().find(|name| ![Backend::Auto, name.0].contains(&backend)) {
        return Err(input_error(format!("{own}:{ordinal} is not a device of the {backend} backend")));
    }
    let open = |&(own, ordinal): &(Backend, usize)| match own {
        Backend::Cuda => cuda::open(ordinal, cache),
        _ => wgpu::open(ordinal, cache),
    };
    names.iter().map(open).collect()
}
