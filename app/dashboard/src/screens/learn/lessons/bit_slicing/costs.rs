//! What a round costs, sliced and plain.

use egui::{Align2, pos2, vec2};
use hashgrove_assets::figures::{SHA3_GGM, SHA3_GGM_PUBLISHED, SPONGENT_GGM, SPONGENT_GGM_PUBLISHED};
use hashgrove_core::lesson::spongent::{GATES_IN_A_ROUND, Gate, S_BOX, STATE_BITS, gates};
use hashgrove_core::text::rate;

use crate::screens::learn::chart::{self, Bar};
use crate::screens::learn::stage::{BLUE, GREEN, Look, ORANGE, Stage, rect};
use crate::theme::Ink;

/// The lookups and the moves of one state's round.
pub const PLAIN_OPERATIONS: usize = STATE_BITS / 4 + STATE_BITS;

fn look_of(is_set: bool, ink: Ink) -> Look {
    if is_set { Look::Solid(ink) } else { Look::Outlined(ink) }
}

pub fn draw_gates(stage: &Stage, input: u8) {
    stage.label(10.0, 22.0, Ink::Weak, "The table");
    for (index, output) in (0..).zip(S_BOX) {
        let place = rect(110.0 + 55.0 * f32::from(index), 6.0, 51.0, 32.0);
        stage.cell(place, if index == input { Look::Solid(GREEN) } else { Look::Quiet }, &output.to_string());
        stage.note(place.center_bottom() + vec2(0.0, 11.0), Ink::Weak, index);
    }
    let draw_bit = |x: f32, top: f32, name: &str, is_set: bool, ink| {
        stage.text(pos2(x - 10.0, top + 16.0), Align2::RIGHT_CENTER, 17.0, Ink::Plain, name);
        stage.cell(rect(x, top, 36.0, 32.0), look_of(is_set, ink), &u8::from(is_set).to_string());
    };
    (0..4_u8).for_each(|bit| {
        draw_bit(200.0, 130.0 + 40.0 * f32::from(bit), &format!("x{bit}"), input >> bit & 1 == 1, BLUE)
    });
    stage.arrow(pos2(270.0, 206.0), pos2(370.0, 206.0), Ink::Weak);
    let mut output = 0;
    for (row, Gate { name, formula, value }) in gates(input).into_iter().enumerate() {
        let (top, place) =
            (76.0 + 40.0 * row as f32, name.strip_prefix('y').and_then(|place| place.parse::<u8>().ok()));
        output |= place.map_or(0, |place| u8::from(value) << place);
        draw_bit(440.0, top, name, value, if place.is_some() { GREEN } else { ORANGE });
        stage.text(pos2(496.0, top + 16.0), Align2::LEFT_CENTER, 17.0, Ink::Plain, formula);
    }
    let in_table = S_BOX[usize::from(input)];
    stage.verdict(
        GREEN,
        &format!("y3 to y0 are {output:04b}, which is {output}. The table has {in_table} for {input}."),
    );
}

pub fn draw_counts(stage: &Stage, states: usize) {
    let bar = |name, value: f64, ink| Bar { name, value, text: format!("{value:.1}"), ink };
    let (plain, sliced) = (PLAIN_OPERATIONS as f64, GATES_IN_A_ROUND as f64 / states as f64);
    let bars = vec![bar("plain: lookups, moves", plain, ORANGE), bar("sliced: gates", sliced, GREEN)];
    chart::bars(stage, rect(20.0, 100.0, 980.0, 200.0), &[("Operations in a round, for each state", bars)]);
    match plain / sliced {
        gain if gain > 1.0 => stage.verdict(GREEN, &format!("The plain way takes {gain:.1} times as many")),
        gain => stage.verdict(ORANGE, &format!("Slicing takes {:.1} times as many", 1.0 / gain)),
    }
}

pub fn draw_rates(stage: &Stage, is_beside_sha3: bool) {
    let group = |rates: [f64; 2], text: fn(f64) -> String| {
        let programs = [("published, GTX 1080 Ti", ORANGE), ("hashgrove, H200", GREEN)];
        programs
            .into_iter()
            .zip(rates)
            .map(|((name, ink), value)| Bar { name, value, text: text(value), ink })
            .collect()
    };
    let spongent = [SPONGENT_GGM_PUBLISHED.value, SPONGENT_GGM.value];
    let sha3 = [SHA3_GGM_PUBLISHED.value, SHA3_GGM.value];
    let groups = match is_beside_sha3 {
        true => vec![(
            "Spongent's rate, as a share of SHA-3's in the same program on the same card",
            group([0, 1].map(|at| spongent[at] / sha3[at]), |share| format!("{:.1}%", 100.0 * share)),
        )],
        false => vec![
            ("Leaves of a GGM tree a second, with Spongent", group(spongent, rate)),
            ("The same with SHA-3", group(sha3, rate)),
        ],
    };
    chart::bars(stage, rect(20.0, 50.0, 980.0, 320.0), &groups);
}
