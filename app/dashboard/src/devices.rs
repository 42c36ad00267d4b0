//! This machine's devices, as `doctor` gives them.

use egui::{Context, Ui};
use serde::Deserialize;

use crate::theme::Ink;
use crate::widgets;
use crate::work::{CommandLine, Program, Task, json_lines};

#[derive(Deserialize)]
pub struct Device {
    pub backend: String,
    #[serde(rename = "device")]
    pub id: String,
    pub description: String,
    kind: Option<String>,
    pub problem: Option<String>,
    pub fix: Option<String>,
}

impl Device {
    pub fn is_cpu(&self) -> bool {
        self.backend == "cpu"
    }

    /// An adapter that is really the CPU, such as lavapipe.
    pub fn is_software(&self) -> bool {
        self.kind.as_deref() == Some("software")
    }

    /// Its description, without the details.
    pub fn name(&self) -> &str {
        self.description.split([',', '(']).next().unwrap_or_default().trim()
    }

    /// `line`, held to this device.
    pub fn running(&self, line: CommandLine) -> CommandLine {
        line.with([if self.is_cpu() { "--backend" } else { "--device" }, &self.id])
    }
}

/// A backend has the same colour in every figure.
pub fn ink(backend: &str) -> Ink {
    Ink::Series(["cuda", "wgpu", "cpu"].iter().position(|known| *known == backend).unwrap_or(3))
}

pub fn survey(program: &Program, context: &Context) -> Task<Device> {
    program.start(context, vec![CommandLine::new(["doctor"])], json_lines)
}

/// Those that can be used, the likely fastest first.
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

/// For a list to choose from.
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
