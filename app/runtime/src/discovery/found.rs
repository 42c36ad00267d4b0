//! What looking for GPUs gives, through either API.

use std::sync::Arc;

use hashgrove_core::gpu::Device;
use hashgrove_io::{Error, device_error};

use crate::backend::Backend;

pub type Gpu = Arc<dyn Device>;

/// The real GPUs that wgpu found.
pub struct Hardware {
    /// `None` if there were none to open.
    pub opened: Option<Result<Vec<Gpu>, Error>>,
    pub has_nvidia: bool,
}

/// Up to `wanted` devices, or if none opens, the first one's problem.
pub fn first_usable(
    attempts: impl Iterator<Item = Result<Gpu, Error>>,
    wanted: usize,
) -> Result<Vec<Gpu>, Error> {
    let mut first_problem = None;
    let usable =
        attempts.filter_map(|attempt| attempt.map_err(|error| _ = first_problem.get_or_insert(error)).ok());
    let devices: Vec<_> = usable.take(wanted).collect();
    first_problem.filter(|_| devices.is_empty()).map_or(Ok(devices), Err)
}

/// The error for an `ordinal` past the `count` devices of `backend`.
pub fn no_such_device(backend: Backend, ordinal: usize, count: usize) -> Error {
    device_error(format!("there is no {backend}:{ordinal}; the last is {backend}:{}", count - 1))
}
