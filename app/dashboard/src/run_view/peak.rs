//! Why a map's peak is not the winner.

use hashgrove_core::text::rate;
use hashgrove_tuner::heatmap::Heatmap;
use hashgrove_tuner::{Candidate, Point, Space};

use super::Moment;
use crate::widgets::{gain, percent};

/// Says nothing if there is no winner, or if it lies at the peak.
pub fn why_it_did_not_win(heatmap: &Heatmap, moment: &Moment) -> Option<String> {
    let (winner, (row, column)) = (moment.winner()?, heatmap.peak()?);
    let (peak, stage) = (heatmap.points[row][column]?, heatmap.y.stage);
    if heatmap.place_of(&winner.best)? == (row, column) {
        return None;
    }
    let in_cell = moment
        .timed(Space::WHOLE)
        .filter(|own| heatmap.place_of(&own.0.candidate.knobs) == Some((row, column)));
    let in_whole_job =
        in_cell.filter_map(|(point, _)| moment.rate_with(&point.candidate.knobs)).reduce(f64::max);

    let noise = winner.noise?;
    let fate = match in_whole_job {
        None => "it was not timed in the whole job, which alone decides".into(),
        Some(own) => {
            let lead = own / winner.per_second - 1.0;
            let verdict = match lead.abs() <= noise {
                true => format!(", within the noise of {:.1}%", 100.0 * noise),
                false if lead > 0.0 => ", which the finals did not confirm".into(),
                false => String::new(),
            };
            let when = if stage == Space::WHOLE { "at its last timing" } else { "in the whole job" };
            format!(
                "{when} it gave {}, {} beside the winner{verdict}",
                rate(own),
                gain(own, winner.per_second)
            )
        }
    };
    let part = share_of(peak, moment).filter(|_| stage != Space::WHOLE);
    let part = part
        .map_or(String::new(), |share| format!(" This stage is {} of the job's hashing.", percent(share)));
    Some(format!("The peak did not win: {fate}.{part}"))
}

/// The share of the whole job's hashing that the kernels of `point` do.
fn share_of(point: &Point, moment: &Moment) -> Option<f64> {
    let whole = moment
        .model
        .as_ref()?
        .kernels(&Candidate { stage: Space::WHOLE, knobs: point.candidate.knobs.clone() })
        .ok()?;
    let own = whole.iter().filter(|own| point.kernels.iter().any(|kernel| kernel.name == own.kernel.name));
    Some(own.map(|own| own.share).sum())
}
