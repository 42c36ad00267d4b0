//! The one stream of events. As JSON Lines it is the format of `tune --json` and of recordings.

use serde::{Deserialize, Serialize};

use crate::occupancy::Multiprocessor;
use crate::{Candidate, Config, Kernel, Measure, Objective, Space};

/// The format's version. A reader passes over fields that it does not know, so adding one needs no new version.
pub const VERSION: u32 = 1;

/// Something that happened in a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// Always first.
    Started(Box<Header>),
    /// A candidate's fate is known. Each has at most one such event.
    Point(Point),
    /// A finalist was timed again, in turn with the others.
    Finalist(Point),
    /// Something that the user should know.
    Note {
        /// The remark, in words.
        text: String,
    },
    /// Last, unless the run was cut off.
    Finished(Summary),
}

impl Event {
    /// When the event happened, if it carries a time.
    pub fn seconds(&self) -> Option<f64> {
        match self {
            Self::Point(point) | Self::Finalist(point) => Some(point.seconds),
            Self::Finished(summary) => Some(summary.seconds),
            Self::Started(_) | Self::Note { .. } => None,
        }
    }
}

/// How a space is searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Strategy {
    /// A search that is pruned by the model, and climbs from the best so far.
    Pruned,
    /// Every combination in each stage.
    Exhaustive,
    /// The candidates that the user named, and no search.
    ByHand,
}

impl std::fmt::Display for Strategy {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(match self {
            Self::Pruned => "pruned",
            Self::Exhaustive => "exhaustive",
            Self::ByHand => "by hand",
        })
    }
}

/// What a run is of, and how it goes about it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    /// [`VERSION`], when it was written.
    pub version: u32,
    /// How the space is searched.
    pub strategy: Strategy,
    /// What is to be made best.
    pub objective: Objective,
    /// The most that the run may take.
    pub budget_seconds: Option<f64>,
    /// Whether the figures come from a recording, and not from a device.
    pub replayed: bool,
    /// The candidates of [`Strategy::ByHand`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub by_hand: Vec<Candidate>,
    /// What is tuned.
    #[serde(flatten)]
    pub workload: Workload,
}

impl Header {
    /// A search of `workload` for speed, with no budget.
    pub fn new(workload: Workload, strategy: Strategy) -> Self {
        let (objective, by_hand) = (Objective::Speed, Vec::new());
        Self {
            version: VERSION,
            strategy,
            objective,
            budget_seconds: None,
            replayed: false,
            by_hand,
            workload,
        }
    }
}

/// What a device's plans must stay within.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    /// The most threads in a block.
    pub threads: u32,
    /// The most shared memory in a block.
    pub shared_bytes: u32,
    /// The most blocks in a launch.
    pub blocks: u32,
    /// The largest buffer.
    pub buffer_bytes: u64,
    /// The memory of all chunks in flight.
    pub memory_bytes: u64,
    /// The most hashing in a launch, in SHA-256 compressions, if that is limited.
    pub work: Option<u64>,
    /// The lanes that a warp is sure to have, or 0 if the device does not tell.
    pub warp_lanes: u32,
}

/// A job on a device, as its runner describes it. To the tuner the names are only labels.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Workload {
    /// The scheme.
    pub scheme: String,
    /// The operation.
    pub op: String,
    /// The items in the batch that is tuned for.
    pub size: usize,
    /// The check that the timed runs had. A candidate's results are compared with the CPU's before it is timed.
    #[serde(default = "no_check")]
    pub check: String,
    /// The API that drives the device.
    pub backend: String,
    /// The device's name.
    pub device: String,
    /// What it has in common with devices that run kernels alike.
    pub architecture: String,
    /// The driver's version.
    pub driver: String,
    /// The kernel compiler's version.
    pub compiler: String,
    /// A hash of the kernels' source.
    pub source: String,
    /// How many multiprocessors it has.
    pub multiprocessors: usize,
    /// What each has, where the API tells.
    pub multiprocessor: Option<Multiprocessor>,
    /// The device's limits, unless the recording lacks them.
    pub limits: Option<Limits>,
    /// Whether its power can be read.
    pub has_power_meter: bool,
    /// The knobs that do not vary.
    pub fixed: Config,
    /// The knobs that vary.
    pub space: Space,
    /// What the user should know before trusting the figures.
    pub warnings: Vec<String>,
}

/// The check of a run that times the kernels alone, as all recordings without the field did.
pub fn no_check() -> String {
    "none".into()
}

/// One candidate.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Point {
    /// When the point was tried, from the start of the run.
    pub seconds: f64,
    /// The settings that were tried.
    #[serde(flatten)]
    pub candidate: Candidate,
    /// What came of it.
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The stage's kernels, as far as they became known. The one with the most work is first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kernels: Vec<Kernel>,
}

/// What came of a candidate.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Outcome {
    /// The candidate's output was right, and it was timed.
    Measured(Measure),
    /// The candidate would run exactly as another does.
    Same {
        /// The settings that run the same.
        same_as: Config,
    },
    /// The candidate was not run.
    Pruned {
        /// Why not.
        reason: String,
    },
    /// The candidate did not compile, gave wrong bytes, faulted or hung.
    Failed {
        /// What went wrong.
        reason: String,
    },
}

impl Point {
    /// The point's figures, if it was timed.
    pub fn measure(&self) -> Option<Measure> {
        if let Outcome::Measured(measure) = self.outcome { Some(measure) } else { None }
    }
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum End {
    /// The strategy had no more to try.
    Complete,
    /// The budget was spent.
    Budget,
    /// The user stopped it, the device was lost, or the recording was cut short.
    Interrupted,
}

/// How a run came out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    /// The winning value of every knob, the fixed ones too.
    pub best: Config,
    /// The whole job's rate with those.
    pub per_second: f64,
    /// The rate with the default settings, unless that could not be measured.
    pub default_per_second: Option<f64>,
    /// The rate with the naive kernels, unless that could not be measured.
    pub naive_per_second: Option<f64>,
    /// The winner's energy for an item, where it was measured.
    pub joules_per_item: Option<f64>,
    /// The share within which the winner and what was in use would have tied. It is `None` if the finals were too
    /// short to measure that, and then `best` is no winner.
    pub noise: Option<f64>,
    /// Whether the winner is what was in use before.
    pub kept_present: bool,
    /// The size of the space.
    pub candidates: u64,
    /// How many points of it were timed.
    pub measured: usize,
    /// How long the run took.
    pub seconds: f64,
    /// Why it ended.
    pub end: End,
}
