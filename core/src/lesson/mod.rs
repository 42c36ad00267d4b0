//! What the dashboard's lessons show, as plain data. It is made by calling the reference from outside, so no path that
//! signs or builds a tree keeps a trace.

pub mod banks;
pub mod ggm;
pub mod lanes;
pub mod merkle;
pub mod pipeline;
pub mod rounds;
pub mod spongent;

pub use crate::slh_dsa::lesson::{one_time, signature};
pub use crate::stateful::lesson as many_time;

/// The lessons: those on cryptography, and then those on GPUs.
pub const NAMES: [&str; 10] = [
    "merkle",
    "one-time",
    "many-time",
    "slh-dsa",
    "ggm",
    "inside-a-hash",
    "idle-lanes",
    "occupancy",
    "bit-slicing",
    "roofline",
];
