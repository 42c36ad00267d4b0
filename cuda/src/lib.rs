//! hashgrove's CUDA backend: the kernels' source, and a [`Device`](hashgrove_core::gpu::Device) that compiles
//! them with NVRTC and runs plans as graphs.
//!
//! The driver and NVRTC are loaded when first needed, so this builds and runs without either. This crate may
//! change in any release; programs use `hashgrove`.

mod cache;
mod card;
mod device;
#[expect(unsafe_code, reason = "the boundary with the driver")]
mod driver;
mod kernels;
mod machine_code;
#[expect(unsafe_code, reason = "the boundary with NVRTC")]
mod nvrtc;
pub mod source;
mod stream;
mod survey;
mod unusable;

pub use cache::KernelCache;
pub use card::{Card, Version};
pub use device::CudaDevice;
pub use machine_code::MachineCode;
pub use nvrtc::Nvrtc;
pub use nvrtc::search::set_python_path;
pub use survey::{cards, find_driver};
pub use unusable::Unusable;
