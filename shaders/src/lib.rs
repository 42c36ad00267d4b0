//! hashgrove's portable backend: the kernels in WGSL, and a [`Device`](hashgrove_core::gpu::Device) that runs
//! plans through wgpu on Vulkan, Metal or Direct3D 12.
//!
//! This crate may change in any release; programs use `hashgrove`.

mod assembler;
mod bound;
mod buffer_set;
mod device;
mod gpu;
mod kernels;
mod pipeline;
pub mod source;
mod staging;
mod stream;
mod survey;
mod vulkan;

pub use device::WgpuDevice;
pub use survey::{Adapter, Kind, adapters};
