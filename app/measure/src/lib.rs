//! Measures hashgrove: its speed beside the device's ceiling, the best settings of its kernels, and what each of its
//! methods gains.
//!
//! This crate may change in any release; programs use `hashgrove`.

pub mod bench;
mod resident;
pub mod tune;
