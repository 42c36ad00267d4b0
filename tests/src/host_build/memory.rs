//! What stands in for pinned memory, and for a card's own.

use std::ops::Range;
use std::sync::Mutex;

use hashgrove_core::gpu::{DeviceError, DeviceInfo, DeviceMemory, HostBuffer};

/// The addresses of the buffers that count as pinned.
static PINNED: Mutex<Vec<Range<usize>>> = Mutex::new(Vec::new());

struct Pin(Range<usize>);

impl Drop for Pin {
    fn drop(&mut self) {
        PINNED.lock().unwrap().retain(|buffer| *buffer != self.0);
    }
}

pub fn pin(buffer: &HostBuffer) {
    buffer.pin_once(|| {
        let addresses = buffer.as_ptr().addr()..buffer.as_ptr().addr() + buffer.len();
        PINNED.lock().unwrap().push(addresses.clone());
        Some(Box::new(Pin(addresses)))
    });
}

pub fn is_pinned(bytes: &[u8]) -> bool {
    PINNED.lock().unwrap().iter().any(|buffer| buffer.contains(&bytes.as_ptr().addr()))
}

/// Memory that the engine itself can reach only by reading and writing it. Kernels that run on the host can read it in place.
pub struct Pretended {
    device: (&'static str, usize),
    address: usize,
    bytes: usize,
    _owned: Vec<u8>,
}

impl Pretended {
    pub fn new(device: &DeviceInfo, bytes: usize) -> Self {
        // Kernels read whole words.
        let mut owned = vec![0; bytes.next_multiple_of(4)];
        let address = owned.as_mut_ptr().expose_provenance();
        Self { device: (device.backend, device.ordinal), address, bytes, _owned: owned }
    }

    /// # Safety
    ///
    /// So many `bytes` at `address` must stay allocated while the result lives.
    pub unsafe fn adopt(device: &DeviceInfo, address: u64, bytes: usize) -> Self {
        Self { address: address as usize, bytes, ..Self::new(device, 0) }
    }

    fn pointer(&self, at: usize, bytes: usize) -> *mut u8 {
        assert!(at + bytes <= self.bytes);
        std::ptr::with_exposed_provenance_mut(self.address + at)
    }
}

impl DeviceMemory for Pretended {
    fn device(&self) -> (&'static str, usize) {
        self.device
    }

    fn address(&self) -> u64 {
        self.address as u64
    }

    fn bytes(&self) -> usize {
        self.bytes
    }

    fn read(&self, at: usize, into: &mut [u8]) -> Result<(), DeviceError> {
        // SAFETY: the range is allocated, and nothing else has a reference to it.
        unsafe { self.pointer(at, into.len()).copy_to(into.as_mut_ptr(), into.len()) };
        Ok(())
    }

    fn write(&self, at: usize, from: &[u8]) -> Result<(), DeviceError> {
        // SAFETY: as above.
        unsafe { self.pointer(at, from.len()).copy_from(from.as_ptr(), from.len()) };
        Ok(())
    }

    /// Nothing runs behind the caller's back here.
    unsafe fn wait_for(&self, _: Option<u64>) -> Result<(), DeviceError> {
        Ok(())
    }
}
