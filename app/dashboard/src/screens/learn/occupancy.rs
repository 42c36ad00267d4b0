//! Lesson 6: occupancy, banks, and the search through both.

use egui::{Align2, Slider, Ui, pos2, vec2};
use hashgrove_core::lesson::banks::{padding_period, turns};
use hashgrove_tuner::Race;
use hashgrove_tuner::occupancy::{Multiprocessor, Resource};
use indicatif::HumanCount;

use super::lesson::Lesson;
use super::stage::{BLUE, GREEN, Look, ORANGE, Stage, rect};
use super::{RECORDING, banks, controls, race};
use crate::theme::Ink;
use crate::widgets::counted;

pub struct Occupancy {
    threads: u32,
    registers: u32,
    shared_kib: u32,
    node_bytes: usize,
    is_padded: bool,
    race: Race,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scene {
    Fill,
    Registers,
    Memory,
    Collide,
    Pad,
    Race,
}

impl Default for Occupancy {
    fn default() -> Self {
        let race = Race::new(&RECORDING).expect("a test runs it");
        Self { threads: 128, registers: 32, shared_kib: 2, node_bytes: 16, is_padded: false, race }
    }
}

impl Occupancy {
    fn draw_multiprocessor(&self, stage: &Stage, room: Multiprocessor) {
        let shared_bytes = self.shared_kib << 10;
        let occupancy = room.occupancy(self.threads, self.registers, shared_bytes);
        let (limits, shares) = (
            room.limits(self.threads, self.registers, shared_bytes),
            room.shares(self.threads, self.registers, shared_bytes),
        );
        let (threads, registers, kib) = (self.threads, self.registers, self.shared_kib);
        let block =
            format!("{threads} threads with {registers} registers each, and {kib} KiB of shared memory");
        stage.label(
            0.0,
            12.0,
            Ink::Weak,
            format!("What one multiprocessor of an H100 has. A box is one block's part: {block}."),
        );
        for (row, ((fit, resource), share)) in limits.into_iter().zip(shares).enumerate() {
            let name = match resource {
                Resource::Warps => format!("{} warps", room.warps),
                Resource::Blocks => format!("{} blocks", room.blocks),
                Resource::Registers => format!("{} registers", HumanCount(room.registers.into())),
                Resource::SharedMemory => format!("{} KiB shared memory", room.shared_bytes >> 10),
            };
            let (bar, ink) = (
                rect(180.0, 48.0 + 72.0 * row as f32, 680.0, 48.0),
                if fit == occupancy.blocks { ORANGE } else { BLUE },
            );
            stage.text(bar.left_center() - vec2(12.0, 0.0), Align2::RIGHT_CENTER, 15.0, Ink::Plain, name);
            stage.cell(bar, Look::Quiet, "");
            let width = share as f32 * bar.width();
            for block in 0..stage.shown(occupancy.blocks as usize) {
                stage.cell(
                    rect(bar.left() + width * block as f32 + 0.5, bar.top() + 3.0, width - 1.0, 42.0),
                    Look::Solid(ink),
                    "",
                );
            }
            stage.label(
                bar.right() + 12.0,
                bar.center().y,
                if ink == ORANGE { ink } else { Ink::Weak },
                format!("room for {fit}"),
            );
        }
        let (ink, verdict) = match occupancy.blocks {
            0 => (Ink::Danger, format!("Not even one block fits, for lack of {}", occupancy.limited_by)),
            blocks => (
                GREEN,
                format!(
                    "Occupancy is {:.0}%: {}, limited by {}",
                    100.0 * occupancy.share,
                    counted(blocks as usize, "block"),
                    occupancy.limited_by
                ),
            ),
        };
        stage.headline(pos2(500.0, 364.0), Align2::CENTER_CENTER, ink, &verdict);
    }
}

impl Lesson for Occupancy {
    type Scene = Scene;

    const TRY_THIS: (&str, &str, Scene) = (
        "Keep 128 threads, and go from 64 registers to 65, and then on to 72. Why does the first extra register cost a whole block, and the next seven nothing?",
        "At 64, eight blocks use every register there is. Registers are handed out eight to a thread at a time, so 65 takes as much room as 72, and seven blocks fit. Speed moves in such steps, which is why kernels are tuned by measuring.",
        Scene::Registers,
    );

    fn scenes(&self) -> Vec<Scene> {
        use Scene::*;
        vec![Fill, Registers, Memory, Collide, Pad, Race]
    }

    fn words(&self, scene: Scene) -> (String, String) {
        let [plain, padded] = [false, true].map(|is_padded| turns(self.node_bytes, is_padded));
        let (title, text) = match scene {
            Scene::Fill => ("Fill a multiprocessor", "A GPU is made of multiprocessors. Each holds several blocks, so that when one warp has to wait, another can run. Blocks are added until something runs out. The share of the places for warps that is then in use is called occupancy.".into()),
            Scene::Registers => ("Registers", "A thread keeps its working values in registers, and a hash needs many. They all come from one pool, so the more that each thread takes, the fewer blocks fit. Move the slider, and see what runs out first.".into()),
            Scene::Memory => ("Shared memory", "The threads of a block pass hashes to each other through shared memory, which is a pool too. A block that asks for much of it keeps others out. Only the scarcest of the four matters.".into()),
            Scene::Collide => ("Banks", format!("Shared memory is dealt out among 32 banks, four bytes at a time, and a bank serves one lane a turn. Here lane 0 reads the start of hash 0, lane 1 of hash 1, and so on. Hashes of {} bytes start in only {} of the banks.", self.node_bytes, 32 / plain)),
            Scene::Pad => ("Padding parts them", format!("Leave four bytes empty after every {}, which is where the pattern starts again. What follows lies one bank further on, so lanes that met in a bank are moved apart. For a little more memory, the turns go from {plain} to {padded}. Try the other sizes.", padding_period(self.node_bytes))),
            Scene::Race => ("Searching for the best", "All this pulls in different directions, so the best settings are found by timing them. One search times them all. The other skips what the model says cannot win, and climbs towards faster neighbours. Both get the same recorded timings.".into()),
        };
        (title.into(), text)
    }

    fn seconds(scene: Scene) -> f32 {
        if scene == Scene::Race { 12.0 } else { 0.8 }
    }

    fn enter(&mut self, scene: Scene) {
        (self.threads, self.is_padded) = (128, scene == Scene::Pad);
        (self.registers, self.shared_kib) = match scene {
            Scene::Registers => (64, 2),
            Scene::Memory => (64, 40),
            _ => (32, 2),
        };
    }

    fn controls(&mut self, ui: &mut Ui, scene: Scene) -> bool {
        match scene {
            Scene::Race => ui.button("Race again").clicked(),
            Scene::Collide | Scene::Pad => {
                ui.weak("Size of a hash");
                controls::one_of(
                    ui,
                    &mut self.node_bytes,
                    &[(16, "16 bytes"), (24, "24 bytes"), (32, "32 bytes")],
                ) | ui.checkbox(&mut self.is_padded, "Padding").changed()
            }
            _ => {
                ui.spacing_mut().slider_width = 80.0;
                controls::labelled(ui, "Threads", Slider::new(&mut self.threads, 32..=1024).step_by(32.0))
                    | controls::slider(ui, "Registers", &mut self.registers, 16..=255)
                    | controls::slider(ui, "Shared KiB", &mut self.shared_kib, 0..=48)
            }
        }
    }

    fn draw(&mut self, stage: &mut Stage, scene: Scene) {
        match scene {
            Scene::Race => race::draw(stage, &self.race),
            Scene::Collide | Scene::Pad => banks::draw(stage, self.node_bytes, self.is_padded),
            _ => self.draw_multiprocessor(
                stage,
                RECORDING.header.workload.multiprocessor.expect("CUDA reports it"),
            ),
        }
    }
}
