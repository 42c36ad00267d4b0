//! Finding devices, opening them, and saying why one cannot be used.
#![cfg_attr(
    not(any(feature = "cuda", feature = "wgpu")),
    allow(dead_code, reason = "only a GPU API calls some of it")
)]

#[cfg(feature = "wgpu")]
mod claims;
#[cfg(feature = "cuda")]
mod cuda;
mod found;
#[cfg(not(all(feature = "cuda", feature = "wgpu")))]
mod left_out;
mod open;
mod report;
#[cfg(feature = "wgpu")]
mod wgpu;

pub use self::cuda::evident_problem as evident_cuda_problem;
#[cfg(not(feature = "cuda"))]
use self::left_out::cuda;
#[cfg(not(feature = "wgpu"))]
use self::left_out::wgpu;
pub use self::open::{open_gpus, open_instead_of_cuda};
pub use self::report::{DeviceReport, describe_cpu};
use crate::backend::Backend;

/// Every device of every backend, with the reason for each that cannot be used. A GPU counts as usable only
/// once it has compiled a kernel and given the right answer with it.
pub fn survey_devices() -> Vec<DeviceReport> {
    let description = describe_cpu(std::thread::available_parallelism().map_or(1, usize::from));
    let cpu = DeviceReport { backend: Backend::Cpu, id: "cpu".into(), description, ..Default::default() };
    [cuda::survey(), wgpu::survey(), vec![cpu]].concat()
}
