//! The roofline of an H200 behind its bus, and its race with a CPU.

use egui::{Align2, vec2};
use hashgrove_assets::figures::{
    BUS, COMPRESSIONS, CUDA_START, SHA256_TREE_COPIED, SHA256_TREE_CPU, SIGNING_COPIED, SIGNING_CPU,
    VERIFYING_COPIED,
};
use hashgrove_core::lesson::pipeline::crossover;
use hashgrove_core::lesson::signature::{PARAMS, hash_counts};
use hashgrove_core::text::rate;

use crate::screens::learn::chart::{Axis, Plot};
use crate::screens::learn::lesson::duration;
use crate::screens::learn::stage::{BLUE, GREEN, Look, ORANGE, PINK, Stage, rect};
use crate::widgets::percent;

#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Tree,
    Verifying,
    Signing,
}

impl Work {
    pub const ALL: [Self; 3] = [Self::Tree, Self::Verifying, Self::Signing];

    pub fn name(self) -> &'static str {
        match self {
            Self::Tree => "A SHA-256 tree",
            Self::Verifying => "Verifying SLH-DSA",
            Self::Signing => "Signing with SLH-DSA",
        }
    }

    /// The items a second that were measured, from the host's memory to the host's memory.
    fn per_second(self) -> f64 {
        match self {
            Self::Tree => SHA256_TREE_COPIED.value,
            Self::Verifying => VERIFYING_COPIED.value,
            Self::Signing => SIGNING_COPIED.value,
        }
    }

    /// Its compressions for each byte that crosses the bus, and in a second.
    fn place(self) -> (f64, f64) {
        let ([to_sign, to_verify], signature_bytes) = (hash_counts(&PARAMS), PARAMS.signature_bytes() as f64);
        let (compressions, bytes) = match self {
            // A tree has a parent for each leaf, and its padding takes a block of its own.
            Self::Tree => (2.0, 32.0),
            Self::Verifying => (to_verify, signature_bytes),
            Self::Signing => (to_sign, signature_bytes),
        };
        (compressions / bytes, compressions * self.per_second())
    }
}

/// The intensity at which the two roofs meet.
pub fn ridge() -> f64 {
    COMPRESSIONS.value / BUS.value
}

fn roof(intensity: f64) -> f64 {
    (intensity * BUS.value).min(COMPRESSIONS.value)
}

/// A power of ten, such as `10 G`.
fn round_rate(value: f64) -> String {
    rate(value).replace(".00", "").replace(".0", "")
}

fn draw_plot(stage: &Stage) -> Plot {
    let x = Axis::logarithmic("Compressions for each byte that crosses the bus", -2..=1, |intensity| {
        intensity.to_string()
    });
    let plot = Plot::draw(
        stage,
        rect(70.0, 34.0, 880.0, 284.0),
        x,
        Axis::logarithmic("Compressions a second, on an H200", 8..=11, round_rate),
    );
    plot.curve(stage, [0.01, ridge()].map(|x| (x, roof(x))), ORANGE);
    plot.curve(stage, [ridge(), 10.0].map(|x| (x, roof(x))), GREEN);
    let above = |x: f64| plot.at(x, roof(x)) - vec2(0.0, 10.0);
    stage.text(above(0.1), Align2::RIGHT_BOTTOM, 15.0, ORANGE, format!("the bus: {}", BUS.text));
    stage.text(
        above(1.5),
        Align2::CENTER_BOTTOM,
        15.0,
        GREEN,
        format!("arithmetic: {}", rate(COMPRESSIONS.value)),
    );
    plot
}

pub fn draw_roofs(stage: &Stage, intensity: f64) {
    let (ink, limit) = if intensity < ridge() { (ORANGE, "the bus") } else { (GREEN, "arithmetic") };
    draw_plot(stage).dot(stage, (intensity, roof(intensity)), 8.0, ink);
    stage.verdict(
        ink,
        &format!(
            "Such a job makes at most {} compressions a second, and is bound by {limit}",
            rate(roof(intensity))
        ),
    );
}

pub fn draw_measured(stage: &Stage, chosen: Work) {
    let plot = draw_plot(stage);
    for work in Work::ALL {
        let (radius, ink) = if work == chosen { (8.0, PINK) } else { (5.0, BLUE) };
        let dot = plot.dot(stage, work.place(), radius, ink);
        stage.text(dot + vec2(0.0, 14.0), Align2::CENTER_TOP, 15.0, ink, work.name());
    }
    let (intensity, measured) = chosen.place();
    let share = percent(measured / roof(intensity));
    stage.verdict(
        PINK,
        &format!(
            "{}: {intensity:.2} compressions a byte, and measured at {share} of its roof",
            chosen.name()
        ),
    );
}

/// Of a tree, or else of signing.
pub fn draw_crossover(stage: &Stage, work: Work, cores: u32) {
    let (items, exponents, one_core) = match work {
        Work::Tree => ("Leaves", 5..=11, SHA256_TREE_CPU.value),
        _ => ("Signatures", 1..=7, SIGNING_CPU.value),
    };
    let (cpu, gpu) = (one_core * f64::from(cores), work.per_second());
    let counts =
        (100 * exponents.start()..=100 * exponents.end()).map(|step| 10f64.powf(f64::from(step) / 100.0));
    let y = Axis::logarithmic("The whole job, worked out from measured rates", -2..=2, |seconds| {
        format!("{seconds} s")
    });
    let plot =
        Plot::draw(stage, rect(70.0, 34.0, 880.0, 284.0), Axis::logarithmic(items, exponents, round_rate), y);
    plot.curve(stage, counts.clone().map(|count| (count, count / cpu)), BLUE);
    plot.curve(stage, counts.map(|count| (count, CUDA_START.value + count / gpu)), GREEN);
    stage.legend(
        640.0,
        14.0,
        &[(Look::Solid(BLUE), "cores of an AMD EPYC"), (Look::Solid(GREEN), "an H200")],
    );
    let Some(count) = crossover(CUDA_START.value, gpu, cpu) else {
        return stage
            .verdict(BLUE, "These cores hash faster than the card is fed, so it never overtakes them");
    };
    plot.dot(stage, (count, count / cpu), 7.0, ORANGE);
    stage.verdict(
        ORANGE,
        &format!(
            "The GPU overtakes at {} {}, after {}",
            rate(count),
            items.to_lowercase(),
            duration(count / cpu)
        ),
    );
}
