//! Where the time goes between file, bus and kernel, and when a GPU overtakes a CPU.

mod pipeline;
mod roofs;

use egui::{Slider, Ui};
use hashgrove_assets::figures::CUDA_START;
use indicatif::BinaryBytes;

use self::pipeline::{Job, TREES};
use self::roofs::Work;
use crate::screens::learn::controls;
use crate::screens::learn::lesson::{Lesson, duration};
use crate::screens::learn::stage::Stage;

const USUAL: Job = Job { size_exponent: 32, tree: 0, chunks: 1, speed_up: 1 };
const OVERLAPPED: Job = Job { chunks: 16, ..USUAL };
const FASTER_KERNEL: Job = Job { speed_up: 10, ..OVERLAPPED };

pub struct Roofline {
    job: Job,
    /// Compressions for each byte that crosses the bus.
    intensity: f64,
    work: Work,
    cores: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scene {
    Stages,
    Overlap,
    Roofs,
    Measured,
    Crossover,
}

impl Default for Roofline {
    fn default() -> Self {
        Self { job: USUAL, intensity: 0.03, work: Work::Signing, cores: 8 }
    }
}

impl Lesson for Roofline {
    type Scene = Scene;

    const EXERCISE: Scene = Scene::Overlap;

    const SOURCES: &[(&str, &str)] = &[
        (
            "Williams, Waterman and Patterson, Roofline (Communications of the ACM, 2009)",
            "The model. Its slope is the memory's; here it is the bus's.",
        ),
        (
            "Gregg and Hazelwood, Where Is the Data? (ISPASS 2011)",
            "Why a race between CPU and GPU must count the copies.",
        ),
        (
            "docs/speed.md and benchmarks.md, in hashgrove's manual",
            "Every rate here, with its command and hardware. The times are worked out from them.",
        ),
    ];

    fn scenes(&self) -> Vec<Scene> {
        use Scene::*;
        vec![Stages, Overlap, Roofs, Measured, Crossover]
    }

    fn words(&self, scene: Scene) -> (String, String) {
        let (title, text) = match scene {
            Scene::Stages => {
                let share = self.job.stages()[2] / (CUDA_START.value + self.job.stages().iter().sum::<f64>());
                ("The kernel is not the job", format!("To build a file's Merkle tree on a GPU, a program must start the card, read the file, send it over the bus, and only then run the kernel. For this file and hash, the kernel is {:.1}% of the time. Change either.", 100.0 * share))
            }
            Scene::Overlap => ("Overlap them", "Reading, the bus and the kernel are three separate machines. Cut the file in chunks, and each can work on one while the next is on its way. With many chunks, the job takes hardly longer than its slowest stage.".into()),
            Scene::Roofs => ("The roofline", format!("So what limits a job depends on how much it hashes for each byte that it moves: its arithmetic intensity. On the left, the bus sets the roof. On the right, the card's arithmetic does. They meet at {:.2} compressions of SHA-256 a byte.", roofs::ridge())),
            Scene::Measured => ("Real jobs under the roof", "A tree hashes little for each byte, and lies under the slope: a faster kernel would not help it, but keeping its leaves on the card would. Signing lies under the flat roof, where only a better kernel or card can help. Verifying is near the corner.".into()),
            Scene::Crossover => ("When a GPU overtakes a CPU", format!("A GPU takes {} to start, and a CPU starts at once. So small jobs belong on the CPU, and the more cores it has, the longer it leads. We take the cores to add up perfectly. hashgrove begins a large job on the CPU while the card starts.", duration(CUDA_START.value))),
        };
        (title.into(), text)
    }

    fn question() -> String {
        format!(
            "You work for a month, and make the kernel {} times as fast. Guess how much sooner this job ends, and then try it.",
            FASTER_KERNEL.speed_up
        )
    }

    fn answer() -> String {
        let [before, after] = [OVERLAPPED, FASTER_KERNEL].map(|job| job.seconds());
        format!(
            "By {}, or {:.1}%. The kernel already waits for the file, so only the last chunk gains. Find the slowest stage before you tune anything. With RPO that is the kernel, and the month would pay.",
            duration(before - after),
            100.0 * (1.0 - after / before)
        )
    }

    fn enter(&mut self, scene: Scene) {
        self.job = if scene == Scene::Overlap { Job { chunks: 4, ..USUAL } } else { USUAL };
    }

    fn set_question(&mut self) {
        self.job = OVERLAPPED;
    }

    fn set_answer(&mut self) {
        self.job = FASTER_KERNEL;
    }

    fn seconds(_: Scene) -> f32 {
        1.2
    }

    fn controls(&mut self, ui: &mut Ui, scene: Scene) -> bool {
        let trees = Vec::from_iter(TREES.iter().map(|tree| tree.name).enumerate());
        match scene {
            Scene::Stages => {
                let name = |bytes| BinaryBytes(bytes).to_string().replace(".00", "");
                controls::one_of(ui, &mut self.job.tree, &trees)
                    | controls::slider_of_powers(ui, "File", &mut self.job.size_exponent, 20..=37, name)
            }
            Scene::Overlap => {
                ui.spacing_mut().slider_width = 70.0;
                controls::one_of(ui, &mut self.job.tree, &trees)
                    | controls::slider(ui, "Chunks", &mut self.job.chunks, 1..=32)
                    | controls::slider(
                        ui,
                        "Kernel's speed-up",
                        &mut self.job.speed_up,
                        1..=FASTER_KERNEL.speed_up,
                    )
            }
            Scene::Roofs => controls::any_slider(
                ui,
                "Compressions a byte",
                Slider::new(&mut self.intensity, 0.01..=10.0).logarithmic(true),
            ),
            Scene::Measured => {
                controls::one_of(ui, &mut self.work, &Work::ALL.map(|work| (work, work.name())))
            }
            Scene::Crossover => {
                if self.work == Work::Verifying {
                    self.work = Work::Signing;
                }
                controls::one_of(
                    ui,
                    &mut self.work,
                    &[Work::Tree, Work::Signing].map(|work| (work, work.name())),
                ) | controls::slider(ui, "CPU cores", &mut self.cores, 1..=64)
            }
        }
    }

    fn draw(&mut self, stage: &mut Stage, scene: Scene) {
        match scene {
            Scene::Stages => self.job.draw_stages(stage),
            Scene::Overlap => self.job.draw_schedule(stage),
            Scene::Roofs => roofs::draw_roofs(stage, self.intensity),
            Scene::Measured => roofs::draw_measured(stage, self.work),
            Scene::Crossover => roofs::draw_crossover(stage, self.work, self.cores),
        }
    }
}
