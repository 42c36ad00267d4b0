//! Why a job runs as fast as it does.

mod blocks;
mod compare;
mod methods;
mod roofline;
mod sizes;
mod time;

use egui::{Context, Ui};
use hashgrove_protocol::{Measurement, Step};

use self::compare::Compare;
use super::{Screen, Shared, offer_recordings};
use crate::catalogue::Subject;
use crate::command::CommandLine;
use crate::figure::{Chart, Figure};
use crate::work::{Task, command_lines, json_lines, run_commands, start_or_stop};
use crate::{devices, layout, widgets};

#[derive(Clone, Copy, Default, PartialEq)]
enum Topic {
    #[default]
    Sizes,
    Time,
    Roofline,
    Blocks,
    Methods,
    Compare,
}

impl Topic {
    const ALL: [Self; 6] =
        [Self::Sizes, Self::Time, Self::Roofline, Self::Blocks, Self::Methods, Self::Compare];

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
            Self::Compare => ["Compare runs", "Two tuning runs, side by side."],
        }
    }
}

/// A figure, and what it shows in words.
struct Finding {
    figure: Figure,
    sentences: Vec<String>,
}

#[derive(Default)]
pub struct Analyse {
    topic: Topic,
    subject: Subject,
    device: String,
    has_launch_a_level: bool,
    /// The `bench` runs of the first four topics, by the topic's number.
    benches: [Task<Measurement>; 4],
    ablation: Task<Step>,
    compare: Compare,
}

impl Screen for Analyse {
    fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        layout::side(ui, |ui| self.controls(ui, shared));
        layout::centre(ui, |ui, room| {
            let finding = match (self.topic, self.benches.get(self.topic as usize)) {
                (Topic::Compare, _) => return self.compare.show(ui, room, shared),
                (topic, Some(bench)) => {
                    bench.show_status(ui);
                    [sizes::find, time::find, roofline::find, blocks::find][topic as usize](&bench.items)
                }
                (_, None) => {
                    self.ablation.show_status(ui);
                    methods::find(&self.ablation.items)
                }
            };
            let Some(Finding { figure, sentences }) = finding else {
                widgets::nothing_yet(ui, "Not measured yet", self.topic.words()[1]);
                return if shared.lacks_a_gpu() {
                    offer_recordings(ui, shared)
                };
            };
            layout::card(ui, |ui| {
                ui.weak(&figure.source);
                sentences.iter().for_each(|sentence| _ = ui.label(sentence));
            });
            let height = match &figure.chart {
                Chart::Bars(bars) => bars.card_height(layout::rest_of(ui, room)),
                _ => layout::rest_of(ui, room).max(320.0),
            };
            figure.show(&mut layout::band(ui, height), &mut shared.exporter);
        });
    }

    fn poll(&mut self, context: &Context) {
        self.benches.iter_mut().for_each(|bench| bench.poll(context));
        self.ablation.poll(context);
    }

    fn is_busy(&self, _: &Shared) -> bool {
        self.benches.iter().any(Task::is_running) || self.ablation.is_running()
    }
}

impl Analyse {
    fn controls(&mut self, ui: &mut Ui, shared: &Shared) {
        for topic in Topic::ALL {
            if widgets::entry(ui, topic == self.topic, topic.words()[0], None).clicked() {
                self.topic = topic;
            }
        }
        ui.separator();
        if self.topic == Topic::Compare {
            return self.compare.controls(ui, shared);
        }
        let lines = self.form(ui, shared);
        // Two measurements at once would spoil each other.
        let is_ready = !lines.is_empty() && !self.is_busy(shared);
        ui.horizontal(|ui| {
            if let Some(bench) = self.benches.get_mut(self.topic as usize) {
                if start_or_stop(ui, "Measure", Some(bench), is_ready) {
                    *bench = run_commands(ui.ctx(), lines.clone(), json_lines);
                }
            } else if start_or_stop(ui, "Measure", Some(&self.ablation), is_ready) {
                self.ablation = run_commands(ui.ctx(), lines.clone(), json_lines);
            }
        });
        command_lines(ui, &lines);
    }

    /// Returns the topic's commands, which are none if it has no device.
    fn form(&mut self, ui: &mut Ui, shared: &Shared) -> Vec<CommandLine> {
        match self.topic {
            Topic::Roofline => self.subject.choose_scheme(ui, |_| true),
            Topic::Blocks => self.subject.choose_scheme(ui, blocks::is_offered),
            _ => self.subject.choose(ui),
        }
        let bench = self.subject.command("bench");
        let lines = match self.topic {
            Topic::Time => {
                let is_tree = self.subject.scheme.family().is_merkle_tree;
                if is_tree {
                    ui.checkbox(&mut self.has_launch_a_level, "A launch for each level");
                }
                let apart = ["--knob", "tree.stretch=2,tree.block_levels=0,tree.top_levels=1"];
                let apart = apart.into_iter().filter(|_| is_tree && self.has_launch_a_level);
                vec![bench.with(["--by-kernel"]).with(apart)]
            }
            Topic::Methods => vec![bench.with(["--ablate"])],
            Topic::Roofline => vec![roofline::command(self.subject.scheme)],
            Topic::Blocks => blocks::commands(self.subject),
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
