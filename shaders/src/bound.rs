//! A plan's launches, bound to a lane's buffers.
//!
//! Binding a launch takes the host longer than a small one takes the GPU, so a lane keeps the last plan's.

use std::num::NonZeroU64;
use std::ops::Range;

use hashgrove_core::gpu::{BufferId, DeviceError, Launch, Plan};

use crate::WgpuDevice;
use crate::lane::{Lane, NUMBERS_BYTES};

pub struct BoundPlan {
    pub plan: Plan,
    /// For each launch, with the groups of `platform.wgsl` and of its own kernel.
    pipelines: Vec<(wgpu::ComputePipeline, [wgpu::BindGroup; 2])>,
}

impl BoundPlan {
    /// Overwrites the numbers of whatever was bound to `lane` before.
    pub fn new(device: &WgpuDevice, lane: &Lane, plan: &Plan) -> Result<Self, DeviceError> {
        assert!(lane.holds(plan), "the stream was opened for a smaller plan");
        write_numbers(&device.gpu.queue, lane, plan);

        let part = |buffer, offset, size| wgpu::BufferBinding { buffer, offset, size: NonZeroU64::new(size) };
        let buffer = |id: &BufferId| part(&lane.slots[id.0].on_device, 0, plan.buffers[id.0].bytes() as u64);
        let numbers = |index: u64| part(&lane.numbers, index * NUMBERS_BYTES, NUMBERS_BYTES);
        let bind = |(index, launch): (u64, &Launch)| {
            let pipeline = device.pipeline(&launch.kernel)?;
            let platform = vec![
                buffer(&Plan::RECEIPTS),
                device.constants.as_entire_buffer_binding(),
                numbers(2 * index),
            ];
            let own = launch.buffers.iter().map(buffer).chain([numbers(2 * index + 1)]).collect();
            let groups = [(0, platform), (1, own)].map(|(group, parts)| {
                bind_group(&device.gpu.device, &pipeline.get_bind_group_layout(group), parts)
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

fn write_numbers(queue: &wgpu::Queue, lane: &Lane, plan: &Plan) {
    const WORDS: usize = NUMBERS_BYTES as usize / 4;
    let mut numbers = vec![[[0; WORDS]; 2]; plan.launches.len()];
    for (index, ([number, arguments], launch)) in numbers.iter_mut().zip(&plan.launches).enumerate() {
        number[0] = index as u32;
        arguments[..launch.arguments.len()].copy_from_slice(&launch.arguments);
    }
    queue.write_buffer(&lane.numbers, 0, bytemuck::cast_slice(numbers.as_flattened().as_flattened()));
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
