//! Why GPUs idle on trees. It follows figure 2 of the MARS paper.

use egui::{Align2, Ui, pos2};
use hashgrove_core::gpu::WARP;
use hashgrove_core::lesson::lanes::Block;
use hashgrove_core::text::rate;
use hashgrove_model::{Cause, Model, Reason, Waves};
use hashgrove_tuner::Point;
use indicatif::HumanCount;

use crate::screens::learn::controls;
use crate::screens::learn::lesson::Lesson;
use crate::screens::learn::recordings::{self, SHAPES, best_shape, share_of_best};
use crate::screens::learn::stage::{BLUE, GREEN, Look, ORANGE, Stage, rect};
use crate::theme::Ink;
use crate::widgets::{counted, percent};

const STRETCHES: [u32; 7] = [1, 2, 4, 8, 16, 32, 64];
const TREES: [u32; 12] = [1, 2, 3, 4, 6, 8, 11, 16, 32, 64, 128, 256];
const MAX_THREADS: u32 = 1024;

/// Shapes that the words speak of, as leaves to a thread and trees to a block.
const NAIVE: (u32, u32) = (1, 1);
const STRETCHED: (u32, u32) = (2, 1);
const OVERSTRETCHED: (u32, u32) = (8, 1);
const SIDE_BY_SIDE: (u32, u32) = (1, 4);
const BOTH: (u32, u32) = (8, 16);
const LONE_THREAD: (u32, u32) = (64, 1);
const FULL_WARP: (u32, u32) = (64, 32);

pub struct IdleLanes {
    /// The place of each slider's value.
    stretch: usize,
    trees: usize,
    model: Model,
}

impl Default for IdleLanes {
    fn default() -> Self {
        Self { stretch: 0, trees: 0, model: Model::of(&SHAPES.header.workload).expect("a test plans it") }
    }
}

/// The measured rate of a shape, as a percentage of the best.
fn measured((stretch, trees): (u32, u32)) -> String {
    percent(share_of_best(recordings::shape(stretch, trees).expect("a test finds each that the words name")))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scene {
    Levels,
    Warps,
    Stretch,
    Trees,
    Both,
    Tail,
}

impl IdleLanes {
    fn shape(&self) -> (u32, u32) {
        (STRETCHES[self.stretch], TREES[self.trees])
    }

    fn set_shape(&mut self, (stretch, trees): (u32, u32)) {
        let place = |values: &[u32], value| values.iter().position(|own| *own == value).unwrap_or(0);
        (self.stretch, self.trees) = (place(&STRETCHES, stretch), place(&TREES, trees));
    }

    fn recorded(&self) -> Option<&'static Point> {
        recordings::shape(self.shape().0, self.shape().1)
    }

    /// Of the shapes with full warps, the one that loses most to its last wave.
    fn longest_tail(&self) -> (u32, u32) {
        let loss = |point: &Point| {
            let losses = self.model.losses(point).unwrap_or_default();
            losses.iter().find(|loss| loss.cause == Cause::LastWave).map_or(1.0, |loss| loss.factor)
        };
        let fast = recordings::shapes().filter(|point| point.kernels[0].threads.is_multiple_of(WARP));
        fast.max_by(|a, b| loss(a).total_cmp(&loss(b))).map_or(NAIVE, recordings::shape_of)
    }

    fn draw_lanes(&self, stage: &Stage, block: &Block, has_warps: bool) {
        let lanes = block.threads.next_multiple_of(WARP);
        let (left, lane_width) = (110.0, 560.0 / lanes as f32);
        // Single lanes are drawn apart only while they can be told apart.
        let step = if lanes <= 64 { 1 } else { WARP };
        let warps = if has_warps {
            format!(" in {}", counted((lanes / WARP) as usize, "warp"))
        } else {
            String::new()
        };
        stage.label(
            left,
            12.0,
            Ink::Plain,
            format!("One block: {}{warps}", counted(block.threads as usize, "thread")),
        );
        stage.arrow(pos2(8.0, 40.0), pos2(8.0, 330.0), Ink::Weak);
        stage.label(0.0, 24.0, Ink::Weak, "time");

        let unit = 300.0 / block.phases.iter().map(|phase| phase.hashes).sum::<u32>() as f32;
        let level_height = unit.clamp(24.0, 40.0);
        let mut top = 32.0;
        for (number, phase) in block.phases.iter().enumerate().take(stage.shown(block.phases.len())) {
            let height =
                if number == 0 { 300.0 - level_height * block.barriers() as f32 } else { level_height };
            let running = phase.busy_threads.next_multiple_of(if has_warps { WARP } else { 1 });
            let runs = [
                (0..phase.busy_threads, Look::Solid(BLUE)),
                (phase.busy_threads..running, Look::Outlined(ORANGE)),
                (running..lanes, Look::Quiet),
            ];
            for (run, look) in runs {
                for first in run.clone().step_by(step as usize) {
                    let width = lane_width * step.min(run.end - first) as f32;
                    stage.cell(
                        rect(
                            left + lane_width * first as f32,
                            top + 4.0,
                            (width - 1.0).max(1.0),
                            height - 8.0,
                        ),
                        look,
                        "",
                    );
                }
            }
            let name = match number {
                0 if self.stretch == 0 => "leaves".into(),
                0 => format!("alone:\n{}", counted(phase.hashes as usize, "step")),
                _ => format!("level {}", self.stretch + number),
            };
            stage.text(pos2(left - 10.0, top + height / 2.0), Align2::RIGHT_CENTER, 14.0, Ink::Plain, name);
            if number > 0 && has_warps {
                stage.line([pos2(left, top), pos2(left + 560.0, top)], 1.5, Ink::Plain);
            }
            top += height;
        }
        if !has_warps {
            return stage.legend(
                left,
                378.0,
                &[(Look::Solid(BLUE), "hashing"), (Look::Quiet, "nothing to do")],
            );
        }
        for warp in (0..lanes / WARP).filter(|_| lanes <= 256) {
            stage.note(
                pos2(left + lane_width * (warp * WARP + WARP / 2) as f32, 343.0),
                Ink::Weak,
                format!("warp {warp}"),
            );
        }
        let meanings = [
            (Look::Solid(BLUE), "hashing"),
            (Look::Outlined(ORANGE), "idle, in a running warp"),
            (Look::Quiet, "its whole warp waits"),
        ];
        stage.legend(left, 378.0, &meanings);
    }

    fn draw_waves(&self, stage: &Stage, Waves { blocks, resident }: Waves) {
        const MAX_DRAWN: usize = 8;
        let (blocks, at_once) = (blocks.ceil() as usize, resident as usize);
        let waves = blocks.div_ceil(at_once);
        let first = waves.saturating_sub(MAX_DRAWN);
        let title = format!(
            "One multiprocessor gets {}, and has room for {at_once} at once",
            counted(blocks, "block")
        );
        stage.label(110.0, 12.0, Ink::Plain, title);
        let width = 560.0 / at_once as f32;
        for wave in (first..waves).take(stage.shown(waves - first)) {
            let top = 36.0 + 38.0 * (wave - first) as f32;
            for place in 0..at_once {
                let look =
                    if wave * at_once + place < blocks { Look::Solid(BLUE) } else { Look::Outlined(ORANGE) };
                stage.cell(rect(110.0 + width * place as f32, top, width - 3.0, 30.0), look, "");
            }
            stage.text(
                pos2(100.0, top + 15.0),
                Align2::RIGHT_CENTER,
                14.0,
                Ink::Plain,
                format!("wave {}", wave + 1),
            );
        }
        stage.legend(
            110.0,
            378.0,
            &[(Look::Solid(BLUE), "a block at work"), (Look::Outlined(ORANGE), "room that is left empty")],
        );
    }

    fn draw_rate(&self, stage: &Stage, point: &Point) {
        let (bar, share) = (rect(730.0, 60.0, 265.0, 20.0), share_of_best(point));
        let per_second = rate(recordings::per_second(point));
        stage.label(730.0, 12.0, Ink::Weak, format!("Recorded on an {}", recordings::card(&SHAPES)));
        stage.headline(
            pos2(730.0, 40.0),
            Align2::LEFT_CENTER,
            GREEN,
            &format!("{per_second} FORS keys a second"),
        );
        stage.cell(bar, Look::Quiet, "");
        stage.cell(bar.with_max_x(bar.left() + share as f32 * bar.width()), Look::Solid(GREEN), "");
        stage.headline(
            pos2(730.0, 100.0),
            Align2::LEFT_CENTER,
            Ink::Plain,
            &format!("{} of the best shape's rate", percent(share)),
        );
    }

    /// The largest causes of the difference to the best shape, and the rest, so that they multiply to what was measured.
    fn draw_why(&self, stage: &Stage, point: &Point) {
        const MAX_CAUSES: usize = 4;
        let Some(why) = self.model.why(point, best_shape()) else { return };
        let mut named =
            Vec::from_iter(why.reasons.iter().filter(|own| own.cause != Cause::Unexplained).take(MAX_CAUSES));
        let whole = 1.0 / share_of_best(point);
        let sized = |factor| Reason { cause: Cause::Unexplained, factor, detail: String::new() };
        let (rest, whole) =
            (sized(whole / named.iter().map(|own| own.factor).product::<f64>()), sized(whole));
        named.push(&rest);

        stage.label(730.0, 156.0, Ink::Weak, "Why, by the tuner's model");
        for (row, reason) in named.iter().enumerate() {
            let y = 186.0 + 30.0 * row as f32;
            stage.label(
                730.0,
                y,
                Ink::Plain,
                if row + 1 < named.len() { reason.cause.name() } else { "all else" },
            );
            stage.headline(
                pos2(995.0, y),
                Align2::RIGHT_CENTER,
                if reason.factor > 1.0 { ORANGE } else { GREEN },
                &reason.size(),
            );
        }
        let y = 178.0 + 30.0 * named.len() as f32;
        stage.line([pos2(730.0, y), pos2(995.0, y)], 1.0, Ink::Weak);
        stage.label(730.0, y + 18.0, Ink::Plain, "time, beside the best's");
        stage.headline(pos2(995.0, y + 18.0), Align2::RIGHT_CENTER, Ink::Plain, &whole.size());
    }
}

impl Lesson for IdleLanes {
    type Scene = Scene;

    const EXERCISE: Scene = Scene::Both;

    const SOURCES: &[(&str, &str)] = &[
        (
            "Zhou and Wang, MARS: A General GPU Optimization Framework for Merkle-Tree-Enabled Cryptography",
            "Load stretching, and several trees to a block.",
        ),
        ("NVIDIA, CUDA C++ Programming Guide: SIMT Architecture", "Warps, lanes and barriers."),
        (
            "The recording sphincs-sha256-128f-simple-fors",
            "Every rate in this lesson, timed without checks. The Recordings screen plays it.",
        ),
    ];

    fn scenes(&self) -> Vec<Scene> {
        use Scene::*;
        vec![Levels, Warps, Stretch, Trees, Both, Tail]
    }

    fn words(&self, scene: Scene) -> (String, String) {
        let [naive, stretched, overstretched, side_by_side, both] =
            [NAIVE, STRETCHED, OVERSTRETCHED, SIDE_BY_SIDE, BOTH].map(measured);
        let (title, text) = match scene {
            Scene::Levels => (
                "Each level has half the work",
                "A GPU runs thousands of threads, in teams called blocks. Here a block builds one of SLH-DSA's FORS trees, with a thread to each of its 64 leaves. Every level has half as many hashes as the last, so ever more threads have nothing to do.".into(),
            ),
            Scene::Warps => (
                "Warps and barriers",
                "Threads run in step, 32 at a time: a warp, of 32 lanes. A warp with one busy lane takes as long as a full one. And a level needs the one before it, so the whole block meets at a barrier, drawn as a line. On the right is what each of these costs.".into(),
            ),
            Scene::Stretch => (
                "Load stretching",
                format!("Let each thread build a small subtree alone, and only then join the others. With {} leaves to a thread, the rate goes from {naive} of the best to {stretched}. But with {}, too few threads are left to fill a warp, and it falls to {overstretched}. Try it.", STRETCHED.0, OVERSTRETCHED.0),
            ),
            Scene::Trees => (
                "Several trees to a block",
                format!("Or put several trees side by side, so that their upper levels share a warp. With {} trees, and no stretching at all, the rate goes from {naive} to {side_by_side}.", SIDE_BY_SIDE.1),
            ),
            Scene::Both => (
                "Both together",
                format!("More trees fill the warps that stretching empties. With {} leaves to a thread and {} trees, the rate is {both}. Move both sliders, and compare the picture with what was measured for that very shape.", BOTH.0, BOTH.1),
            ),
            Scene::Tail => (
                "The last wave",
                "A GPU deals its blocks out among its multiprocessors. Each has room for only so many, so it runs them in waves, and the last wave is seldom full. That is called the tail. It costs less than it looks, since the blocks that are left have the multiprocessor to themselves.".into(),
            ),
        };
        (title.into(), text)
    }

    fn question() -> String {
        format!(
            "Each thread now has all {} leaves, with one tree to a block. There are no barriers at all. Why is it so slow, and what mends it?",
            LONE_THREAD.0
        )
    }

    fn answer() -> String {
        let [slow, fast] = [LONE_THREAD, FULL_WARP].map(measured);
        format!(
            "The block was a single thread, so {} of its warp's {WARP} lanes were idle all the time. With {} trees in a block, every lane has a tree of its own, and the rate goes from {slow} of the best to {fast}.",
            WARP - 1,
            FULL_WARP.1
        )
    }

    fn enter(&mut self, scene: Scene) {
        self.set_shape(match scene {
            Scene::Levels | Scene::Warps => NAIVE,
            Scene::Stretch => STRETCHED,
            Scene::Trees => SIDE_BY_SIDE,
            Scene::Both => BOTH,
            Scene::Tail => self.longest_tail(),
        });
    }

    fn set_question(&mut self) {
        self.set_shape(LONE_THREAD);
    }

    fn set_answer(&mut self) {
        self.set_shape(FULL_WARP);
    }

    fn seconds(_: Scene) -> f32 {
        1.5
    }

    fn controls(&mut self, ui: &mut Ui, _: Scene) -> bool {
        controls::slider_among(ui, "Leaves to a thread", &mut self.stretch, &STRETCHES)
            | controls::slider_among(ui, "Trees to a block", &mut self.trees, &TREES)
    }

    fn draw(&mut self, stage: &mut Stage, scene: Scene) {
        let block = Block::new(self.shape().0, self.shape().1);
        if block.threads > MAX_THREADS {
            let text = format!(
                "That block would have {} threads, and a GPU allows 1,024",
                HumanCount(block.threads.into())
            );
            return stage.headline(pos2(500.0, 180.0), Align2::CENTER_CENTER, Ink::Caution, &text);
        }
        let point = self.recorded();
        match point.filter(|_| scene == Scene::Tail).and_then(|point| self.model.waves(point)) {
            Some(waves) => self.draw_waves(stage, waves),
            None => self.draw_lanes(stage, &block, scene != Scene::Levels),
        }
        let Some(point) = point else {
            return stage.headline(
                pos2(730.0, 40.0),
                Align2::LEFT_CENTER,
                Ink::Weak,
                "This shape was not timed",
            );
        };
        self.draw_rate(stage, point);
        if scene != Scene::Levels {
            self.draw_why(stage, point);
        }
    }
}
