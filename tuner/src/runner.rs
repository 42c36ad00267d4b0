//! The seam between a search and whatever runs its candidates.

use serde::{Deserialize, Serialize};

use crate::Config;
use crate::occupancy::Occupancy;

/// A configuration, and the stage whose kernels are timed under it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Candidate {
    /// An index into [`Space::stages`](crate::Space::stages).
    pub stage: usize,
    /// The values of the knobs that vary.
    pub knobs: Config,
}

/// One of a candidate's kernels. What is optional comes from the compiler, where it tells.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Kernel {
    /// The kernel's name.
    pub name: String,
    /// Threads in a block.
    pub threads: u32,
    /// Blocks in a launch.
    pub blocks: u32,
    /// A block's shared memory.
    pub shared_bytes: u32,
    /// The share of a warp's lanes that have work, over all its steps. Computed from the plan, not measured.
    pub planned_lane_use: f64,
    /// Registers in a thread.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub registers: Option<u32>,
    /// What a thread's code stores to memory for want of registers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spill_bytes: Option<u32>,
    /// The kernel's theoretical occupancy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub occupancy: Option<Occupancy>,
}

/// What is known of a candidate without compiling it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Inspection {
    /// The candidate can run. These are its stage's kernels, the one with the most work first.
    Fits(Vec<Kernel>),
    /// The candidate would run exactly as this simpler configuration does.
    SameAs(Config),
    /// The candidate cannot run, for this reason.
    Unfit(String),
}

/// How long to time a candidate.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Effort {
    /// How many samples to take, after warming up.
    pub samples: usize,
    /// The least length of each.
    pub seconds: f64,
    /// Take no further sample once this much time is spent.
    pub enough_seconds: f64,
    /// Take no further sample if the first is below this rate.
    pub give_up_below: f64,
}

impl Effort {
    /// All of `samples`, whatever they show and however long they take.
    pub const fn full(samples: usize, seconds: f64) -> Self {
        Self { samples, seconds, enough_seconds: f64::MAX, give_up_below: 0.0 }
    }

    /// Whether `rates`, which took `seconds`, are all that is wanted.
    pub fn is_met_by(&self, rates: &[f64], seconds: f64) -> bool {
        let is_cut_short = |&first: &f64| first < self.give_up_below || seconds > self.enough_seconds;
        rates.len() >= self.samples || rates.first().is_some_and(is_cut_short)
    }
}

/// What timing gave.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reading {
    /// Items a second, in each sample. There is at least one.
    pub rates: Vec<f64>,
    /// The device's power meanwhile, if it has a meter and the samples were long enough to read it.
    pub watts: Option<f64>,
    /// What the meter showed afterwards: its own average, which reaches back to earlier candidates.
    pub meter_watts: Option<f64>,
}

/// Why a runner has no answer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Failure {
    /// This candidate did not compile, gave wrong bytes, faulted or hung. Others may do better.
    Candidate(String),
    /// The runner can do no more.
    Runner(String),
    /// Time ran out, or the user said to stop.
    Stopped,
}

/// Runs candidates.
pub trait Runner {
    /// Whether `candidate` meets the space's constraints.
    fn inspect(&mut self, candidate: &Candidate) -> Result<Inspection, Failure>;

    /// Starts compiling for `candidates`, in this order and in place of any earlier ones, and returns at once.
    fn prepare(&mut self, _candidates: &[Candidate]) {}

    /// Compiles `candidate`, and gives its stage's kernels with what the compiler says of them.
    fn compile(&mut self, candidate: &Candidate) -> Result<Vec<Kernel>, Failure>;

    /// Checks the output of `candidate`, and then times its stage.
    fn measure(&mut self, candidate: &Candidate, effort: Effort) -> Result<Reading, Failure>;
}
