//! A file on its way to a root.

use egui::{Align2, pos2, vec2};
use hashgrove_assets::figures::{BUS, CUDA_START, FILE, Figure, POSEIDON2_TREE, RPO_TREE, SHA256_TREE};
use hashgrove_core::lesson::pipeline::{schedule, total};

use crate::screens::learn::chart::{self, Bar};
use crate::screens::learn::lesson::duration;
use crate::screens::learn::stage::{BLUE, GREEN, Look, ORANGE, Stage, rect};
use crate::theme::Ink;

const STAGES: [(&str, Ink); 3] =
    [("read the file", BLUE), ("cross the bus", ORANGE), ("hash: the kernel", GREEN)];

pub struct Tree {
    pub name: &'static str,
    leaf_bytes: f64,
    /// Its kernels' leaves a second.
    rate: Figure,
}

pub const TREES: [Tree; 3] = [
    Tree { name: "SHA-256", leaf_bytes: 32.0, rate: SHA256_TREE },
    Tree { name: "Poseidon2", leaf_bytes: 64.0, rate: POSEIDON2_TREE },
    Tree { name: "RPO", leaf_bytes: 64.0, rate: RPO_TREE },
];

#[derive(Clone, Copy)]
pub struct Job {
    /// The file has two to the power of this many bytes.
    pub size_exponent: u32,
    /// Its place among the [`TREES`].
    pub tree: usize,
    pub chunks: usize,
    /// How many times faster than measured the kernel is taken to be.
    pub speed_up: u32,
}

impl Job {
    /// The seconds that each of the [`STAGES`] takes.
    pub fn stages(&self) -> [f64; 3] {
        let (bytes, tree) = (f64::from(self.size_exponent).exp2(), &TREES[self.tree]);
        [FILE.value, BUS.value, tree.leaf_bytes * tree.rate.value * f64::from(self.speed_up)]
            .map(|rate| bytes / rate)
    }

    /// From the first read to the root, on a card that has started.
    pub fn seconds(&self) -> f64 {
        total(self.stages(), self.chunks)
    }

    pub fn draw_stages(&self, stage: &Stage) {
        let all = [(("start the card", Ink::Weak), CUDA_START.value)]
            .into_iter()
            .chain(STAGES.into_iter().zip(self.stages()));
        let bars = all.map(|((name, ink), value)| Bar { name, value, text: duration(value), ink }).collect();
        let title = "Worked out from the rates measured on an H200, with the file already in memory";
        chart::bars(stage, rect(20.0, 60.0, 980.0, 280.0), &[(title, bars)]);
        stage.verdict(
            Ink::Plain,
            &format!("One after another: {}", duration(CUDA_START.value + self.seconds())),
        );
    }

    pub fn draw_schedule(&self, stage: &Stage) {
        // The scale stays as the sliders move, so that a gain shows.
        let longest = Self { chunks: 1, speed_up: 1, ..*self }.seconds();
        let x = |seconds: f64| 150.0 + (830.0 * seconds / longest) as f32;
        let top = |row: usize| 50.0 + 80.0 * row as f32;
        for (row, (name, _)) in STAGES.into_iter().enumerate() {
            stage.text(pos2(136.0, top(row) + 28.0), Align2::RIGHT_CENTER, 15.0, Ink::Plain, name);
            stage.cell(rect(x(0.0), top(row), 830.0, 56.0), Look::Quiet, "");
        }
        for (chunk, times) in
            schedule(self.stages(), self.chunks).into_iter().enumerate().take(stage.shown(self.chunks))
        {
            for (row, (time, (_, ink))) in times.into_iter().zip(STAGES).enumerate() {
                let width = (x(time.end) - x(time.start) - 1.0).max(1.5);
                let name = if width > 24.0 { (chunk + 1).to_string() } else { String::new() };
                stage.cell(rect(x(time.start), top(row) + 4.0, width, 48.0), Look::Solid(ink), &name);
            }
        }
        let end = pos2(x(self.seconds()), top(3) - 10.0);
        stage.arrow(pos2(x(0.0), end.y + 14.0), end + vec2(0.0, 14.0), Ink::Weak);
        stage.line([pos2(end.x, top(0) - 14.0), end + vec2(0.0, 24.0)], 1.5, Ink::Plain);
        stage.label(x(0.0), end.y + 34.0, Ink::Weak, "time, once the card has started");
        let slowest = self.stages().into_iter().fold(0.0, f64::max);
        stage.verdict(
            Ink::Plain,
            &format!(
                "The root is there after {}. The slowest stage alone takes {}.",
                duration(self.seconds()),
                duration(slowest)
            ),
        );
    }
}
