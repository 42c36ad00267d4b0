//! The typed lines that `hashgrove --json` prints and the dashboard reads. Those of `tune` are the tuner's own events.
//!
//! This crate may change in any release; programs use `hashgrove`.

mod ablation;
mod device;
pub mod drawing;
mod measurement;
mod progress;

pub use self::ablation::{Step, Verdict};
pub use self::device::Device;
pub use self::measurement::{CopyShare, KernelShare, LevelShare, Measurement};
pub use self::progress::{Progress, WATCHED};
