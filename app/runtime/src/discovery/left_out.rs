//! Stands in for a GPU API whose Cargo feature is off. It finds no device, and says why.

use hashgrove_io::{Error, device_error};

use super::report::DeviceReport;
use crate::backend::Backend;

const PROBLEM: &str = "this program was built without it";

fn fix(backend: Backend) -> String {
    format!("build it with hashgrove's `{backend}` feature")
}

fn unavailable(backend: Backend) -> Error {
    device_error(format!("{backend} is unavailable: {PROBLEM}. To fix: {}", fix(backend)))
}

fn survey(backend: Backend) -> Vec<DeviceReport> {
    vec![DeviceReport::no_device(backend, PROBLEM, &fix(backend))]
}

#[cfg(not(feature = "cuda"))]
pub mod cuda {
    use std::path::Path;

    use super::{Backend, DeviceReport, Error, unavailable};
    use crate::discovery::found::Gpu;

    pub fn evident_problem() -> Option<String> {
        None
    }

    #[cfg(feature = "wgpu")]
    pub fn visible_cards() -> Vec<(String, bool)> {
        Vec::new()
    }

    pub fn open(_: usize, _: Option<&Path>) -> Result<Gpu, Error> {
        Err(unavailable(Backend::Cuda))
    }

    pub fn open_first(_: usize, _: Option<&Path>, _: &mut Vec<String>) -> Result<Vec<Gpu>, Error> {
        Err(unavailable(Backend::Cuda))
    }

    pub fn survey() -> Vec<DeviceReport> {
        super::survey(Backend::Cuda)
    }
}

#[cfg(not(feature = "wgpu"))]
pub mod wgpu {
    use std::path::Path;

    use super::{Backend, DeviceReport, Error, unavailable};
    use crate::discovery::found::{Gpu, Hardware};

    pub fn open(_: usize, _: Option<&Path>) -> Result<Gpu, Error> {
        Err(unavailable(Backend::Wgpu))
    }

    pub fn open_first(_: usize, _: Option<&Path>) -> Result<Vec<Gpu>, Error> {
        Err(unavailable(Backend::Wgpu))
    }

    pub fn open_hardware(_: usize, _: Option<&Path>, _: &[String], _: bool) -> Hardware {
        Hardware { opened: None, has_nvidia: false }
    }

    pub fn survey() -> Vec<DeviceReport> {
        super::survey(Backend::Wgpu)
    }
}
