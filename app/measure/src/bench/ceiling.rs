//! The rate of each primitive with everything in registers, from which a job's ceiling follows.

use std::time::{Duration, Instant};

use hashgrove_core::gpu::{Device, DeviceError, DeviceInfo, memory_kernel, rate_kernels, time_kernel};
use hashgrove_core::primitive::Primitive;
use hashgrove_core::workers::Workers;

/// Calls of `primitive` a second on `device`: the best of three block sizes.
pub fn rate_on_device(primitive: &Primitive, device: &dyn Device) -> Result<f64, DeviceError> {
    let calls = ((256.0 / primitive.gpu_work) as u32).min(2048);
    let DeviceInfo { multiprocessors, limits, features, .. } = device.info();
    let all_threads = (multiprocessors * 2048 * 6).min(64 * limits.blocks as usize) / 256 * 256;
    let mut best = Duration::MAX;
    for threads in [64, 128, 256] {
        for kernel in rate_kernels(primitive, features, threads) {
            best = best.min(time_kernel(device, kernel, all_threads, all_threads, calls)?);
        }
    }
    Ok(all_threads as f64 * f64::from(calls) / best.as_secs_f64())
}

/// Calls of `primitive` a second on all of `workers`: the best of three runs.
pub fn rate_on_cpu(primitive: &Primitive, workers: &Workers) -> f64 {
    const RUN: Duration = Duration::from_millis(50);
    let run = |_| {
        let began = Instant::now();
        let calls = workers.map(workers.threads(), |_| {
            let mut calls = 0;
            while began.elapsed() < RUN {
                calls += (primitive.repeat_on_cpu)();
            }
            calls
        });
        calls.iter().sum::<usize>() as f64 / began.elapsed().as_secs_f64()
    };
    (0..3).map(run).fold(0.0, f64::max)
}

/// Bytes a second that `device` reads and writes, together, when it copies within its own memory.
pub fn memory_bandwidth(device: &dyn Device) -> Result<f64, DeviceError> {
    const WORDS_PER_THREAD: usize = 4;
    let limits = &device.info().limits;
    let all_threads =
        (512 << 20).min(limits.buffer_bytes).min(limits.memory_bytes) / (2 * 4 * WORDS_PER_THREAD);
    let all_threads = all_threads.min(256 * limits.blocks as usize) / 256 * 256;
    let words = 2 * WORDS_PER_THREAD * all_threads;
    let kernel = memory_kernel();
    Ok(4.0 * words as f64
        / time_kernel(device, kernel, all_threads, words, all_threads as u32)?.as_secs_f64())
}
