//! A run over time.

use super::Moment;
use crate::figure::{Chart, Figure, Lines, Look, Scale, Series};
use crate::theme::Ink;

pub fn throughput(moment: &Moment, stage: usize) -> Figure {
    let (space, objective) = (&moment.header.workload.space, moment.header.objective);
    let timed: Vec<_> =
        moment.timed(stage).map(|(point, measure)| [point.seconds, measure.merit(objective)]).collect();
    let default = moment.timed(stage).find(|(point, _)| point.candidate.knobs == space.default);
    let default = default
        .into_iter()
        .flat_map(|(_, own)| [0.0, moment.seconds].map(|seconds| [seconds, own.merit(objective)]));
    let best = best_so_far(timed.iter().copied(), moment.seconds);
    let series = vec![
        Series::new("candidate", Ink::Series(1), Look::Cloud, timed),
        Series::new("default", Ink::Weak, Look::Dashed, default),
        Series::new("best so far", Ink::Series(2), Look::Line, best),
    ];
    let lines = Lines { x: clock(moment), y: Scale::from_zero(moment.merit_unit()), series };
    moment.figure(format!("Throughput, {}", moment.stage_name(stage)), Chart::Lines(lines))
}

/// Unless the device has no meter.
pub fn power(moment: &Moment) -> Option<Figure> {
    moment.header.workload.has_power_meter.then(|| {
        let readings =
            moment.points.iter().filter_map(|point| Some([point.seconds, point.measure()?.meter_watts?]));
        let series = vec![Series::new("the card's meter", Ink::Series(3), Look::Line, readings)];
        moment.figure("Power", Chart::Lines(Lines { x: clock(moment), y: Scale::from_zero("watts"), series }))
    })
}

fn clock(moment: &Moment) -> Scale {
    Scale::from_zero("seconds").reaching(moment.length)
}

/// The staircase over `timed`, which are times and figures, up to the time `now`.
pub fn best_so_far(timed: impl Iterator<Item = [f64; 2]>, now: f64) -> Vec<[f64; 2]> {
    let mut stairs: Vec<[f64; 2]> = Vec::new();
    for [seconds, figure] in timed {
        match stairs.last() {
            Some(&[_, best]) if figure <= best => {}
            Some(&[_, best]) => stairs.extend([[seconds, best], [seconds, figure]]),
            None => stairs.push([seconds, figure]),
        }
    }
    stairs.extend(stairs.last().map(|&[_, best]| [now, best]));
    stairs
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_best_so_far_never_falls() {
        let stairs = super::best_so_far([[1.0, 5.0], [2.0, 3.0], [3.0, 8.0]].into_iter(), 4.0);
        assert_eq!(stairs, [[1.0, 5.0], [3.0, 5.0], [3.0, 8.0], [4.0, 8.0]]);
    }
}
