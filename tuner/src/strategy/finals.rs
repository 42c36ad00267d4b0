//! Times the best few again, in turn, so that neither luck nor a drifting clock picks the winner.

use std::sync::atomic::Ordering;

use crate::session::{ENERGY_SECONDS, Ended, Session};
use crate::{
    Candidate, Config, Effort, End, Event, Measure, Objective, Outcome, Point, Reading, Space, Summary,
    overlaid,
};

const ROUNDS: usize = 5;
/// Fewer rounds than this do not measure the noise, so they declare no winner.
const LEAST_ROUNDS: usize = 3;
/// What is in use, the default, the naive kernels and three challengers.
const MAX_FINALISTS: usize = 6;
/// What is in use, the default and one challenger.
const LEAST_FINALISTS: usize = 3;
/// The least and the most of a budget that a search leaves for the finals.
const SHARES: (f64, f64) = (0.2, 0.5);
const SAMPLE_SECONDS: f64 = 0.1;
/// The user is warned of a wider spread than this.
const SUSPECT_SPREAD: f64 = 0.05;
/// Past this noise, other programs' bursts can favour one finalist in every round, so that no lead is believed.
const MAX_NOISE: f64 = 0.25;

struct Finalist {
    point: Point,
    /// The finalist's figures: those of the search, until there are enough readings to replace them.
    measure: Measure,
    readings: Vec<Reading>,
}

/// Ends the search early enough for the finals, once what is in use has shown how long a batch takes.
pub(super) fn reserve_time(session: &mut Session) {
    let Some(budget) = session.header.budget_seconds else { return };
    let share_of = |turns: usize| (turns as f64 * turn_seconds(session) / budget).min(SHARES.1);
    let full = share_of(ROUNDS * MAX_FINALISTS).max(SHARES.0);
    // Between the two, the whole job is timed with the best that its parts have found.
    let least = share_of(LEAST_ROUNDS * LEAST_FINALISTS).min(0.75 * full);
    (session.allowance, session.reserve) = (1.0 - full, least * budget);
}

/// About what one finalist's turn takes: a batch to warm up, and a sample of at least one batch.
fn turn_seconds(session: &Session) -> f64 {
    let workload = &session.header.workload;
    let present = session.timed(Space::WHOLE, &workload.space.present);
    let batch = present.map_or(0.0, |(_, measure)| workload.size as f64 / measure.per_second);
    batch + batch.max(sample_seconds(session))
}

fn sample_seconds(session: &Session) -> f64 {
    if session.header.objective == Objective::Energy { ENERGY_SECONDS } else { SAMPLE_SECONDS }
}

/// The outcome of a search that ended for the reason `searched`, unless the whole job was never timed.
pub(super) fn hold(session: &mut Session, searched: End) -> Option<Summary> {
    let (header, space) = (session.header, &session.header.workload.space);
    // What the parts found counts only once the whole job has been timed with it.
    if searched == End::Budget && header.by_hand.is_empty() {
        let knobs = session.with_best_parts(session.ranking(Space::WHOLE).first().unwrap_or(&space.present));
        _ = session.try_all([Candidate { stage: Space::WHOLE, knobs }]);
    }
    session.runner.prepare(&[]);
    let mut finalists = choose(session);
    let end = match time_all(session, &mut finalists) {
        _ if searched == End::Interrupted => End::Interrupted,
        End::Complete => searched,
        cut_short => cut_short,
    };
    let running = finalists.iter().filter(|finalist| finalist.is_running());
    let rounds = running.map(|finalist| finalist.readings.len()).min().unwrap_or(0);
    finalists.iter_mut().for_each(|finalist| finalist.finish(session, rounds));
    finalists.retain(Finalist::is_running);

    let find = |knobs: &Config| {
        let (point, _) = session.timed(Space::WHOLE, knobs)?;
        finalists.iter().find(|finalist| finalist.point.candidate == point.candidate)
    };
    let (present, default, naive) =
        (find(&space.present), find(&space.default), space.naive().and_then(find));
    let judge = Judge { objective: header.objective, rounds, least_noise: 2.0 * usual_spread(session) };
    let challenger = judge.challenger(&finalists, present, default);
    let winner = challenger.or(present)?;
    let noise = (rounds >= LEAST_ROUNDS).then(|| judge.noise(winner, present.unwrap_or(winner)));

    let rate_of = |finalist: Option<&Finalist>, knobs: Option<&Config>| {
        let measure =
            finalist.map(|own| own.measure).or_else(|| Some(session.timed(Space::WHOLE, knobs?)?.1));
        measure.map(|measure| measure.per_second)
    };
    let (default_per_second, naive_per_second) = (rate_of(default, None), rate_of(naive, space.naive()));
    if let Some(text) = caution(session, end, noise, winner) {
        (session.tell)(Event::Note { text });
    }
    let wants_energy = end != End::Interrupted && header.by_hand.is_empty();
    let joules_per_item = match winner.measure.joules_per_item {
        None if wants_energy => measure_energy(session, &winner.point.candidate),
        known => known,
    };
    let knobs = challenger.map_or(&space.present, |challenger| &challenger.point.candidate.knobs);
    Some(Summary {
        best: overlaid(&header.workload.fixed, knobs),
        per_second: winner.measure.per_second,
        default_per_second,
        naive_per_second,
        joules_per_item,
        noise,
        kept_present: challenger.is_none(),
        candidates: space.size(),
        measured: session.points.values().filter(|point| point.measure().is_some()).count(),
        seconds: session.seconds(),
        end,
    })
}

/// What decides between finalists.
struct Judge {
    objective: Objective,
    /// The rounds that every finalist ran.
    rounds: usize,
    least_noise: f64,
}

impl Judge {
    /// The best of those that beat what is in use, and are no slower than the default.
    fn challenger<'a>(
        &self,
        finalists: &'a [Finalist],
        present: Option<&Finalist>,
        default: Option<&Finalist>,
    ) -> Option<&'a Finalist> {
        let merit = |finalist: &Finalist| finalist.measure.merit(self.objective);
        finalists
            .iter()
            .filter(|own| present.is_none_or(|present| self.beats(own, present)))
            .filter(|own| default.is_none_or(|default| merit(own) >= merit(default)))
            .max_by(|a, b| merit(a).total_cmp(&merit(b)))
    }

    fn noise(&self, a: &Finalist, b: &Finalist) -> f64 {
        a.measure.noise_beside(&b.measure).max(self.least_noise)
    }

    /// A win must hold in every round or, after all the rounds, be twice as wide.
    fn beats(&self, own: &Finalist, other: &Finalist) -> bool {
        let merit = |reading| Measure::of(reading).merit(self.objective);
        let has_always_led = own.readings.iter().zip(&other.readings).all(|(a, b)| merit(a) > merit(b));
        let margins = match (self.rounds, has_always_led) {
            (LEAST_ROUNDS.., true) => 1.0,
            (ROUNDS.., false) => 2.0,
            _ => return false,
        };
        let noise = self.noise(own, other);
        let needed = other.measure.merit(self.objective) * (1.0 + margins * noise);
        noise <= MAX_NOISE && own.measure.merit(self.objective) > needed
    }
}

/// What the user should know about how far the outcome can be trusted.
fn caution(session: &Session, end: End, noise: Option<f64>, winner: &Finalist) -> Option<String> {
    const WITHOUT_FINALS: &str = "so the noise is not known, and there is no winner";
    if let Some(noise) = noise.filter(|&noise| noise > MAX_NOISE) {
        let noise = 100.0 * noise;
        return Some(format!(
            "the noise is {noise:.0}%, too much for any change to be believed; tune again when the machine is idle"
        ));
    }
    if noise.is_some() {
        let spread = 100.0 * winner.measure.spread;
        return (winner.measure.spread > SUSPECT_SPREAD).then(|| {
            format!("timings vary by {spread:.0}%: something else may be using the device or the CPU")
        });
    }
    Some(match end {
        End::Budget => {
            let finals = (ROUNDS * MAX_FINALISTS) as f64 * turn_seconds(session);
            let enough = (2.0 * session.seconds() + finals).ceil();
            format!("the budget was too short for the finals, {WITHOUT_FINALS}; give it {enough} s or more")
        }
        _ => format!("the finals did not run to their end, {WITHOUT_FINALS}"),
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

/// What is in use, the default, the best other, the naive kernels and the next best, as far as there is time for them.
fn choose(session: &Session) -> Vec<Finalist> {
    let space = &session.header.workload.space;
    let mut others = session.ranking(Space::WHOLE);
    for yardstick in [&space.present, &space.default] {
        let timed = session.timed(Space::WHOLE, yardstick).map(|(point, _)| &point.candidate.knobs);
        others.retain(|knobs| Some(knobs) != timed);
    }
    let left = session.header.budget_seconds.map_or(f64::INFINITY, |budget| budget - session.seconds());
    let affordable = (left / (ROUNDS as f64 * turn_seconds(session))) as usize;

    let needed = [&space.present, &space.default].into_iter().chain(others.first());
    let wanted = space.naive().into_iter().chain(others.iter().skip(1).take(2));
    let mut finalists: Vec<Finalist> = Vec::new();
    for (place, knobs) in needed.chain(wanted).enumerate() {
        let Some((point, measure)) = session.timed(Space::WHOLE, knobs) else { continue };
        let has_room = place < LEAST_FINALISTS || finalists.len() < affordable;
        if has_room && finalists.iter().all(|other| other.point.candidate != point.candidate) {
            finalists.push(Finalist { point: point.clone(), measure, readings: Vec::new() });
        }
    }
    finalists
}

/// Holds the rounds. A user who says to stop still gets the fewest that can confirm a winner, and can say so again.
fn time_all(session: &mut Session, finalists: &mut [Finalist]) -> End {
    match time_in_turn(session, finalists, ROUNDS) {
        Ok(()) => End::Complete,
        Err(Ended(end)) => {
            if end == End::Interrupted && session.stop.swap(false, Ordering::Relaxed) {
                _ = time_in_turn(session, finalists, LEAST_ROUNDS);
            }
            end
        }
    }
}

/// Times the finalists until each has had so many `rounds`. Each round starts with another finalist.
fn time_in_turn(session: &mut Session, finalists: &mut [Finalist], rounds: usize) -> Result<(), Ended> {
    let effort = Effort::full(1, sample_seconds(session));
    for round in 0..rounds {
        for turn in 0..finalists.len() {
            let finalist = &mut finalists[(round + turn) % finalists.len()];
            if !finalist.is_running() || finalist.readings.len() > round {
                continue;
            }
            session.check_clock()?;
            let answer = session.runner.measure(&finalist.point.candidate, effort);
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
    /// Whether it has not failed.
    fn is_running(&self) -> bool {
        self.point.measure().is_some()
    }

    /// Takes its figures from the `rounds` that every finalist ran, if those are enough.
    fn finish(&mut self, session: &mut Session, rounds: usize) {
        if self.is_running() {
            if rounds < LEAST_ROUNDS {
                return;
            }
            self.readings.truncate(rounds);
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
