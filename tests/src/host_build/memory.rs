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

/// Memory that the engine itself can reach only by reading and writing it.
pub struct Pretended {
    device: (&'static str, usize),
    bytes: Mutex<Vec<u8>>,
}

impl Pretended {
    pub fn new(device: &DeviceInfo, bytes: usize) -> Self {
        Self { device: (device.backend, device.ordinal), bytes: vec![0; bytes].into() }
    }
}

impl DeviceMemory for Pretended {
    fn device(&self) -> (&'static str, usize) {
        self.device
    }

    /// Kernels that run on the host can read it there.
    fn address(&self) -> u64 {
        self.bytes.lock().unwrap().as_ptr().expose_provenance() as u64
    }

    fn bytes(&self) -> usize {
        self.bytes.lock().unwrap().len()
    }

    fn read(&self, at: usize, into: &mut [u8]) -> Result<(), DeviceError> {
        into.copy_from_slice(&self.bytes.lock().unwrap()[at..][..into.len()]);
        Ok(())
    }

    fn write(&self, at: usize, from: &[u8]) -> Result<(), DeviceError> {
        self.bytes.lock().unwrap()[at..][..from.len()].copy_from_slice(from);
        Ok(())
    }
}
