//! GGM trees on a GPU: the knobs, and the plans that launch the kernels.

mod kept;
mod knobs;
mod plans;

pub use self::kept::{Kept, copy_kernel};
pub use self::knobs::KNOBS;
pub(super) use self::knobs::{defaults, tuning};
pub(super) use self::plans::plan;
