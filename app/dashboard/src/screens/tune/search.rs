//! The controls of a search.

use egui::{DragValue, RichText, Ui};
use hashgrove_tuner::as_settings;

use super::Controls;
use super::workbench::Action;
use crate::command::CommandLine;
use crate::widgets;
use crate::work::{command_lines, start_or_stop};

pub struct Search {
    strategy: &'static str,
    budget_seconds: u32,
    from_present: bool,
}

impl Default for Search {
    fn default() -> Self {
        Self { strategy: "pruned", budget_seconds: 60, from_present: false }
    }
}

impl Search {
    /// Returns what the user has asked for.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        Controls { workbench, moment, heatmap, pinned }: Controls,
    ) -> Option<(Action, CommandLine)> {
        ui.add_enabled_ui(!workbench.is_working(), |ui| self.form(ui));
        let mut pins = heatmap.knobs(moment);
        pins.retain(|name, _| pinned.contains(name));
        let pins = as_settings(&pins);
        widgets::caption(
            ui,
            &if pins.is_empty() {
                "No knob is pinned; “By hand” has the pins.".into()
            } else {
                format!("Pinned: {pins}")
            },
        );

        let search = workbench.line().with_text("--knob", &pins);
        let search = search.with(["--strategy", self.strategy, "--budget", &self.budget_seconds.to_string()]);
        let search = search.with(self.from_present.then_some("--from-present")).with(["--no-save"]);
        let apply = moment
            .winner()
            .map(|winner| workbench.line_at(&moment.space().changes(&winner.best)).with(["--apply"]));

        let (is_free, running) = (!workbench.is_busy(), workbench.running());
        let (mut asked, mut pointed) = (None, None);
        ui.horizontal(|ui| {
            if start_or_stop(ui, "Start", running.map(|own| own.2), is_free) {
                asked = Some((Action::Search, search.clone()));
            }
            let button = widgets::secondary(ui, "Apply the winner", is_free && apply.is_some());
            let button =
                button.on_hover_text("Keeps it as a profile, which later commands use by themselves.");
            pointed = apply.clone().filter(|_| button.hovered() || button.has_focus());
            asked = asked.take().or(apply.filter(|_| button.clicked()).map(|line| (Action::Apply, line)));
        });
        if running.is_some_and(|own| own.0 == Action::Search && own.2.was_stopped()) {
            widgets::caption(ui, "Stopping: the best few are timed again first.");
        }
        if let Some((ink, text)) = &workbench.outcome {
            ui.label(RichText::new(text).small().color(ink.colour(ui)));
        }
        if workbench.can_undo {
            let undo = widgets::secondary(ui, "Undo", is_free);
            pointed = pointed.or((undo.hovered() || undo.has_focus()).then(|| workbench.undo_line()));
            asked = asked.or(undo.clicked().then(|| (Action::Undo, workbench.undo_line())));
        }
        command_lines(ui, &[running.map(|own| own.1.clone()).or(pointed).unwrap_or(search)]);
        asked
    }

    fn form(&mut self, ui: &mut Ui) {
        ui.columns_const(|[left, right]| {
            let strategies = ["pruned", "exhaustive"].map(|name| (name, name.to_owned()));
            widgets::choice(left, "Strategy", &mut self.strategy, &strategies);
            widgets::named(right, "Budget", |ui| {
                let seconds = DragValue::new(&mut self.budget_seconds).range(1..=1_000_000).suffix(" s");
                ui.add_sized([ui.available_width(), 24.0], seconds)
            });
        });
        ui.checkbox(&mut self.from_present, "Start from what is in use").on_hover_text(
            "Otherwise the search starts from the naive kernels. This is better where compiling is slow.",
        );
    }
}
