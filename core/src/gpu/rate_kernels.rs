//! The kernels that measure a device's ceilings.

use std::sync::Arc;
use std::time::Duration;

use super::{Buffer, Device, DeviceError, Features, Kernel, LaneUse, Launch, Plan, Role};
use crate::primitive::{Primitive, WgslVariant};

/// The kernels that do nothing but call `primitive`: one for each way that a device with these `features` has.
pub fn rate_kernels(primitive: &Primitive, features: &Features, threads: u32) -> Vec<Kernel> {
    let kernel = |variant: Option<WgslVariant>| {
        let constants = [
            ("PTX", features.ptx.into()),
            ("INT64", (variant == Some(WgslVariant::Int64)).into()),
            ("MIXED_ADDS", (variant == Some(WgslVariant::MixedAdds)).into()),
            ("KECCAK_UNROLL", 2),
        ];
        Kernel::new(primitive.rate_kernel, threads, [primitive.constants, &constants].concat())
    };
    let has_variant = match primitive.wgsl_variant {
        Some(WgslVariant::Int64) => features.wgsl_int64,
        Some(WgslVariant::MixedAdds) => features.wgsl,
        None => false,
    };
    if has_variant { vec![kernel(None), kernel(primitive.wgsl_variant)] } else { vec![kernel(None)] }
}

/// The kernel that only copies.
pub fn memory_kernel() -> Kernel {
    Kernel::new("rates/memory_rate", 256, Vec::new())
}

/// The median time of a kernel that takes one scratch buffer of `words` and one number.
pub fn time_kernel(
    device: &dyn Device,
    kernel: Kernel,
    all_threads: usize,
    words: usize,
    argument: u32,
) -> Result<Duration, DeviceError> {
    let unused = |role| Buffer { role, words: 1, secret: false };
    let mut plan = Plan::new(unused(Role::Input), unused(Role::Output));
    let buffers = vec![plan.scratch(words)];
    let blocks = all_threads as u32 / kernel.threads;
    plan.launch(Launch {
        kernel: Arc::new(kernel),
        blocks,
        work: 0,
        lane_use: LaneUse::FULL,
        buffers,
        arguments: vec![argument],
        after: Vec::new(),
    });

    let mut stream = device.open_stream(&plan)?;
    plan.run(&mut *stream)?;
    let mut times =
        (0..5).map(|_| Ok(stream.time_launches(&plan)?[0])).collect::<Result<Vec<_>, DeviceError>>()?;
    times.sort();
    Ok(times[times.len() / 2])
}
