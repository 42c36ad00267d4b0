//! The devices, and each scheme's speed on them.

use egui::{Align, Button, Context, Label, Layout, ProgressBar, RichText, Ui};
use hashgrove_core::catalogue::Entry;
use hashgrove_core::job::Operation;
use hashgrove_core::text::rate;
use hashgrove_protocol::{Device, Measurement};

use super::{Screen, Shared, offer_recordings};
use crate::command::CommandLine;
use crate::theme::{self, Ink};
use crate::work::{Task, command_lines, json_lines, run_commands, start_or_stop};
use crate::{catalogue, devices, layout, widgets};

const BACKENDS: [(&str, &str); 3] = [("cuda", "CUDA"), ("wgpu", "wgpu"), ("cpu", "CPU")];
const COLUMNS: [f32; 5] = [1.15, 1.0, 1.0, 1.0, 0.42];

pub struct Overview {
    operation: Operation,
    task: Task<Measurement>,
    /// The measurements of all the tasks so far, the newest last.
    measured: Vec<Measurement>,
}

impl Default for Overview {
    fn default() -> Self {
        Self { operation: Operation::Sign, task: Task::default(), measured: Vec::new() }
    }
}

impl Screen for Overview {
    fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        layout::side(ui, |ui| self.controls(ui, shared));
        layout::centre(ui, |ui, _| {
            shared.devices.show_status(ui);
            show_devices(ui, &shared.devices.items);
            if shared.lacks_a_gpu() {
                offer_recordings(ui, shared);
            }
            self.task.show_status(ui);
            layout::card(ui, |ui| self.table(ui, shared));
        });
    }

    fn poll(&mut self, context: &Context) {
        self.task.poll(context);
        self.measured.append(&mut self.task.items);
    }

    fn is_busy(&self, _: &Shared) -> bool {
        self.task.is_running()
    }
}

impl Overview {
    fn controls(&mut self, ui: &mut Ui, shared: &mut Shared) {
        ui.heading("Speed");
        ui.weak("Each scheme on each backend, from host memory to host memory, with the default check, auto: a GPU computes twice wherever nothing else proves the result.");
        catalogue::choose_operation(ui, &mut self.operation, Operation::ALL);
        let lines = self.lines(None, shared);
        ui.horizontal(|ui| {
            if start_or_stop(ui, "Measure all", Some(&self.task), !lines.is_empty()) {
                self.task = run_commands(ui.ctx(), lines.clone(), json_lines);
            }
            if ui
                .add_enabled(
                    !shared.devices.is_running(),
                    Button::new("Find devices").min_size(widgets::BUTTON),
                )
                .clicked()
            {
                shared.devices = devices::survey(ui.ctx());
            }
        });
        command_lines(ui, &lines);
        widgets::caption(
            ui,
            "A device's ceiling is the rate that it would reach if every hash call ran as fast as one does in \
             registers. It is measured in the same run.",
        );
    }

    fn lines(&self, scheme: Option<Entry>, shared: &Shared) -> Vec<CommandLine> {
        let line =
            CommandLine::new(["bench"]).with(scheme.map(Entry::name)).with(["--op", self.operation.name()]);
        devices::one_a_backend(&shared.devices)
            .iter()
            .map(|device| devices::running_on(device, line.clone()))
            .collect()
    }

    fn table(&mut self, ui: &mut Ui, shared: &Shared) {
        let (usable, operation) = (devices::one_a_backend(&shared.devices), self.operation);
        let device_of = |backend: &str| usable.iter().find(|device| device.backend == backend);
        widgets::title(
            ui,
            &format!("{}: {} a second, and their % of the ceiling", operation.name(), operation.items()),
        );
        ui.spacing_mut().item_spacing.y = 1.0;
        let mut headings = layout::across(ui, 18.0, &COLUMNS);
        widgets::caption(&mut headings[0], "Scheme");
        for ((backend, name), ui) in BACKENDS.into_iter().zip(&mut headings[1..]) {
            let device = device_of(backend).map_or("not usable", |device| device.name());
            ui.add(Label::new(RichText::new(format!("{name} · {device}")).small().weak()).truncate());
        }
        for scheme in Entry::usual().filter(|scheme| scheme.operations().contains(&operation)) {
            ui.painter().hline(ui.max_rect().x_range(), ui.cursor().top(), (1.0, theme::palette(ui).inset));
            let mut cells = layout::across(ui, 24.0, &COLUMNS);
            cells[0].horizontal_centered(|ui| ui.add(Label::new(scheme.label()).truncate()));
            for ((backend, _), ui) in BACKENDS.into_iter().zip(&mut cells[1..]) {
                let is_it = |own: &&Measurement| {
                    (&*own.scheme, &*own.op, &*own.backend) == (&scheme.name(), operation.name(), backend)
                };
                ui.horizontal_centered(|ui| show_speed(ui, self.measured.iter().rev().find(is_it)));
            }
            cells[4].with_layout(Layout::right_to_left(Align::Center), |ui| {
                let button = Button::new(RichText::new("Measure").small()).small();
                let button = ui.add_enabled(!self.task.is_running() && !usable.is_empty(), button);
                if button.accessible_name(format!("Measure {}", scheme.name())).clicked() {
                    self.task = run_commands(ui.ctx(), self.lines(Some(scheme), shared), json_lines);
                }
            });
        }
    }
}

fn show_speed(ui: &mut Ui, measurement: Option<&Measurement>) {
    let Some(Measurement { scheme, backend, device, size, check, per_second, ceiling_per_second, .. }) =
        measurement
    else {
        ui.weak("–");
        return;
    };
    let (speed, share) = (rate(*per_second), per_second / ceiling_per_second);
    let start = ui.cursor().left();
    widgets::title(ui, &speed)
        .accessible_name(format!("{scheme} on {backend}: {speed} a second"))
        .on_hover_text(format!(
            "{device}\nin batches of {size}\ncheck: {check}\nceiling {} a second",
            rate(*ceiling_per_second)
        ));
    ui.add_space((start + 54.0 - ui.cursor().left()).max(0.0));
    let bar = ProgressBar::new(share as f32).desired_height(6.0).desired_width(ui.available_width() - 48.0);
    ui.add(bar.fill(devices::ink(backend).colour(ui)));
    widgets::caption(ui, &format!("{:.0}%", 100.0 * share));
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
