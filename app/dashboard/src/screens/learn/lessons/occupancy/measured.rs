//! What occupancy, registers and padding did to real kernels.

use egui::Align2;
use hashgrove_assets::figures::PADDING_PERCENT;
use hashgrove_core::text::rate;
use hashgrove_tuner::Point;

use crate::screens::learn::chart::{self, Axis, Bar, Plot};
use crate::screens::learn::recordings::{self, SHAPES, SIGNING, share_of_best};
use crate::screens::learn::stage::{BLUE, GREEN, ORANGE, Stage, rect};
use crate::theme::Ink;
use crate::widgets::{counted, percent};

const CAP: &str = "wots.registers";

pub fn occupancy(point: &Point) -> f64 {
    point.kernels[0].occupancy.map_or(0.0, |own| own.share)
}

/// The recorded shapes, the slowest first.
pub fn shapes_by_speed() -> Vec<&'static Point> {
    let mut shapes = Vec::from_iter(recordings::shapes());
    shapes.sort_by(|a, b| share_of_best(a).total_cmp(&share_of_best(b)));
    shapes
}

/// The most timings of the WOTS+ kernel that differ only in their cap on registers, the lowest occupancy first.
pub fn register_caps() -> Vec<&'static Point> {
    let timed = || SIGNING.points().filter(|point| point.measure().is_some());
    let alike = |capped: &Point| {
        let is_alike = |point: &&Point| {
            let is_same =
                |(knob, value): (&String, &u32)| knob == CAP || capped.candidate.knobs[knob] == *value;
            point.candidate.stage == capped.candidate.stage && point.candidate.knobs.iter().all(is_same)
        };
        let mut alike = Vec::from_iter(timed().filter(is_alike));
        alike.sort_by(|a, b| occupancy(a).total_cmp(&occupancy(b)));
        alike.dedup_by(|a, b| occupancy(a) == occupancy(b));
        alike
    };
    let capped = timed().filter(|point| point.candidate.knobs[CAP] != 0);
    capped.map(alike).max_by_key(Vec::len).expect("a test finds some")
}

pub fn draw_shapes(stage: &Stage, shapes: &[&Point], chosen: usize) {
    let x = Axis::linear("Occupancy", 1.0, 0.25, percent);
    let plot = Plot::draw(
        stage,
        rect(70.0, 34.0, 880.0, 284.0),
        x,
        Axis::linear("Share of the best rate", 1.0, 0.25, percent),
    );
    let place = |point: &Point| (occupancy(point), share_of_best(point));
    for point in &shapes[..stage.shown(shapes.len())] {
        plot.dot(stage, place(point), 3.5, BLUE);
    }
    plot.dot(stage, place(shapes[chosen]), 8.0, ORANGE);
    let source = format!("Each dot is a shape,\nrecorded on an {}", recordings::card(&SHAPES));
    stage.text(plot.at(0.75, 0.62), Align2::LEFT_CENTER, 15.0, Ink::Weak, source);
    let ((stretch, trees), (occupancy, share)) =
        (recordings::shape_of(shapes[chosen]), place(shapes[chosen]));
    let shape = format!("Leaves to a thread: {stretch}. Trees to a block: {trees}.");
    stage.verdict(
        ORANGE,
        &format!("{shape} Occupancy {}, and {} of the best rate", percent(occupancy), percent(share)),
    );
}

pub fn draw_caps(stage: &Stage, caps: &[&Point], chosen: usize) {
    let names = Vec::from_iter(
        caps.iter().map(|point| counted(point.kernels[0].registers.unwrap_or(0) as usize, "register")),
    );
    let group = |figure: fn(&Point) -> f64, text: fn(f64) -> String| {
        let bar = |(at, point): (usize, &&Point)| Bar {
            name: &names[at],
            value: figure(point),
            text: text(figure(point)),
            ink: if at == chosen { ORANGE } else { Ink::Weak },
        };
        caps.iter().enumerate().map(bar).collect()
    };
    let speed =
        format!("Signatures a second through this kernel, recorded on an {}", recordings::card(&SIGNING));
    let groups = [
        ("Occupancy", group(occupancy, percent)),
        (
            "Bytes spilled",
            group(|point| point.kernels[0].spill_bytes.unwrap_or(0).into(), |bytes| bytes.to_string()),
        ),
        (&speed, group(recordings::per_second, rate)),
    ];
    chart::bars(stage, rect(20.0, 0.0, 980.0, 400.0), &groups);
}

/// Amdahl's law: the gain of a job that spent `share` of its time in what is now `factor` times as fast.
fn gain(share: f64, factor: f64) -> f64 {
    1.0 / (1.0 - share + share / factor)
}

/// `share` is the guess at the part of signing that is reads, which took so many `turns`.
pub fn draw_padding(stage: &Stage, share: f64, turns: f64) {
    let bar = |name, value: f64, ink| {
        let text =
            if value < 2.0 { format!("{:+.1}%", 100.0 * (value - 1.0)) } else { format!("×{value:.1}") };
        Bar { name, value, text, ink }
    };
    let bars = vec![
        Bar { name: "without padding", value: 1.0, text: "×1".into(), ink: Ink::Weak },
        bar("the reads alone", turns, BLUE),
        bar("signing, by your guess", gain(share, turns), ORANGE),
        bar("signing, on an H100", 1.0 + PADDING_PERCENT.value / 100.0, GREEN),
    ];
    chart::bars(stage, rect(20.0, 60.0, 980.0, 280.0), &[("Speed with padding", bars)]);
    let guess = format!(
        "If these reads were {:.1}% of the time, padding would gain {:.1}%",
        100.0 * share,
        100.0 * (gain(share, turns) - 1.0)
    );
    stage.verdict(ORANGE, &guess);
}
