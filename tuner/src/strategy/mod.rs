//! A whole run: the yardsticks, a search, and a final between the best that it found and what is in use.

mod finals;
mod model;
mod pruned;
mod scan;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::AtomicBool;

use web_time::Instant;

use crate::session::{Ended, Session};
use crate::space::{MAX_COMBINATIONS, combinations, count_combinations};
use crate::{
    Axis, Candidate, Config, End, Event, Header, Objective, Outcome, Role, Runner, Space, Strategy, Summary,
};

/// The points of a sweep. They are listed in a run's first event, which is one line.
const MAX_BY_HAND: u64 = 256;

/// Why a run has no winner.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum TuneError {
    #[error("there are {0} combinations to go through, and the most is {MAX_COMBINATIONS}; vary fewer knobs")]
    TooLarge(u64),
    #[error("a sweep of {0} points is too long: the most is {MAX_BY_HAND}; --strategy exhaustive takes more")]
    TooManyByHand(u64),
    #[error(
        "energy cannot be the objective: the device's power cannot be read, which requires NVIDIA's NVML"
    )]
    NoPowerMeter,
    #[error("the run ended before the whole job had been timed once; give it a longer budget")]
    EndedEarly,
    #[error("no configuration ran: {0}")]
    NothingRan(String),
}

/// Searches `header`'s space through `runner`, until done, out of budget or told to `stop`. The budget counts
/// from `began`.
pub fn tune(
    header: &Header,
    runner: &mut dyn Runner,
    (began, stop): (Instant, &AtomicBool),
    tell: &mut dyn FnMut(Event),
) -> Result<Summary, TuneError> {
    check(header)?;
    tell(Event::Started(Box::new(header.clone())));
    let space = &header.workload.space;
    let (points, fastest) = (BTreeMap::new(), vec![0.0; space.stages.len()]);
    let (allowance, longest_try, reserve, stand_ins) = (1.0, 0.0, 0.0, BTreeSet::new());
    let mut session = Session {
        header,
        runner,
        tell,
        stop,
        began,
        allowance,
        points,
        fastest,
        longest_try,
        reserve,
        stand_ins,
    };

    let searched = search(&mut session);
    session.allowance = 1.0;
    let summary = finals::hold(&mut session, searched.map_or_else(|ended| ended.0, |()| End::Complete));
    let summary = summary.ok_or_else(|| {
        let reason = session.points.values().find_map(|point| match &point.outcome {
            Outcome::Failed { reason } | Outcome::Pruned { reason } => Some(reason.clone()),
            _ => None,
        });
        reason.map_or(TuneError::EndedEarly, TuneError::NothingRan)
    })?;
    (session.tell)(Event::Finished(summary.clone()));
    Ok(summary)
}

fn check(header: &Header) -> Result<(), TuneError> {
    let space = &header.workload.space;
    if header.objective == Objective::Energy && !header.workload.has_power_meter {
        return Err(TuneError::NoPowerMeter);
    }
    let is_listed = |axis: &&Axis| header.strategy == Strategy::Exhaustive || axis.role == Role::Shape;
    let listed =
        (0..space.stages.len()).map(|stage| count_combinations(space.axes_of(stage).filter(is_listed)));
    match listed.fold(0, u64::saturating_add) {
        count if count > MAX_COMBINATIONS => Err(TuneError::TooLarge(count)),
        _ => Ok(()),
    }
}

fn search(session: &mut Session) -> Result<(), Ended> {
    let (header, space) = (session.header, &session.header.workload.space);
    let whole = |knobs: &Config| Candidate { stage: Space::WHOLE, knobs: knobs.clone() };
    session.try_all([whole(&space.present)])?;
    finals::reserve_time(session);
    if header.strategy == Strategy::ByHand {
        let in_use =
            header.by_hand.iter().map(|own| Candidate { stage: own.stage, knobs: space.present.clone() });
        return session.try_all(header.by_hand.iter().cloned().chain(in_use));
    }
    session.try_all(space.yardsticks().map(whole))?;
    if header.strategy == Strategy::Pruned { pruned::search(session) } else { exhaustive(session) }
}

/// The candidates that time `point` with every combination of values of the `swept` axes: in each of these `stages`
/// and in the whole job.
pub fn sweep(point: &Config, swept: &[&Axis], stages: &BTreeSet<usize>) -> Result<Vec<Candidate>, TuneError> {
    let count = count_combinations(swept.iter().copied());
    if count > MAX_BY_HAND {
        return Err(TuneError::TooManyByHand(count));
    }
    let parts = stages.iter().copied().filter(|&stage| stage != Space::WHOLE);
    let in_each_stage = |knobs: Config| {
        parts.clone().chain([Space::WHOLE]).map(move |stage| Candidate { stage, knobs: knobs.clone() })
    };
    Ok(combinations(point, swept).flat_map(in_each_stage).collect())
}

/// Every combination in each part of the job, and then in the whole with the best of each part.
fn exhaustive(session: &mut Session) -> Result<(), Ended> {
    let space = &session.header.workload.space;
    session.try_yardsticks_in(&Vec::from_iter(1..space.stages.len()), &space.present)?;
    for stage in (0..space.stages.len()).rev() {
        // A grid size needs no compiling, so it changes fastest.
        let mut axes: Vec<_> = space.axes_of(stage).collect();
        axes.sort_by_key(|axis| axis.role == Role::Grid);
        let base = if stage == Space::WHOLE {
            session.with_best_parts(&space.present)
        } else {
            space.present.clone()
        };
        session.try_all(combinations(&base, &axes).map(|knobs| Candidate { stage, knobs }))?;
    }
    Ok(())
}
