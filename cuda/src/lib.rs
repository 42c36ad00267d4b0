//! hashgrove's CUDA backend: the kernels' source, and a [`Device`](hashgrove_core::gpu::Device) that compiles
//! them with NVRTC and runs plans as graphs.
//!
//! The driver and NVRTC are loaded when first needed, so this builds and runs without either. This crate may
//! change in any release; programs use `hashgrove`.

mod cache;
mod device;
#[expect(unsafe_code, reason = "the boundary with the driver")]
mod driver;
#[expect(unsafe_code, reason = "the boundary with NVRTC")]
mod nvrtc;
pub mod source;
mod stream;
mod survey;

pub use cache::KernelCache;
pub use device::CudaDevice;
pub use nvrtc::{MachineCode, Nvrtc};
pub use survey::{Card, Unusable, Version, cards, find_driver};
