//! Making keys, signing, verifying, and running job files.

mod action;
mod form;
mod results;
mod trees;

use std::path::PathBuf;

use egui::{Context, Ui};
use serde_json::Value;

use self::action::Action;
use self::form::Form;
use self::results::Results;
use super::{Screen, Shared};
use crate::work::{Task, command_lines, json_lines, run_commands, start_or_stop};
use crate::{devices, host, layout, widgets};

#[derive(Default)]
pub struct Run {
    form: Form,
    /// Empty for `auto`.
    device: String,
    /// The action that was started last.
    started: Option<Action>,
    task: Task<Value>,
    results: Results,
}

impl Screen for Run {
    fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let usable = devices::usable(&shared.devices);
        layout::side(ui, |ui| {
            for action in Action::ALL {
                if widgets::entry(ui, action == self.form.action, action.words()[0], None).clicked() {
                    self.form.action = action;
                }
            }
            ui.separator();
            let automatic = (String::new(), "whichever is faster".to_owned());
            widgets::choice(
                ui,
                "Device",
                &mut self.device,
                &[vec![automatic], devices::options(&usable)].concat(),
            );
            if let Some(folder) = host::of(ui.ctx()).current_folder() {
                widgets::caption(ui, &format!("Relative paths start at {}", folder.display()));
            }
        });
        layout::centre(ui, |ui, room| {
            ui.set_max_width(ui.available_width().min(980.0));
            layout::card(ui, |ui| {
                let [name, verb, about] = self.form.action.words();
                ui.horizontal(|ui| (ui.heading(name), ui.weak(about)));
                self.form.show(ui);
                let device = usable.iter().find(|device| device.id == self.device);
                let line = self
                    .form
                    .command()
                    .map(|line| device.into_iter().fold(line, |line, own| devices::running_on(own, line)));
                ui.add_space(2.0);
                ui.horizontal(|ui| match (start_or_stop(ui, verb, Some(&self.task), line.is_ok()), &line) {
                    (true, Ok(line)) => {
                        self.task = run_commands(ui.ctx(), vec![line.clone()], json_lines);
                        (self.started, self.results) = (Some(self.form.action), Results::default());
                    }
                    (_, Err(lack)) => _ = ui.weak(format!("It still needs {lack}.")),
                    _ => {}
                });
                command_lines(ui, line.ok().as_slice());
            });
            if self.started.is_some_and(|action| action == self.form.action || self.task.is_running()) {
                self.results.show(ui, &self.task, room);
            }
        });
    }

    fn poll(&mut self, context: &Context, _: &mut Shared) {
        self.task.poll(context);
        for result in self.task.items.drain(..) {
            self.form.take_result(&result);
            self.results.add(&result);
        }
    }

    fn is_busy(&self, _: &Shared) -> bool {
        self.task.is_running()
    }

    fn take_files(&mut self, _: &Context, paths: Vec<PathBuf>, _: &mut Shared) {
        self.form.take_files(paths);
    }
}
