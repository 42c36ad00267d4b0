//! Why a job runs as fast as it does.

mod blocks;
mod compare;
mod methods;
mod occupancy;
mod roofline;
mod sizes;
mod study;
mod time;

use egui::{Context, Ui};

use self::compare::Compare;
use self::occupancy::Calculator;
use self::study::{AnyStudy, Study};
use super::{Screen, Shared, desktop_only};
use crate::command::CommandLine;
use crate::figure::Figure;
use crate::work::command_lines;
use crate::{devices, layout, widgets};

#[derive(Clone, Copy, PartialEq)]
enum Topic {
    Sizes,
    Time,
    Roofline,
    Blocks,
    Methods,
    Occupancy,
    Compare,
}

impl Topic {
    const ALL: [Self; 7] = [
        Self::Sizes,
        Self::Time,
        Self::Roofline,
        Self::Blocks,
        Self::Methods,
        Self::Occupancy,
        Self::Compare,
    ];

    /// The topic's name, and what it shows.
    fn words(self) -> [&'static str; 2] {
        match self {
            Self::Sizes => [
                "Batch size",
                "Throughput against the size of a batch on each backend, and where a GPU overtakes the CPU.",
            ],
            Self::Time => [
                "Where time goes",
                "Time by kernel and by copy, or for a tree by level, with the GPU to itself.",
            ],
            Self::Roofline => [
                "Roofline",
                "Whether each operation is held back by hashing or by copying, against ceilings measured in the same run.",
            ],
            Self::Blocks => {
                ["Block size", "A tree's throughput against the threads in a block, without copies."]
            }
            Self::Methods => [
                "Methods",
                "From the naive kernels, each method is turned on in turn to show its speed-up on this GPU.",
            ],
            Self::Occupancy => [
                "Occupancy",
                "How many blocks of each kernel fit on a card's multiprocessor. It needs no GPU.",
            ],
            Self::Compare => ["Compare runs", "Two tuning runs, side by side."],
        }
    }
}

/// A figure, and what it shows in words.
struct Finding {
    figure: Figure,
    sentences: Vec<String>,
}

pub struct Analyse {
    topic: Topic,
    device: String,
    has_launch_a_level: bool,
    /// The topics that are measured, by their numbers. Each has a subject of its own.
    studies: [Box<dyn AnyStudy>; 5],
    calculator: Calculator,
    compare: Compare,
}

impl Default for Analyse {
    fn default() -> Self {
        const SIGNING: &str = "slh-dsa-sha2-128f";
        Self {
            topic: Topic::Sizes,
            device: String::new(),
            has_launch_a_level: false,
            studies: [
                Study::boxed("sizes", SIGNING, sizes::find),
                Study::boxed("time", SIGNING, time::find),
                Study::boxed("roofline", SIGNING, roofline::find),
                Study::boxed("blocks", "ssz", blocks::find),
                Study::boxed("methods", SIGNING, methods::find),
            ],
            calculator: Calculator::default(),
            compare: Compare::default(),
        }
    }
}

impl Screen for Analyse {
    fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let mut lines = Vec::new();
        layout::side(ui, |ui| lines = self.controls(ui, shared));
        layout::centre(ui, |ui, room| match self.topic {
            Topic::Occupancy => self.calculator.show(ui, room, &mut shared.exporter),
            Topic::Compare => self.compare.show(ui, room, shared),
            topic => self.studies[topic as usize].show(ui, room, &lines, &mut shared.exporter),
        });
    }

    fn poll(&mut self, context: &Context, _: &mut Shared) {
        self.studies.iter_mut().for_each(|study| study.poll(context));
    }

    fn is_busy(&self, _: &Shared) -> bool {
        self.studies.iter().any(|study| study.is_running())
    }
}

impl Analyse {
    /// Returns the topic's commands, if it has any.
    fn controls(&mut self, ui: &mut Ui, shared: &Shared) -> Vec<CommandLine> {
        for topic in Topic::ALL {
            if widgets::entry(ui, topic == self.topic, topic.words()[0], None).clicked() {
                self.topic = topic;
            }
        }
        ui.separator();
        widgets::caption(ui, self.topic.words()[1]);
        match self.topic {
            Topic::Occupancy => self.calculator.controls(ui),
            Topic::Compare => self.compare.controls(ui, shared),
            _ if desktop_only::can(ui, "Measuring") => return self.measuring_controls(ui, shared),
            _ => {}
        }
        Vec::new()
    }

    fn measuring_controls(&mut self, ui: &mut Ui, shared: &Shared) -> Vec<CommandLine> {
        let is_running = self.studies[self.topic as usize].is_running();
        let lines = ui.add_enabled_ui(!is_running, |ui| self.form(ui, shared)).inner;
        // Two measurements at once would spoil each other.
        let is_ready = !lines.is_empty() && !self.is_busy(shared);
        let study = &mut self.studies[self.topic as usize];
        if is_running {
            if ui.add(egui::Button::new("Stop").min_size(widgets::BUTTON)).clicked() {
                study.stop();
            }
        } else if widgets::primary(ui, "Measure", is_ready) {
            study.start(ui.ctx(), lines.clone());
        }
        command_lines(ui, &lines);
        lines
    }

    /// Returns the topic's commands, which are none if it has no device.
    fn form(&mut self, ui: &mut Ui, shared: &Shared) -> Vec<CommandLine> {
        let subject = self.studies[self.topic as usize].subject();
        match self.topic {
            Topic::Roofline => subject.choose_scheme(ui, |_| true),
            Topic::Blocks => subject.choose_scheme(ui, blocks::is_offered),
            _ => subject.choose(ui),
        }
        if matches!(self.topic, Topic::Roofline | Topic::Blocks) {
            subject.operation = subject.scheme.operations()[0];
        }
        let bench = subject.command("bench");
        let lines = match self.topic {
            Topic::Time => {
                let is_tree = subject.scheme.family().is_merkle_tree;
                if is_tree {
                    ui.checkbox(&mut self.has_launch_a_level, "A launch for each level");
                }
                let apart = ["--knob", "tree.stretch=2,tree.block_levels=0,tree.top_levels=1"];
                let apart = apart.into_iter().filter(|_| is_tree && self.has_launch_a_level);
                vec![bench.with(["--by-kernel"]).with(apart)]
            }
            Topic::Methods => vec![bench.with(["--ablate"])],
            Topic::Roofline => vec![roofline::command(subject.scheme)],
            Topic::Blocks => blocks::commands(*subject),
            _ => {
                let each = devices::one_a_backend(&shared.devices).into_iter();
                return each
                    .map(|device| devices::running_on(device, bench.clone().with(["--sweep"])))
                    .collect();
            }
        };
        let device = devices::choose_gpu(ui, &mut self.device, &shared.devices);
        lines.into_iter().filter_map(|line| Some(devices::running_on(device?, line))).collect()
    }
}
