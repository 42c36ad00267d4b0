//! A card as a [`Device`].

use hashgrove_core::gpu::{
    Device, DeviceError, DeviceInfo, DeviceMemory, Features, HostBuffer, Kernel, KernelReport, KernelStore,
    Limits, Plan, Source, Stream, Toolchain,
};

use crate::driver::{self, CardBuffer, Context};
use crate::kernels::Kernels;
use crate::stream::{CudaStream, StreamPool};
use crate::{Card, KernelCache, Nvrtc, source};

/// More would not be faster, and as much again is pinned on the host.
const MAX_MEMORY_BYTES: usize = 2 << 30;

/// The SHA-256 compressions of a multiprocessor in a launch that must leave a desktop responsive. That is 25 ms at a
/// third of an H200's pace, which allows for older cards.
const BRIEF_WORK: u64 = 1_000_000;

/// An NVIDIA card.
pub struct CudaDevice {
    info: DeviceInfo,
    streams: StreamPool,
}

impl CudaDevice {
    /// Opens `card`, with the compiler that [`Card::compiler`] gave. Kernels are cached in `store`.
    pub fn open(card: &Card, nvrtc: Nvrtc, store: Option<Box<dyn KernelStore>>) -> Result<Self, DeviceError> {
        let context = Context::new(card)?;
        let memory_bytes = MAX_MEMORY_BYTES.min(context.free_bytes()? / 2);
        let info = DeviceInfo {
            backend: "cuda",
            ordinal: card.ordinal,
            name: card.name.clone(),
            architecture: format!("sm_{}", card.architecture),
            multiprocessors: card.multiprocessors,
            multiprocessor: Some(card.multiprocessor),
            pci_address: Some(card.pci_address.clone()),
            toolchain: Toolchain::new(
                format!("CUDA {}", card.driver),
                format!("NVRTC {}", nvrtc.version),
                &source::FILES,
            ),
            features: Features::CUDA,
            // The same on every card that CUDA 12 supports, for shared memory of a size known when compiling.
            limits: Limits {
                memory_bytes,
                buffer_bytes: memory_bytes,
                blocks: i32::MAX as u32,
                threads: 1024,
                shared_bytes: 48 << 10,
                work: if card.has_watchdog { card.multiprocessors as u64 * BRIEF_WORK } else { u64::MAX },
            },
        };
        let cache = KernelCache::new(nvrtc, card.architecture, store);
        Ok(Self { info, streams: StreamPool::new(Kernels::new(cache, context)) })
    }
}

impl Device for CudaDevice {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn compile(&self, kernel: &Kernel) -> Result<KernelReport, DeviceError> {
        self.streams.kernels.function(kernel)?.report(kernel.threads)
    }

    /// Compiles without loading, since loading may wait for the kernels that are running.
    fn compile_ahead(&self, kernel: &Kernel) {
        _ = self.streams.kernels.machine_code(kernel);
    }

    fn free_idle_memory(&self) {
        self.streams.free_idle_memory();
    }

    fn can_pin(&self) -> bool {
        true
    }

    fn pin(&self, buffer: &HostBuffer) {
        driver::pin(&self.streams.kernels.context, buffer);
    }

    fn reaches(&self, memory: Source) -> bool {
        match memory {
            Source::Host(bytes) => driver::is_pinned(bytes),
            Source::Device(slice) => slice.device() == (self.info.backend, self.info.ordinal),
        }
    }

    fn allocate(&self, bytes: usize) -> Result<Box<dyn DeviceMemory>, DeviceError> {
        Ok(Box::new(CardBuffer::new(&self.streams.kernels.context, bytes)?))
    }

    #[expect(unsafe_code, reason = "the boundary with other users of the driver")]
    unsafe fn adopt(&self, address: u64, bytes: usize) -> Result<Box<dyn DeviceMemory>, DeviceError> {
        // SAFETY: the caller has made the same promise.
        Ok(Box::new(unsafe { CardBuffer::adopt(&self.streams.kernels.context, address, bytes) }?))
    }

    fn open_stream(&self, largest: &Plan) -> Result<Box<dyn Stream + '_>, DeviceError> {
        Ok(Box::new(CudaStream::open(&self.streams, largest)?))
    }
}
