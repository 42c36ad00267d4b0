//! The blocks that fit in one multiprocessor.

use egui::{Align2, pos2, vec2};
use hashgrove_tuner::occupancy::{Multiprocessor, Resource};
use indicatif::HumanCount;

use crate::screens::learn::recordings::{self, SHAPES};
use crate::screens::learn::stage::{BLUE, GREEN, Look, ORANGE, Stage, rect};
use crate::theme::Ink;
use crate::widgets::counted;

/// What a block asks for.
#[derive(Clone, Copy)]
pub struct Needs {
    pub threads: u32,
    pub registers: u32,
    pub shared_kib: u32,
}

/// One of the recorded card's.
pub fn recorded() -> Multiprocessor {
    SHAPES.header.workload.multiprocessor.expect("CUDA reports it")
}

pub fn draw(stage: &Stage, Needs { threads, registers, shared_kib: kib }: Needs) {
    let (room, card) = (recorded(), recordings::card(&SHAPES));
    let shared_bytes = kib << 10;
    let occupancy = room.occupancy(threads, registers, shared_bytes);
    let (limits, shares) =
        (room.limits(threads, registers, shared_bytes), room.shares(threads, registers, shared_bytes));
    let block = format!("{threads} threads with {registers} registers each, and {kib} KiB of shared memory");
    stage.label(
        0.0,
        12.0,
        Ink::Weak,
        format!("What one multiprocessor of an {card} has. A box is one block's part: {block}."),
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
