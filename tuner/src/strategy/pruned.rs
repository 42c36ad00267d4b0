//! The pruned strategy: a few starting points from the model and the seeds, a climb, and a scan of the grid size.

use super::{model, scan};
use crate::session::{Ended, Session};
use crate::space::{overlaid, with_value};
use crate::{Axis, Candidate, Config, End, Role, Space};

/// A round waits for a compilation, so a climb gets no more than this many.
const MAX_ROUNDS: usize = 5;
/// A value that scores below this share of its axis's best is not tried again in that climb.
const WORTH_RETRYING: f64 = 0.96;
/// The share of the search's time after which the parts stop climbing, so that the whole job still gets its turn.
const PARTS_SHARE: f64 = 0.7;

/// The whole job first, so that its parts are timed as they will run; then the parts; then the whole again.
pub(super) fn search(session: &mut Session) -> Result<(), Ended> {
    let space = &session.header.workload.space;
    let parts: Vec<_> = (1..space.stages.len()).collect();
    if parts.is_empty() {
        return improve(session, &[Space::WHOLE], &space.start);
    }
    // The bet is taken untested: the last climb looks at all of it again.
    let Climb { best, centre, .. } = climb(session, &[Space::WHOLE], &space.start, 1)?.remove(0);
    let frame = centre.unwrap_or(best);
    let allowance = session.allowance;
    session.allowance *= PARTS_SHARE;
    let parts_outcome =
        session.try_yardsticks_in(&parts, &frame).and_then(|()| improve(session, &parts, &frame));
    session.allowance = allowance;
    if let Err(Ended(End::Interrupted)) = parts_outcome {
        return parts_outcome;
    }
    let combined = session.with_best_parts(&frame);
    improve(session, &[Space::WHOLE], &combined).and(parts_outcome)
}

fn improve(session: &mut Session, stages: &[usize], base: &Config) -> Result<(), Ended> {
    let space = &session.header.workload.space;
    let climbs = climb(session, stages, base, MAX_ROUNDS)?;
    let last_centres: Vec<_> =
        climbs.iter().map(|climb| (climb.stage, Vec::from_iter(climb.centre.clone()))).collect();
    try_each(session, &last_centres)?;

    for Climb { stage, best, centre, .. } in climbs {
        let best = best_of(session, stage, &best, centre.as_slice());
        let mut grids = space.axes_of(stage).filter(|axis| axis.role == Role::Grid);
        grids.try_fold(best, |best, axis| scan::grid(session, axis, best))?;
    }
    Ok(())
}

/// Where each of `stages` gets to from `base`. They climb in step, so that their candidates compile together.
fn climb<'a>(
    session: &mut Session<'a>,
    stages: &[usize],
    base: &Config,
    rounds: usize,
) -> Result<Vec<Climb<'a>>, Ended> {
    let space = &session.header.workload.space;
    let mut openings = Vec::new();
    for &stage in stages {
        let seeds = space.stages[stage].seeds.iter().map(|seed| overlaid(base, seed));
        let shapes = model::promising_shapes(session, stage, base)?;
        openings.push((stage, shapes.into_iter().chain([base.clone()]).chain(seeds).collect::<Vec<_>>()));
    }
    try_each(session, &openings)?;
    let start = |(stage, tried): &(usize, Vec<Config>)| {
        let best = best_of(session, *stage, base, tried);
        Climb { stage: *stage, centre: Some(best.clone()), best, losers: Vec::new() }
    };
    let mut climbs: Vec<_> = openings.iter().map(start).collect();

    for _ in 0..rounds {
        let proposals: Vec<_> = climbs.iter().map(|climb| (climb.stage, climb.proposals(space))).collect();
        try_each(session, &proposals)?;
        climbs.iter_mut().zip(&proposals).for_each(|(climb, (_, tried))| climb.advance(session, tried));
    }
    Ok(climbs)
}

fn try_each(session: &mut Session, stages: &[(usize, Vec<Config>)]) -> Result<(), Ended> {
    session.try_all(
        stages.iter().flat_map(|(stage, all)| {
            all.iter().map(|knobs| Candidate { stage: *stage, knobs: knobs.clone() })
        }),
    )
}

/// The best of `tried` if it beats `present`.
fn best_of(session: &Session, stage: usize, present: &Config, tried: &[Config]) -> Config {
    let winners = tried.iter().filter(|knobs| session.beats(stage, knobs, present));
    winners
        .max_by(|a, b| session.score(stage, a).total_cmp(&session.score(stage, b)))
        .unwrap_or(present)
        .clone()
}

struct Climb<'a> {
    stage: usize,
    best: Config,
    /// What the next round looks around, unless the climb is over.
    centre: Option<Config>,
    /// Values of code axes that have lost clearly.
    losers: Vec<(&'a str, u32)>,
}

impl<'a> Climb<'a> {
    /// The centre, and what is one move from it: another value of a code axis, or a step along one or both of the
    /// first two shape axes, or along a later one.
    fn proposals(&self, space: &Space) -> Vec<Config> {
        let Some(centre) = &self.centre else { return Vec::new() };
        let axes = |role| space.axes_of(self.stage).filter(move |axis| axis.role == role);
        let mut proposals = vec![centre.clone()];
        for axis in axes(Role::Code) {
            let hopeful = axis.values.iter().filter(|&&value| !self.losers.contains(&(&axis.name, value)));
            proposals.extend(hopeful.map(|&value| with_value(centre, axis, value)));
        }
        for direction in [-1, 1] {
            proposals.extend(axes(Role::Shape).filter_map(|axis| step(centre, axis, direction)));
            proposals.extend(
                axes(Role::Shape)
                    .take(2)
                    .try_fold(centre.clone(), |knobs, axis| step(&knobs, axis, direction)),
            );
        }
        proposals
    }

    /// Takes the best move, and bets that the other code axes' gains add to it.
    fn advance(&mut self, session: &Session<'a>, tried: &[Config]) {
        let Some(centre) = self.centre.take() else { return };
        let code_axes =
            session.header.workload.space.axes_of(self.stage).filter(|axis| axis.role == Role::Code);
        for axis in code_axes.clone() {
            let score = |value: u32| session.score(self.stage, &with_value(&centre, axis, value));
            let most = axis.values.iter().map(|&value| score(value)).fold(0.0, f64::max);
            // What was not timed, because it does not fit this centre, may fit the next.
            let lost = axis
                .values
                .iter()
                .filter(|&&value| score(value) > 0.0 && score(value) < WORTH_RETRYING * most);
            self.losers.extend(lost.map(|&value| (&*axis.name, value)));
        }
        let best = best_of(session, self.stage, &self.best, tried);
        if best != self.best && best != centre {
            let mut next = best.clone();
            for axis in code_axes.filter(|axis| best.get(&axis.name) == centre.get(&axis.name)) {
                let moves: Vec<_> =
                    axis.values.iter().map(|&value| with_value(&centre, axis, value)).collect();
                next.insert(axis.name.clone(), best_of(session, self.stage, &centre, &moves)[&axis.name]);
            }
            self.centre = Some(next);
        } else if best != centre {
            // The bet was lost.
            self.centre = Some(best.clone());
        }
        self.best = best;
    }
}

fn step(knobs: &Config, axis: &Axis, direction: isize) -> Option<Config> {
    let at = axis.values.iter().position(|value| Some(value) == knobs.get(&axis.name))?;
    Some(with_value(knobs, axis, *axis.values.get(at.checked_add_signed(direction)?)?))
}
