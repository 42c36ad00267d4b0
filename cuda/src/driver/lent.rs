//! Memory that a stream is lent: the caller's own buffers on the host, once they are pinned, and buffers on the card.

use std::ops::Range;
use std::ptr::null_mut;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hashgrove_core::gpu::{self, DeviceError, DeviceErrorKind, HostBuffer};

use super::Context;
use super::api::{self as sys, CUmemorytype, CUpointer_attribute};
use super::memory::DeviceMemory;

/// The addresses of the host's buffers that are pinned, for every context.
fn pinned() -> MutexGuard<'static, Vec<Range<usize>>> {
    static PINNED: Mutex<Vec<Range<usize>>> = Mutex::new(Vec::new());
    PINNED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn addresses_of(bytes: &[u8]) -> Range<usize> {
    let Range { start, end } = bytes.as_ptr_range();
    start.expose_provenance()..end.addr()
}

/// Whether `bytes` lie in one pinned buffer.
pub fn is_pinned(bytes: &[u8]) -> bool {
    let own = addresses_of(bytes);
    pinned().iter().any(|buffer| buffer.start <= own.start && own.end <= buffer.end)
}

/// Keeps a buffer pinned.
struct Pin {
    context: Arc<Context>,
    addresses: Range<usize>,
}

/// Pins `buffer` for the rest of its life, unless the system refuses.
pub fn pin(context: &Arc<Context>, buffer: &HostBuffer) {
    buffer.pin_once(|| {
        let (start, flags) = (buffer.as_ptr().cast_mut().cast(), sys::CU_MEMHOSTREGISTER_PORTABLE);
        // SAFETY: these are whole pages, which the buffer unmaps only after it has dropped the pin.
        context.call(|| unsafe { sys::cuMemHostRegister_v2(start, buffer.len(), flags) }).ok()?;
        pinned().push(addresses_of(buffer));
        Some(Box::new(Pin { context: context.clone(), addresses: addresses_of(buffer) }))
    });
}

impl Drop for Pin {
    fn drop(&mut self) {
        pinned().retain(|buffer| *buffer != self.addresses);
        let start = std::ptr::with_exposed_provenance_mut(self.addresses.start);
        // SAFETY: this was registered, and a stream that is lent memory waits for its copies.
        _ = self.context.call(|| unsafe { sys::cuMemHostUnregister(start) });
    }
}

/// A buffer on the card that belongs to no stream.
pub struct CardBuffer {
    context: Arc<Context>,
    address: u64,
    bytes: usize,
    /// The allocation, unless another user of the driver has made it.
    owned: Option<DeviceMemory>,
}

impl CardBuffer {
    pub fn new(context: &Arc<Context>, bytes: usize) -> Result<Self, DeviceError> {
        let owned = DeviceMemory::new(context, bytes.div_ceil(4).max(1))?;
        let buffer =
            Self { context: context.clone(), address: owned.address_of(&(0..0)), bytes, owned: Some(owned) };
        buffer.zero().map(|()| buffer)
    }

    /// # Safety
    ///
    /// So many `bytes` at `address` must stay allocated while the result lives.
    pub unsafe fn adopt(context: &Arc<Context>, address: u64, bytes: usize) -> Result<Self, DeviceError> {
        let is_on_card = |address| {
            let (mut ordinal, attribute) = (-1i32, CUpointer_attribute::CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
            // SAFETY: that attribute is an `int`, and any address may be asked about.
            let asked = context.call(|| unsafe {
                sys::cuPointerGetAttribute((&raw mut ordinal).cast(), attribute, address)
            });
            asked.is_ok() && ordinal == context.ordinal as i32
        };
        // An empty tensor's address is null.
        let ends = (bytes > 0).then(|| [address, address.saturating_add(bytes as u64 - 1)]);
        if let Some(stray) = ends.into_iter().flatten().find(|&end| !is_on_card(end)) {
            let error = DeviceError::new(format!("{stray:#x} is no address on cuda:{}", context.ordinal));
            return Err(error.of_kind(DeviceErrorKind::Unsupported));
        }
        Ok(Self { context: context.clone(), address, bytes, owned: None })
    }

    fn address_of(&self, at: usize, bytes: usize) -> u64 {
        assert!(at <= self.bytes && bytes <= self.bytes - at);
        self.address + at as u64
    }

    fn zero(&self) -> Result<(), DeviceError> {
        // SAFETY: the memory is allocated.
        self.context.call(|| unsafe { sys::cuMemsetD8_v2(self.address, 0, self.bytes) })?;
        self.wait()
    }

    /// Waits for the default stream, which a queue's stream does not.
    fn wait(&self) -> Result<(), DeviceError> {
        // SAFETY: null is the default stream.
        self.context.call(|| unsafe { sys::cuStreamSynchronize(null_mut()) })
    }
}

impl gpu::DeviceMemory for CardBuffer {
    fn device(&self) -> (&'static str, usize) {
        ("cuda", self.context.ordinal)
    }

    fn address(&self) -> u64 {
        self.address
    }

    fn bytes(&self) -> usize {
        self.bytes
    }

    fn read(&self, at: usize, into: &mut [u8]) -> Result<(), DeviceError> {
        let from = self.address_of(at, into.len());
        // SAFETY: both ranges are valid, and the call returns when the copy has ended.
        self.context.call(|| unsafe { sys::cuMemcpyDtoH_v2(into.as_mut_ptr().cast(), from, into.len()) })
    }

    fn read_runs(&self, at: usize, run: usize, stride: usize, into: &mut [u8]) -> Result<(), DeviceError> {
        /// `CU_DEVICE_ATTRIBUTE_MAX_PITCH` of every card.
        const MAX_STRIDE: usize = i32::MAX as usize;
        if stride > MAX_STRIDE {
            return into
                .chunks_mut(run)
                .zip((at..).step_by(stride))
                .try_for_each(|(into, at)| self.read(at, into));
        }
        let runs = into.len() / run;
        let copy = sys::CUDA_MEMCPY2D {
            srcXInBytes: 0,
            srcY: 0,
            srcMemoryType: CUmemorytype::CU_MEMORYTYPE_DEVICE,
            srcHost: null_mut(),
            srcDevice: self.address_of(at, (runs - 1) * stride + run),
            srcArray: null_mut(),
            srcPitch: stride,
            dstXInBytes: 0,
            dstY: 0,
            dstMemoryType: CUmemorytype::CU_MEMORYTYPE_HOST,
            dstHost: into.as_mut_ptr().cast(),
            dstDevice: 0,
            dstArray: null_mut(),
            dstPitch: run,
            WidthInBytes: run,
            Height: runs,
        };
        // SAFETY: as for `read`.
        self.context.call(|| unsafe { sys::cuMemcpy2DUnaligned_v2(&copy) })
    }

    fn write(&self, at: usize, from: &[u8]) -> Result<(), DeviceError> {
        let to = self.address_of(at, from.len());
        // SAFETY: both ranges are valid, and the call returns when `from` has been read.
        self.context.call(|| unsafe { sys::cuMemcpyHtoD_v2(to, from.as_ptr().cast(), from.len()) })?;
        self.wait()
    }

    unsafe fn wait_for(&self, stream: Option<u64>) -> Result<(), DeviceError> {
        // SAFETY: the caller has vouched for any stream.
        self.context.call(|| unsafe {
            match stream {
                Some(handle) => {
                    sys::cuStreamSynchronize(std::ptr::with_exposed_provenance_mut(handle as usize))
                }
                None => sys::cuCtxSynchronize(),
            }
        })
    }
}

impl Drop for CardBuffer {
    fn drop(&mut self) {
        if self.owned.is_some() {
            // This fails only when the context has, and then nothing can reach the card's memory.
            _ = self.zero();
        }
    }
}
