//! A tuning run, live or played back.

mod cell;
mod heatmap;
mod moment;
mod peak;
mod standing;
mod timeline;
mod why;

use egui::Ui;
use hashgrove_tuner::{Config, Event, Run, Space};

pub use self::heatmap::HeatmapView;
pub use self::moment::Moment;
pub use self::timeline::best_so_far;
use self::why::WhyView;
use crate::export::Exporter;
use crate::runs::{Feed, Origin};
use crate::theme::{GAP, Ink};
use crate::work::Task;
use crate::{layout, occupancy, widgets};

/// The least that a small figure needs.
const SMALL_FIGURE: egui::Vec2 = egui::vec2(232.0, 190.0);
const LEAST_HEATMAP_HEIGHT: f32 = 400.0;

#[derive(Default)]
pub struct RunView {
    pub heatmap: HeatmapView,
    why: WhyView,
    /// Which of the chosen cell's kernels is shown.
    kernel: usize,
}

/// A run, and how it comes to be on the screen.
pub struct Shown<'a> {
    pub run: &'a Run,
    /// The work that its events come from.
    pub task: &'a Task<Event>,
    /// Whether its figures were measured at some other time.
    pub is_recorded: bool,
    /// How far it has been played back, unless it is watched as it happens.
    pub until: Option<f64>,
    /// The run's clock, while a device here works on it.
    pub live_seconds: Option<f64>,
}

/// A cell that was clicked, or had Enter pressed on it.
pub struct Pressed {
    pub knobs: Config,
    pub is_timed: bool,
}

impl RunView {
    /// Shows what has arrived of `feed`, as far as `until` if it is played back.
    pub fn show_feed(
        &mut self,
        ui: &mut Ui,
        room: f32,
        feed: &Feed,
        until: Option<f64>,
        exporter: &mut Exporter,
    ) {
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
        let shown =
            Shown { run, task: &feed.task, is_recorded: feed.is_recorded(), until, live_seconds: None };
        self.show(ui, room, &shown, exporter);
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        room: f32,
        shown: &Shown,
        exporter: &mut Exporter,
    ) -> Option<Pressed> {
        let workload = &shown.run.header.workload;
        let moment = Moment::new(shown.run, shown.until.unwrap_or(f64::INFINITY), shown.is_recorded);
        shown.task.show_failures(ui);
        let warnings = workload.warnings.iter().map(String::as_str).chain(moment.notes.iter().copied());
        warnings.take(4).for_each(|text| widgets::banner(ui, Ink::Caution, text));
        // Banners come and go, and must not take the keyboard's focus with them.
        ui.scope_builder(egui::UiBuilder::new().scope_id(ui.scope_id().with("run")), |ui| {
            layout::card(ui, |ui| standing::show(ui, &moment, shown));
        });
        let height = (layout::rest_of(ui, room) - cell::HEIGHT - GAP).max(LEAST_HEATMAP_HEIGHT);
        let below = egui::UiBuilder::new().scope_id(ui.scope_id().with("figures"));
        ui.scope_builder(below, |ui| self.show_figures(ui, height, &moment, exporter)).inner
    }

    fn show_figures(
        &mut self,
        ui: &mut Ui,
        height: f32,
        moment: &Moment,
        exporter: &mut Exporter,
    ) -> Option<Pressed> {
        const SHARES: [f32; 2] = [1.35, 1.0];
        let mut upper = layout::across(ui, height, &SHARES);
        let (chosen, pressed) = self.heatmap.show(&mut upper[0], moment, exporter).unzip();
        self.why.show(&mut upper[1], moment, chosen.as_ref(), exporter);

        let mut lower = layout::across(ui, cell::HEIGHT, &SHARES);
        let kernel = cell::show(&mut lower[0], moment, chosen.as_ref(), &mut self.kernel);
        let stage = chosen.as_ref().map_or(Space::WHOLE, |chosen| chosen.stage);
        timeline::throughput(moment, stage).show(&mut lower[1], exporter);

        let known = moment.header.workload.multiprocessor.zip(kernel);
        let curves = known.and_then(|(multiprocessor, kernel)| {
            occupancy::curves(multiprocessor, &kernel, &moment.source())
        });
        let small: Vec<_> = curves.into_iter().flatten().chain(timeline::power(moment)).collect();
        let columns =
            if ui.available_width() >= small.len() as f32 * (SMALL_FIGURE.x + GAP) - GAP { 4 } else { 2 };
        for row in small.chunks(columns) {
            let places = layout::across(ui, SMALL_FIGURE.y, &vec![1.0; row.len()]);
            row.iter().zip(places).for_each(|(figure, mut ui)| figure.show(&mut ui, exporter));
        }
        pressed.flatten()
    }
}
