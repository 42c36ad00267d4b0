//! Which adapters there are.

use std::fmt;

use crate::vulkan;

/// A GPU as one API sees it. A test may lower what it offers before opening it.
#[derive(Clone, Debug)]
pub struct Adapter {
    /// The adapter's number, as in `wgpu:0`.
    pub ordinal: usize,
    /// What sort of device it is.
    pub kind: Kind,
    /// The adapter's name, API and driver.
    pub info: wgpu::AdapterInfo,
    /// The optional features that hashgrove can use.
    pub features: wgpu::Features,
    /// The adapter's limits.
    pub limits: wgpu::Limits,
    /// The adapter's SHA-256 compressions a second, which no API tells. If not given, it is measured on opening.
    pub hash_rate: Option<f64>,
    /// How many multiprocessors it has, if its driver tells. Otherwise they are estimated from its hash rate.
    pub multiprocessors: Option<usize>,
    pub(crate) handle: wgpu::Adapter,
}

/// What sort of device an adapter is, likely fastest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A GPU with memory of its own.
    Discrete,
    /// A GPU that shares the CPU's memory.
    Integrated,
    /// A virtual machine's GPU, or one that does not say.
    Other,
    /// A program on the CPU, which takes seconds to compile each kernel.
    Software,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Discrete => "discrete GPU",
            Self::Integrated => "integrated GPU",
            Self::Other => "virtual or unknown GPU",
            Self::Software => "software",
        })
    }
}

impl Adapter {
    /// The name of its API.
    pub fn api(&self) -> &'static str {
        match self.info.backend {
            wgpu::Backend::Vulkan => "Vulkan",
            wgpu::Backend::Metal => "Metal",
            wgpu::Backend::Dx12 => "Direct3D 12",
            other => other.to_str(),
        }
    }

    /// The name and version of the adapter's driver, as far as the API tells.
    pub fn driver(&self) -> String {
        format!("{} {}", self.info.driver, self.info.driver_info).trim().into()
    }

    /// Whether it is one of NVIDIA's, which CUDA may drive too.
    pub fn is_nvidia(&self) -> bool {
        self.info.vendor == 0x10de
    }

    /// The largest buffer that a kernel can be given.
    pub fn buffer_bytes(&self) -> u64 {
        self.limits.max_storage_buffer_binding_size.min(self.limits.max_buffer_size)
    }

    /// The most threads in a block.
    pub fn threads(&self) -> u32 {
        self.limits.max_compute_invocations_per_workgroup.min(self.limits.max_compute_workgroup_size_x)
    }

    /// Whether its kernels may use 64-bit integers.
    pub fn has_int64(&self) -> bool {
        self.features.contains(wgpu::Features::SHADER_INT64)
    }

    /// The lanes that every subgroup has, or 0 without subgroups.
    pub fn subgroup_lanes(&self) -> u32 {
        if self.features.contains(wgpu::Features::SUBGROUP) { self.info.subgroup_min_size } else { 0 }
    }
}

/// Every adapter, in the order of [`Kind`]. This loads the drivers, which can take a good part of a second.
pub fn adapters() -> Vec<Adapter> {
    let usable = wgpu::Features::SHADER_INT64 | wgpu::Features::SUBGROUP | wgpu::Features::PIPELINE_CACHE;
    // Without this, a debug build would load the API's validation layers.
    let flags = wgpu::InstanceFlags::empty();
    let descriptor =
        wgpu::InstanceDescriptor { flags, ..wgpu::InstanceDescriptor::new_without_display_handle() };
    let instance = wgpu::Instance::new(descriptor.with_env());

    let describe = |handle: wgpu::Adapter| {
        let info = handle.get_info();
        let kind = match info.device_type {
            wgpu::DeviceType::DiscreteGpu => Kind::Discrete,
            wgpu::DeviceType::IntegratedGpu => Kind::Integrated,
            wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => Kind::Other,
            wgpu::DeviceType::Cpu => Kind::Software,
        };
        let (features, limits) = (handle.features() & usable, handle.limits());
        let multiprocessors = vulkan::multiprocessors(&handle);
        Adapter { ordinal: 0, kind, info, features, limits, hash_rate: None, multiprocessors, handle }
    };
    let handles = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
    let mut adapters: Vec<_> = handles.into_iter().map(describe).collect();
    adapters.sort_by_key(|adapter| adapter.kind);
    adapters.into_iter().enumerate().map(|(ordinal, adapter)| Adapter { ordinal, ..adapter }).collect()
}
