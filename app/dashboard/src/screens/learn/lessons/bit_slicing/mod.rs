//! Bit-slicing: Spongent's bit permutation, from an operation for each bit to none.

mod costs;
mod wires;

use egui::Ui;
use hashgrove_assets::figures::{SHA3_GGM, SHA3_GGM_PUBLISHED, SPONGENT_GGM, SPONGENT_GGM_PUBLISHED};
use hashgrove_core::lesson::spongent::{
    GATES, GATES_IN_A_ROUND, MAX_STATES, ROUNDS, STATE_BITS, destination,
};

use self::costs::PLAIN_OPERATIONS;
use crate::screens::learn::controls;
use crate::screens::learn::lesson::{Lesson, large};
use crate::screens::learn::stage::Stage;

pub struct BitSlicing {
    byte: u8,
    round: usize,
    bit: usize,
    states: usize,
    /// The rounds after which the registers' names are shown.
    renamings: usize,
    nibble: u8,
    is_beside_sha3: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scene {
    Round,
    Moves,
    Slice,
    Rename,
    Gates,
    Count,
    Measured,
}

impl Default for BitSlicing {
    fn default() -> Self {
        Self { byte: b'a', round: 1, bit: 5, states: 4, renamings: 1, nibble: 6, is_beside_sha3: false }
    }
}

/// The fewest states for which slicing takes fewer operations.
fn break_even() -> usize {
    GATES_IN_A_ROUND / PLAIN_OPERATIONS + 1
}

impl Lesson for BitSlicing {
    type Scene = Scene;

    const EXERCISE: Scene = Scene::Count;

    const SOURCES: &[(&str, &str)] = &[
        (
            "Bogdanov and others, Spongent: A Lightweight Hash Function (CHES 2011)",
            "The hash, designed for the smallest chips.",
        ),
        ("Biham, A Fast New DES Implementation in Software (FSE 1997)", "Bit-slicing."),
        (
            "Manoj, Sui and Neelakanta, GPU-Accelerated GGM Tree Construction",
            "The GTX 1080 Ti's rates. Its Spongent has another S-box and bit order, and as many moves.",
        ),
        ("docs/speed.md, in hashgrove's manual", "The H200's rates, with their commands."),
    ];

    fn scenes(&self) -> Vec<Scene> {
        use Scene::*;
        vec![Round, Moves, Slice, Rename, Gates, Count, Measured]
    }

    fn words(&self, scene: Scene) -> (String, String) {
        let (title, text) = match scene {
            Scene::Round => ("A hash made for wires", format!("Spongent has a state of {STATE_BITS} bits. A round adds a counter, replaces each four bits from a table called the S-box, and then moves the bits to new places. On a chip that last step is free: it is only how the wires run. Go through the {ROUNDS} rounds.")),
            Scene::Moves => ("Wires are dear in software", format!("A processor holds the bits packed in words. Neighbours go {} places apart, so the plain way takes each bit out and puts it in by itself. That is {STATE_BITS} moves a round, or {} for one permutation. Follow a bit.", destination(1), large((STATE_BITS * ROUNDS) as f64))),
            Scene::Slice => ("Turn the states on their side", format!("A tree has many states to hash. So give each bit a register of its own, and let that register hold the same bit of up to {MAX_STATES} states. This is bit-slicing. One move of a register now moves that bit in all of them.")),
            Scene::Rename => ("Then do not move them", "To move a whole register is only to call it by another name. The program can leave each value where it is, and read the right register in the next round. The compiler works out the names, so at run time the permutation takes no operation at all.".into()),
            Scene::Gates => ("The S-box becomes a circuit", format!("The price: four bits of a state now lie in four registers, and can no longer index a table. So the S-box is computed, by {GATES} gates of up to three inputs. On an NVIDIA GPU each is one instruction, for all {MAX_STATES} states. Check it against the table.")),
            Scene::Count => ("Count the operations", format!("The plain way takes {} lookups and {STATE_BITS} moves a round for each state, even if a move were one instruction. The sliced way takes {GATES_IN_A_ROUND} gates, however many states share the registers.", STATE_BITS / 4)),
            Scene::Measured => {
                let whole = SPONGENT_GGM.value / SPONGENT_GGM_PUBLISHED.value;
                let card = SHA3_GGM.value / SHA3_GGM_PUBLISHED.value;
                ("What it measured", format!("Our sliced kernel is {whole:.0} times as fast as a published plain one. But that ran on an older card, so it is no fair race. With SHA-3, which neither slices, our program and card are {card:.0} times as fast. That leaves roughly {:.0} times for slicing.", whole / card))
            }
        };
        (title.into(), text)
    }

    fn question() -> String {
        "With a single state, slicing takes more operations than the plain way. How many states does it need, to take fewer?".into()
    }

    fn answer() -> String {
        let (states, best) = (break_even(), (PLAIN_OPERATIONS * MAX_STATES) as f64 / GATES_IN_A_ROUND as f64);
        format!(
            "Just {states}: that is {} gates for each, against {PLAIN_OPERATIONS} operations. With all {MAX_STATES} it takes {best:.0} times fewer. So slicing is for batches: it does nothing for one long message, whose blocks wait for each other.",
            GATES_IN_A_ROUND / states
        )
    }

    fn enter(&mut self, scene: Scene) {
        self.states = if scene == Scene::Count { MAX_STATES } else { 4 };
    }

    fn set_question(&mut self) {
        self.states = 1;
    }

    fn set_answer(&mut self) {
        self.states = break_even();
    }

    fn seconds(_: Scene) -> f32 {
        1.5
    }

    fn controls(&mut self, ui: &mut Ui, scene: Scene) -> bool {
        match scene {
            Scene::Round => {
                controls::slider(ui, "Round", &mut self.round, 1..=ROUNDS)
                    | controls::slider(ui, "First byte hashed", &mut self.byte, 0..=255)
            }
            Scene::Moves => controls::slider(ui, "Bit", &mut self.bit, 0..=STATE_BITS - 1),
            Scene::Slice => {
                controls::slider(ui, "States", &mut self.states, 1..=MAX_STATES)
                    | controls::slider(ui, "Bit", &mut self.bit, 0..=STATE_BITS - 1)
            }
            Scene::Rename => controls::slider(ui, "Rounds", &mut self.renamings, 0..=ROUNDS),
            Scene::Gates => controls::slider(ui, "Input", &mut self.nibble, 0..=15),
            Scene::Count => controls::slider(ui, "States", &mut self.states, 1..=MAX_STATES),
            Scene::Measured => {
                ui.checkbox(&mut self.is_beside_sha3, "As a share of the same program's SHA-3").changed()
            }
        }
    }

    fn draw(&mut self, stage: &mut Stage, scene: Scene) {
        match scene {
            Scene::Round => wires::draw_round(stage, self.byte, self.round),
            Scene::Moves => wires::draw_move(stage, self.byte, self.round, self.bit),
            Scene::Slice => wires::draw_slices(stage, self.byte, self.states, self.bit),
            Scene::Rename => wires::draw_names(stage, self.renamings),
            Scene::Gates => costs::draw_gates(stage, self.nibble),
            Scene::Count => costs::draw_counts(stage, self.states),
            Scene::Measured => costs::draw_rates(stage, self.is_beside_sha3),
        }
    }
}
