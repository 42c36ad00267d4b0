//! The operating system's randomness.

use crate::{Error, device_error};

/// Fills `bytes` from the operating system's generator.
pub fn fill_randomly(bytes: &mut [u8]) -> Result<(), Error> {
    getrandom::fill(bytes).map_err(|cause| device_error(format!("the system gave no random bytes: {cause}")))
}
