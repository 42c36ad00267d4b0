//! A plan's launches, bound to a buffer set's buffers.
//!
//! Binding a launch takes the host longer than a small one takes the GPU, so a buffer set keeps the last plan's.

use std::num::NonZeroU64;
use std::ops::Range;

use hashgrove_core::gpu::{BufferId, DeviceError, Launch, Plan};

use crate::kernels::Kernels;

/// A multiple of every device's alignment for uniform buffers.
pub const NUMBERS_BYTES: u64 = 256;

pub struct BoundPlan {
    pub plan: Plan,
    /// Each launch's pipeline, with the bind groups of `platform.wgsl` and of its own kernel.
    pipelines: Vec<(wgpu::ComputePipeline, [wgpu::BindGroup; 2])>,
}

impl BoundPlan {
    /// Binds `plan` to these `buffers`, and overwrites `numbers` with its launches' numbers and arguments.
    pub fn new(
        kernels: &Kernels,
        buffers: &[&wgpu::Buffer],
        numbers: &wgpu::Buffer,
        plan: &Plan,
    ) -> Result<Self, DeviceError> {
        write_numbers(&kernels.gpu.queue, numbers, plan);

        let part = |buffer, offset, size| wgpu::BufferBinding { buffer, offset, size: NonZeroU64::new(size) };
        let buffer = |id: &BufferId| part(buffers[id.0], 0, plan.buffers[id.0].bytes() as u64);
        let numbers = |index: u64| part(numbers, index * NUMBERS_BYTES, NUMBERS_BYTES);
        let bind = |(index, launch): (u64, &Launch)| {
            let pipeline = kernels.pipeline(&launch.kernel)?;
            let platform = vec![
                buffer(&Plan::COUNTERS),
                kernels.constants.as_entire_buffer_binding(),
                numbers(2 * index),
            ];
            let own = launch.buffers.iter().map(buffer).chain([numbers(2 * index + 1)]).collect();
            let groups = [(0, platform), (1, own)].map(|(group, parts)| {
                bind_group(&kernels.gpu.device, &pipeline.get_bind_group_layout(group), parts)
            });
            Ok((pipeline, groups))
        };
        Ok(Self {
            plan: plan.clone(),
            pipelines: (0..).zip(&plan.launches).map(bind).collect::<Result<_, _>>()?,
        })
    }

    pub fn record(&self, launches: Range<usize>, encoder: &mut wgpu::CommandEncoder) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for index in launches {
            let (pipeline, groups) = &self.pipelines[index];
            pass.set_pipeline(pipeline);
            (0..).zip(groups).for_each(|(number, group)| pass.set_bind_group(number, group, &[]));
            pass.dispatch_workgroups(self.plan.launches[index].blocks, 1, 1);
        }
    }
}

fn write_numbers(queue: &wgpu::Queue, buffer: &wgpu::Buffer, plan: &Plan) {
    const WORDS: usize = NUMBERS_BYTES as usize / 4;
    let mut numbers = vec![[[0; WORDS]; 2]; plan.launches.len()];
    for (index, ([number, arguments], launch)) in numbers.iter_mut().zip(&plan.launches).enumerate() {
        number[0] = index as u32;
        arguments[..launch.arguments.len()].copy_from_slice(&launch.arguments);
    }
    queue.write_buffer(buffer, 0, bytemuck::cast_slice(numbers.as_flattened().as_flattened()));
}

fn bind_group(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    parts: Vec<wgpu::BufferBinding>,
) -> wgpu::BindGroup {
    let entry =
        |(binding, part)| wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::Buffer(part) };
    let entries = &Vec::from_iter((0..).zip(parts).map(entry));
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
}
