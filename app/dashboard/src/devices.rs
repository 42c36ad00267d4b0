//! This machine's devices, as `doctor` gives them.

use egui::{Context, Ui};
use hashgrove_protocol::Device;

use crate::command::CommandLine;
use crate::theme::Ink;
use crate::work::{Task, json_lines, run_commands};
use crate::{host, widgets};

/// `line`, held to `device`.
pub fn running_on(device: &Device, line: CommandLine) -> CommandLine {
    line.with([if device.is_cpu() { "--backend" } else { "--device" }, &device.id])
}

/// A backend has the same colour in every figure.
pub fn ink(backend: &str) -> Ink {
    Ink::Series(["cuda", "wgpu", "cpu"].iter().position(|known| *known == backend).unwrap_or(3))
}

pub fn survey(context: &Context) -> Task<Device> {
    if !host::is_desktop(context) {
        return Task::default();
    }
    run_commands(context, vec![CommandLine::new(["doctor"])], json_lines)
}

/// The devices that can be used, the likely fastest first.
pub fn usable(survey: &Task<Device>) -> Vec<&Device> {
    let mut devices: Vec<_> = survey.items.iter().filter(|device| device.problem.is_none()).collect();
    devices.sort_by_key(|device| device.is_software());
    devices
}

/// The first usable one of each backend.
pub fn one_a_backend(survey: &Task<Device>) -> Vec<&Device> {
    let all = usable(survey);
    let is_first = |device: &&Device| {
        all.iter().find(|own| own.backend == device.backend).is_some_and(|own| own.id == device.id)
    };
    all.iter().copied().filter(is_first).collect()
}

/// Each device's id and label, for a list to choose from.
pub fn options(devices: &[&Device]) -> Vec<(String, String)> {
    devices.iter().map(|device| (device.id.clone(), format!("{} · {}", device.id, device.name()))).collect()
}

/// Lets the user choose `id` among the usable GPUs. It falls back on the first of them.
pub fn choose_gpu<'a>(ui: &mut Ui, id: &mut String, survey: &'a Task<Device>) -> Option<&'a Device> {
    let gpus: Vec<_> = usable(survey).into_iter().filter(|device| !device.is_cpu()).collect();
    let chosen = gpus.iter().find(|device| device.id == *id).or(gpus.first()).copied();
    *id = chosen.map(|device| device.id.clone()).unwrap_or_default();
    widgets::choice(ui, "Device", id, &options(&gpus));
    if chosen.is_none() && !survey.is_running() {
        widgets::caption(ui, "This needs a GPU. The Overview says why none can be used.");
    }
    chosen
}
