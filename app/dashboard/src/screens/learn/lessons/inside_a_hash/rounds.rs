//! A hash's state, bit by bit, after any round.

use egui::{Align2, Rect, Ui, pos2, vec2};
use hashgrove_core::lesson::rounds::{Hash, MAX_BYTES, Trace};

use crate::screens::learn::chart::{Axis, Plot};
use crate::screens::learn::controls;
use crate::screens::learn::stage::{BLUE, GREEN, Look, ORANGE, Stage, rect};
use crate::theme::Ink;
use crate::widgets::{counted, percent};

/// The share of differing bits that the words call about half.
const ABOUT_HALF: f64 = 0.45;

pub struct Watched {
    message: String,
    pub round: usize,
    /// The bit to flip, counted from the lowest of the first byte.
    bit: usize,
}

impl Default for Watched {
    fn default() -> Self {
        Self { message: "abc".into(), round: 0, bit: 0 }
    }
}

/// Draws each of the `words` as a row of bits, the highest first. Returns the place of each row.
fn draw_bits(stage: &Stage, area: Rect, hash: Hash, words: &[u64], ink: impl Fn(usize) -> Ink) -> Vec<Rect> {
    let pitch = area.size() / vec2(hash.word_bits() as f32, words.len() as f32);
    let mut rows = Vec::new();
    for (row, word) in words.iter().enumerate() {
        let top = area.top() + pitch.y * row as f32;
        for (column, bit) in (0..hash.word_bits()).rev().enumerate() {
            let place = rect(area.left() + pitch.x * column as f32, top, pitch.x - 1.5, 0.85 * pitch.y);
            stage.patch(place, (word >> bit & 1 == 1).then(|| ink(row)));
        }
        let name =
            if hash == Hash::Sha256 { char::from(b'a' + row as u8).to_string() } else { row.to_string() };
        rows.push(rect(area.left(), top, area.width(), 0.85 * pitch.y));
        stage.text(
            rows[row].left_center() - vec2(8.0, 0.0),
            Align2::RIGHT_CENTER,
            pitch.y.min(16.0) - 1.0,
            Ink::Weak,
            name,
        );
    }
    rows
}

impl Watched {
    fn trace(&self, hash: Hash) -> Trace {
        hash.trace(self.message.as_bytes())
    }

    /// The trace of the message with its bit flipped, unless it is empty.
    fn flipped(&self, hash: Hash) -> Option<Trace> {
        let mut bytes = self.message.clone().into_bytes();
        let bit = self.bit.min((8 * bytes.len()).checked_sub(1)?);
        bytes[bit / 8] ^= 1 << (bit % 8);
        Some(hash.trace(&bytes))
    }

    pub fn rounds(&self, hash: Hash) -> usize {
        self.trace(hash).states.len() - 1
    }

    pub fn words(&self, hash: Hash) -> usize {
        self.trace(hash).states[0].len()
    }

    /// The rounds after which the flipped bit has changed about half of the state.
    pub fn rounds_to_spread(&self, hash: Hash) -> Option<usize> {
        hash.spread(&self.trace(hash), &self.flipped(hash)?).iter().position(|&share| share >= ABOUT_HALF)
    }

    pub fn controls(&mut self, ui: &mut Ui, hash: Hash, is_flipped: bool) -> bool {
        let is_retyped = controls::text(ui, "Message", &mut self.message);
        self.message.truncate(self.message.floor_char_boundary(MAX_BYTES));
        let (rounds, bits) = (self.rounds(hash), 8 * self.message.len());
        is_retyped
            | controls::slider(ui, "Round", &mut self.round, 0..=rounds)
            | (is_flipped && bits > 0 && controls::slider(ui, "Bit", &mut self.bit, 0..=bits - 1))
    }

    pub fn draw_state(&self, stage: &Stage, hash: Hash) {
        let Trace { states, digest } = self.trace(hash);
        let (words, is_last) = (&states[self.round], self.round + 1 == states.len());
        let is_marked = |row| match hash {
            Hash::Sha256 => self.round > 0 && row % 4 == 0,
            Hash::Keccak | Hash::Poseidon2 => is_last && row < 4,
        };
        let ink = |row| if is_marked(row) { ORANGE } else { BLUE };
        for (row, place) in
            draw_bits(stage, rect(30.0, 2.0, 760.0, 340.0), hash, words, ink).into_iter().enumerate()
        {
            let value = match hash {
                Hash::Sha256 => format!("{:08x}", words[row]),
                Hash::Keccak => format!("{:016x}", words[row]),
                Hash::Poseidon2 => words[row].to_string(),
            };
            stage.digits(
                place.right_center() + vec2(10.0, 0.0),
                place.height().min(15.0),
                Ink::Plain,
                &value,
            );
        }
        let marked =
            if hash == Hash::Sha256 { "a 1 in a word that this round computed" } else { "a 1 in the hash" };
        stage.legend(
            30.0,
            354.0,
            &[(Look::Quiet, "0"), (Look::Solid(BLUE), "1"), (Look::Solid(ORANGE), marked)],
        );
        match (is_last, hash) {
            (true, Hash::Sha256) => {
                stage.verdict(GREEN, &format!("Plus the first state: {}", hex::encode(digest)))
            }
            (true, _) => {
                stage.verdict(GREEN, &format!("Each word's low byte first: {}", hex::encode(digest)))
            }
            (false, _) => stage.verdict(
                Ink::Plain,
                &format!("The state after {} of {}", self.round, counted(states.len() - 1, "round")),
            ),
        }
    }

    pub fn draw_difference(&self, stage: &Stage, hash: Hash) {
        let trace = self.trace(hash);
        let other = self.flipped(hash).unwrap_or_else(|| self.trace(hash));
        let differences = Vec::from_iter(
            trace.states[self.round].iter().zip(&other.states[self.round]).map(|(a, b)| a ^ b),
        );
        draw_bits(stage, rect(30.0, 22.0, 540.0, 325.0), hash, &differences, |_| Ink::Danger);
        stage.text(pos2(30.0, 8.0), Align2::LEFT_CENTER, 13.0, Ink::Plain, "The bits that differ");

        let spread = hash.spread(&trace, &other);
        let x = Axis::linear("Round", (spread.len() - 1) as f64, 8.0, |round| round.to_string());
        let plot = Plot::draw(
            stage,
            rect(650.0, 28.0, 335.0, 290.0),
            x,
            Axis::linear("Their share", 0.75, 0.25, percent),
        );
        plot.curve(
            stage,
            (0..).map(f64::from).zip(spread.iter().copied()).take(stage.shown(spread.len())),
            BLUE,
        );
        plot.dot(stage, (self.round as f64, spread[self.round]), 6.0, Ink::Danger);
        let differing = differences.iter().map(|word| word.count_ones() as usize).sum::<usize>();
        let all = counted(differences.len() * hash.word_bits() as usize, "bit");
        stage.verdict(
            Ink::Plain,
            &format!("After {}, the states differ in {differing} of {all}", counted(self.round, "round")),
        );
    }
}
