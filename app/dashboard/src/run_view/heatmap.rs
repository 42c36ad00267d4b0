//! The heatmap, with the choice of its knobs and of a cell.

use egui::Ui;
use hashgrove_tuner::heatmap::Heatmap;
use hashgrove_tuner::{Axis, Role, Space};

use super::Moment;
use super::cell::{self, Chosen};
use crate::export::Exporter;
use crate::figure::{Chart, Grid, Place};
use crate::{layout, widgets};

#[derive(Default)]
pub struct HeatmapView {
    /// Across and up, among the space's axes, once the user has chosen.
    axes: Option<[usize; 2]>,
    /// The cell that the user picked. Until then, the peak is shown.
    picked: Option<Place>,
}

impl HeatmapView {
    /// Returns the chosen cell, unless no knob varies.
    pub fn show<'a>(
        &mut self,
        ui: &mut Ui,
        moment: &Moment<'a>,
        exporter: &mut Exporter,
    ) -> Option<Chosen<'a>> {
        let space = &moment.header.workload.space;
        let Some(axes) = self.axes.or_else(|| usual_axes(moment)) else {
            layout::card(ui, |ui| ui.weak("No knob varies in this run."));
            return None;
        };
        let heatmap = Heatmap::of(
            moment.header,
            moment.points.iter().copied(),
            &space.axes[axes[0]],
            &space.axes[axes[1]],
        );
        let place = self.picked.or(heatmap.peak());
        let grid = Chart::Grid(Grid::new(&heatmap, moment.merit_unit(), place));
        let figure = moment.figure(
            format!("Heatmap, {}: the best over the other knobs", moment.stage_name(heatmap.y.stage)),
            grid,
        );

        let mut wanted = axes;
        let pointing = figure.show_with(ui, exporter, |ui| choose_axes(ui, space, &mut wanted))?;
        if let Some(place) = pointing.hovered {
            pointing
                .response
                .on_hover_ui_at_pointer(|ui| cell::show_tip(ui, moment, &Chosen::new(&heatmap, place)));
        }
        if wanted != axes {
            (self.axes, self.picked) = (Some(wanted), None);
        } else if pointing.picked.is_some() {
            (self.axes, self.picked) = (Some(axes), pointing.picked);
            ui.ctx().request_repaint();
        }
        Some(Chosen::new(&heatmap, place.unwrap_or_default()))
    }
}

/// The axes of a stage that has been timed, and by preference of one whose blocks have shapes.
fn usual_axes(moment: &Moment) -> Option<[usize; 2]> {
    let space = &moment.header.workload.space;
    let stages = (0..space.stages.len()).filter_map(|stage| Some((stage, axes_of(space, stage)?)));
    let rank = |&(stage, [x, _]): &(usize, [usize; 2])| {
        (moment.timed(stage).next().is_none(), space.axes[x].role != Role::Shape)
    };
    stages.min_by_key(rank).map(|(_, axes)| axes)
}

/// A stage with one knob has it on both sides.
fn axes_of(space: &Space, stage: usize) -> Option<[usize; 2]> {
    let (x, y) =
        Heatmap::usual_axes(space, stage).or_else(|| space.axes_of(stage).next().map(|only| (only, only)))?;
    let index = |axis: &Axis| space.axes.iter().position(|own| std::ptr::eq(own, axis));
    Some([index(x)?, index(y)?])
}

fn choose_axes(ui: &mut Ui, space: &Space, axes: &mut [usize; 2]) {
    let knobs: Vec<_> = space.axes.iter().map(|axis| axis.name.clone()).enumerate().collect();
    let stages: Vec<_> = (0..space.stages.len())
        .filter(|&stage| space.axes_of(stage).next().is_some())
        .map(|stage| (stage, space.stages[stage].name.clone()))
        .collect();
    let shares = if stages.len() > 1 { &[1.04, 1.2, 0.92][..] } else { &[1.1, 1.0] };
    let mut row = layout::band(ui, 24.0);
    row.set_max_width(row.available_width().min(190.0 * shares.len() as f32));
    let mut places = layout::across(&mut row, 24.0, shares);
    let mut choose = |name: &str, value: &mut usize, options: &[(usize, String)]| {
        places.remove(0).horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            widgets::caption(ui, name);
            widgets::drop_down(ui, name, ui.available_width(), value, options);
        });
    };
    let mut stage = space.axes[axes[1]].stage;
    if stages.len() > 1 {
        choose("Stage", &mut stage, &stages);
    }
    if stage != space.axes[axes[1]].stage {
        *axes = axes_of(space, stage).unwrap_or(*axes);
    }
    let [across, up] = axes;
    choose("Across", across, &knobs);
    choose("Up", up, &knobs);
}
