//! A tuning run, live or played back.

mod cell;
mod heatmap;
mod moment;
mod occupancy;
mod standing;
mod timeline;

use egui::Ui;
use hashgrove_tuner::Space;

use self::heatmap::HeatmapView;
pub use self::moment::Moment;
pub use self::timeline::best_so_far;
use crate::export::Exporter;
use crate::runs::{Feed, Origin};
use crate::theme::{GAP, Ink};
use crate::{layout, widgets};

/// The least that a small figure needs.
const SMALL_FIGURE: egui::Vec2 = egui::vec2(232.0, 170.0);
const LEAST_HEATMAP_HEIGHT: f32 = 400.0;

#[derive(Default)]
pub struct RunView {
    heatmap: HeatmapView,
    /// Which of the chosen cell's kernels is shown.
    kernel: usize,
}

impl RunView {
    /// `until` is how far it has been played back, unless it is watched as it happens.
    pub fn show(&mut self, ui: &mut Ui, room: f32, feed: &Feed, until: Option<f64>, exporter: &mut Exporter) {
        let Some(run) = &feed.run else {
            return match feed.origin {
                Origin::Pipe if feed.task.is_running() => widgets::nothing_yet(
                    ui,
                    "Waiting for a run",
                    "Nothing has arrived on standard input yet. It expects the output of “hashgrove tune --json”.",
                ),
                _ => feed.task.show_status(ui),
            };
        };
        let moment = Moment::new(run, until.unwrap_or(f64::INFINITY), feed.is_recorded());
        feed.task.show_failures(ui);
        let warnings = run.header.workload.warnings.iter().map(String::as_str);
        warnings
            .chain(moment.notes.iter().copied())
            .take(4)
            .for_each(|text| widgets::banner(ui, Ink::Caution, text));
        layout::card(ui, |ui| standing::show(ui, &moment, feed, until.is_some()));

        let rest = layout::rest_of(ui, room);
        let workload = &run.header.workload;
        let has_small_figures = workload.multiprocessor.is_some() || workload.has_power_meter;
        let small_height = (0.3 * rest).max(SMALL_FIGURE.y);
        let height =
            (rest - if has_small_figures { small_height + GAP } else { 0.0 }).max(LEAST_HEATMAP_HEIGHT);
        let mut halves = layout::across(ui, height, &[1.35, 1.0]);
        let chosen = self.heatmap.show(&mut halves[0], &moment, exporter);

        let beside = &mut halves[1];
        let stage = chosen.as_ref().map_or(Space::WHOLE, |chosen| chosen.stage);
        timeline::throughput(&moment, stage)
            .show(&mut layout::band(beside, height - cell::HEIGHT - GAP), exporter);
        let kernel =
            cell::show(&mut layout::band(beside, cell::HEIGHT), &moment, chosen.as_ref(), &mut self.kernel);

        let curves = kernel.and_then(|kernel| occupancy::curves(&moment, kernel));
        let small: Vec<_> = curves.into_iter().flatten().chain(timeline::power(&moment)).collect();
        let columns =
            if ui.available_width() >= small.len() as f32 * (SMALL_FIGURE.x + GAP) - GAP { 4 } else { 2 };
        for row in small.chunks(columns) {
            let places = layout::across(ui, small_height, &vec![1.0; row.len()]);
            row.iter().zip(places).for_each(|(figure, mut ui)| figure.show(&mut ui, exporter));
        }
        if let Some(summary) = moment.summary {
            layout::card(ui, |ui| standing::show_winner(ui, &moment, summary));
        }
    }
}
