//! The heatmap, with the choice of its knobs and of a cell.

use egui::Ui;
use hashgrove_model::Model;
use hashgrove_tuner::heatmap::{Cell, Heatmap};
use hashgrove_tuner::{Axis, Candidate, Config, Role, Space, Strategy, with_value};

use super::cell::{self, Chosen};
use super::{Moment, Pressed, peak};
use crate::export::Exporter;
use crate::figure::{Chart, Grid, Mark, Place};
use crate::{layout, widgets};

#[derive(Default)]
pub struct HeatmapView {
    /// Across and up, among the space's axes, once the user has chosen.
    axes: Option<[usize; 2]>,
    /// The point that the user has picked or set.
    pub picked: Option<Config>,
    /// What the model foresees of each cell, and the axes and other knobs that this is for.
    foreseen: Option<(([usize; 2], Config), Foreseen)>,
}

/// For each cell, row by row, its lanes at work or why it cannot run.
type Foreseen = Vec<Result<String, String>>;

impl HeatmapView {
    /// The knobs across and up, unless none varies.
    pub fn axes<'a>(&self, moment: &Moment<'a>) -> Option<[&'a Axis; 2]> {
        Some(self.axes.or_else(|| usual_axes(moment))?.map(|index| &moment.space().axes[index]))
    }

    /// The point that the user has picked, or else the best, or else what is in use.
    pub fn knobs(&self, moment: &Moment) -> Config {
        self.picked.clone().or_else(|| moment.best_knobs()).unwrap_or_else(|| moment.space().present.clone())
    }

    /// Returns the chosen cell, unless no knob varies, and any cell that was just pressed.
    pub fn show<'a>(
        &mut self,
        ui: &mut Ui,
        moment: &Moment<'a>,
        exporter: &mut Exporter,
    ) -> Option<(Chosen<'a>, Option<Pressed>)> {
        let space = moment.space();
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
        let knobs = self.knobs(moment);
        let place = heatmap.place_of(&knobs).unwrap_or_default();
        let mut grid = Grid::new(&heatmap, moment.merit_unit(), Some(place), marks(&heatmap, moment));
        if let Some(model) = moment.model.as_ref().filter(|_| moment.header.strategy == Strategy::ByHand) {
            let key = (axes, knobs_in_cell(&heatmap, (0, 0), &knobs));
            self.foreseen.take_if(|foreseen| foreseen.0 != key);
            grid.foresee(&self.foreseen.get_or_insert_with(|| (key, foresee(model, &heatmap, &knobs))).1);
        }
        let title = format!("Heatmap, {}: the best over the other knobs", moment.stage_name(heatmap.y.stage));

        let mut wanted = axes;
        let pointing = moment.figure(title, Chart::Grid(grid)).show_with(ui, exporter, |ui| {
            choose_axes(ui, space, &mut wanted);
            if let Some(text) = peak::why_it_did_not_win(&heatmap, moment) {
                widgets::caption(ui, &text);
            }
        })?;
        if let Some(place) = pointing.hovered {
            let hovered =
                Chosen::new(&heatmap, place, knobs_in(&heatmap, place, &knobs, space), moment, false);
            pointing.response.on_hover_ui_at_pointer(|ui| cell::show_tip(ui, moment, &hovered));
        }
        let mut pressed = None;
        if wanted != axes {
            self.axes = Some(wanted);
        } else if let Some((row, column)) = pointing.picked {
            let knobs = knobs_in(&heatmap, (row, column), &knobs, space);
            let is_timed = matches!(heatmap.rows[row][column], Cell::Measured(_));
            pressed = pointing.is_pressed.then(|| Pressed { knobs: knobs.clone(), is_timed });
            (self.axes, self.picked) = (Some(axes), Some(knobs));
            ui.ctx().request_repaint();
        }
        Some((Chosen::new(&heatmap, place, knobs, moment, self.picked.is_some()), pressed))
    }
}

/// `knobs`, moved to the cell at this place. If that was timed, they take the values of its point in the map's stage.
fn knobs_in(heatmap: &Heatmap, (row, column): Place, knobs: &Config, space: &Space) -> Config {
    let y = heatmap.y;
    let knobs = match (&heatmap.rows[row][column], heatmap.points[row][column]) {
        (Cell::Measured(_), Some(point)) if y.stage == Space::WHOLE => point.candidate.knobs.clone(),
        (Cell::Measured(_), Some(point)) => space.with_stage_of(knobs, y.stage, &point.candidate.knobs),
        _ => knobs.clone(),
    };
    knobs_in_cell(heatmap, (row, column), &knobs)
}

/// `knobs`, with the two values of the cell at this place.
fn knobs_in_cell(Heatmap { x, y, .. }: &Heatmap, (row, column): Place, knobs: &Config) -> Config {
    with_value(&with_value(knobs, x, x.values[column]), y, y.values[row])
}

fn foresee(model: &Model, heatmap: &Heatmap, knobs: &Config) -> Foreseen {
    let places = (0..heatmap.y.values.len())
        .flat_map(|row| (0..heatmap.x.values.len()).map(move |column| (row, column)));
    let lanes = |place| {
        let kernels = model
            .kernels(&Candidate { stage: heatmap.y.stage, knobs: knobs_in_cell(heatmap, place, knobs) })?;
        Ok(kernels.first().map_or(String::new(), |first| widgets::percent(first.kernel.planned_lane_use)))
    };
    places.map(lanes).collect()
}

fn marks(heatmap: &Heatmap, moment: &Moment) -> Vec<Mark> {
    let space = moment.space();
    let winner = moment.winner().map(|summary| space.varying(&summary.best));
    let named = [
        ("winner", 'W', winner.as_ref()),
        ("default", 'D', Some(&space.default)),
        ("naive", 'N', space.naive()),
        ("in use", 'U', Some(&space.present).filter(|&present| *present != space.default)),
    ];
    named
        .into_iter()
        .filter_map(|(name, letter, knobs)| Some(Mark { name, letter, place: heatmap.place_of(knobs?)? }))
        .collect()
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
