//! Compiles, checks and times a job's candidates on a device.

use std::collections::HashSet;
use std::thread;
use std::time::{Duration, Instant};

use hashgrove_core::gpu::{Device, DeviceError, Plan, WARP};
use hashgrove_core::job::{Job, Target};
use hashgrove_core::workers::Workers;
use hashgrove_model::{Described, describe, occupancy_model};
use hashgrove_runtime::batch::Values;
use hashgrove_runtime::pipeline::{Pipeline, compile_all};
use hashgrove_tuner::{
    Candidate, Config, Effort, Failure, Inspection, Kernel, Reading, Role, Runner, with_value,
};

use super::backlog::Backlog;
use super::power::Meter;
use super::sampling::sample;
use super::space::Knobs;
use crate::resident::Resident;

/// The hashing that the CPU spends on the right answers, and the most inputs that it answers for. Their number is
/// odd, so that each comes in every lane.
const REFERENCE_CALLS: f64 = 2e6;
const MAX_KNOWN_INPUTS: usize = 13;
/// A candidate is checked on this many items, which ends in a ragged block for every shape.
const CHECKED_ITEMS: usize = 263;
/// The cores that do not compile, so that they can feed the device.
const FEEDING_THREADS: usize = 2;
/// A device that has waited for longer, as it may for a compiler, is woken before it is timed.
const MAX_IDLE: Duration = Duration::from_secs(2);

pub struct JobRunner<'a, 'item, J: Job> {
    job: &'a J,
    device: &'a dyn Device,
    workers: &'a Workers,
    pub knobs: Knobs,
    meter: Option<Meter>,
    inputs: &'a [&'a J::Item<'item>],
    answers: Vec<J::Output>,
    checked: HashSet<Config>,
    /// The results of the last sample of the whole job. The next replaces them, so no timing pays for fresh memory.
    outputs: Vec<J::Output>,
    backlog: &'a Backlog,
    /// When the last candidate's timing ended.
    last_timed: Option<Instant>,
}

impl<J: Job> JobRunner<'_, '_, J> {
    /// Lends `work` a runner, with threads that compile ahead for it.
    pub fn lend<R>(
        job: &J,
        device: &dyn Device,
        workers: &Workers,
        knobs: Knobs,
        meter: Option<Meter>,
        work: impl FnOnce(&mut JobRunner<J>) -> R,
    ) -> R {
        let backlog = &Backlog::default();
        let input_count =
            ((REFERENCE_CALLS / job.hash_calls().total()) as usize).clamp(3, MAX_KNOWN_INPUTS) | 1;
        thread::scope(|scope| {
            for _ in 0..workers.threads().saturating_sub(FEEDING_THREADS).max(1) {
                scope.spawn(|| backlog.work(device));
            }
            job.with_known_inputs(input_count, |inputs| {
                let (answers, checked, outputs) = (Vec::new(), HashSet::new(), Vec::new());
                work(&mut JobRunner {
                    job,
                    device,
                    workers,
                    knobs,
                    meter,
                    inputs,
                    answers,
                    checked,
                    outputs,
                    backlog,
                    last_timed: None,
                })
            })
        })
    }
}

impl<J: Job> Drop for JobRunner<'_, '_, J> {
    fn drop(&mut self) {
        self.backlog.close();
    }
}

impl<'a, 'item, J: Job> JobRunner<'a, 'item, J> {
    fn target(&self, config: &Config, count: usize) -> Result<Target<'a>, String> {
        Target::settle(self.job, count, self.device, &self.knobs.settings(config)?)
    }

    /// The whole job's target, and the plan of the candidate's stage.
    fn plan(&self, candidate: &Candidate) -> Result<(Target<'a>, Plan), String> {
        let target = self.target(&candidate.knobs, self.knobs.size)?;
        let plan = self.knobs.kernels[candidate.stage]
            .map_or_else(|| target.largest.clone(), |prefix| target.largest.only(prefix));
        Ok((target, plan))
    }

    /// `candidate`, with each of its stage's knobs at the lowest value that runs the same.
    fn simplest(&self, candidate: &Candidate, target: &Target) -> Config {
        let mut simplest = candidate.knobs.clone();
        for axis in self.knobs.space.axes_of(candidate.stage) {
            let now = simplest[&axis.name];
            let is_same = |other: Target| {
                (other.chunk, other.streams, &other.largest)
                    == (target.chunk, target.streams, &target.largest)
            };
            let mut plainer: Vec<_> = axis.values.iter().copied().filter(|&value| value < now).collect();
            plainer.sort_unstable();
            // Planning takes time, and of a shape's many values hardly any two are alike.
            plainer.truncate(if axis.role == Role::Shape { 1 } else { usize::MAX });
            if let Some(same) = plainer
                .into_iter()
                .map(|value| with_value(&simplest, axis, value))
                .find(|trial| self.target(trial, self.knobs.size).is_ok_and(is_same))
            {
                simplest = same;
            }
        }
        simplest
    }

    fn describe(&self, plan: &Plan) -> Vec<Described> {
        let lanes = self.device.info().features.shuffle_lanes;
        describe(plan, if lanes > 0 { lanes } else { WARP })
    }

    fn items(&self, count: usize) -> Vec<&'a J::Item<'item>> {
        self.inputs.iter().copied().cycle().take(count).collect()
    }

    /// Runs the whole job with these knobs, and compares every result with the CPU's.
    fn check(&mut self, config: &Config, chunk: usize) -> Result<(), String> {
        let Self { job, workers, inputs, .. } = *self;
        if self.answers.is_empty() {
            self.answers = workers.map(inputs.len(), |i| job.reference(inputs[i]));
        }
        let items = &self.items(CHECKED_ITEMS.min(chunk + 1));
        let target = self.target(config, items.len())?;
        let outputs = Pipeline::new(workers)
            .run_values(Values { job, items }, &[target])
            .map_err(|error| error.to_string())?;
        if !outputs.iter().eq(self.answers.iter().cycle().take(items.len())) {
            return Err("its output differs from the CPU's".into());
        }
        self.checked.insert(config.clone());
        Ok(())
    }

    fn time(&mut self, candidate: &Candidate, effort: Effort) -> Result<Reading, String> {
        let (target, largest) = self.plan(candidate)?;
        if !self.checked.contains(&candidate.knobs) {
            self.check(&candidate.knobs, target.chunk)?;
        }
        let is_whole = self.knobs.kernels[candidate.stage].is_none();
        // Staging and gathering need the cores that compiling would take.
        let backlog = self.backlog;
        let _pause = (is_whole || self.workers.threads() <= FEEDING_THREADS).then(|| backlog.pause());
        let items =
            &self.items(if is_whole { self.knobs.sample_size.max(target.chunk) } else { target.chunk });
        let Self { job, workers, .. } = *self;
        let (targets, meter) = (&[Target { largest, ..target }], self.meter.as_ref());
        if self.last_timed.is_none_or(|then| then.elapsed() > MAX_IDLE) {
            self.device.wake().map_err(|error| error.to_string())?;
        }
        // Its round is the warm-up, and leaves the streams' memory ready.
        let mut resident = Resident::new(job, items, targets, workers).map_err(|error| error.to_string())?;
        if !is_whole {
            return sample(effort, meter, || resident.run_round().map(|items| items * job.units_per_item()));
        }
        drop(resident);
        let (batch, pipeline) = (Values { job, items }, Pipeline::new(workers));
        if self.outputs.len() != items.len() {
            self.outputs =
                pipeline.run_values(Values { job, items }, targets).map_err(|error| error.to_string())?;
        }
        sample(effort, meter, || {
            pipeline
                .run(&batch, targets, &mut self.outputs)
                .map(|_| items.len() * job.units_per_item())
                .map_err(|blame| blame.error)
        })
    }
}

impl<J: Job> Runner for JobRunner<'_, '_, J> {
    fn inspect(&mut self, candidate: &Candidate) -> Result<Inspection, Failure> {
        let (target, plan) = match self.plan(candidate) {
            Ok(planned) => planned,
            Err(reason) => return Ok(Inspection::Unfit(reason)),
        };
        let simplest = self.simplest(candidate, &target);
        if simplest != candidate.knobs {
            return Ok(Inspection::SameAs(simplest));
        }
        Ok(Inspection::Fits(self.describe(&plan).into_iter().map(|own| own.kernel).collect()))
    }

    fn prepare(&mut self, candidates: &[Candidate]) {
        let targets: Vec<_> =
            candidates.iter().flat_map(|candidate| self.target(&candidate.knobs, self.knobs.size)).collect();
        self.backlog.replace(targets.iter().flat_map(|target| target.largest.kernels()).cloned());
    }

    fn compile(&mut self, candidate: &Candidate) -> Result<Vec<Kernel>, Failure> {
        let (target, plan) = self.plan(candidate).map_err(Failure::Candidate)?;
        let (device, all) = (self.device, target.largest.kernels());
        let failed = |error: DeviceError| Failure::Candidate(error.to_string());
        compile_all(device, &all, self.workers).map_err(failed)?;

        let compiled = |Described { source, kernel: planned, .. }| {
            let report = device.compile(&source).map_err(failed)?;
            let shared_bytes = report.shared_bytes.unwrap_or(planned.shared_bytes);
            let known = device.info().multiprocessor.map(occupancy_model).zip(report.registers);
            let occupancy = known.map(|(multiprocessor, registers)| {
                multiprocessor.occupancy(source.threads, registers, shared_bytes)
            });
            Ok(Kernel {
                registers: report.registers,
                spill_bytes: report.spill_bytes,
                shared_bytes,
                occupancy,
                ..planned
            })
        };
        self.describe(&plan).into_iter().map(compiled).collect()
    }

    fn measure(&mut self, candidate: &Candidate, effort: Effort) -> Result<Reading, Failure> {
        let reading = self.time(candidate, effort).map_err(Failure::Candidate)?;
        self.last_timed = Some(Instant::now());
        Ok(reading)
    }
}
