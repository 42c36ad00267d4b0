//! Flat buffers in a GPU's memory.

use std::fmt;
use std::ops::Range;

use hashgrove_core::gpu::{DeviceMemory, DeviceSlice, Sink, Source};
use hashgrove_io::{device_error, input_error};

use crate::{Engine, Error};

/// Bytes in the memory of a CUDA card. [`Leaves::on_device`](crate::Leaves::on_device) reads one, and
/// [`Engine::expand_to_device`] fills one. Every call has finished with the buffer when it returns.
///
/// ```no_run
/// use hashgrove::{Engine, ExpandRequest, Leaves, TreeRequest, TreeScheme};
///
/// let engine = Engine::new()?;
/// let mut leaves = engine.device_buffer(32 << 24)?;
/// engine.expand_to_device(ExpandRequest::new("ggm-chacha20".parse()?, &[7; 32], 24), &mut leaves)?;
/// let tree = engine.build_tree(TreeRequest::new("ssz".parse::<TreeScheme>()?, Leaves::on_device(&leaves, 32)))?;
/// # Ok::<(), hashgrove::Error>(())
/// ```
pub struct DeviceBuffer(Box<dyn DeviceMemory>);

impl Engine {
    /// `len` zeros on the engine's first GPU, which is started if it has not been. They are wiped when dropped.
    pub fn device_buffer(&self, len: usize) -> Result<DeviceBuffer, Error> {
        self.runtime.require_gpus()?.devices()[0].allocate(len).map(DeviceBuffer).map_err(device_error)
    }

    /// Memory that the caller has allocated on one of the engine's GPUs, such as a tensor's. It is neither wiped nor freed.
    ///
    /// # Safety
    ///
    /// The `len` bytes at `address` must stay allocated, in the card's primary context, while the result lives. No other
    /// work may be writing them, or reading what the engine writes, during a call that is given the buffer:
    /// see [`DeviceBuffer::wait_for_device`]. The thread's current context is left as it was.
    #[expect(unsafe_code, reason = "the boundary with other users of the driver")]
    pub unsafe fn adopt_device_memory(&self, address: u64, len: usize) -> Result<DeviceBuffer, Error> {
        // SAFETY: the caller has made the same promise.
        let adopted =
            self.runtime.require_gpus()?.devices().iter().map(|device| unsafe { device.adopt(address, len) });
        adopted.reduce(Result::or).expect("there is a device").map(DeviceBuffer).map_err(input_error)
    }
}

impl DeviceBuffer {
    /// Its length in bytes.
    pub fn len(&self) -> usize {
        self.0.bytes()
    }

    /// Whether that is 0.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Its `CUdeviceptr`, for the caller's own kernels.
    pub fn address(&self) -> u64 {
        self.0.address()
    }

    /// Waits for all the work that any stream of the card's primary context has queued, so that later calls come after it.
    #[expect(unsafe_code, reason = "the boundary with other users of the driver")]
    pub fn wait_for_device(&self) -> Result<(), Error> {
        // SAFETY: no stream is named.
        unsafe { self.0.wait_for(None) }.map_err(device_error)
    }

    /// As [`wait_for_device`](Self::wait_for_device), for one stream. The others run on.
    ///
    /// # Safety
    ///
    /// `stream` must be a live `CUstream` or `cudaStream_t` of that context.
    #[expect(unsafe_code, reason = "the boundary with other users of the driver")]
    pub unsafe fn wait_for_stream(&self, stream: u64) -> Result<(), Error> {
        // SAFETY: the caller has made the same promise.
        unsafe { self.0.wait_for(Some(stream)) }.map_err(device_error)
    }

    /// Fills `into` from `offset` on.
    pub fn read(&self, offset: usize, into: &mut [u8]) -> Result<(), Error> {
        Source::Device(self.slice().part(self.range(offset, into.len())?)).copy_to(into).map_err(device_error)
    }

    /// Copies `bytes` to `offset` on.
    pub fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<(), Error> {
        Sink::Device(self.slice().part(self.range(offset, bytes.len())?))
            .copy_from(bytes)
            .map_err(device_error)
    }

    pub(crate) fn slice(&self) -> DeviceSlice<'_> {
        DeviceSlice::of(&*self.0)
    }

    fn range(&self, offset: usize, bytes: usize) -> Result<Range<usize>, Error> {
        let end = offset.checked_add(bytes).filter(|&end| end <= self.len());
        let outside = || format!("{bytes} bytes at offset {offset} end outside a buffer of {}", self.len());
        end.map(|end| offset..end).ok_or_else(|| input_error(outside()))
    }
}

impl fmt::Debug for DeviceBuffer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (backend, ordinal) = self.0.device();
        write!(f, "DeviceBuffer({} bytes on {backend}:{ordinal})", self.len())
    }
}
