//! What a command tells the dashboard that runs it.

use serde::{Deserialize, Serialize};

/// Set for a command that the dashboard runs. It then prints its [`Progress`] on standard error, and stops when its
/// standard input ends, which also happens if the dashboard is killed.
pub const WATCHED: &str = "HASHGROVE_WATCHED";

/// What a command's progress bar would show.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// What it is at.
    pub doing: String,
    /// The steps so far.
    pub done: u64,
    /// The number of steps in all, or 0 if that is not known.
    pub total: u64,
    /// The last step, or what it is waiting for.
    pub note: String,
}
