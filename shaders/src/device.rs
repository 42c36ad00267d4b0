//! An adapter as a [`Device`].

use std::time::{Duration, Instant};

use hashgrove_core::gpu::{
    Device, DeviceError, DeviceInfo, Features, Kernel, KernelReport, KernelStore, Limits, Plan, Stream,
    Toolchain, rate_kernels, time_kernel,
};
use hashgrove_core::primitive::sha256;

use crate::gpu::Gpu;
use crate::kernels::Kernels;
use crate::stream::{StreamPool, WgpuStream};
use crate::{Adapter, Kind, source};

/// The longest that a submission keeps a desktop waiting: about a frame, and far from any watchdog.
const SUBMISSION_SECONDS: f64 = 0.025;
/// What one multiprocessor of a recent NVIDIA card does in WGSL, in compressions a second.
const MULTIPROCESSOR_RATE: f64 = 1e8;

/// After four idle seconds under Vulkan, an H200 falls to a sixth of its clock. It recovers in half of this, at full load.
const WAKING: Duration = Duration::from_millis(400);
/// The compressions that a thread makes when the device is timed or woken.
const CALLS: u32 = 128;

/// wgpu does not tell its own version.
const COMPILER: &str = "naga 30";

/// A GPU that Vulkan, Metal or Direct3D 12 drives.
pub struct WgpuDevice {
    info: DeviceInfo,
    streams: StreamPool,
}

impl WgpuDevice {
    /// Opens `adapter`. Compiled pipelines are cached in `store`.
    pub fn open(adapter: &Adapter, store: Option<Box<dyn KernelStore>>) -> Result<Self, DeviceError> {
        let streams = StreamPool::new(Kernels::new(Gpu::open(adapter)?, store)?);
        let mut device = Self { info: describe(adapter), streams };

        let rate = adapter.hash_rate.map_or_else(|| device.measure_hash_rate(), Ok)?;
        // A power of two, so that noise seldom changes which kernels a batch gets.
        let estimate = 1 << (rate / MULTIPROCESSOR_RATE).log2().round().max(0.0) as u32;
        device.info.multiprocessors = adapter.multiprocessors.unwrap_or(estimate);
        device.info.limits.work = (rate * SUBMISSION_SECONDS) as u64;
        Ok(device)
    }

    /// A GPU that is still waking seems slower than it is, which errs towards short submissions.
    fn measure_hash_rate(&self) -> Result<f64, DeviceError> {
        let (threads, time) = self.full_load()?;
        Ok(threads as f64 * f64::from(CALLS) / time.as_secs_f64())
    }

    /// Hashes on more and more threads, until that takes long enough to time. Gives their number and the time.
    fn full_load(&self) -> Result<(usize, Duration), DeviceError> {
        const LONG_ENOUGH: Duration = Duration::from_millis(4);
        let max_threads =
            (128 * self.info.limits.blocks as usize).min(self.info.limits.buffer_bytes / 512 * 128);
        let mut threads = 512.min(max_threads);
        loop {
            let time = self.time_hashing(threads)?;
            if time >= LONG_ENOUGH || 4 * threads > max_threads {
                return Ok((threads, time));
            }
            threads *= 4;
        }
    }

    fn time_hashing(&self, threads: usize) -> Result<Duration, DeviceError> {
        let kernel = rate_kernels(&sha256::COMPRESSION, &self.info.features, 128).remove(0);
        time_kernel(self, kernel, threads, threads, CALLS)
    }
}

/// Everything about `adapter` but its speed, which is measured later.
fn describe(adapter: &Adapter) -> DeviceInfo {
    // No API tells how much memory is free. This much fills any GPU, and the host holds another copy of most.
    let memory_bytes = if adapter.kind == Kind::Discrete { 1 << 30 } else { 256 << 20 };
    let name = format!("{}, {}", adapter.info.name, adapter.api());
    DeviceInfo {
        backend: "wgpu",
        ordinal: adapter.ordinal,
        architecture: name.clone(),
        name,
        multiprocessors: 1,
        multiprocessor: None,
        pci_address: Some(adapter.info.device_pci_bus_id.clone()).filter(|address| !address.is_empty()),
        toolchain: Toolchain::new(adapter.driver(), COMPILER.into(), &source::FILES),
        features: Features {
            wgsl: true,
            wgsl_int64: adapter.has_int64(),
            separate_multiplier: adapter.is_nvidia(),
            shuffle_lanes: adapter.subgroup_lanes(),
            ..Features::default()
        },
        limits: Limits {
            memory_bytes,
            buffer_bytes: adapter.buffer_bytes().min(memory_bytes as u64) as usize,
            blocks: adapter.limits.max_compute_workgroups_per_dimension,
            threads: adapter.threads(),
            shared_bytes: adapter.limits.max_compute_workgroup_storage_size,
            work: u64::MAX,
        },
    }
}

impl Device for WgpuDevice {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn compile(&self, kernel: &Kernel) -> Result<KernelReport, DeviceError> {
        self.streams.kernels.pipeline(kernel)?;
        Ok(KernelReport { shared_bytes: Some(kernel.shared_bytes), ..KernelReport::default() })
    }

    fn wake(&self) -> Result<(), DeviceError> {
        let (threads, _) = self.full_load()?;
        let began = Instant::now();
        while began.elapsed() < WAKING {
            self.time_hashing(threads)?;
        }
        Ok(())
    }

    fn free_idle_memory(&self) {
        self.streams.free_idle_memory();
    }

    fn open_stream(&self, largest: &Plan) -> Result<Box<dyn Stream + '_>, DeviceError> {
        Ok(Box::new(WgpuStream::open(&self.streams, largest, self.info.limits.work)?))
    }
}
