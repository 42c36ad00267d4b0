//! Files that travel inside the program: recorded runs, tuned profiles and fonts.
//!
//! This crate may change in any release; programs use `hashgrove`.

/// Profiles as `hashgrove tune` wrote them. Each serves the devices of its architecture that have none of their own.
pub static PROFILES: &[&str] = &[];
