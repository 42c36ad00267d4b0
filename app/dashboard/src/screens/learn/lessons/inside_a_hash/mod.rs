//! Three hashes round by round, and why provers want the third.

mod algebra;
mod rounds;

use egui::Ui;
use hashgrove_core::lesson::rounds::{Hash, MAX_BYTES, TOY_MODULUS, collision_with_one};

use self::rounds::Watched;
use crate::screens::learn::controls;
use crate::screens::learn::lesson::Lesson;
use crate::screens::learn::stage::Stage;
use crate::widgets::counted;

const MAX_EXPONENT: u32 = 9;

pub struct InsideAHash {
    watched: Watched,
    exponent: u32,
    /// The calls of a hash that are to be proved.
    calls: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scene {
    Rounds(Hash),
    Flip(Hash),
    Provers,
    Powers,
    Goldilocks,
}

impl Default for InsideAHash {
    fn default() -> Self {
        Self { watched: Watched::default(), exponent: 5, calls: 1 }
    }
}

/// The least power that Poseidon2 can use.
fn least_permutation() -> u32 {
    (2..).find(|&exponent| collision_with_one(exponent).is_none()).expect("there are such powers")
}

impl InsideAHash {
    fn words_on_flip(&self, hash: Hash) -> String {
        let Some(rounds) = self.watched.rounds_to_spread(hash) else {
            return "An empty message has no bit to flip. Type something.".into();
        };
        let rounds = counted(rounds, "round");
        match hash {
            Hash::Sha256 => format!(
                "Now flip one bit of the message, and mark where the state differs. Carries and rotations spread it, and after {rounds} about half of the bits differ, as two random values would. That is the avalanche effect. The other rounds are a margin against attacks."
            ),
            Hash::Keccak => format!(
                "Keccak works on its whole state in every round, so this flip has reached about half of the bits after {rounds}. It has no sums, and so no carries: all is done by XOR, AND, NOT and rotation, which suits hardware."
            ),
            Hash::Poseidon2 => format!(
                "A product modulo a prime changes throughout when one factor changes by a bit, so this flip has reached about half of the bits after {rounds}. The many rounds are there so that the hash, written as an equation, has a degree too high to solve."
            ),
        }
    }
}

impl Lesson for InsideAHash {
    type Scene = Scene;

    const EXERCISE: Scene = Scene::Goldilocks;

    const SOURCES: &[(&str, &str)] = &[
        ("FIPS 180-4, Secure Hash Standard, section 6.2", "SHA-256."),
        ("FIPS 202, SHA-3 Standard, sections 3 and 4", "Keccak's five steps, and the sponge around them."),
        (
            "Grassi, Khovratovich and Schofnegger, Poseidon2 (AFRICACRYPT 2023)",
            "Full and partial rounds, and the choice of the power. The constants here are Plonky3's.",
        ),
        ("docs/speed.md, in hashgrove's manual", "The rates, with their commands."),
    ];

    fn scenes(&self) -> Vec<Scene> {
        let each = [Hash::Sha256, Hash::Keccak, Hash::Poseidon2]
            .map(|hash| [Scene::Rounds(hash), Scene::Flip(hash)]);
        each.into_iter().flatten().chain([Scene::Provers, Scene::Powers, Scene::Goldilocks]).collect()
    }

    fn words(&self, scene: Scene) -> (String, String) {
        let (title, text) = match scene {
            Scene::Rounds(hash) => {
                let (words, bits, rounds) = (self.watched.words(hash), hash.word_bits(), self.watched.rounds(hash));
                match hash {
                    Hash::Sha256 => ("SHA-256", format!("A hash stirs a state, in rounds. SHA-256 has {words} words of {bits} bits, and {rounds} rounds. Each round takes in a word made from the message, computes a new a and e, and moves the other words down by one. Step through them. Type up to {MAX_BYTES} bytes.")),
                    Hash::Keccak => ("Keccak", format!("SHA-3 has a far larger state: {words} words of {bits} bits. The message and its padding go straight into it, and {rounds} rounds of the permutation Keccak-f stir it. The first four words are the hash, and the rest stay hidden. This design is called a sponge.")),
                    Hash::Poseidon2 => ("Poseidon2", format!("This is a sponge too, but its {words} words are numbers modulo a prime, 2^64 − 2^32 + 1, called Goldilocks. Each of its {rounds} rounds adds constants, takes a power, and mixes the words by a matrix. The middle rounds take the power of the first word alone.")),
                }
            }
            Scene::Flip(hash) => ("Flip a bit", self.words_on_flip(hash)),
            Scene::Provers => ("Why provers want algebra", "A zero-knowledge prover writes a computation as sums and products modulo a prime, and pays for each product. To it, every AND of two bits is a product, as dear as one of two whole numbers. So the hash that is slower on a GPU is far cheaper to prove.".into()),
            Scene::Powers => ("A power must lose nothing", format!("Poseidon2's power must be a permutation: if two numbers had the same power, two states would become one. Here is each number modulo {TOY_MODULUS}, and its power. They meet whenever the exponent shares a factor with {}, the count of those that are not 0.", TOY_MODULUS - 1)),
            Scene::Goldilocks => ("The same in Goldilocks", "Many provers' fields use x^5, which takes just three products. But Goldilocks has 2^64 − 2^32 numbers that are not 0, and 5 divides that. So x^5 is no permutation of it: here is a number with the same fifth power as 1.".into()),
        };
        (title.into(), text)
    }

    fn question() -> String {
        "Which is the least exponent above 1 that Poseidon2 can use with Goldilocks?".into()
    }

    fn answer() -> String {
        let least = least_permutation();
        format!(
            "{least}. Each smaller one shares a factor of 2, 3 or 5 with the count, and {least} shares none. It takes four products: x^2, x^3, x^4, and x^3 times x^4. That is the power in the rounds that you watched."
        )
    }

    fn enter(&mut self, scene: Scene) {
        match scene {
            Scene::Rounds(_) => self.watched.round = 0,
            Scene::Flip(hash) => {
                self.watched.round = self.watched.rounds_to_spread(hash).map_or(0, |rounds| rounds / 2)
            }
            _ => self.exponent = 5,
        }
    }

    fn set_question(&mut self) {
        self.exponent = 2;
    }

    fn set_answer(&mut self) {
        self.exponent = least_permutation();
    }

    fn seconds(_: Scene) -> f32 {
        1.0
    }

    fn controls(&mut self, ui: &mut Ui, scene: Scene) -> bool {
        match scene {
            Scene::Rounds(hash) => self.watched.controls(ui, hash, false),
            Scene::Flip(hash) => self.watched.controls(ui, hash, true),
            Scene::Provers => controls::slider(ui, "Hashes to prove", &mut self.calls, 1..=32),
            Scene::Powers | Scene::Goldilocks => {
                controls::slider(ui, "Exponent", &mut self.exponent, 2..=MAX_EXPONENT)
            }
        }
    }

    fn draw(&mut self, stage: &mut Stage, scene: Scene) {
        match scene {
            Scene::Rounds(hash) => self.watched.draw_state(stage, hash),
            Scene::Flip(hash) => self.watched.draw_difference(stage, hash),
            Scene::Provers => algebra::draw_costs(stage, self.calls),
            Scene::Powers => algebra::draw_powers(stage, self.exponent),
            Scene::Goldilocks => algebra::draw_goldilocks(stage, self.exponent),
        }
    }
}
