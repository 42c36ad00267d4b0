//! A buffer that the host and the GPU take turns to reach.
//!
//! Jobs write and read their rows in it directly: one thread's copy of a chunk would take longer than its hashing.

use hashgrove_core::gpu::DeviceError;
use wgpu::{BufferUsages as Usage, MapMode};

pub struct Staging {
    /// What the last slice was borrowed from. Before `buffer`, so that it is dropped first.
    view: Option<View>,
    buffer: wgpu::Buffer,
    mode: MapMode,
    /// Whether the host has it, or will when the GPU is done.
    is_mapped: bool,
}

enum View {
    Write(wgpu::BufferViewMut),
    Read(wgpu::BufferView),
}

impl Staging {
    /// One to write starts with the host, and one to read with the GPU.
    pub fn new(device: &wgpu::Device, size: u64, mode: MapMode) -> Self {
        let (usage, is_mapped) = match mode {
            MapMode::Write => (Usage::MAP_WRITE | Usage::COPY_SRC, true),
            MapMode::Read => (Usage::MAP_READ | Usage::COPY_DST, false),
        };
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: is_mapped };
        Self { view: None, buffer: device.create_buffer(&descriptor), mode, is_mapped }
    }

    #[expect(unsafe_code, reason = "wgpu lends mapped memory in a form that threads cannot share out")]
    pub fn words_mut(&mut self) -> Result<&mut [u32], DeviceError> {
        self.view = None;
        let view = self.buffer.get_mapped_range_mut(..).map_err(unmapped)?;
        let View::Write(view) = self.view.insert(View::Write(view)) else { unreachable!() };
        let (length, start) = (view.len(), view.slice(..).as_raw_element_ptr());
        // SAFETY: wgpu has initialised these bytes, and keeps them mapped while the view lives, even if the device is
        // lost. The view is the only one, and is borrowed for as long as the slice. The memory may be write-combining,
        // on which atomics fail and loads are slow; rows are written with plain stores.
        Ok(bytemuck::cast_slice_mut(unsafe { std::slice::from_raw_parts_mut(start.as_ptr(), length) }))
    }

    pub fn words(&mut self) -> Result<&[u32], DeviceError> {
        self.view = None;
        let view = self.buffer.get_mapped_range(..).map_err(unmapped)?;
        let View::Read(view) = self.view.insert(View::Read(view)) else { unreachable!() };
        Ok(bytemuck::cast_slice(view))
    }

    /// Takes it from the host, for commands to use.
    pub fn for_gpu(&mut self) -> &wgpu::Buffer {
        self.view = None;
        if std::mem::take(&mut self.is_mapped) {
            self.buffer.unmap();
        }
        &self.buffer
    }

    /// Asks for it back after the encoder's commands. A failure shows when its words are next asked for.
    pub fn take_back(&mut self, encoder: &wgpu::CommandEncoder, when_back: impl FnOnce() + Send + 'static) {
        self.is_mapped = true;
        encoder.map_buffer_on_submit(&self.buffer, self.mode, .., |_| when_back());
    }
}

fn unmapped(cause: wgpu::MapRangeError) -> DeviceError {
    DeviceError::new(format!("a buffer did not come back from the device: {cause}"))
}
