//! GGM trees on a GPU: the knobs, and the plans that launch the kernels.

mod knobs;
mod plans;
mod resident;

pub(super) use self::knobs::{KNOBS, THREADS, defaults, tuning};
pub(super) use self::plans::plan;
pub use self::resident::{ResidentLeaves, copy_kernel};
