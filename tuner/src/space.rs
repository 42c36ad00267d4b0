//! What is searched.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A value for each axis, by name.
pub type Config = BTreeMap<String, u32>;

/// Far above any workload's, and few enough to list.
pub(crate) const MAX_COMBINATIONS: u64 = 1 << 20;
const MAX_AXES: usize = 64;
const MAX_VALUES: usize = 128;

/// How an axis is searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Together with its stage's other shape axes, the knob sets the shape of a block, which the model can judge.
    Shape,
    /// The size of a launch. The rate rises with it and then levels off.
    Grid,
    /// Anything else. Only measuring tells.
    Code,
}

/// One knob.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Axis {
    /// The knob's name.
    pub name: String,
    /// The knob's values, from the least of what it stands for to the most.
    pub values: Vec<u32>,
    /// How it is searched.
    pub role: Role,
    /// The index of the stage that it belongs to.
    pub stage: usize,
}

impl Axis {
    /// The value at `index`, for people. A grid size of 0 stands for no limit.
    pub fn label(&self, index: usize) -> String {
        if self.role == Role::Grid && self.values[index] == 0 {
            "any".into()
        } else {
            self.values[index].to_string()
        }
    }
}

/// Kernels that are timed together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stage {
    /// What it is called.
    pub name: String,
    /// Values for some of its axes that are worth trying first.
    pub seeds: Vec<Config>,
}

/// Axes, in stages. Which combinations can run is the [`Runner`](crate::Runner)'s to say.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Space {
    /// The knobs that vary.
    pub axes: Vec<Axis>,
    /// The whole job, and then parts of it that do not depend on each other.
    pub stages: Vec<Stage>,
    /// Where the search starts.
    pub start: Config,
    /// What is in use, and stays so unless something beats it.
    pub present: Config,
    /// What would be in use if nothing had been tuned.
    pub default: Config,
    /// Every method turned off. Where a recording lacks it, see [`naive`](Self::naive).
    pub naive: Option<Config>,
}

impl Space {
    /// The stage that is the whole job, and so judges the finalists.
    pub const WHOLE: usize = 0;

    /// Every method turned off, if that is known. A search starts there, unless it starts from what is in use.
    pub fn naive(&self) -> Option<&Config> {
        self.naive.as_ref().or((self.start != self.present).then_some(&self.start))
    }

    /// The points that all others are held against: what is in use, the default, and the naive kernels.
    pub fn yardsticks(&self) -> impl Iterator<Item = &Config> + Clone {
        [&self.present, &self.default].into_iter().chain(self.naive())
    }

    /// Whether `a` and `b` give the same values to the knobs of `stage`. Every knob counts for the whole job.
    pub fn agree_in(&self, stage: usize, a: &Config, b: &Config) -> bool {
        let mut counted = self.axes.iter().filter(|axis| stage == Self::WHOLE || axis.stage == stage);
        counted.all(|axis| a.get(&axis.name) == b.get(&axis.name))
    }

    /// `base`, with the values that `other` gives to the knobs of `stage`.
    pub fn with_stage_of(&self, base: &Config, stage: usize, other: &Config) -> Config {
        let own = self.axes_of(stage).filter_map(|axis| Some((axis.name.clone(), *other.get(&axis.name)?)));
        base.clone().into_iter().chain(own).collect()
    }

    /// The values in `knobs` of the knobs that vary.
    pub fn varying(&self, knobs: &Config) -> Config {
        self.axes.iter().filter_map(|axis| Some((axis.name.clone(), *knobs.get(&axis.name)?))).collect()
    }

    /// The values in `knobs` that are not the default's.
    pub fn changes(&self, knobs: &Config) -> Config {
        let mut changes = self.varying(knobs);
        changes.retain(|name, value| self.default.get(name) != Some(value));
        changes
    }

    /// The axes of `stage`.
    pub fn axes_of(&self, stage: usize) -> impl Iterator<Item = &Axis> + Clone {
        self.axes.iter().filter(move |axis| axis.stage == stage)
    }

    /// How many configurations there are, or `u64::MAX` if more.
    pub fn size(&self) -> u64 {
        count_combinations(&self.axes)
    }

    /// What is wrong with it, if it came from a corrupt recording.
    pub(crate) fn flaw(&self) -> Option<String> {
        if self.stages.is_empty() || self.stages.len().max(self.axes.len()) > MAX_AXES {
            return Some(format!("a space has 1 to {MAX_AXES} stages, and at most as many knobs"));
        }
        let is_sound = |axis: &&Axis| {
            let mut configs = self.yardsticks().chain([&self.start]);
            (1..=MAX_VALUES).contains(&axis.values.len())
                && axis.stage < self.stages.len()
                && configs.all(|config| config.contains_key(&axis.name))
        };
        self.axes
            .iter()
            .find(|axis| !is_sound(axis))
            .map(|axis| format!("knob {:?} is not fully described", axis.name))
    }
}

pub(crate) fn count_combinations<'a>(axes: impl IntoIterator<Item = &'a Axis>) -> u64 {
    axes.into_iter().fold(1, |count, axis| count.saturating_mul(axis.values.len() as u64))
}

/// `base` with every combination of values of `axes`. The last axis changes fastest.
pub(crate) fn combinations<'a>(base: &'a Config, axes: &'a [&Axis]) -> impl Iterator<Item = Config> + 'a {
    (0..count_combinations(axes.iter().copied()) as usize).map(move |mut number| {
        let mut config = base.clone();
        for axis in axes.iter().rev() {
            config.insert(axis.name.clone(), axis.values[number % axis.values.len()]);
            number /= axis.values.len();
        }
        config
    })
}

/// `base` with one value changed.
pub fn with_value(base: &Config, axis: &Axis, value: u32) -> Config {
    let mut config = base.clone();
    config.insert(axis.name.clone(), value);
    config
}

/// `base` with the values of `changes`, also those that it lacked.
pub fn overlaid(base: &Config, changes: &Config) -> Config {
    base.clone().into_iter().chain(changes.clone()).collect()
}

/// `knobs` as `--knob` and `--at` take them.
pub fn as_settings(knobs: &Config) -> String {
    Vec::from_iter(knobs.iter().map(|(name, value)| format!("{name}={value}"))).join(",")
}
