//! One index that has signed several messages, as a forger sees it.

use egui::{Ui, pos2};
use hashgrove_core::lesson::many_time::{Forger, Forgery, LENGTH, ToyKey, verify};
use hashgrove_core::stateful::PublicKey;

use crate::screens::learn::controls;
use crate::screens::learn::lesson::large;
use crate::screens::learn::stage::{BLUE, GREEN, Look, ORANGE, Stage, rect};
use crate::theme::Ink;

const INDEX: usize = 5;
const MAX_USES: usize = 8;
/// As many as a frame has time for.
const MAX_TRIES: u32 = 1 << 17;

pub struct Reuse {
    public_key: PublicKey,
    forger: Forger,
    /// What the forger wants signed.
    message: String,
    forgery: Option<Forgery>,
}

impl Reuse {
    pub fn new(key: &ToyKey, uses: usize) -> Self {
        let messages = (1..=uses).map(|number| format!("release {number}").into_bytes());
        let signed = Vec::from_iter(messages.map(|message| (message.clone(), key.sign(INDEX, &message))));
        let forger = Forger::new(key.public_key(), &signed);
        Self { public_key: key.public_key(), forger, message: "pay the forger".into(), forgery: None }
    }

    pub fn set_uses(&mut self, key: &ToyKey, uses: usize) {
        *self = Self { message: std::mem::take(&mut self.message), ..Self::new(key, uses) };
    }

    pub fn forge(&mut self) {
        self.forgery = self.forger.forge(self.message.as_bytes(), MAX_TRIES);
    }

    pub fn chance(&self) -> f64 {
        self.forger.chance()
    }

    pub fn chains(&self) -> usize {
        self.forger.earliest.len()
    }

    pub fn controls(&mut self, ui: &mut Ui, key: &ToyKey, is_forging: bool) -> bool {
        let mut uses = self.forger.seen.len();
        let has_moved = controls::slider(ui, "Signatures under one index", &mut uses, 1..=MAX_USES);
        if has_moved {
            self.set_uses(key, uses);
        }
        let has_changed = has_moved | (is_forging && controls::text(ui, "To forge", &mut self.message));
        if has_changed && is_forging {
            self.forge();
        }
        has_changed
    }

    /// Each chain is a column, with its secret at the bottom. `forged` has a digit for each, or none.
    fn draw_chains(&self, stage: &Stage, forged: &[u32]) {
        for (chain, (known, _)) in self.forger.earliest.iter().enumerate() {
            for step in 0..LENGTH as u32 {
                let look = match () {
                    _ if forged.get(chain) == Some(&step) => Look::Solid(Ink::Danger),
                    _ if self.forger.seen.iter().any(|digits| digits[chain] == step) => Look::Solid(BLUE),
                    _ if step >= *known => Look::Outlined(ORANGE),
                    _ => Look::Quiet,
                };
                stage.cell(
                    rect(62.0 + 18.2 * chain as f32, 300.0 - 19.5 * step as f32, 15.0, 16.5),
                    look,
                    "",
                );
            }
        }
        stage.note(pos2(28.0, 16.0), Ink::Weak, "public");
        stage.note(pos2(28.0, 308.0), Ink::Weak, "secret");
        let meanings = [
            (Look::Quiet, "still secret"),
            (Look::Solid(BLUE), "revealed"),
            (Look::Outlined(ORANGE), "anyone can compute"),
            (Look::Solid(Ink::Danger), "the forgery"),
        ];
        stage.legend(62.0, 342.0, &meanings[..if forged.is_empty() { 3 } else { 4 }]);
    }

    pub fn draw_known(&self, stage: &Stage) {
        self.draw_chains(stage, &[]);
        let ink = if self.forger.seen.len() == 1 { GREEN } else { Ink::Danger };
        stage.verdict(ink, &format!("Anyone can sign one digest in {}", large(1.0 / self.chance())));
    }

    pub fn draw_forgery(&self, stage: &Stage) {
        let accepted = self
            .forgery
            .as_ref()
            .filter(|own| verify(&self.public_key, self.message.as_bytes(), &own.signature));
        self.draw_chains(stage, accepted.map_or(&[], |forgery| &forgery.digits));
        match accepted {
            Some(Forgery { tries, .. }) => {
                stage.verdict(
                    Ink::Danger,
                    &format!(
                        "Randomiser number {} fits, and the verifier accepts the forgery",
                        large(f64::from(*tries))
                    ),
                );
            }
            None => {
                let [tried, needed] = [MAX_TRIES.into(), 1.0 / self.chance()].map(large);
                stage.verdict(
                    Ink::Caution,
                    &format!("None of {tried} randomisers fits. It would take about {needed}."),
                );
            }
        }
    }
}
