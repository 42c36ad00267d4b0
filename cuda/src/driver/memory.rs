//! Memory on the card, and host memory that the card can copy to and from at full speed.

use std::ops::Range;
use std::ptr::null_mut;
use std::sync::Arc;

use hashgrove_core::gpu::DeviceError;

use super::api as sys;
use super::{Context, Handle};

pub struct DeviceMemory {
    context: Arc<Context>,
    address: sys::CUdeviceptr,
    words: usize,
}

impl DeviceMemory {
    pub fn new(context: &Arc<Context>, words: usize) -> Result<Self, DeviceError> {
        let mut address = 0;
        // SAFETY: the pointer is valid.
        context.call(|| unsafe { sys::cuMemAlloc_v2(&mut address, 4 * words) })?;
        Ok(Self { context: context.clone(), address, words })
    }

    pub fn words(&self) -> usize {
        self.words
    }

    /// The address of `words`, which must lie within.
    pub fn address_of(&self, words: &Range<usize>) -> u64 {
        assert!(words.start <= words.end && words.end <= self.words);
        self.address + 4 * words.start as u64
    }
}

impl Drop for DeviceMemory {
    fn drop(&mut self) {
        // SAFETY: this was allocated in that context, and the driver lets pending work finish first.
        _ = self.context.call(|| unsafe { sys::cuMemFree_v2(self.address) });
    }
}

pub struct PinnedMemory {
    context: Arc<Context>,
    start: Handle<*mut u32>,
    words: usize,
}

impl PinnedMemory {
    pub fn new(context: &Arc<Context>, words: usize) -> Result<Self, DeviceError> {
        let mut start = null_mut();
        // SAFETY: the pointer is valid.
        context.call(|| unsafe { sys::cuMemHostAlloc(&mut start, 4 * words, 0) })?;
        // SAFETY: that many words were just allocated, aligned to a page. Rust may not read them unwritten.
        unsafe { start.cast::<u32>().write_bytes(0, words) };
        Ok(Self { context: context.clone(), start: Handle(start.cast()), words })
    }

    pub fn words(&self) -> usize {
        self.words
    }

    /// For [`Queue`](super::Queue), which owns the memory and knows when no copy is under way.
    pub(super) fn as_mut_slice(&mut self) -> &mut [u32] {
        // SAFETY: the memory is ours and initialised, and the queue lets no copy overlap this borrow.
        unsafe { std::slice::from_raw_parts_mut(self.start.0, self.words) }
    }

    pub(super) fn address_of(&self, words: &Range<usize>) -> *mut u32 {
        assert!(words.start <= words.end && words.end <= self.words);
        self.start.0.wrapping_add(words.start)
    }
}

impl Drop for PinnedMemory {
    fn drop(&mut self) {
        // SAFETY: this was allocated in that context, and its queue has waited for every copy.
        _ = self.context.call(|| unsafe { sys::cuMemFreeHost(self.start.0.cast()) });
    }
}
