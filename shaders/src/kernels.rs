//! An adapter's kernels, each compiled once.

use hashgrove_core::gpu::{Compiled, DeviceError, Kernel, KernelStore, with_deep_stack};
use wgpu::util::DeviceExt;

use crate::gpu::Gpu;
use crate::{pipeline, source};

pub struct Kernels {
    store: Option<Box<dyn KernelStore>>,
    pipelines: Compiled<wgpu::ComputePipeline>,
    /// `constants` in `platform.wgsl`.
    pub constants: wgpu::Buffer,
    pub gpu: Gpu,
}

impl Kernels {
    pub fn new(gpu: Gpu, store: Option<Box<dyn KernelStore>>) -> Result<Self, DeviceError> {
        let constants = gpu.checked(|| {
            let words = source::run_time_constants();
            let (contents, usage) = (bytemuck::cast_slice(&words), wgpu::BufferUsages::UNIFORM);
            gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
        })?;
        Ok(Self { store, pipelines: Compiled::default(), constants, gpu })
    }

    pub fn pipeline(&self, kernel: &Kernel) -> Result<wgpu::ComputePipeline, DeviceError> {
        let compile = || pipeline::compile(&self.gpu, kernel, self.store.as_deref());
        self.pipelines.get_or_compile(kernel, || with_deep_stack(kernel, compile))
    }
}
