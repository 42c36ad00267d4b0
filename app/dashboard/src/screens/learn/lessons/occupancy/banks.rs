//! The queues at shared memory's banks.

use egui::{Align2, pos2};
use hashgrove_core::lesson::banks::{BANKS, queues, turns};

use crate::screens::learn::stage::{BLUE, GREEN, Look, ORANGE, Stage, rect};
use crate::theme::Ink;
use crate::widgets::counted;

pub fn draw(stage: &Stage, node_bytes: usize, is_padded: bool) {
    let (arrived, turns) = (stage.shown(BANKS), turns(node_bytes, is_padded));
    let place =
        |bank: usize, row: usize| rect(70.0 + 29.0 * bank as f32, 290.0 - 32.0 * row as f32, 26.0, 28.0);
    stage.label(0.0, place(0, 0).center().y + 4.0, Ink::Plain, "bank");
    (1..=turns)
        .for_each(|turn| stage.label(0.0, place(0, turn).center().y, Ink::Weak, format!("turn {turn}")));
    for (bank, lanes) in queues(node_bytes, is_padded).iter().enumerate() {
        stage.cell(place(bank, 0).translate([0.0, 4.0].into()), Look::Quiet, &bank.to_string());
        for (ahead, lane) in lanes.iter().enumerate().filter(|(_, lane)| **lane < arrived) {
            stage.cell(
                place(bank, ahead + 1),
                if ahead == 0 { Look::Solid(BLUE) } else { Look::Outlined(ORANGE) },
                &lane.to_string(),
            );
        }
    }
    stage.legend(
        70.0,
        12.0,
        &[
            (Look::Solid(BLUE), "a lane that is served at once"),
            (Look::Outlined(ORANGE), "a lane that waits"),
        ],
    );
    let verdict = format!("The warp's 32 reads take {}", counted(turns, "turn"));
    stage.headline(
        pos2(500.0, 364.0),
        Align2::CENTER_CENTER,
        if turns == 1 { GREEN } else { ORANGE },
        &verdict,
    );
}
