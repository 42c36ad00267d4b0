//! The speed-up of each method on this device: from the naive kernels, they are turned on one by one.

use hashgrove::Error;
use hashgrove_core::gpu::{Method, Settings};
use hashgrove_core::job::Job;
use hashgrove_io::device_error;
use hashgrove_protocol::{Step, Verdict};
use hashgrove_runtime::Runtime;
use hashgrove_tuner::{
    Candidate, Config, Effort, Failure, Inspection, Measure, Objective, Runner, Space, Workload, overlaid,
};

use super::runner::JobRunner;
use super::{Request, Task, with_runner};

const EFFORT: Effort = Effort { enough_seconds: 1.2, ..Effort::full(5, 0.06) };

/// Tells `report` of each step as it is measured.
pub fn ablate(runtime: &Runtime, request: &Request, report: &mut dyn FnMut(Step)) -> Result<(), Error> {
    with_runner(runtime, request, Ablation(report))?
}

struct Ablation<'a>(&'a mut dyn FnMut(Step));

impl Task for Ablation<'_> {
    type Output = Result<(), Error>;

    fn run<J: Job>(self, workload: Workload, runner: &mut JobRunner<J>) -> Result<(), Error> {
        let Workload { scheme, op, backend, device, space, .. } = &workload;
        let mut report = |method: &str,
                          source: &str,
                          knobs,
                          measure: Option<Measure>,
                          before: Option<Measure>,
                          verdict| {
            let (scheme, op, backend, device) = (scheme.clone(), op.clone(), backend.clone(), device.clone());
            let speed_up = measure.zip(before).map(|(own, before)| own.per_second / before.per_second - 1.0);
            let per_second = measure.map(|measure| measure.per_second);
            let (method, source) = (method.into(), source.into());
            (self.0)(Step {
                scheme,
                op,
                backend,
                device,
                check: workload.check.clone(),
                method,
                source,
                knobs,
                per_second,
                speed_up,
                verdict,
            });
        };
        let naive = time(runner, &space.start)?.map_err(device_error)?;
        report("naive", "", Config::new(), Some(naive), None, Verdict::Baseline);

        let (mut current, mut before) = (space.start.clone(), naive);
        for Method { name, source, settings } in std::mem::take(&mut runner.knobs.tuning.methods) {
            let changes = changes(&settings, &current);
            if changes.is_empty() {
                continue;
            }
            let trial = overlaid(&current, &changes);
            let (measure, verdict) = match time(runner, &trial)? {
                Ok(measure) if measure.beats(&before, Objective::Speed) => (Some(measure), Verdict::Gain),
                Ok(measure) if before.beats(&measure, Objective::Speed) => (Some(measure), Verdict::Loss),
                Ok(measure) => (Some(measure), Verdict::Tie),
                Err(reason) => (None, Verdict::Skipped(reason)),
            };
            let kept = measure.filter(|_| !matches!(verdict, Verdict::Loss));
            report(name, source, changes, measure, Some(before), verdict);
            if let Some(measure) = kept {
                (current, before) = (trial, measure);
            }
        }
        let default = time(runner, &space.default)?.map_err(device_error)?;
        report("default", "", Config::new(), Some(default), Some(naive), Verdict::Baseline);
        Ok(())
    }
}

/// What `method` would change of the knobs that vary.
fn changes(method: &Settings, current: &Config) -> Config {
    method
        .by_name()
        .into_iter()
        .filter(|(name, value)| current.get(name).is_some_and(|now| now != value))
        .collect()
}

/// The whole job's figures, or why it cannot run so. A wrong result ends the ablation.
fn time(runner: &mut dyn Runner, knobs: &Config) -> Result<Result<Measure, String>, Error> {
    let candidate = Candidate { stage: Space::WHOLE, knobs: knobs.clone() };
    let mut measure = || match runner.inspect(&candidate)? {
        Inspection::Unfit(reason) => Ok(Err(reason)),
        _ => runner
            .compile(&candidate)
            .and_then(|_| runner.measure(&candidate, EFFORT))
            .map(|reading| Ok(Measure::of(&reading))),
    };
    measure().map_err(|failure: Failure| match failure {
        Failure::Candidate(cause) | Failure::Runner(cause) => device_error(cause),
        Failure::Stopped => device_error("the measurement was stopped"),
    })
}
