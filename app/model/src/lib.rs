//! What a job's kernels would do on a device, worked out from their plans: their blocks, their occupancy, and why one
//! setting of the knobs is slower than another. Nothing here runs a kernel.
//!
//! This crate may change in any release; programs use `hashgrove`.

mod cards;
mod device;
mod job;
mod kernels;
mod losses;
pub mod registers;
mod why;

pub use self::cards::{CARDS, Card};
pub use self::device::{limits_of, occupancy_model};
pub use self::job::{Model, Planned};
pub use self::kernels::{Described, describe};
pub use self::losses::{Cause, Loss, Waves};
pub use self::why::{Reason, Why};
