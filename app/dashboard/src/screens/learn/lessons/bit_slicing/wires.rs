//! Where Spongent's bits go.

use egui::{Align2, Rect, pos2, vec2};
use hashgrove_core::lesson::spongent::{
    Round, STATE_BITS, State, absorbed, destination, nibble, register_of, rounds,
};

use crate::screens::learn::stage::{BLUE, GREEN, Look, ORANGE, Stage, rect};
use crate::theme::Ink;
use crate::widgets::counted;

const PITCH: f32 = 7.2;

/// Bit 0 is on the left.
fn place(bit: usize, top: f32, height: f32) -> Rect {
    rect(10.0 + PITCH * bit as f32, top, PITCH - 1.2, height)
}

/// The bit that is `marked` has another colour.
fn draw_state(stage: &Stage, state: &State, (top, height): (f32, f32), marked: Option<usize>) {
    for (bit, &is_set) in state.iter().enumerate() {
        stage.patch(
            place(bit, top, height),
            is_set.then_some(if marked == Some(bit) { ORANGE } else { BLUE }),
        );
    }
}

/// Frames a column of bits.
fn frame(stage: &Stage, column: Rect) {
    let around = column.expand(1.5);
    let corners = [
        around.left_top(),
        around.right_top(),
        around.right_bottom(),
        around.left_bottom(),
        around.left_top(),
    ];
    corners.array_windows().for_each(|side| stage.line(*side, 1.5, ORANGE));
}

fn draw_wire(stage: &Stage, bit: usize, (from, to): (f32, f32), width: f32, ink: Ink) {
    stage.line([place(bit, from, 0.0).center(), place(destination(bit), to, 0.0).center()], width, ink);
}

/// The `round` counts from 1.
pub fn draw_round(stage: &Stage, byte: u8, round: usize) {
    let Round { input, substituted, moved } = &rounds(absorbed(byte))[round - 1];
    stage.label(
        10.0,
        10.0,
        Ink::Plain,
        "The state, with the round's counter added, and what the S-boxes make of it",
    );
    draw_state(stage, input, (26.0, 22.0), None);
    for index in 0..STATE_BITS / 4 {
        let s_box = place(4 * index, 54.0, 26.0).union(place(4 * index + 3, 54.0, 26.0));
        stage.cell(s_box, Look::Outlined(GREEN), &format!("{:x}", nibble(substituted, index)));
    }
    draw_state(stage, substituted, (86.0, 22.0), None);
    for (bit, &is_set) in substituted.iter().enumerate().take(stage.shown(STATE_BITS)) {
        draw_wire(stage, bit, (110.0, 308.0), 0.7, if is_set { BLUE } else { Ink::Weak });
    }
    draw_state(stage, moved, (310.0, 22.0), None);
    stage.label(10.0, 348.0, Ink::Plain, "After the bit permutation. Blue is 1.");
    let ones = moved.iter().filter(|is_set| **is_set).count();
    stage.verdict(Ink::Plain, &format!("After round {round}, {ones} of the {STATE_BITS} bits are 1"));
}

pub fn draw_move(stage: &Stage, byte: u8, round: usize, bit: usize) {
    const WORD_BITS: usize = 32;
    let (Round { substituted, moved, .. }, to) = (&rounds(absorbed(byte))[round - 1], destination(bit));
    (0..STATE_BITS).for_each(|other| draw_wire(stage, other, (62.0, 298.0), 0.4, Ink::Weak));
    draw_wire(stage, bit, (62.0, 298.0), 3.0, ORANGE);
    for (state, top, marked, bracket) in [(substituted, 38.0, bit, 30.0), (moved, 300.0, to, 330.0)] {
        draw_state(stage, state, (top, 22.0), Some(marked));
        frame(stage, place(marked, top, 22.0));
        for first in (0..STATE_BITS).step_by(WORD_BITS) {
            let word = place(first, bracket, 0.0)
                .union(place((first + WORD_BITS).min(STATE_BITS) - 1, bracket, 0.0))
                .shrink2(vec2(2.0, 0.0));
            stage.line([word.left_top(), word.right_top()], 2.0, Ink::Plain);
            stage.note(
                word.center() + vec2(0.0, if top < 100.0 { -12.0 } else { 12.0 }),
                Ink::Weak,
                format!("word {}", first / WORD_BITS),
            );
        }
    }
    let [from_word, to_word] = [bit, to].map(|own| own / WORD_BITS);
    stage.verdict(ORANGE, &format!("Bit {bit} goes to place {to}: mask it out of word {from_word}, shift it, and OR it into word {to_word}"));
}

/// A row is a state, and a column a register.
pub fn draw_slices(stage: &Stage, first_byte: u8, states: usize, bit: usize) {
    /// A round by which the states look unlike each other.
    const ROUND: usize = 12;
    let pitch = (300.0 / states as f32).min(30.0);
    for row in 0..states {
        let state = rounds(absorbed(first_byte.wrapping_add(row as u8)))[ROUND].input;
        draw_state(stage, &state, (34.0 + pitch * row as f32, pitch - 1.5), Some(bit));
    }
    let column = place(bit, 34.0, pitch * states as f32 - 1.5);
    frame(stage, column);
    stage.note(pos2(column.center().x.clamp(45.0, 955.0), 18.0), ORANGE, format!("register {bit}"));
    stage.label(10.0, column.bottom() + 18.0, Ink::Weak, "Each row is a state, and each column a register.");
    let each = STATE_BITS as f64 / states as f64;
    stage.verdict(
        GREEN,
        &format!("{STATE_BITS} moves a round serve {}: {each:.1} for each", counted(states, "state")),
    );
}

/// The registers that the first S-boxes read, after so many `rounds`.
pub fn draw_names(stage: &Stage, rounds: usize) {
    const S_BOXES: usize = 4;
    stage.label(10.0, 12.0, Ink::Plain, format!("The {STATE_BITS} registers, which stay where they are"));
    (0..STATE_BITS).for_each(|register| stage.patch(place(register, 30.0, 34.0), None));
    for bit in 0..4 * S_BOXES {
        let (register, ink) = (register_of(bit, rounds), Ink::Series(bit / 4));
        let name = rect(22.0 + 56.0 * bit as f32 + 20.0 * (bit / 4) as f32, 230.0, 52.0, 36.0);
        stage.patch(place(register, 30.0, 34.0), Some(ink));
        stage.line([place(register, 30.0, 34.0).center_bottom(), name.center_top()], 1.2, ink);
        stage.cell(name, Look::Outlined(ink), &format!("r{register}"));
        stage.note(name.center_bottom() + vec2(0.0, 13.0), Ink::Weak, format!("bit {bit}"));
        if bit % 4 == 2 {
            stage.text(
                name.left_bottom() + vec2(0.0, 40.0),
                Align2::CENTER_CENTER,
                15.0,
                ink,
                format!("S-box {}", bit / 4),
            );
        }
    }
    let names = Vec::from_iter((0..4).map(|bit| format!("r{}", register_of(bit, rounds)))).join(", ");
    stage.verdict(GREEN, &format!("After {} and no moves, S-box 0 reads {names}", counted(rounds, "round")));
}
