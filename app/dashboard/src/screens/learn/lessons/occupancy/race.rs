//! The two searches, side by side.

use egui::{Align2, pos2, vec2};
use hashgrove_tuner::Race;

use crate::screens::learn::recordings::{self, SHAPES};
use crate::screens::learn::stage::{GREEN, Look, Stage, rect};
use crate::theme::Ink;

pub fn draw(stage: &Stage, race: &Race) {
    let [stretches, trees] = [0, 1].map(|axis| &SHAPES.header.workload.space.axes[axis]);
    // Slowly at first, so that the short search can be watched too.
    let clock = stage.shown(1000) as f64 / 1000.0;
    let timings = (race.exhaustive.len() as f64).powf(clock).round() as usize;
    for (name, points, left) in [("Exhaustive", &race.exhaustive, 70.0), ("Pruned", &race.pruned, 580.0)] {
        let timed = &points[..timings.min(points.len())];
        let place = |row: usize, column: usize| {
            rect(left + 34.0 * column as f32, 246.0 - 34.0 * row as f32, 32.0, 32.0)
        };
        for (row, stretch) in stretches.values.iter().enumerate() {
            stage.text(
                place(row, 0).left_center() - vec2(6.0, 0.0),
                Align2::RIGHT_CENTER,
                13.0,
                Ink::Weak,
                stretch,
            );
            for (column, count) in trees.values.iter().enumerate() {
                let own = timed
                    .iter()
                    .filter(|(knobs, _)| knobs[&stretches.name] == *stretch && knobs[&trees.name] == *count);
                match race.share_of_peak(own) {
                    0.0 => stage.cell(place(row, column), Look::Quiet, ""),
                    share => stage.heat(place(row, column), share),
                }
            }
        }
        for (column, count) in trees.values.iter().enumerate() {
            stage.note(place(0, column).center_bottom() + vec2(0.0, 11.0), Ink::Weak, count);
        }
        let middle = left + 203.0;
        stage.text(pos2(middle, 18.0), Align2::CENTER_CENTER, 18.0, Ink::Plain, name);
        stage.note(pos2(middle, 308.0), Ink::Weak, "across: trees to a block; up: leaves to a thread");
        let (ink, end) = if timed.len() == points.len() { (GREEN, "Done: ") } else { (Ink::Plain, "") };
        let standing =
            format!("{end}{} timed, at {:.1}% of the best", timed.len(), 100.0 * race.share_of_peak(timed));
        stage.headline(pos2(middle, 342.0), Align2::CENTER_CENTER, ink, &standing);
    }
    let card = recordings::card(&SHAPES);
    let source = format!(
        "Recorded on an {card}. Yellow is fast and grey is untried. A square is timed with several numbers of blocks, and shows its best."
    );
    stage.note(pos2(500.0, 384.0), Ink::Weak, source);
}
