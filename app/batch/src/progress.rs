//! How far a run is.

use std::sync::Arc;

/// News of how far a run is, in jobs.
#[derive(Clone, Copy)]
pub enum Progress {
    /// It starts, with so many results from an earlier run.
    Began(usize),
    /// There seem to be so many in all.
    Expected(usize),
    /// So many have their results.
    Answered(usize),
}

/// Hears it, on any thread.
pub type OnProgress = Arc<dyn Fn(Progress) + Send + Sync>;
