//! Tuning a device, or watching one being tuned.

use egui::{Button, DragValue, Ui};

use super::{Screen, Shared, Tab, offer_recordings};
use crate::catalogue::Subject;
use crate::command::CommandLine;
use crate::run_view::RunView;
use crate::runs::{Feed, Origin};
use crate::theme::Ink;
use crate::work::{command_lines, start_or_stop};
use crate::{devices, host, layout, widgets};

pub struct Tune {
    subject: Subject,
    device: String,
    strategy: &'static str,
    budget_seconds: u32,
    size: String,
    from_present: bool,
    /// The shown run's index in [`Shared::runs`].
    shown: Option<usize>,
    view: RunView,
    /// What came of applying its winner.
    applied: Option<(Ink, String)>,
}

impl Default for Tune {
    fn default() -> Self {
        Self {
            subject: Subject::default(),
            device: String::new(),
            strategy: "pruned",
            budget_seconds: 60,
            size: String::new(),
            from_present: false,
            shown: None,
            view: RunView::default(),
            applied: None,
        }
    }
}

impl Screen for Tune {
    fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        layout::side(ui, |ui| self.controls(ui, shared));
        layout::centre(ui, |ui, room| {
            let Some(feed) = self.shown.map(|index| &shared.runs[index]) else {
                widgets::nothing_yet(
                    ui,
                    "Nothing has been tuned yet",
                    "Start searches the kernels' settings on the chosen GPU. Each candidate is checked against the \
                     CPU and then timed, and the heatmap fills in as that goes on.",
                );
                return if shared.lacks_a_gpu() {
                    offer_recordings(ui, shared)
                };
            };
            self.applied.iter().for_each(|(ink, text)| widgets::banner(ui, *ink, text));
            self.view.show(ui, room, feed, None, &mut shared.exporter);
        });
    }

    fn is_busy(&self, shared: &Shared) -> bool {
        self.shown.is_some_and(|index| shared.runs[index].task.is_running())
    }
}

impl Tune {
    pub fn follow(&mut self, feed: Feed, shared: &mut Shared) {
        (self.shown, self.view, self.applied) = (Some(shared.runs.len()), RunView::default(), None);
        shared.runs.push(feed);
        shared.tab = Tab::Tune;
    }

    fn controls(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let own = self.shown.map(|index| &shared.runs[index]).filter(|feed| feed.origin == Origin::Here);
        let is_running = own.is_some_and(|feed| feed.task.is_running());
        let line = ui.add_enabled_ui(!is_running, |ui| self.form(ui, shared)).inner;

        let winner =
            own.and_then(|feed| feed.run.as_ref()).and_then(|run| Some((&run.header, run.summary()?)));
        let mut should_start = false;
        ui.horizontal(|ui| {
            should_start = start_or_stop(ui, "Start", own.map(|feed| &feed.task), line.is_some());
            let apply =
                ui.add_enabled(winner.is_some(), Button::new("Apply the winner").min_size(widgets::BUTTON));
            let apply = apply.on_hover_text("Keeps it as a profile, which later commands use by themselves.");
            if let (true, Some((header, summary))) = (apply.clicked(), winner) {
                self.applied = Some(match host::of(ui.ctx()).save_profile(header, summary) {
                    Ok(path) => (Ink::Good, format!("Applied: later commands use {}", path.display())),
                    Err(error) => (Ink::Danger, format!("Not applied: {error}")),
                });
            }
        });
        let Some(line) = line else { return };
        command_lines(ui, std::slice::from_ref(&line));
        widgets::caption(ui, "Without --no-save it applies the winner.");
        if should_start {
            let count = shared.runs.iter().filter(|feed| feed.origin == Origin::Here).count();
            let name = format!("tune {}: {}", count + 1, self.subject.scheme.name());
            self.follow(Feed::tuning(ui.ctx(), name, line), shared);
        }
    }

    /// Returns the command, unless there is no device for it.
    fn form(&mut self, ui: &mut Ui, shared: &Shared) -> Option<CommandLine> {
        self.subject.choose(ui);
        let device = devices::choose_gpu(ui, &mut self.device, &shared.devices);
        let strategies = ["pruned", "exhaustive"].map(|name| (name, name.to_owned()));
        widgets::choice(ui, "Strategy", &mut self.strategy, &strategies);
        ui.columns_const(|[left, right]| {
            widgets::named(left, "Budget", |ui| {
                let seconds = DragValue::new(&mut self.budget_seconds).range(1..=1_000_000).suffix(" s");
                ui.add_sized([ui.available_width(), 24.0], seconds)
            });
            widgets::text_field(right, "Batch size", &mut self.size, "large");
        });
        ui.checkbox(&mut self.from_present, "Start from what is in use").on_hover_text(
            "Otherwise the search starts from the naive kernels. This is better where compiling is slow.",
        );
        let line =
            devices::running_on(device?, self.subject.command("tune")).with_text("--size", self.size.trim());
        let line = line.with(["--strategy", self.strategy, "--budget", &self.budget_seconds.to_string()]);
        Some(line.with(self.from_present.then_some("--from-present")).with(["--no-save"]))
    }
}
