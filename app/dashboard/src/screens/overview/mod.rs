//! The devices, and each scheme's speed on them.

mod kept;
mod table;

use egui::{Context, ProgressBar, Ui};
use hashgrove_core::catalogue::Entry;
use hashgrove_core::job::Operation;
use hashgrove_protocol::{Device, Measurement};

use self::kept::Kept;
use self::table::Table;
use super::{Screen, Shared, desktop_only};
use crate::catalogue::Subject;
use crate::command::CommandLine;
use crate::theme::{self, Ink};
use crate::work::{Task, command_lines, json_lines, run_commands, start_or_stop};
use crate::{devices, layout, recorded, widgets};

pub struct Overview {
    /// The one operation that is shown, or none for all the usual ones.
    operation: Option<Operation>,
    task: Task<Measurement>,
    /// How many figures the task has given, and is to give.
    progress: (usize, usize),
    recorded: Vec<Measurement>,
    kept: Kept,
}

impl Screen for Overview {
    fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        layout::side(ui, |ui| self.controls(ui, shared));
        layout::centre(ui, |ui, _| {
            shared.devices.show_status(ui);
            show_devices(ui, &shared.devices.items);
            self.task.show_status(ui);
            self.kept.problem.iter().for_each(|problem| widgets::banner(ui, Ink::Caution, problem));
            let usable = devices::one_a_backend(&shared.devices);
            let table = Table::new(&self.recorded, &self.kept.measurements, &usable);
            let can_measure = !self.task.is_running() && !usable.is_empty();
            if let Some(row) = layout::card(ui, |ui| table.show(ui, &self.rows(), can_measure)) {
                self.measure(ui.ctx(), on_each_backend(row.command("bench"), shared), 1);
            }
        });
    }

    fn poll(&mut self, context: &Context, _: &mut Shared) {
        self.task.poll(context);
        self.progress.0 += self.task.items.len();
        self.kept.add(context, std::mem::take(&mut self.task.items));
    }

    fn is_busy(&self, _: &Shared) -> bool {
        self.task.is_running()
    }
}

impl Overview {
    pub fn new(context: &Context) -> Self {
        let (recorded, kept) = (recorded::measurements("overview"), Kept::recall(context));
        Self { operation: None, task: Task::default(), progress: (0, 0), recorded, kept }
    }

    fn rows(&self) -> Vec<Subject> {
        let operations = if self.operation.is_some() { self.operation.as_slice() } else { &Operation::USUAL };
        let of_scheme = |scheme: Entry| {
            let own = operations.iter().filter(move |operation| scheme.operations().contains(operation));
            own.map(move |&operation| Subject { scheme, operation })
        };
        Entry::usual().flat_map(of_scheme).collect()
    }

    fn measure(&mut self, context: &Context, lines: Vec<CommandLine>, rows: usize) {
        self.progress = (0, rows * lines.len());
        self.task = run_commands(context, lines, json_lines);
    }

    fn controls(&mut self, ui: &mut Ui, shared: &mut Shared) {
        ui.heading("Speed");
        ui.weak("Each scheme on each backend, from host memory to host memory, with the default check, auto: a GPU computes twice wherever nothing else proves the result.");
        let each = Operation::ALL.iter().map(|&own| (Some(own), own.name().to_owned()));
        widgets::choice(
            ui,
            "Operation",
            &mut self.operation,
            &Vec::from_iter([(None, "all the usual".into())].into_iter().chain(each)),
        );
        if desktop_only::can(ui, "These figures are recorded. Measuring your own") {
            self.measuring_controls(ui, shared);
        }
        widgets::caption(
            ui,
            "A device's ceiling is the rate that it would reach if every hash call ran as fast as one does in \
             registers. It is measured in the same run. What is computed twice reaches about half of it.",
        );
    }

    fn measuring_controls(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let bench = CommandLine::new(["bench"]).with_text("--op", self.operation.map_or("", Operation::name));
        let lines = on_each_backend(bench, shared);
        ui.horizontal(|ui| {
            if start_or_stop(ui, "Measure all", Some(&self.task), !lines.is_empty()) {
                self.measure(ui.ctx(), lines.clone(), self.rows().len());
            }
            if widgets::secondary(ui, "Find devices", !shared.devices.is_running()).clicked() {
                shared.devices = devices::survey(ui.ctx());
            }
        });
        if self.task.is_running() {
            let (done, all) = self.progress;
            ui.add(
                ProgressBar::new(done as f32 / all as f32)
                    .desired_height(6.0)
                    .fill(theme::palette(ui).accent),
            );
            widgets::caption(ui, &format!("{done} of {all} measured. Stop keeps those."));
        }
        command_lines(ui, &lines);
        widgets::caption(ui, "Your figures are kept for the next launch.");
    }
}

fn on_each_backend(line: CommandLine, shared: &Shared) -> Vec<CommandLine> {
    devices::one_a_backend(&shared.devices)
        .iter()
        .map(|device| devices::running_on(device, line.clone()))
        .collect()
}

fn show_devices(ui: &mut Ui, all: &[Device]) {
    if all.is_empty() {
        return;
    }
    layout::card(ui, |ui| {
        widgets::title(ui, "Devices");
        for device in all {
            ui.horizontal_top(|ui| {
                let start = ui.cursor().left();
                let (ink, state) = if device.problem.is_some() {
                    (Ink::Caution, "Not usable")
                } else {
                    (Ink::Good, "Usable")
                };
                widgets::title(ui, &device.id);
                ui.add_space((start + 64.0 - ui.cursor().left()).max(0.0));
                widgets::badge(ui, ink, state);
                ui.add_space((start + 154.0 - ui.cursor().left()).max(0.0));
                ui.vertical(|ui| {
                    ui.spacing_mut().item_spacing.y = 1.0;
                    let facts = [&device.description].into_iter().chain(&device.problem);
                    facts.filter(|text| !text.is_empty()).for_each(|text| _ = ui.label(text));
                    device.fix.iter().for_each(|fix| _ = ui.weak(format!("To fix: {fix}")));
                });
            });
        }
    });
}
