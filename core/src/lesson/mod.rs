//! What the dashboard's lessons show, as plain data. It is made by calling the reference from outside, so no path that
//! signs or builds a tree keeps a trace.

pub mod banks;
pub mod ggm;
pub mod lanes;
pub mod merkle;

pub use crate::slh_dsa::lesson::{one_time, signature};

/// The lessons, in the order of a class.
pub const NAMES: [&str; 6] = ["merkle", "one-time", "slh-dsa", "ggm", "idle-lanes", "occupancy"];
