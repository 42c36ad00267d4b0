//! The memory that one stream works in.
//!
//! Data passes through buffers of the lane's own, and never through wgpu's, so that secrets can be wiped.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytemuck::{cast_slice, cast_slice_mut};
use hashgrove_core::gpu::{Buffer, DeviceError, Plan, Role};
use hashgrove_core::wipe;
use wgpu::BufferUsages as Usage;

use crate::bound::BoundPlan;

pub struct Lane {
    pub slots: Vec<Slot>,
    /// For each launch its number, and then its arguments, each [`NUMBERS_BYTES`] long.
    pub numbers: wgpu::Buffer,
    /// The plan whose numbers those are.
    pub bound: Option<BoundPlan>,
    /// How many of the slots' staging buffers the GPU has still to hand back.
    lent: Arc<AtomicUsize>,
}

/// A multiple of every device's alignment for uniform buffers.
pub const NUMBERS_BYTES: u64 = 256;

/// Room for one of a plan's buffers.
pub struct Slot {
    capacity: Buffer,
    pub on_device: wgpu::Buffer,
    /// What the GPU copies from or to. Mapped, except during a run.
    staging: Option<wgpu::Buffer>,
    pub on_host: Vec<u32>,
}

impl Lane {
    pub fn new(device: &wgpu::Device, largest: &Plan) -> Self {
        let allocate = |size, usage, mapped_at_creation| {
            device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation })
        };
        let slot = |&capacity: &Buffer| {
            let size = capacity.bytes() as u64;
            let staging = match capacity.role {
                Role::Input => Some(allocate(size, Usage::MAP_WRITE | Usage::COPY_SRC, true)),
                Role::Output => Some(allocate(size, Usage::MAP_READ | Usage::COPY_DST, false)),
                Role::Scratch | Role::Resident => None,
            };
            Slot {
                capacity,
                on_device: allocate(size, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST, false),
                on_host: vec![0; if staging.is_some() { capacity.words } else { 0 }],
                staging,
            }
        };
        Self {
            slots: largest.buffers.iter().map(slot).collect(),
            numbers: allocate(
                2 * NUMBERS_BYTES * largest.launches.len() as u64,
                Usage::UNIFORM | Usage::COPY_DST,
                false,
            ),
            bound: None,
            lent: Arc::default(),
        }
    }

    /// Whether it has room for `plan`. Receipts count the launches.
    pub fn holds(&self, plan: &Plan) -> bool {
        let fits = |(slot, buffer): (&Slot, &Buffer)| {
            slot.capacity.role == buffer.role && slot.capacity.words >= buffer.words
        };
        self.slots.len() == plan.buffers.len() && self.slots.iter().zip(&plan.buffers).all(fits)
    }

    /// Records the copies of the inputs to the device, and the zeroing of the outputs.
    pub fn upload(&self, buffers: &[Buffer], encoder: &mut wgpu::CommandEncoder) -> Result<(), DeviceError> {
        for (slot, staging, buffer) in self.staged(buffers) {
            let bytes = buffer.bytes() as u64;
            if buffer.role == Role::Input {
                staging
                    .get_mapped_range_mut(..bytes)
                    .map_err(unmapped)?
                    .copy_from_slice(cast_slice(&slot.on_host[..buffer.words]));
                staging.unmap();
                encoder.copy_buffer_to_buffer(staging, 0, &slot.on_device, 0, bytes);
            } else {
                encoder.clear_buffer(&slot.on_device, 0, Some(bytes));
            }
        }
        Ok(())
    }

    /// Records the copies of the outputs from the device, and asks for every staging buffer back after them.
    pub fn download(&self, buffers: &[Buffer], encoder: &mut wgpu::CommandEncoder) {
        for (slot, staging, buffer) in self.staged(buffers) {
            let (mode, bytes) = match buffer.role {
                Role::Input => (wgpu::MapMode::Write, staging.size()),
                _ => (wgpu::MapMode::Read, buffer.bytes() as u64),
            };
            if mode == wgpu::MapMode::Read {
                encoder.copy_buffer_to_buffer(&slot.on_device, 0, staging, 0, bytes);
            }
            let lent = self.lent.clone();
            lent.fetch_add(1, Ordering::AcqRel);
            // A failure shows when the buffer is next used.
            encoder.map_buffer_on_submit(staging, mode, ..bytes, move |_| {
                _ = lent.fetch_sub(1, Ordering::AcqRel)
            });
        }
    }

    /// Whether every staging buffer is back.
    pub fn is_mapped(&self) -> bool {
        self.lent.load(Ordering::Acquire) == 0
    }

    /// Copies the outputs from their staging buffers to the host's side.
    pub fn collect(&mut self, buffers: &[Buffer]) -> Result<(), DeviceError> {
        for (Slot { staging, on_host, .. }, buffer) in self.slots.iter_mut().zip(buffers) {
            if let (Some(staging), Role::Output) = (staging, buffer.role) {
                let view = staging.get_mapped_range(..buffer.bytes() as u64).map_err(unmapped)?;
                cast_slice_mut(&mut on_host[..buffer.words]).copy_from_slice(&view);
                drop(view);
                staging.unmap();
            }
        }
        Ok(())
    }

    /// Zeroes the secret ones of `buffers` on the host, and records the same for the device.
    pub fn wipe(&mut self, buffers: &[Buffer], encoder: &mut wgpu::CommandEncoder) {
        for (slot, buffer) in self.slots.iter_mut().zip(buffers).filter(|(_, buffer)| buffer.secret) {
            let bytes = buffer.bytes() as u64;
            wipe(slot.on_host.get_mut(..buffer.words).unwrap_or_default());
            encoder.clear_buffer(&slot.on_device, 0, Some(bytes));
            match (&slot.staging, buffer.role) {
                // It stays unmapped only if the device has failed, and then nothing can reach it.
                (Some(staging), Role::Input) => {
                    _ = staging.get_mapped_range_mut(..bytes).map(|mut view| view.slice(..).fill(0))
                }
                (Some(staging), _) => encoder.clear_buffer(staging, 0, Some(bytes)),
                (None, _) => {}
            }
        }
    }

    fn staged<'a>(
        &'a self,
        buffers: &'a [Buffer],
    ) -> impl Iterator<Item = (&'a Slot, &'a wgpu::Buffer, &'a Buffer)> {
        self.slots
            .iter()
            .zip(buffers)
            .filter_map(|(slot, buffer)| Some((slot, slot.staging.as_ref()?, buffer)))
    }
}

fn unmapped(cause: wgpu::MapRangeError) -> DeviceError {
    DeviceError(format!("a buffer did not come back from the device: {cause}"))
}
