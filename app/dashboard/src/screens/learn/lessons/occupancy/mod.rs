//! Occupancy and banks, each beside what it measured, and the search through both.

mod banks;
mod measured;
mod multiprocessor;
mod race;

use egui::{Slider, Ui};
use hashgrove_assets::figures::PADDING_PERCENT;
use hashgrove_core::lesson::banks::{BANKS, padding_period, turns};
use hashgrove_tuner::occupancy::Resource;
use hashgrove_tuner::{Point, Race};

use self::multiprocessor::Needs;
use crate::screens::learn::controls;
use crate::screens::learn::lesson::Lesson;
use crate::screens::learn::recordings::{SHAPES, per_second, share_of_best};
use crate::screens::learn::stage::Stage;
use crate::widgets::{gain, percent};

/// A block that leaves no register over.
const EXACT_FIT: Needs = Needs { threads: 128, registers: 64, shared_kib: 2 };
/// The size of a hash in the scheme whose padding was measured.
const MEASURED_BYTES: usize = 16;

pub struct Occupancy {
    needs: Needs,
    /// The recorded shapes, the slowest first.
    shapes: Vec<&'static Point>,
    /// The chosen one's place there, from 1.
    rank: usize,
    caps: Vec<&'static Point>,
    cap: usize,
    node_bytes: usize,
    is_padded: bool,
    /// A guess at the percentage of signing that is reads of shared memory.
    reads_percent: f64,
    race: Race,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scene {
    Fill,
    Speeds,
    Registers,
    Caps,
    Memory,
    Collide,
    Pad,
    PadMeasured,
    Race,
}

impl Default for Occupancy {
    fn default() -> Self {
        Self {
            needs: Needs { registers: 32, ..EXACT_FIT },
            shapes: measured::shapes_by_speed(),
            rank: 1,
            caps: measured::register_caps(),
            cap: 0,
            node_bytes: MEASURED_BYTES,
            is_padded: false,
            reads_percent: 50.0,
            race: Race::new(&SHAPES).expect("a test runs it"),
        }
    }
}

impl Occupancy {
    fn words_on_speeds(&self) -> String {
        let most = self.shapes.iter().map(|point| measured::occupancy(point)).fold(0.0, f64::max);
        let fullest = Vec::from_iter(self.shapes.iter().filter(|point| measured::occupancy(point) == most));
        let [slowest, fastest] =
            [fullest[0], fullest[fullest.len() - 1]].map(|point| percent(share_of_best(point)));
        format!(
            "Here are the {} shapes of the last lesson's kernel. None has more than {} occupancy, and those that have just that run at anything from {slowest} to {fastest} of the best rate. Occupancy counts warps, and not whether their lanes have work.",
            self.shapes.len(),
            percent(most)
        )
    }

    fn words_on_caps(&self) -> String {
        let [free, tightest] = [self.caps[0], self.caps[self.caps.len() - 1]];
        format!(
            "The compiler can be held to fewer registers. For SLH-DSA's WOTS+ kernel, that raised the occupancy from {} to {}, and changed the rate by {}. A hash seldom waits, so a few warps keep the multiprocessor busy. And what finds no register is spilled to memory.",
            percent(measured::occupancy(free)),
            percent(measured::occupancy(tightest)),
            gain(per_second(tightest), per_second(free)).replace('-', "−")
        )
    }

    fn words_on_memory(&self) -> String {
        let is_limited = |point: &&&Point| {
            point.kernels[0].occupancy.is_some_and(|own| own.limited_by == Resource::SharedMemory)
        };
        format!(
            "The threads of a block pass hashes to each other through shared memory, which is a pool too. A block that asks for much of it keeps others out. But only the scarcest of the four matters: shared memory limited {} of the {} recorded shapes.",
            self.shapes.iter().filter(is_limited).count(),
            self.shapes.len()
        )
    }
}

impl Lesson for Occupancy {
    type Scene = Scene;

    const EXERCISE: Scene = Scene::Registers;

    const SOURCES: &[(&str, &str)] = &[
        (
            "NVIDIA, CUDA C++ Best Practices Guide",
            "Its sections on occupancy, and on shared memory and its banks.",
        ),
        ("Volkov, Better Performance at Lower Occupancy (GTC 2010)", "Why more warps need not be faster."),
        ("Zhou and Wang, HERO-Sign, section III-E", "Padding for hashes of 16, 24 and 32 bytes."),
        (
            "The recordings sphincs-sha256-128f-simple-fors and slh-dsa-sha2-128f-sign",
            "The shapes and the caps. Padding's figure is from hashgrove bench --ablate, in docs/tuning.md.",
        ),
    ];

    fn scenes(&self) -> Vec<Scene> {
        use Scene::*;
        vec![Fill, Speeds, Registers, Caps, Memory, Collide, Pad, PadMeasured, Race]
    }

    fn words(&self, scene: Scene) -> (String, String) {
        let [plain, padded] = [false, true].map(|is_padded| turns(self.node_bytes, is_padded));
        let (title, text) = match scene {
            Scene::Fill => ("Fill a multiprocessor", "A GPU is made of multiprocessors. Each holds several blocks, so that when one warp has to wait, another can run. Blocks are added until something runs out. The share of the places for warps that is then in use is called occupancy.".into()),
            Scene::Speeds => ("Occupancy is not speed", self.words_on_speeds()),
            Scene::Registers => ("Registers", "A thread keeps its working values in registers, and a hash needs many. They all come from one pool, so the more that each thread takes, the fewer blocks fit. Move the slider, and see what runs out first.".into()),
            Scene::Caps => ("What fewer registers measured", self.words_on_caps()),
            Scene::Memory => ("Shared memory", self.words_on_memory()),
            Scene::Collide => ("Banks", format!("Shared memory is dealt out among {BANKS} banks, a word of four bytes at a time, and a bank serves one word a turn. Here lane 0 reads the start of hash 0, lane 1 of hash 1, and so on. Hashes of {} bytes start in only {} of the banks.", self.node_bytes, BANKS / plain)),
            Scene::Pad => ("Padding parts them", format!("Leave four bytes empty after every {}, which is where the pattern starts again. What follows lies one bank further on, so lanes that met in a bank are moved apart. For a little more memory, the turns go from {plain} to {padded}. Try the other sizes.", padding_period(self.node_bytes))),
            Scene::PadMeasured => ("What padding measured", format!("That looks {} times as fast. But signing gained {}%, which is within the noise. Between two reads a thread computes a whole hash, so the reads were never much of the time. How much, at most? Move the slider until your guess agrees.", turns(MEASURED_BYTES, false), PADDING_PERCENT.value)),
            Scene::Race => ("Searching for the best", "So the best settings are found by timing. One search times them all. The other is a heuristic: it skips what its model expects to be slow, and climbs towards faster neighbours. It can miss the very best. Both get the same recorded timings.".into()),
        };
        (title.into(), text)
    }

    fn question() -> String {
        let Needs { threads, registers, .. } = EXACT_FIT;
        format!(
            "Keep {threads} threads, and go from {registers} registers to {}, and then on to {}. Why does the first extra register cost a whole block, and the next seven nothing?",
            registers + 1,
            registers + 8
        )
    }

    fn answer() -> String {
        let Needs { threads, registers, shared_kib } = EXACT_FIT;
        let [before, after] = [registers, registers + 1].map(|registers| {
            multiprocessor::recorded().occupancy(threads, registers, shared_kib << 10).blocks
        });
        format!(
            "At {registers}, {before} blocks use every register there is. Registers are handed out eight to a thread at a time, so {} take as much room as {}, and {after} blocks fit. Occupancy moves in such steps. Speed need not, as the recordings showed.",
            registers + 1,
            registers + 8
        )
    }

    fn seconds(scene: Scene) -> f32 {
        if scene == Scene::Race { 12.0 } else { 0.8 }
    }

    fn replays(scene: Scene) -> bool {
        matches!(scene, Scene::Race | Scene::Collide | Scene::Pad)
    }

    fn enter(&mut self, scene: Scene) {
        self.is_padded = scene == Scene::Pad;
        self.needs = match scene {
            Scene::Registers => EXACT_FIT,
            Scene::Memory => Needs { shared_kib: 40, ..EXACT_FIT },
            _ => Needs { registers: 32, ..EXACT_FIT },
        };
    }

    fn set_answer(&mut self) {
        self.needs = Needs { registers: EXACT_FIT.registers + 1, ..EXACT_FIT };
    }

    fn controls(&mut self, ui: &mut Ui, scene: Scene) -> bool {
        match scene {
            Scene::Race => ui.button("Race again").clicked(),
            Scene::Speeds => {
                controls::slider(ui, "Shape, from the slowest", &mut self.rank, 1..=self.shapes.len())
            }
            Scene::Caps => {
                let registers =
                    Vec::from_iter(self.caps.iter().filter_map(|point| point.kernels[0].registers));
                controls::slider_among(ui, "Registers", &mut self.cap, &registers)
            }
            Scene::Collide | Scene::Pad => {
                ui.weak("Size of a hash");
                controls::one_of(
                    ui,
                    &mut self.node_bytes,
                    &[(16, "16 bytes"), (24, "24 bytes"), (32, "32 bytes")],
                ) | ui.checkbox(&mut self.is_padded, "Padding").changed()
            }
            Scene::PadMeasured => {
                let slider = Slider::new(&mut self.reads_percent, 0.1..=100.0).logarithmic(true).suffix("%");
                controls::any_slider(ui, "The reads' share of the time", slider)
            }
            Scene::Fill | Scene::Registers | Scene::Memory => {
                let Needs { threads, registers, shared_kib } = &mut self.needs;
                ui.spacing_mut().slider_width = 80.0;
                controls::any_slider(ui, "Threads", Slider::new(threads, 32..=1024).step_by(32.0))
                    | controls::slider(ui, "Registers", registers, 16..=255)
                    | controls::slider(ui, "Shared KiB", shared_kib, 0..=48)
            }
        }
    }

    fn draw(&mut self, stage: &mut Stage, scene: Scene) {
        match scene {
            Scene::Fill | Scene::Registers | Scene::Memory => multiprocessor::draw(stage, self.needs),
            Scene::Speeds => measured::draw_shapes(stage, &self.shapes, self.rank - 1),
            Scene::Caps => measured::draw_caps(stage, &self.caps, self.cap),
            Scene::Collide | Scene::Pad => banks::draw(stage, self.node_bytes, self.is_padded),
            Scene::PadMeasured => {
                measured::draw_padding(stage, self.reads_percent / 100.0, turns(MEASURED_BYTES, false) as f64)
            }
            Scene::Race => race::draw(stage, &self.race),
        }
    }
}
