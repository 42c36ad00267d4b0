//! The seam between algorithms that run many jobs in turn, and whatever chooses a device for each.

use super::Job;
use crate::cost::HashCalls;
use crate::workers::Workers;

/// Runs batches of any job, with every check.
pub trait Executor: Sync {
    /// Why a batch has no results.
    type Error;

    /// The CPU's threads.
    fn workers(&self) -> &Workers;

    /// A result for each item, or the failure that makes all of them worthless.
    fn run_with<J: Job>(
        &self,
        job: &J,
        items: &[&J::Item<'_>],
        options: RunOptions,
    ) -> Result<Vec<J::Output>, Self::Error>;

    /// Runs items that the user asked for, and reports their progress.
    fn run<J: Job>(&self, job: &J, items: &[&J::Item<'_>]) -> Result<Vec<J::Output>, Self::Error> {
        self.run_with(job, items, RunOptions::REQUESTED)
    }

    /// Announces `count` items of these `calls`, so that a GPU which they are worth is started in good time.
    fn expect_work(&self, calls: &HashCalls, count: usize);

    /// The [work](crate::gpu::Launch::work) that fills the devices in use, and takes them half a second or less.
    fn brief_work(&self) -> u64;
}

/// How a batch is reported and checked.
#[derive(Clone, Copy)]
pub struct RunOptions {
    /// Whether its items count towards the progress that the user sees.
    pub reports_progress: bool,
    /// Whether to compute it twice, whatever check the user chose.
    pub always_twice: bool,
    /// Whether the CPU computes it, whatever backend the user chose.
    pub always_on_cpu: bool,
}

impl RunOptions {
    /// The options for items that the user asked for.
    pub const REQUESTED: Self = Self { reports_progress: true, ..Self::INTERMEDIATE };
    /// The options for intermediate steps, which report no progress.
    pub const INTERMEDIATE: Self =
        Self { reports_progress: false, always_twice: false, always_on_cpu: false };
    /// The options for intermediate steps on each of which many results will rest.
    pub const REUSED: Self = Self { always_twice: true, ..Self::INTERMEDIATE };
    /// The options for intermediate steps with so few hashes side by side that a GPU would stand nearly idle.
    pub const NARROW: Self = Self { always_on_cpu: true, ..Self::INTERMEDIATE };
}
