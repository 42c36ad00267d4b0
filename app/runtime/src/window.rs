//! The buffers that data streams through.

use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashgrove_core::gpu::HostBuffer;

/// The length of a buffer of the ring. It takes a GPU's bus about ten times as long as a batch's fixed costs.
pub const WINDOW_BYTES: usize = 32 << 20;
/// Less than this is not worth a buffer of the ring.
const SMALL_BYTES: usize = WINDOW_BYTES / 8;
/// Enough for the windows of two streams that feed each other.
const MAX_IDLE: usize = 10;

/// Buffers that are used again and again, since the system is slow to supply pages and slower to pin them.
#[derive(Default)]
pub(crate) struct Ring(Mutex<Vec<HostBuffer>>);

/// Room for a piece of a stream. Whoever puts a secret there wipes it.
pub struct Window<'a> {
    ring: &'a Ring,
    memory: Memory,
    bytes: usize,
}

enum Memory {
    Own(Vec<u8>),
    OfRing(HostBuffer),
}

impl Ring {
    pub fn window(&self, bytes: usize) -> Window<'_> {
        let take = || { self.idle().pop() }.or_else(|| HostBuffer::new(WINDOW_BYTES).ok());
        let buffer = (SMALL_BYTES..=WINDOW_BYTES).contains(&bytes).then(take).flatten();
        Window {
            ring: self,
            memory: buffer.map_or_else(|| Memory::Own(vec![0; bytes]), Memory::OfRing),
            bytes,
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<HostBuffer>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Window<'_> {
    /// Keeps only its first so many `bytes`. If those are few, they leave the ring.
    pub fn truncate(&mut self, bytes: usize) {
        self.bytes = self.bytes.min(bytes);
        if self.bytes < SMALL_BYTES && self.buffer().is_some() {
            *self = Self { ring: self.ring, memory: Memory::Own(self.to_vec()), bytes: self.bytes };
        }
    }

    /// The memory that it keeps from other uses.
    pub fn capacity(&self) -> usize {
        match &self.memory {
            Memory::Own(bytes) => bytes.len(),
            Memory::OfRing(buffer) => buffer.len(),
        }
    }

    pub(crate) fn buffer(&self) -> Option<&HostBuffer> {
        if let Memory::OfRing(buffer) = &self.memory { Some(buffer) } else { None }
    }
}

impl Deref for Window<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &self.memory {
            Memory::Own(bytes) => &bytes[..self.bytes],
            Memory::OfRing(buffer) => &buffer[..self.bytes],
        }
    }
}

impl DerefMut for Window<'_> {
    fn deref_mut(&mut self) -> &mut [u8] {
        match &mut self.memory {
            Memory::Own(bytes) => &mut bytes[..self.bytes],
            Memory::OfRing(buffer) => &mut buffer[..self.bytes],
        }
    }
}

impl Drop for Window<'_> {
    fn drop(&mut self) {
        if let Memory::OfRing(buffer) = std::mem::replace(&mut self.memory, Memory::Own(Vec::new())) {
            let mut idle = self.ring.idle();
            if idle.len() < MAX_IDLE {
                idle.push(buffer);
            }
        }
    }
}
