//! The memory that one stream works in.
//!
//! Data passes through buffers of the buffer set's own, and never through wgpu's, so that secrets can be wiped.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use hashgrove_core::gpu::{Buffer, DeviceError, Plan, Role};
use hashgrove_core::wipe;
use wgpu::{BufferUsages as Usage, MapMode};

use crate::bound::{BoundPlan, NUMBERS_BYTES};
use crate::kernels::Kernels;
use crate::staging::Staging;

pub struct BufferSet {
    pub slots: Vec<Slot>,
    /// For each launch its number, and then its arguments, each [`NUMBERS_BYTES`] long.
    pub numbers: wgpu::Buffer,
    /// The plan whose numbers those are.
    pub bound: Option<BoundPlan>,
    /// How many of the slots' staging buffers the GPU has still to hand back.
    lent: Arc<AtomicUsize>,
}

/// Room for one of a plan's buffers.
pub struct Slot {
    capacity: Buffer,
    pub on_device: wgpu::Buffer,
    /// What the GPU copies an input from, or an output to.
    pub staging: Option<Staging>,
}

impl BufferSet {
    pub fn new(device: &wgpu::Device, largest: &Plan) -> Self {
        let allocate = |size, usage| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size,
                usage,
                mapped_at_creation: false,
            })
        };
        let slot = |&capacity: &Buffer| {
            let size = capacity.bytes() as u64;
            let staging = match capacity.role {
                Role::Input => Some(Staging::new(device, size, MapMode::Write)),
                Role::Output => Some(Staging::new(device, size, MapMode::Read)),
                Role::Scratch | Role::Resident => None,
            };
            Slot {
                capacity,
                on_device: allocate(size, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST),
                staging,
            }
        };
        Self {
            slots: largest.buffers.iter().map(slot).collect(),
            numbers: allocate(
                2 * NUMBERS_BYTES * largest.launches.len() as u64,
                Usage::UNIFORM | Usage::COPY_DST,
            ),
            bound: None,
            lent: Arc::default(),
        }
    }

    /// Whether it has room for `plan`. The completion counters are one for each launch.
    pub fn holds(&self, plan: &Plan) -> bool {
        let fits = |(slot, buffer): (&Slot, &Buffer)| {
            slot.capacity.role == buffer.role && slot.capacity.words >= buffer.words
        };
        self.slots.len() == plan.buffers.len() && self.slots.iter().zip(&plan.buffers).all(fits)
    }

    /// Binds `plan` to these buffers. Whatever was bound before can no longer run.
    pub fn bind(&self, kernels: &Kernels, plan: &Plan) -> Result<BoundPlan, DeviceError> {
        assert!(self.holds(plan), "the stream was opened for a smaller plan");
        let buffers = Vec::from_iter(self.slots.iter().map(|slot| &slot.on_device));
        BoundPlan::new(kernels, &buffers, &self.numbers, plan)
    }

    /// Records the copies of the inputs to the device, and the zeroing of the outputs.
    pub fn upload(&mut self, buffers: &[Buffer], encoder: &mut wgpu::CommandEncoder) {
        for (on_device, staging, buffer) in staged(&mut self.slots, buffers) {
            let bytes = buffer.bytes() as u64;
            match buffer.role {
                Role::Input => encoder.copy_buffer_to_buffer(staging.for_gpu(), 0, on_device, 0, bytes),
                _ => encoder.clear_buffer(on_device, 0, Some(bytes)),
            }
        }
    }

    /// Records the copies of the outputs from the device, and asks for every staging buffer back after them.
    pub fn download(&mut self, buffers: &[Buffer], encoder: &mut wgpu::CommandEncoder) {
        for (on_device, staging, buffer) in staged(&mut self.slots, buffers) {
            if buffer.role == Role::Output {
                encoder.copy_buffer_to_buffer(on_device, 0, staging.for_gpu(), 0, buffer.bytes() as u64);
            }
            let lent = self.lent.clone();
            lent.fetch_add(1, Ordering::AcqRel);
            staging.take_back(encoder, move || _ = lent.fetch_sub(1, Ordering::AcqRel));
        }
    }

    /// Whether every staging buffer is back.
    pub fn is_mapped(&self) -> bool {
        self.lent.load(Ordering::Acquire) == 0
    }

    /// Zeroes the secret inputs among `buffers` on the host, and records the same for every other copy of a secret.
    pub fn wipe(&mut self, buffers: &[Buffer], encoder: &mut wgpu::CommandEncoder) {
        for (slot, buffer) in self.slots.iter_mut().zip(buffers).filter(|(_, buffer)| buffer.secret) {
            let bytes = buffer.bytes() as u64;
            encoder.clear_buffer(&slot.on_device, 0, Some(bytes));
            match (&mut slot.staging, buffer.role) {
                // It stays unmapped only if the device has failed, and then nothing can reach it.
                (Some(staging), Role::Input) => {
                    _ = staging.words_mut().map(|words| wipe(&mut words[..buffer.words]))
                }
                (Some(staging), _) => encoder.clear_buffer(staging.for_gpu(), 0, Some(bytes)),
                (None, _) => {}
            }
        }
    }
}

/// The inputs and outputs among `buffers`, each with its place on the device and its staging buffer.
fn staged<'a>(
    slots: &'a mut [Slot],
    buffers: &'a [Buffer],
) -> impl Iterator<Item = (&'a wgpu::Buffer, &'a mut Staging, &'a Buffer)> {
    slots
        .iter_mut()
        .zip(buffers)
        .filter_map(|(slot, buffer)| Some((&slot.on_device, slot.staging.as_mut()?, buffer)))
}
