//! A device that is only described, and the description of a real one.

use hashgrove_core::gpu::{
    self, Device, DeviceError, DeviceInfo, Features, Kernel, KernelReport, Plan, Stream, WARP,
};
use hashgrove_tuner::occupancy::Multiprocessor;
use hashgrove_tuner::{Limits, Workload};

/// Far above any card's, and few enough that no count of threads overflows.
const MAX_MULTIPROCESSORS: usize = 1 << 16;

/// The limits of every CUDA card that has memory to spare.
pub(crate) const CUDA_LIMITS: Limits = Limits {
    threads: 1024,
    shared_bytes: 48 << 10,
    blocks: i32::MAX as u32,
    buffer_bytes: 2 << 30,
    memory_bytes: 2 << 30,
    work: None,
    warp_lanes: WARP,
};

/// A device that can be planned for, and runs nothing.
pub(crate) struct PaperDevice {
    info: DeviceInfo,
    pub multiprocessor: Option<Multiprocessor>,
    pub warp_lanes: u32,
}

impl PaperDevice {
    /// A CUDA card if it has a `multiprocessor`, and otherwise a wgpu adapter.
    pub fn new(
        architecture: &str,
        multiprocessors: usize,
        multiprocessor: Option<Multiprocessor>,
        limits: Limits,
    ) -> Self {
        let Limits { threads, shared_bytes, blocks, buffer_bytes, memory_bytes, work, warp_lanes } = limits;
        // A browser counts in 32 bits.
        let [buffer_bytes, memory_bytes] =
            [buffer_bytes, memory_bytes].map(|bytes| bytes.try_into().unwrap_or(usize::MAX));
        let wgsl =
            Features { wgsl: true, wgsl_int64: true, shuffle_lanes: warp_lanes, ..Features::default() };
        let (backend, features) =
            if multiprocessor.is_some() { ("cuda", Features::CUDA) } else { ("wgpu", wgsl) };
        let work = work.unwrap_or(u64::MAX);
        let info = DeviceInfo {
            backend,
            ordinal: 0,
            name: architecture.into(),
            architecture: architecture.into(),
            multiprocessors: multiprocessors.clamp(1, MAX_MULTIPROCESSORS),
            multiprocessor: None,
            pci_address: None,
            toolchain: Default::default(),
            features,
            limits: gpu::Limits { memory_bytes, buffer_bytes, blocks, threads, shared_bytes, work },
        };
        let warp_lanes = if (1..=128).contains(&warp_lanes) { warp_lanes } else { WARP };
        Self { info, multiprocessor, warp_lanes }
    }

    /// The device that `workload` ran on.
    pub fn of(workload: &Workload) -> Self {
        let limits = workload.limits.unwrap_or(CUDA_LIMITS);
        Self::new(&workload.architecture, workload.multiprocessors, workload.multiprocessor, limits)
    }
}

impl Device for PaperDevice {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn compile(&self, _: &Kernel) -> Result<KernelReport, DeviceError> {
        Err(DeviceError::new("a model of a device compiles nothing"))
    }

    fn open_stream(&self, _: &Plan) -> Result<Box<dyn Stream + '_>, DeviceError> {
        Err(DeviceError::new("a model of a device runs nothing"))
    }
}

/// A device's limits, as a run records them.
pub fn limits_of(device: &DeviceInfo) -> Limits {
    let gpu::Limits { memory_bytes, buffer_bytes, blocks, threads, shared_bytes, work } = device.limits;
    let (work, warp_lanes) = ((work < u64::MAX).then_some(work), device.features.shuffle_lanes);
    let (buffer_bytes, memory_bytes) = (buffer_bytes as u64, memory_bytes as u64);
    Limits { threads, shared_bytes, blocks, buffer_bytes, memory_bytes, work, warp_lanes }
}

/// A device's multiprocessor, as the tuner models and records it.
pub fn occupancy_model(own: gpu::Multiprocessor) -> Multiprocessor {
    let gpu::Multiprocessor {
        warps,
        blocks,
        registers,
        partitions,
        shared_bytes,
        reserved_shared_bytes,
        shared_unit_bytes,
    } = own;
    Multiprocessor {
        warps,
        blocks,
        registers,
        partitions,
        shared_bytes,
        reserved_shared_bytes,
        shared_unit_bytes,
    }
}
