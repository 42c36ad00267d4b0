//! `tune --at`: the points that the user names, in place of a search.

use std::collections::BTreeSet;

use hashgrove::Error;
use hashgrove_io::{device_error, input_error};
use hashgrove_tuner::{Axis, Candidate, Config, Outcome, Run, Space, Summary, overlaid, sweep};

/// The candidates for the point `at`, with the knobs of `swept` at each of their values. Each is timed in the whole
/// job, and in the stages of the knobs that were named.
pub fn candidates(at: &[String], swept: &[String], space: &Space) -> Result<Vec<Candidate>, Error> {
    let (mut point, mut stages) = (space.default.clone(), BTreeSet::new());
    for part in at {
        match (part.trim(), space.naive()) {
            ("default", _) => point = space.default.clone(),
            ("naive", Some(naive)) => point = naive.clone(),
            (setting, _) => {
                let (name, text) = setting.split_once('=').unwrap_or((setting, ""));
                let axis = axis_named(name.trim(), space)?;
                let value = text.trim().parse().ok().filter(|value| axis.values.contains(value));
                let refusal = || {
                    input_error(format!(
                        "here knob {} takes one of {:?}, not {text:?}",
                        axis.name, axis.values
                    ))
                };
                point.insert(axis.name.clone(), value.ok_or_else(refusal)?);
                stages.insert(axis.stage);
            }
        }
    }
    let swept: Vec<_> = swept.iter().map(|name| axis_named(name, space)).collect::<Result<_, _>>()?;
    stages.extend(swept.iter().map(|axis| axis.stage));
    sweep(&point, &swept, &stages).map_err(input_error)
}

fn axis_named<'a>(name: &str, space: &'a Space) -> Result<&'a Axis, Error> {
    space.axes.iter().find(|axis| axis.name == name).ok_or_else(|| {
        let names = Vec::from_iter(space.axes.iter().map(|axis| &*axis.name)).join(", ");
        input_error(format!("knob {name:?} cannot vary here; those that can are {names}"))
    })
}

/// `summary` with the run's one point as its best, whether or not it won. Its output has been checked, or this fails.
pub fn with_point_as_best(run: &Run, summary: &Summary) -> Result<Summary, Error> {
    let knobs: &Config = &run.header.by_hand[0].knobs;
    match run.point(Space::WHOLE, knobs).map(|point| &point.outcome) {
        Some(Outcome::Measured(measure)) => Ok(Summary {
            best: overlaid(&run.header.workload.fixed, knobs),
            per_second: measure.per_second,
            ..summary.clone()
        }),
        Some(Outcome::Pruned { reason }) => {
            Err(input_error(format!("not applied, since it cannot run: {reason}")))
        }
        Some(Outcome::Failed { reason }) => {
            Err(device_error(format!("not applied, since it failed: {reason}")))
        }
        _ => Err(input_error("not applied, since the run ended before it was timed")),
    }
}
