//! A control for each knob, the model's figures for them, and what can be done with that point.

use std::collections::BTreeSet;

use egui::{Align, Button, Label, Layout, RichText, Ui};
use hashgrove_tuner::{Axis, Candidate, Config, Space};

use super::Controls;
use super::workbench::{Action, Workbench};
use crate::command::CommandLine;
use crate::layout::{self, PageKeys};
use crate::run_view::{HeatmapView, Moment};
use crate::theme::Ink;
use crate::work::command_lines;
use crate::{catalogue, occupancy, widgets};

/// The room for the model's figures and for the last outcome, so that the controls below them keep their places.
const MODEL_HEIGHT: f32 = 52.0;
const OUTCOME_HEIGHT: f32 = 42.0;
/// The room below the knobs for a command, and the least for the knobs themselves.
const COMMAND_HEIGHT: f32 = 150.0;
const LEAST_KNOBS_HEIGHT: f32 = 120.0;

#[derive(Default)]
pub struct ByHand {
    /// The stage of the knob that was last turned, whose kernel the model shows.
    stage: Option<usize>,
}

/// A button, and the command that it runs if it can.
struct Offer {
    name: &'static str,
    action: Action,
    line: Option<CommandLine>,
}

/// The command that times `knobs` in the whole job and in the map's stage, unless the model says that they cannot run.
pub fn time_line(
    workbench: &Workbench,
    moment: &Moment,
    heatmap: &HeatmapView,
    knobs: &Config,
) -> Option<CommandLine> {
    let whole = Candidate { stage: Space::WHOLE, knobs: knobs.clone() };
    moment
        .model
        .as_ref()
        .is_none_or(|model| model.plan(&whole).is_ok())
        .then(|| point_line(workbench, moment, heatmap, knobs))
}

/// Naming the map's knobs has their stage timed alone too.
fn point_line(workbench: &Workbench, moment: &Moment, heatmap: &HeatmapView, knobs: &Config) -> CommandLine {
    let mut named = moment.space().changes(knobs);
    named.extend(
        heatmap.axes(moment).into_iter().flatten().map(|axis| (axis.name.clone(), knobs[&axis.name])),
    );
    workbench.line_at(&named)
}

impl ByHand {
    /// Returns what the user has asked for.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        Controls { workbench, moment, heatmap, pinned }: Controls,
    ) -> Option<(Action, CommandLine)> {
        let (mut knobs, axes) = (heatmap.knobs(moment), heatmap.axes(moment));
        let map_stage = axes.map_or(Space::WHOLE, |[_, up]| up.stage);
        let candidate = Candidate { stage: self.stage.unwrap_or(map_stage), knobs: knobs.clone() };
        show_model(&mut layout::band(ui, MODEL_HEIGHT), moment, &candidate);

        let time = time_line(workbench, moment, heatmap, &knobs);
        let sweep = |axis: Option<&Axis>| {
            Some(point_line(workbench, moment, heatmap, &knobs).with(["--vary", &axis?.name]))
        };
        let apply =
            time.as_ref().map(|_| workbench.line_at(&moment.space().changes(&knobs)).with(["--apply"]));
        let rows = [
            vec![
                Offer { name: "Time it", action: Action::Time, line: time.clone() },
                Offer { name: "Apply", action: Action::Apply, line: apply },
                Offer {
                    name: "Undo",
                    action: Action::Undo,
                    line: workbench.can_undo.then(|| workbench.undo_line()),
                },
            ],
            vec![
                Offer {
                    name: "Sweep row",
                    action: Action::Time,
                    line: sweep(axes.map(|[across, _]| across)),
                },
                Offer { name: "Sweep column", action: Action::Time, line: sweep(axes.map(|[_, up]| up)) },
            ],
        ];
        let (mut asked, mut pointed) = (None, None);
        for row in rows {
            let places = layout::across(ui, 26.0, &vec![1.0; row.len()]);
            for (Offer { name, action, line }, mut ui) in row.into_iter().zip(places) {
                // It stays enabled while the device is busy, or it would lose the keyboard's focus.
                let text = if workbench.is_busy() { RichText::new(name).weak() } else { RichText::new(name) };
                ui.spacing_mut().button_padding.x = 2.0;
                let button = ui
                    .add_enabled_ui(line.is_some(), |ui| ui.add_sized(ui.available_size(), Button::new(text)))
                    .inner;
                pointed = pointed.or(line.clone().filter(|_| button.hovered() || button.has_focus()));
                asked = asked
                    .or(line.filter(|_| button.clicked() && !workbench.is_busy()).map(|line| (action, line)));
            }
        }
        show_outcome(&mut layout::band(ui, OUTCOME_HEIGHT), workbench);

        let height =
            (ui.clip_rect().height() - (ui.cursor().top() - ui.min_rect().top()) - COMMAND_HEIGHT - 24.0)
                .max(LEAST_KNOBS_HEIGHT);
        ui.separator();
        layout::scrolled(ui, height, PageKeys::WithFocus, |ui| {
            if let Some(turned) = show_knobs(ui, moment.space(), map_stage, &mut knobs, pinned) {
                (self.stage, heatmap.picked) = (Some(turned), Some(knobs.clone()));
            }
        });
        let line = workbench.running().map(|own| own.1.clone()).or(pointed).or(time);
        command_lines(ui, line.as_slice());
        asked
    }
}

/// The kernel that does most of the candidate's work.
fn show_model(ui: &mut Ui, moment: &Moment, candidate: &Candidate) {
    ui.spacing_mut().item_spacing.y = 2.0;
    let timed = moment.timing(candidate.stage, &candidate.knobs).and_then(|point| point.kernels.first());
    let planned = moment.model.as_ref().map_or(Ok(Vec::new()), |model| model.kernels(candidate));
    let (kernel, how) = match (timed, planned.as_deref()) {
        (Some(kernel), _) => (kernel, "as timed"),
        (None, Ok([first, ..])) => {
            (&first.kernel, if first.is_estimate { "registers estimated" } else { "by the model" })
        }
        (None, Ok([])) => return,
        (None, Err(reason)) => {
            ui.label(
                RichText::new(format!("It cannot run: {reason}.")).small().color(Ink::Danger.colour(ui)),
            );
            return;
        }
    };
    let name = kernel.name.rsplit('/').next().unwrap_or_default();
    ui.add(Label::new(RichText::new(format!("{name}, {how}")).small().weak()).truncate());
    occupancy::show_figures(ui, 14.0, kernel, 4);
}

fn show_outcome(ui: &mut Ui, workbench: &Workbench) {
    if let Some((_, _, task)) = workbench.running() {
        ui.horizontal(|ui| {
            if widgets::secondary(ui, "Stop", !task.was_stopped()).clicked() {
                task.stop();
            }
            widgets::caption(ui, &format!("Compiling, checking\nand timing · {} s", task.age().as_secs()));
        });
    } else if let Some((ink, text)) = &workbench.outcome {
        ui.label(RichText::new(text).small().color(ink.colour(ui)));
    } else {
        widgets::caption(
            ui,
            "A click on an untimed cell times it, and so does Enter. A search leaves the pinned knobs alone.",
        );
    }
}

/// The knobs by stage, with those of the `first` on top. Returns the stage of one that was turned or pinned.
fn show_knobs(
    ui: &mut Ui,
    space: &Space,
    first: usize,
    knobs: &mut Config,
    pinned: &mut BTreeSet<String>,
) -> Option<usize> {
    let mut turned = None;
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.set_max_width(ui.available_width() - 6.0);
    for stage in [first].into_iter().chain((0..space.stages.len()).filter(|&stage| stage != first)) {
        for (place, axis) in space.axes_of(stage).enumerate() {
            if place == 0 {
                widgets::title(ui, &space.stages[stage].name);
            }
            let (mut value, mut is_pinned) = (knobs[&axis.name], pinned.contains(&axis.name));
            let options =
                Vec::from_iter(axis.values.iter().enumerate().map(|(index, &own)| (own, axis.label(index))));
            layout::band(ui, 24.0).with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 4.0;
                let end = ui.max_rect().right() - 106.0;
                ui.label(RichText::new(&axis.name).size(12.0));
                ui.add_space((end - ui.cursor().left()).max(0.0));
                widgets::drop_down(ui, &axis.name, 64.0, &mut value, &options);
                ui.checkbox(&mut is_pinned, RichText::new("pin").small().weak())
                    .accessible_name(format!("Pin {}", axis.name));
            });
            widgets::caption(ui, catalogue::meaning_of(&axis.name));
            ui.add_space(4.0);
            let has_changed_pin =
                if is_pinned { pinned.insert(axis.name.clone()) } else { pinned.remove(&axis.name) };
            if knobs.insert(axis.name.clone(), value) != Some(value) || has_changed_pin {
                turned = Some(stage);
            }
        }
    }
    turned
}
