//! From a kernel to a compute pipeline, through the cache on disk where the API has one.

use hashgrove_core::gpu::{CacheEntry, DeviceError, Kernel, KernelStore};

use crate::gpu::Gpu;
use crate::source;

pub fn compile(
    gpu: &Gpu,
    kernel: &Kernel,
    store: Option<&dyn KernelStore>,
) -> Result<wgpu::ComputePipeline, DeviceError> {
    let text = source::assemble(kernel)?;
    let entry = store.and_then(|store| cache_entry(&gpu.device, store, kernel, &text));
    let cached = entry.as_ref().and_then(CacheEntry::read);

    let compiled = gpu.checked(|| {
        let cache = entry.as_ref().map(|_| pipeline_cache(&gpu.device, cached.as_deref()));
        let (label, source) = (Some(kernel.name), wgpu::ShaderSource::Wgsl(text.into()));
        let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module: &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
            entry_point: Some(kernel.entry_point()),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: cache.as_ref(),
        });
        (pipeline, cache.and_then(|cache| cache.get_data()))
    });
    let (pipeline, code) =
        compiled.map_err(|cause| cause.about(format_args!("compiling {}", kernel.name)))?;
    if let (Some(entry), Some(code)) = (entry, code.filter(|code| cached.as_ref() != Some(code))) {
        entry.write(&code);
    }
    Ok(pipeline)
}

fn cache_entry<'a>(
    device: &wgpu::Device,
    store: &'a dyn KernelStore,
    kernel: &Kernel,
    text: &str,
) -> Option<CacheEntry<'a>> {
    let info = device.adapter_info();
    let adapter = wgpu::util::pipeline_cache_key(&info)?;
    let has_cache = device.features().contains(wgpu::Features::PIPELINE_CACHE);
    has_cache.then(|| CacheEntry::new(store, kernel, [&adapter, &info.driver, &info.driver_info, text]))
}

#[expect(unsafe_code, reason = "drivers trust the bytes of a pipeline cache")]
fn pipeline_cache(device: &wgpu::Device, data: Option<&[u8]>) -> wgpu::PipelineCache {
    // SAFETY: the data came from `get_data` on an adapter with the same key, which the entry's name and checksum show.
    unsafe {
        device.create_pipeline_cache(&wgpu::PipelineCacheDescriptor { label: None, data, fallback: true })
    }
}
