//! One cell of the heatmap: its figures, and what its kernels lose.

use egui::Ui;
use hashgrove_core::text::rate;
use hashgrove_model::Cause;
use hashgrove_tuner::heatmap::{Cell, Heatmap};
use hashgrove_tuner::{Candidate, Config, Kernel, Point};

use super::Moment;
use crate::figure::Place;
use crate::layout::{self, PageKeys};
use crate::occupancy;
use crate::widgets::{self, percent};

pub const HEIGHT: f32 = 196.0;
/// A loss of less than this share of the time is not worth a sentence.
const NOTABLE: f64 = 0.03;

/// A cell, with what is known of it.
pub struct Chosen<'a> {
    /// The map's stage.
    pub stage: usize,
    /// The cell's two knobs, and their values.
    pub name: String,
    pub cell: Cell,
    /// A point in the cell.
    pub knobs: Config,
    /// The timing of just that point, or else whatever the cell stands for.
    pub point: Option<&'a Point>,
    pub peak: f64,
    /// Whether the user has picked it.
    pub is_picked: bool,
}

impl<'a> Chosen<'a> {
    pub fn new(
        heatmap: &Heatmap<'a>,
        (row, column): Place,
        knobs: Config,
        moment: &Moment<'a>,
        is_picked: bool,
    ) -> Self {
        let Heatmap { x, y, .. } = heatmap;
        Self {
            stage: y.stage,
            name: format!("{} {} · {} {}", x.name, x.label(column), y.name, y.label(row)),
            cell: heatmap.rows[row][column].clone(),
            point: moment.timing(y.stage, &knobs).or(heatmap.points[row][column]),
            knobs,
            peak: heatmap.range.1,
            is_picked,
        }
    }

    /// The kernels as they were timed, or else as the model has them; and whether their registers are estimates.
    fn kernels(&self, moment: &Moment) -> (Vec<Kernel>, bool) {
        if let Some(point) = self.point.filter(|point| point.measure().is_some()) {
            return (point.kernels.clone(), false);
        }
        let candidate = Candidate { stage: self.stage, knobs: self.knobs.clone() };
        let planned =
            moment.model.as_ref().and_then(|model| model.kernels(&candidate).ok()).unwrap_or_default();
        let is_estimate = planned.iter().any(|own| own.is_estimate);
        (planned.into_iter().map(|own| own.kernel).collect(), is_estimate)
    }
}

/// Returns the kernel that it shows, which is the one at `index` if the cell has that many.
pub fn show(ui: &mut Ui, moment: &Moment, chosen: Option<&Chosen>, index: &mut usize) -> Option<Kernel> {
    let chosen = chosen?;
    let (kernels, is_estimate) = chosen.kernels(moment);
    *index = if *index < kernels.len() { *index } else { 0 };
    let kernel = kernels.get(*index).cloned();
    layout::card(ui, |ui| {
        layout::scrolled(ui, f32::INFINITY, PageKeys::WithFocus, |ui| {
            ui.horizontal(|ui| {
                widgets::title(ui, &chosen.name);
                let names: Vec<_> = kernels.iter().map(|own| own.name.clone()).enumerate().collect();
                match &names[..] {
                    [] => {}
                    [(_, only)] => _ = widgets::caption(ui, only),
                    _ => _ = widgets::drop_down(ui, "Kernel", ui.available_width().min(200.0), index, &names),
                }
            });
            ui.label(outcome(moment, chosen));
            let Some(kernel) = &kernel else { return };
            occupancy::show_figures(ui, 17.0, kernel, usize::MAX);
            if let Some(text) = chosen.point.and_then(|point| largest_losses(moment, point)) {
                ui.label(text);
            }
            let estimate =
                if is_estimate { " Its registers are an estimate until it is compiled." } else { "" };
            let fit = occupancy::explain(moment.header.workload.multiprocessor, kernel);
            widgets::caption(
                ui,
                &format!("{fit}{estimate} Lanes at work are computed from the plan, not measured."),
            );
        });
    });
    kernel
}

pub fn show_tip(ui: &mut Ui, moment: &Moment, chosen: &Chosen) {
    ui.set_width(300.0);
    widgets::title(ui, &chosen.name);
    ui.label(outcome(moment, chosen));
    let Some(point) = chosen.point.filter(|point| point.measure().is_some()) else { return };
    if let Some(text) = largest_losses(moment, point) {
        ui.label(text);
    }
    let axes = moment.space().axes_of(chosen.stage);
    let knobs: Vec<_> = axes
        .filter_map(|axis| Some(format!("{}={}", axis.name, point.candidate.knobs.get(&axis.name)?)))
        .collect();
    widgets::caption(ui, &knobs.join(", "));
}

fn outcome(moment: &Moment, chosen: &Chosen) -> String {
    let Some((point, measure)) = chosen.point.and_then(|point| Some((point, point.measure()?))) else {
        let candidate = Candidate { stage: chosen.stage, knobs: chosen.knobs.clone() };
        return match (&chosen.cell, moment.model.as_ref().map(|model| model.plan(&candidate))) {
            (Cell::Pruned(reason), _) => format!("Pruned: {reason}."),
            (Cell::Failed(reason), _) => format!("Failed: {reason}."),
            (_, Some(Err(reason))) => format!("It cannot run: {reason}."),
            _ => "Untried.".into(),
        };
    };
    let merit = measure.merit(moment.header.objective);
    let figure = match measure.samples {
        ..=1 => format!("{} {} in one sample", rate(merit), moment.merit_unit()),
        _ => format!("{} ± {:.1}% {}", rate(merit), 100.0 * measure.spread, moment.merit_unit()),
    };
    match point.candidate.stage == chosen.stage {
        true => format!("{figure}, {:.1}% of the peak", 100.0 * merit / chosen.peak),
        false => format!("Timed only in the whole job: {figure}"),
    }
}

/// The two causes that take most of the point's time, by the model.
fn largest_losses(moment: &Moment, point: &Point) -> Option<String> {
    let mut losses = moment.model.as_ref()?.losses(point)?;
    losses.retain(|loss| loss.cause != Cause::Hashing && 1.0 - loss.factor.recip() >= NOTABLE);
    losses.sort_by(|a, b| b.factor.total_cmp(&a.factor));
    let named = losses
        .iter()
        .take(2)
        .map(|loss| format!("{} to {}", percent(1.0 - loss.factor.recip()), loss.cause.name()));
    Some(match Vec::from_iter(named).join(", and of the rest ") {
        none if none.is_empty() => format!("The model finds no loss of {} or more.", percent(NOTABLE)),
        named => format!("Of its time it loses {named}."),
    })
}
