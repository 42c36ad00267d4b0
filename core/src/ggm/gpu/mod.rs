//! GGM trees on a GPU: the knobs, and the plans that launch the kernels.

mod kept;
mod knobs;
mod plans;

pub use self::kept::{Kept, copy_kernel};
pub(super) use self::knobs::{KNOBS, THREADS, defaults, tuning};
pub(super) use self::plans::plan;
