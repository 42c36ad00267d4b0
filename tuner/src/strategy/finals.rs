//! Times the best few again, in turn, so that neither luck nor a drifting clock picks the winner.

use crate::session::{ENERGY_SECONDS, ReadError, Session};
use crate::{
    Candidate, Config, Effort, End, Event, Measure, Objective, Outcome, Point, Reading, Space, Summary,
    overlaid,
};

const CHALLENGERS: usize = 3;
const ROUNDS: usize = 5;
const SAMPLE_SECONDS: f64 = 0.1;
/// The user is warned of a wider spread than this.
const SUSPECT_SPREAD: f64 = 0.05;

struct Finalist {
    point: Point,
    /// The finalist's figures: those of the search, until there are enough readings to replace them.
    measure: Measure,
    readings: Vec<Reading>,
}

/// The outcome of a search that ended for the reason `searched`, unless the whole job was never timed.
pub(super) fn hold(session: &mut Session, searched: End) -> Option<Summary> {
    let header = session.header;
    let space = &header.workload.space;
    let mut end = searched;
    let mut note_read_error = |result: Result<(), ReadError>| {
        if let Err(ReadError(reason)) = result {
            end = if end == End::Interrupted { end } else { reason };
        }
    };
    // What the parts found counts only once the whole job has been timed with it.
    if searched == End::Budget {
        let knobs = session.with_best_parts(session.ranking(Space::WHOLE).first().unwrap_or(&space.present));
        note_read_error(session.try_all([Candidate { stage: Space::WHOLE, knobs }]));
    }
    let mut finalists = choose(session);
    if searched != End::Interrupted {
        note_read_error(time_in_turn(session, &mut finalists));
    }
    finalists.iter_mut().for_each(|finalist| finalist.finish(session));
    finalists.retain(|finalist| finalist.point.measure().is_some());

    let find = |knobs: &Config| {
        let (point, _) = session.timed(Space::WHOLE, knobs)?;
        finalists.iter().find(|finalist| finalist.point.candidate == point.candidate)
    };
    let (present, default) = (find(&space.present), find(&space.default));
    let merit = |finalist: &Finalist| finalist.measure.merit(header.objective);
    let least_noise = 2.0 * usual_spread(session);
    let noise_between = |a: &Finalist, b: &Finalist| a.measure.noise_beside(&b.measure).max(least_noise);
    // A narrow win must also hold in every round.
    let beats = |own: &Finalist, other: &Finalist| {
        let mut rounds = own
            .readings
            .iter()
            .zip(&other.readings)
            .map(|(a, b)| [a, b].map(|r| Measure::of(r).merit(header.objective)));
        let margins = if rounds.all(|[a, b]| a > b) { 1.0 } else { 2.0 };
        merit(own) > merit(other) * (1.0 + margins * noise_between(own, other))
    };
    let challengers = finalists.iter().filter(|own| present.is_none_or(|present| beats(own, present)));
    let challenger = challengers.max_by(|a, b| merit(a).total_cmp(&merit(b)));
    let winner = challenger.or(present)?;

    let noise = noise_between(winner, present.unwrap_or(winner));
    if winner.measure.spread > SUSPECT_SPREAD {
        let text = format!(
            "timings vary by {:.0}%: something else may be using the device or the CPU",
            100.0 * winner.measure.spread
        );
        (session.tell)(Event::Note { text });
    }
    let joules_per_item =
        winner.measure.joules_per_item.or_else(|| measure_energy(session, &winner.point.candidate));
    let knobs = challenger.map_or(&space.present, |challenger| &challenger.point.candidate.knobs);
    Some(Summary {
        best: overlaid(&header.workload.fixed, knobs),
        per_second: winner.measure.per_second,
        default_per_second: default.map(|default| default.measure.per_second),
        joules_per_item,
        noise,
        kept_present: challenger.is_none(),
        candidates: space.size(),
        measured: session.points.values().filter(|point| point.measure().is_some()).count(),
        seconds: session.seconds(),
        end,
    })
}

/// The median spread of the whole job's points. Two finalists' few samples can be calm by chance; all are not.
fn usual_spread(session: &Session) -> f64 {
    let whole = session.points.values().filter(|point| point.candidate.stage == Space::WHOLE);
    let mut spreads: Vec<_> =
        whole.filter_map(Point::measure).filter(|own| own.samples > 1).map(|own| own.spread).collect();
    spreads.sort_by(f64::total_cmp);
    spreads.get(spreads.len() / 2).copied().unwrap_or(0.0)
}

/// What is in use, the default, and the best others.
fn choose(session: &Session) -> Vec<Finalist> {
    let space = &session.header.workload.space;
    let ranking = session.ranking(Space::WHOLE);
    let mut finalists: Vec<Finalist> = Vec::new();
    for knobs in [&space.present, &space.default].into_iter().chain(ranking.iter().take(CHALLENGERS)) {
        let Some((point, measure)) = session.timed(Space::WHOLE, knobs) else { continue };
        if finalists.iter().all(|other| other.point.candidate != point.candidate) {
            finalists.push(Finalist { point: point.clone(), measure, readings: Vec::new() });
        }
    }
    finalists
}

/// Times the finalists in rounds, each of which starts with another finalist.
fn time_in_turn(session: &mut Session, finalists: &mut [Finalist]) -> Result<(), ReadError> {
    let seconds = if session.header.objective == Objective::Energy { ENERGY_SECONDS } else { SAMPLE_SECONDS };
    for round in 0..ROUNDS {
        for turn in 0..finalists.len() {
            let finalist = &mut finalists[(round + turn) % finalists.len()];
            if finalist.point.measure().is_none() {
                continue;
            }
            session.check_clock()?;
            let answer = session.runner.measure(&finalist.point.candidate, Effort::full(1, seconds));
            match session.answer(answer)? {
                Ok(reading) => finalist.readings.push(reading),
                Err(reason) => finalist.point.outcome = Outcome::Failed { reason },
            }
        }
    }
    Ok(())
}

/// Reading the meter takes too long to do for every point, unless energy is the objective.
fn measure_energy(session: &mut Session, candidate: &Candidate) -> Option<f64> {
    session.check_clock().ok().filter(|()| session.header.workload.has_power_meter)?;
    let reading = session.runner.measure(candidate, Effort::full(1, ENERGY_SECONDS));
    Measure::of(&reading.ok()?).joules_per_item
}

impl Finalist {
    fn finish(&mut self, session: &mut Session) {
        const ENOUGH_FOR_A_SPREAD: usize = 2;
        if self.point.measure().is_some() {
            if self.readings.len() < ENOUGH_FOR_A_SPREAD {
                return;
            }
            let powers: Vec<_> = self.readings.iter().filter_map(|reading| reading.watts).collect();
            let watts = (!powers.is_empty()).then(|| powers.iter().sum::<f64>() / powers.len() as f64);
            let rates = self.readings.iter().flat_map(|reading| reading.rates.clone()).collect();
            let meter_watts = self.readings.last().and_then(|reading| reading.meter_watts);
            self.measure = Measure::of(&Reading { rates, watts, meter_watts });
            self.point.outcome = Outcome::Measured(self.measure);
        }
        let seconds = session.seconds();
        (session.tell)(Event::Finalist(Point { seconds, ..self.point.clone() }));
    }
}
