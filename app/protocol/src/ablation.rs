//! What `bench --ablate` reports.

use hashgrove_tuner::Config;
use serde::{Deserialize, Serialize};

/// One line of an ablation.
#[derive(Serialize, Deserialize)]
pub struct Step {
    /// The scheme.
    pub scheme: String,
    /// The operation.
    pub op: String,
    /// The API.
    pub backend: String,
    /// The device's name.
    pub device: String,
    /// The check that the rate had.
    pub check: String,
    /// What was turned on. The first step is `naive` and the last `default`.
    pub method: String,
    /// Whose idea it is.
    pub source: String,
    /// The knobs that it changed.
    pub knobs: Config,
    /// The rate with it.
    pub per_second: Option<f64>,
    /// The speed-up: the rate over the one without the method, less 1. For `default`, over the naive one.
    #[serde(rename = "worth")]
    pub speed_up: Option<f64>,
    /// What became of it.
    #[serde(flatten)]
    pub verdict: Verdict,
}

/// What became of a method.
#[derive(Serialize, Deserialize)]
#[serde(tag = "verdict", content = "reason", rename_all = "snake_case")]
pub enum Verdict {
    /// The step is there to compare with.
    Baseline,
    /// The method gained, and stays on.
    Gain,
    /// The method made no difference beyond the noise, and stays on.
    Tie,
    /// The method lost, and is turned off again.
    Loss,
    /// The method cannot run here, for this reason.
    Skipped(String),
}

impl Step {
    /// What became of it, where its figures do not say.
    pub fn remark(&self) -> &str {
        match &self.verdict {
            Verdict::Baseline if self.speed_up.is_some() => "over naive",
            Verdict::Baseline | Verdict::Gain => "",
            Verdict::Tie => "within the noise",
            Verdict::Loss => "turned off again",
            Verdict::Skipped(reason) => reason,
        }
    }
}
