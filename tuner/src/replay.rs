//! A recording in place of a device, to try a strategy on.

use std::collections::BTreeMap;

use crate::{Candidate, Effort, Failure, Inspection, Kernel, Outcome, Point, Reading, Run, Runner};

/// A [`Runner`] that knows only what a run recorded.
pub struct Replay<'a>(BTreeMap<&'a Candidate, &'a Point>);

impl<'a> Replay<'a> {
    /// Answers from the points of `run`.
    pub fn new(run: &'a Run) -> Self {
        Self(run.points().map(|point| (&point.candidate, point)).collect())
    }

    fn point(&self, candidate: &Candidate) -> Result<&'a Point, Failure> {
        self.0.get(candidate).copied().ok_or_else(|| Failure::Candidate(NOT_RECORDED.into()))
    }
}

const NOT_RECORDED: &str = "it is not in the recording";

impl Runner for Replay<'_> {
    fn inspect(&mut self, candidate: &Candidate) -> Result<Inspection, Failure> {
        let Ok(point) = self.point(candidate) else { return Ok(Inspection::Unfit(NOT_RECORDED.into())) };
        Ok(match &point.outcome {
            Outcome::Same { same_as } => {
                let other = self.point(&Candidate { knobs: same_as.clone(), ..*candidate });
                if other.is_ok_and(|other| !matches!(other.outcome, Outcome::Same { .. })) {
                    Inspection::SameAs(same_as.clone())
                } else {
                    Inspection::Unfit(NOT_RECORDED.into())
                }
            }
            Outcome::Pruned { reason } => Inspection::Unfit(reason.clone()),
            // Without what only compiling would have told.
            _ => {
                let planned = |kernel: &Kernel| Kernel {
                    registers: None,
                    spill_bytes: None,
                    occupancy: None,
                    ..kernel.clone()
                };
                Inspection::Fits(point.kernels.iter().map(planned).collect())
            }
        })
    }

    fn compile(&mut self, candidate: &Candidate) -> Result<Vec<Kernel>, Failure> {
        Ok(self.point(candidate)?.kernels.clone())
    }

    /// Three samples with the recorded median and spread.
    fn measure(&mut self, candidate: &Candidate, effort: Effort) -> Result<Reading, Failure> {
        match &self.point(candidate)?.outcome {
            Outcome::Measured(measure) => {
                let rates = [0.0, -1.0, 1.0].map(|side| measure.per_second * (1.0 + side * measure.spread));
                let samples = if measure.per_second < effort.give_up_below { 1 } else { rates.len() };
                let watts = measure.joules_per_item.map(|joules| joules * measure.per_second);
                Ok(Reading { rates: rates[..samples].into(), watts, meter_watts: measure.meter_watts })
            }
            Outcome::Failed { reason } => Err(Failure::Candidate(reason.clone())),
            _ => Err(Failure::Candidate(NOT_RECORDED.into())),
        }
    }
}
