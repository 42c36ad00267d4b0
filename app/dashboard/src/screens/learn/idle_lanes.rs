//! Lesson 5: why GPUs idle on trees. It follows figure 2 of the MARS paper.

use egui::{Align2, Ui, pos2, vec2};
use hashgrove_core::gpu::WARP;
use hashgrove_core::lesson::lanes::Block;
use hashgrove_core::text::rate;
use hashgrove_tuner::occupancy::tail;
use hashgrove_tuner::{Config, Point};
use indicatif::HumanCount;

use super::lesson::Lesson;
use super::stage::{BLUE, GREEN, Look, ORANGE, Stage, rect};
use super::{RECORDING, controls};
use crate::theme::Ink;
use crate::widgets::counted;

const STRETCHES: [u32; 7] = [1, 2, 4, 8, 16, 32, 64];
const TREES: [u32; 12] = [1, 2, 3, 4, 6, 8, 11, 16, 32, 64, 128, 256];
const MAX_THREADS: u32 = 1024;

/// The place of each slider's value.
#[derive(Default)]
pub struct IdleLanes {
    stretch: usize,
    trees: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scene {
    Levels,
    Warps,
    Stretch,
    Trees,
    Tail,
}

impl IdleLanes {
    fn shape(&self) -> (u32, u32) {
        (STRETCHES[self.stretch], TREES[self.trees])
    }

    fn recorded(&self) -> Option<&'static Point> {
        let (stretch, trees) = self.shape();
        let knobs = [("fors.stretch", stretch), ("fors.trees", trees), ("fors.grid", 0)];
        RECORDING.point(0, &Config::from_iter(knobs.map(|(name, value)| (name.into(), value))))
    }

    /// The blocks of the recorded launch, and how many of them the card runs at once.
    fn waves(&self) -> Option<(u32, u32)> {
        let kernel = self.recorded()?.kernels.first()?;
        Some((kernel.blocks, kernel.occupancy?.blocks * RECORDING.header.workload.multiprocessors as u32))
            .filter(|waves| waves.1 > 0)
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

    fn draw_waves(&self, stage: &Stage, (blocks, at_once): (u32, u32)) {
        const MAX_DRAWN: u32 = 8;
        let waves = blocks.div_ceil(at_once);
        let first = waves.saturating_sub(MAX_DRAWN);
        let title = format!(
            "{} blocks, of which the card runs {} at once",
            HumanCount(blocks.into()),
            HumanCount(at_once.into())
        );
        stage.label(110.0, 12.0, Ink::Plain, title);
        for wave in (first..waves).take(stage.shown((waves - first) as usize)) {
            let row = rect(110.0, 36.0 + 38.0 * (wave - first) as f32, 560.0, 30.0);
            let share = (blocks - wave * at_once).min(at_once) as f32 / at_once as f32;
            stage.cell(row, Look::Outlined(ORANGE), "");
            stage.cell(row.with_max_x(row.left() + share * row.width()), Look::Solid(BLUE), "");
            stage.text(
                row.left_center() - vec2(10.0, 0.0),
                Align2::RIGHT_CENTER,
                14.0,
                Ink::Plain,
                format!("wave {}", wave + 1),
            );
        }
        stage.legend(
            110.0,
            378.0,
            &[(Look::Solid(BLUE), "blocks at work"), (Look::Outlined(ORANGE), "room that is left empty")],
        );
    }

    fn draw_figures(&self, stage: &Stage, block: &Block, scene: Scene) {
        let percent = |share: f64| format!("{:.0}%", 100.0 * share);
        let rows = [
            ("Idle lanes", percent(block.idle_share)),
            ("Barriers", block.barriers().to_string()),
            ("Shared memory", format!("{} B", HumanCount(block.shared_bytes.into()))),
            (
                "Tail",
                self.waves().map_or("none".into(), |(blocks, at_once)| percent(tail(blocks, at_once.into()))),
            ),
        ];
        // None is shown before its step has explained it.
        let explained = match scene {
            Scene::Levels => 0,
            Scene::Tail => 4,
            _ => 3,
        };
        stage.label(730.0, 12.0, Ink::Weak, if explained > 0 { "By the tuner's model" } else { "" });
        for (row, (name, value)) in rows[..explained].iter().enumerate() {
            let y = 48.0 + 36.0 * row as f32;
            stage.label(730.0, y, Ink::Plain, name);
            stage.headline(pos2(995.0, y), Align2::RIGHT_CENTER, Ink::Plain, value);
        }
        stage.label(730.0, 222.0, Ink::Weak, "From a recording of an H100 GPU");
        let (Some(own), Some((_, best))) = (self.recorded().and_then(Point::measure), RECORDING.best(0))
        else {
            return stage.headline(
                pos2(730.0, 256.0),
                Align2::LEFT_CENTER,
                Ink::Weak,
                "This shape was not timed",
            );
        };
        let (bar, share) = (rect(730.0, 280.0, 265.0, 24.0), own.per_second / best.per_second);
        stage.headline(
            pos2(730.0, 256.0),
            Align2::LEFT_CENTER,
            GREEN,
            &format!("{} FORS keys a second", rate(own.per_second)),
        );
        stage.cell(bar, Look::Quiet, "");
        stage.cell(bar.with_max_x(bar.left() + share as f32 * bar.width()), Look::Solid(GREEN), "");
        stage.label(730.0, 322.0, Ink::Plain, format!("{} of the best shape's rate", percent(share)));
        stage.label(730.0, 346.0, Ink::Weak, "timed without checks");
    }
}

impl Lesson for IdleLanes {
    type Scene = Scene;

    const TRY_THIS: (&str, &str, Scene) = (
        "Give each thread all 64 leaves, with one tree to a block. There are no barriers at all. Why is it so slow, and what mends it?",
        "The block is then a single thread, so 31 of its warp's 32 lanes are idle all the time. Put 32 trees or more in a block, and every lane has a tree of its own. The two sliders only pay together.",
        Scene::Trees,
    );

    fn scenes(&self) -> Vec<Scene> {
        vec![Scene::Levels, Scene::Warps, Scene::Stretch, Scene::Trees, Scene::Tail]
    }

    fn words(&self, scene: Scene) -> (String, String) {
        let (title, text) = match scene {
            Scene::Levels => (
                "Each level has half the work",
                "A GPU runs thousands of threads, in teams called blocks. Here it builds the FORS keys of lesson 3, whose trees have 64 leaves, with a thread to each leaf. Every level has half as many hashes as the last, so ever more threads have nothing to do.",
            ),
            Scene::Warps => (
                "Warps and barriers",
                "Threads run in step, 32 at a time: a warp, of 32 lanes. A warp with one busy lane takes as long as a full one. And a level needs the one before it, so the whole block meets at a barrier, drawn as a line, and passes hashes through shared memory.",
            ),
            Scene::Stretch => (
                "Load stretching",
                "Let each thread build a small subtree alone, and only then join the others. That saves barriers and shared memory. But a tree now needs so few threads that they do not fill a warp, and the idle share gets worse.",
            ),
            Scene::Trees => (
                "Several trees to a block",
                "So put several trees side by side. Their threads fill the warps, and so do their upper levels. Move both sliders, and compare the model with what was measured for that very shape.",
            ),
            Scene::Tail => (
                "The tail",
                "The card has room for only so many blocks, so it runs them in waves, and the last wave is seldom full. That waste is the tail. Blocks that do more are fewer, so their tail is a larger share. In this recording, two batches ran side by side and could fill each other's tails.",
            ),
        };
        (title.into(), text.into())
    }

    fn enter(&mut self, scene: Scene) {
        (self.stretch, self.trees) = match scene {
            Scene::Levels | Scene::Warps => (0, 0),
            Scene::Stretch => (3, 0),
            Scene::Trees => (3, 7),
            Scene::Tail => (6, 10),
        };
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
        match self.waves().filter(|_| scene == Scene::Tail) {
            Some(waves) => self.draw_waves(stage, waves),
            None => self.draw_lanes(stage, &block, scene != Scene::Levels),
        }
        self.draw_figures(stage, &block, scene);
    }
}
