//! Showing how work stands, and the commands that do it.

use std::time::Duration;

use egui::{Button, Frame, Label, ProgressBar, RichText, Ui};
use hashgrove_protocol::Progress;
use indicatif::HumanCount;

use super::Task;
use crate::command::CommandLine;
use crate::theme::{self, Ink, ROUNDING};
use crate::widgets;

/// A command line shows this much; "Copy" takes all of it.
const SHOWN_CHARACTERS: usize = 500;
const SHOWN_FAILURES: usize = 3;

/// The button that starts `task`, or while that runs the one that stops it. Returns whether to start.
pub fn start_or_stop<T>(ui: &mut Ui, text: &str, task: Option<&Task<T>>, is_ready: bool) -> bool {
    let Some(task) = task.filter(|task| task.is_running()) else {
        return widgets::primary(ui, text, is_ready);
    };
    if ui.add_enabled(!task.was_stopped(), Button::new("Stop").min_size(widgets::BUTTON)).clicked() {
        task.stop();
    }
    false
}

pub fn command_lines(ui: &mut Ui, lines: &[CommandLine]) {
    if lines.is_empty() {
        return;
    }
    let text = lines.iter().map(CommandLine::to_string).collect::<Vec<_>>().join("\n");
    ui.horizontal(|ui| {
        widgets::caption(ui, "The same in a terminal");
        if ui.add(Button::new(RichText::new("Copy").small()).small()).clicked() {
            ui.ctx().copy_text(text.clone());
        }
    });
    let shown = text
        .char_indices()
        .nth(SHOWN_CHARACTERS)
        .map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]));
    Frame::new().fill(theme::palette(ui).canvas).corner_radius(ROUNDING).inner_margin(8).show(ui, |ui| {
        ui.take_available_width();
        shown.lines().for_each(|line| _ = ui.add(Label::new(RichText::new(line).monospace()).wrap()));
    });
}

impl<T> Task<T> {
    /// Shows the task's progress while it runs, and why it failed or stopped.
    pub fn show_status(&self, ui: &mut Ui) {
        self.show_failures(ui);
        if self.is_running() {
            self.show_progress(ui);
        } else if self.was_stopped() {
            widgets::banner(ui, Ink::Caution, "Stopped before the end.");
        }
        self.messages.iter().for_each(|message| _ = widgets::caption(ui, message));
    }

    pub fn show_failures(&self, ui: &mut Ui) {
        for cause in self.failures.iter().take(SHOWN_FAILURES) {
            widgets::banner(ui, Ink::Danger, &format!("Failed: {cause}"));
        }
    }

    fn show_progress(&self, ui: &mut Ui) {
        let Progress { doing, done, total, note } = &self.progress;
        let count = match (done, total) {
            (0, 0) => String::new(),
            (_, 0) => format!("{} so far", HumanCount(*done)),
            _ => format!("{} of {}", HumanCount(*done), HumanCount(*total)),
        };
        let doing = if doing.is_empty() { "starting" } else { doing };
        let parts = [doing, &count, note, &format!("{} s", self.age().as_secs())].map(str::to_owned);
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        ui.horizontal(|ui| {
            widgets::badge(ui, Ink::Good, "Running");
            ui.add(Label::new(parts.join(" · ")).truncate());
        });
        if *total > 0 {
            let bar = ProgressBar::new(*done as f32 / *total as f32).desired_height(6.0);
            ui.add(bar.fill(theme::palette(ui).accent));
        }
        ui.ctx().request_repaint_after(Duration::from_secs(1));
    }
}
