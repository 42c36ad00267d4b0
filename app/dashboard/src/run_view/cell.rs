//! One cell of the heatmap: its figures, and what limits its kernel.

use egui::{Label, Ui};
use hashgrove_core::text::rate;
use hashgrove_tuner::heatmap::{Cell, Heatmap};
use hashgrove_tuner::{Kernel, Point};
use indicatif::BinaryBytes;

use super::{Moment, occupancy};
use crate::figure::Place;
use crate::theme::Ink;
use crate::{layout, widgets};

pub const HEIGHT: f32 = 196.0;

/// A cell, with what is known of it.
pub struct Chosen<'a> {
    pub stage: usize,
    /// The cell's two knobs, and their values.
    pub name: String,
    pub cell: Cell,
    pub point: Option<&'a Point>,
    pub peak: f64,
}

impl<'a> Chosen<'a> {
    pub fn new(heatmap: &Heatmap<'a>, (row, column): Place) -> Self {
        let Heatmap { x, y, .. } = heatmap;
        Self {
            stage: y.stage,
            name: format!("{} {} · {} {}", x.name, x.label(column), y.name, y.label(row)),
            cell: heatmap.rows[row][column].clone(),
            point: heatmap.points[row][column],
            peak: heatmap.range.1,
        }
    }
}

/// Returns the kernel that it shows, which is the one at `index` if the cell has that many.
pub fn show<'a>(
    ui: &mut Ui,
    moment: &Moment,
    chosen: Option<&Chosen<'a>>,
    index: &mut usize,
) -> Option<&'a Kernel> {
    let chosen = chosen?;
    let kernels = chosen.point.map_or(&[][..], |point| &point.kernels);
    let kernel = kernels.get(*index).or(kernels.first());
    layout::card(ui, |ui| {
        ui.take_available_height();
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            widgets::title(ui, &chosen.name);
            ui.label(outcome(moment, chosen));
            let Some(kernel) = kernel else { return };
            let names: Vec<_> = kernels.iter().map(|own| own.name.clone()).enumerate().collect();
            if names.len() > 1 {
                *index = if *index < names.len() { *index } else { 0 };
                widgets::drop_down(ui, "Kernel", 200.0, index, &names);
            } else {
                widgets::caption(ui, &kernel.name);
            }
            show_kernel(ui, moment, kernel);
        });
    });
    kernel
}

pub fn show_tip(ui: &mut Ui, moment: &Moment, chosen: &Chosen) {
    ui.set_width(300.0);
    widgets::title(ui, &chosen.name);
    ui.label(outcome(moment, chosen));
    let Some(point) = chosen.point.filter(|point| point.measure().is_some()) else { return };
    if let Some(occupancy) = point.kernels.first().and_then(|kernel| kernel.occupancy) {
        ui.label(format!("Occupancy {:.0}%, limited by {}.", 100.0 * occupancy.share, occupancy.limited_by));
    }
    let axes = moment.header.workload.space.axes_of(chosen.stage);
    let knobs: Vec<_> = axes
        .filter_map(|axis| Some(format!("{}={}", axis.name, point.candidate.knobs.get(&axis.name)?)))
        .collect();
    widgets::caption(ui, &knobs.join(", "));
}

fn outcome(moment: &Moment, chosen: &Chosen) -> String {
    match &chosen.cell {
        Cell::Untried => "Untried: the search has not come here.".into(),
        Cell::Pruned(reason) => format!("Pruned: {reason}."),
        Cell::Failed(reason) => format!("Failed: {reason}."),
        Cell::Measured(merit) => {
            let measure =
                chosen.point.and_then(|point| point.measure()).filter(|measure| measure.samples > 1);
            let spread =
                measure.map_or(String::new(), |measure| format!(" ± {:.1}%", 100.0 * measure.spread));
            format!(
                "{}{spread} {}, {:.1}% of the peak",
                rate(*merit),
                moment.merit_unit(),
                100.0 * merit / chosen.peak
            )
        }
    }
}

fn show_kernel(ui: &mut Ui, moment: &Moment, kernel: &Kernel) {
    let percent = |share: f64| format!("{:.0}%", 100.0 * share);
    let shared = BinaryBytes(kernel.shared_bytes.into()).to_string().replace(".00", "");
    let stats = [
        kernel.occupancy.map(|own| ("Occupancy", percent(own.share))),
        Some(("Threads", kernel.threads.to_string())),
        kernel.registers.map(|count| ("Registers", count.to_string())),
        Some(("Shared", shared)),
        Some(("Lanes", percent(kernel.planned_lane_use))),
    ];
    widgets::stats(
        ui,
        17.0,
        &Vec::from_iter(stats.into_iter().flatten().map(|(name, value)| (name.into(), value, Ink::Plain))),
    );
    ui.add(Label::new(egui::RichText::new(occupancy::explain(moment, kernel)).small()).wrap());
}
