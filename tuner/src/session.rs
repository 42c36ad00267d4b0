//! What a strategy works with: it tries candidates once each, keeps the clock, and tells what happens.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};

use web_time::Instant;

use crate::occupancy::tail;
use crate::{
    Candidate, Config, Effort, End, Event, Failure, Header, Inspection, Kernel, Measure, Objective, Outcome,
    Point, Runner, Space, Strategy,
};

/// A candidate whose first sample is below this share of its stage's best gets no more.
const PROMISING: f64 = 0.95;
/// A few spilled words may lie outside the hot loop. A kernel that spills more than this is not run.
const MAX_SPILL_BYTES: u32 = 256;
/// What a score loses for a launch that is all tail, and for spilling [`MAX_SPILL_BYTES`]. These only order near
/// ties: the measurement has paid for both already, but at other batch sizes they cost more.
const TAIL_PENALTY: f64 = 0.01;
const SPILL_PENALTY: f64 = 0.01;
/// What it loses for a launch that has no block for any multiprocessor. Other streams hide that, until the batch is
/// smaller or the chunks take turns, and then it costs in full.
const IDLE_PENALTY: f64 = 0.1;
/// How many candidates are compiled ahead of the one being timed, at least.
const AHEAD: usize = 48;
/// An energy counter moves about ten times a second.
pub(crate) const ENERGY_SECONDS: f64 = 1.4;

/// The search cannot go on.
pub(crate) struct Ended(pub End);

pub(crate) struct Session<'a> {
    pub header: &'a Header,
    pub runner: &'a mut dyn Runner,
    pub tell: &'a mut dyn FnMut(Event),
    pub stop: &'a AtomicBool,
    pub began: Instant,
    /// The share of the budget after which no more candidates are started.
    pub allowance: f64,
    pub points: BTreeMap<Candidate, Point>,
    /// The highest rate that the search has found in each stage.
    pub fastest: Vec<f64>,
    /// The longest that a candidate has taken to compile, check and time, in seconds.
    pub longest_try: f64,
    /// The seconds of the budget that no candidate may run into: enough for the shortest finals.
    pub reserve: f64,
    /// The simpler candidates that run just as a yardstick does, and are timed in its place.
    pub stand_ins: BTreeSet<Candidate>,
}

impl Session<'_> {
    pub fn seconds(&self) -> f64 {
        self.began.elapsed().as_secs_f64()
    }

    pub fn check_clock(&self) -> Result<(), Ended> {
        if self.stop.load(Ordering::Relaxed) {
            Err(Ended(End::Interrupted))
        } else if self.header.budget_seconds.is_some_and(|budget| self.seconds() > self.allowance * budget) {
            Err(Ended(End::Budget))
        } else {
            Ok(())
        }
    }

    /// Fails unless another candidate can be tried, however slow it is to compile, with the reserve left over.
    fn check_room(&self) -> Result<(), Ended> {
        self.check_clock()?;
        match self.header.budget_seconds {
            Some(budget) if self.seconds() + self.longest_try + self.reserve > budget => {
                Err(Ended(End::Budget))
            }
            _ => Ok(()),
        }
    }

    /// Whether the knobs of the candidate's stage are those of a yardstick.
    fn is_yardstick(&self, candidate: &Candidate) -> bool {
        let space = &self.header.workload.space;
        space.yardsticks().any(|yardstick| space.agree_in(candidate.stage, yardstick, &candidate.knobs))
            || self.stand_ins.contains(candidate)
    }

    /// Sorts a runner's answer into a value, this candidate's failure, or the end of the search.
    pub fn answer<T>(&mut self, answer: Result<T, Failure>) -> Result<Result<T, String>, Ended> {
        match answer {
            Ok(value) => Ok(Ok(value)),
            Err(Failure::Candidate(reason)) => Ok(Err(reason)),
            Err(Failure::Stopped) => self.check_clock().and(Err(Ended(End::Budget))),
            Err(Failure::Runner(text)) => {
                (self.tell)(Event::Note { text });
                Err(Ended(End::Interrupted))
            }
        }
    }

    pub fn record(&mut self, candidate: &Candidate, outcome: Outcome, kernels: Vec<Kernel>) {
        let point = Point { seconds: self.seconds(), candidate: candidate.clone(), outcome, kernels };
        // The search has yet to climb to the yardsticks, and needs good figures on its way.
        if let Some(measure) = point.measure().filter(|_| !self.is_yardstick(candidate)) {
            self.fastest[candidate.stage] = measure.per_second.max(self.fastest[candidate.stage]);
        }
        self.points.insert(candidate.clone(), point.clone());
        (self.tell)(Event::Point(point));
    }

    /// The untried candidate that stands for this one, with its kernels. What has none is recorded.
    pub fn inspect(&mut self, candidate: &Candidate) -> Result<Option<(Candidate, Vec<Kernel>)>, Ended> {
        if self.points.contains_key(candidate) {
            return Ok(None);
        }
        self.check_clock()?;
        let answer = self.runner.inspect(candidate);
        match self.answer(answer)? {
            Ok(Inspection::Fits(kernels)) => return Ok(Some((candidate.clone(), kernels))),
            Ok(Inspection::SameAs(knobs)) => {
                self.record(candidate, Outcome::Same { same_as: knobs.clone() }, Vec::new());
                let simpler = Candidate { knobs, ..*candidate };
                if self.is_yardstick(candidate) {
                    self.stand_ins.insert(simpler.clone());
                }
                return self.inspect(&simpler);
            }
            Ok(Inspection::Unfit(reason)) => self.record(candidate, Outcome::Pruned { reason }, Vec::new()),
            Err(reason) => self.record(candidate, Outcome::Failed { reason }, Vec::new()),
        }
        Ok(None)
    }

    /// Settles each of `candidates` that is not settled yet.
    pub fn try_all(&mut self, candidates: impl IntoIterator<Item = Candidate>) -> Result<(), Ended> {
        let mut waiting = Vec::new();
        for candidate in candidates {
            waiting.extend(self.inspect(&candidate)?.map(|(candidate, _)| candidate));
            if waiting.len() == 2 * AHEAD {
                self.runner.prepare(&waiting);
                waiting.drain(..AHEAD).try_for_each(|candidate| self.try_one(&candidate))?;
            }
        }
        self.runner.prepare(&waiting);
        waiting.iter().try_for_each(|candidate| self.try_one(candidate))
    }

    fn try_one(&mut self, candidate: &Candidate) -> Result<(), Ended> {
        if self.points.contains_key(candidate) {
            return Ok(());
        }
        self.check_room()?;
        let (began, answer) = (self.seconds(), self.runner.compile(candidate));
        let (outcome, kernels) = match self.answer(answer)? {
            Ok(kernels) => (self.time(candidate, &kernels)?, kernels),
            Err(reason) => (Outcome::Failed { reason }, Vec::new()),
        };
        self.longest_try = self.longest_try.max(self.seconds() - began);
        self.record(candidate, outcome, kernels);
        Ok(())
    }

    fn time(&mut self, candidate: &Candidate, kernels: &[Kernel]) -> Result<Outcome, Ended> {
        let is_wanted = self.is_yardstick(candidate) || self.header.strategy == Strategy::ByHand;
        let may_prune = self.header.strategy == Strategy::Pruned && !is_wanted;
        if let Some(kernel) =
            kernels.iter().find(|kernel| may_prune && kernel.spill_bytes > Some(MAX_SPILL_BYTES))
        {
            let reason = format!("{} spills {} bytes", kernel.name, kernel.spill_bytes.unwrap_or_default());
            return Ok(Outcome::Pruned { reason });
        }
        let effort = match self.header.objective {
            Objective::Speed if is_wanted => Effort::full(3, 0.01),
            Objective::Speed => {
                let give_up_below = PROMISING * self.fastest[candidate.stage];
                Effort { samples: 3, seconds: 0.01, enough_seconds: 0.2, give_up_below }
            }
            Objective::Energy => Effort::full(3, ENERGY_SECONDS / 3.0),
        };
        let answer = self.runner.measure(candidate, effort);
        Ok(match self.answer(answer)? {
            Ok(reading) => Outcome::Measured(Measure::of(&reading)),
            Err(reason) => Outcome::Failed { reason },
        })
    }

    /// The point that was timed for `knobs`, or for what runs the same.
    pub fn timed(&self, stage: usize, knobs: &Config) -> Option<(&Point, Measure)> {
        let find = |knobs: &Config| self.points.get(&Candidate { stage, knobs: knobs.clone() });
        let point = match find(knobs)? {
            Point { outcome: Outcome::Same { same_as }, .. } => find(same_as)?,
            point => point,
        };
        Some((point, point.measure()?))
    }

    /// Merit, less the penalties for tails and spills; 0 for what was not timed.
    pub fn score(&self, stage: usize, knobs: &Config) -> f64 {
        let Some((point, measure)) = self.timed(stage, knobs) else { return 0.0 };
        let penalty = point.kernels.first().map_or(0.0, |kernel| {
            let resident = kernel.occupancy.map_or(1, |occupancy| occupancy.blocks);
            let multiprocessors = self.header.workload.multiprocessors.max(1);
            let at_once = u64::from(resident).saturating_mul(multiprocessors as u64);
            let idle = (1.0 - f64::from(kernel.blocks) / multiprocessors as f64).max(0.0);
            let spills = f64::from(kernel.spill_bytes.unwrap_or(0)) / f64::from(MAX_SPILL_BYTES);
            // The whole job is timed as it will run, so nothing is hidden there.
            let hidden_idle = if stage == Space::WHOLE { 0.0 } else { idle };
            TAIL_PENALTY * tail(kernel.blocks, at_once)
                + IDLE_PENALTY * hidden_idle
                + SPILL_PENALTY * spills.min(1.0)
        });
        measure.merit(self.header.objective) * (1.0 - penalty)
    }

    /// Whether `knobs` scores above `other` by more than the noise.
    pub fn beats(&self, stage: usize, knobs: &Config, other: &Config) -> bool {
        let both = self.timed(stage, knobs).zip(self.timed(stage, other));
        let noise = both.map_or(0.0, |((_, own), (_, other))| own.noise_beside(&other));
        self.score(stage, knobs) > self.score(stage, other) * (1.0 + noise)
    }

    /// What was timed in `stage`, best first.
    pub fn ranking(&self, stage: usize) -> Vec<Config> {
        let timed =
            self.points.values().filter(|point| point.candidate.stage == stage && point.measure().is_some());
        let mut scored: Vec<_> = timed
            .map(|point| &point.candidate.knobs)
            .map(|knobs| (self.score(stage, knobs), knobs))
            .collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().map(|(_, knobs)| knobs.clone()).collect()
    }

    /// `base`, with the best values that each part of the job has found for its own axes.
    pub fn with_best_parts(&self, base: &Config) -> Config {
        let space = &self.header.workload.space;
        let mut combined = base.clone();
        for stage in 1..space.stages.len() {
            if let Some(best) = self.ranking(stage).first() {
                combined = space.with_stage_of(&combined, stage, best);
            }
        }
        combined
    }

    /// Times the yardsticks' own knobs in each of these `stages`, where the other knobs are those of `frame`. So a
    /// stage's map always has what is in use, measured as its other points are.
    pub fn try_yardsticks_in(&mut self, stages: &[usize], frame: &Config) -> Result<(), Ended> {
        let space = &self.header.workload.space;
        let in_stage = |&stage: &usize| {
            space
                .yardsticks()
                .map(move |own| Candidate { stage, knobs: space.with_stage_of(frame, stage, own) })
        };
        self.try_all(stages.iter().flat_map(in_stage))
    }
}
