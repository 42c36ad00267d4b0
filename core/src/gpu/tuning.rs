//! What a job tells the tuner about its knobs.

use super::{Knob, Settings};

/// How to search a job's knobs, and how to show each one's speed-up.
pub struct Tuning {
    /// Every method turned off: a thread to a leaf, a tree to a block, one stream.
    pub naive: Settings,
    /// The whole job, and then parts of it that can be tuned apart. A knob is in one of them at most.
    pub groups: Vec<Group>,
    /// The methods, in the order in which an ablation turns them on.
    pub methods: Vec<Method>,
}

/// Knobs that are tuned together.
#[derive(Default)]
pub struct Group {
    /// What it is called.
    pub name: &'static str,
    /// What the names of the kernels that it times start with. Without that it times everything, copies too.
    pub kernels: Option<&'static str>,
    /// The knobs that set the shape of a block, each with its largest value that means anything.
    pub shape: Vec<(&'static Knob, u32)>,
    /// The knob that sets the size of a launch. Its 0, if it has one, is no limit.
    pub grid: Option<&'static Knob>,
    /// The others.
    pub code: Vec<&'static Knob>,
    /// Values that are worth trying first.
    pub seeds: Vec<Settings>,
}

/// One way of making a job faster, perhaps.
pub struct Method {
    /// What it is called.
    pub name: &'static str,
    /// Whose idea it is.
    pub source: &'static str,
    /// What turns it on.
    pub settings: Settings,
}

impl Method {
    pub(crate) fn new(name: &'static str, source: &'static str, settings: &[(&'static Knob, u32)]) -> Self {
        Self { name, source, settings: settings.iter().copied().collect() }
    }
}
