//! A one-time signature.

use egui::{Align2, Slider, Ui, pos2, vec2};
use hashgrove_core::catalogue::SCHEMES;
use hashgrove_core::lesson::one_time::{
    CHAINS, LENGTH, ToyKey, can_forge, checksum, digits, earliest_known, forge,
};

use crate::screens::learn::controls;
use crate::screens::learn::lesson::{Lesson, short};
use crate::screens::learn::stage::{BLUE, GREEN, Look, ORANGE, Stage, rect};
use crate::theme::Ink;

const USUAL_PAIR: [u8; 2] = [0x5b, 0xb0];
/// Two messages whose signatures reveal every secret.
const WORST_PAIR: [u8; 2] = [0x00, 0xff];

pub struct OneTime {
    key: ToyKey,
    first: u8,
    second: u8,
    forged: u8,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Scene {
    Chains,
    Sign,
    Verify,
    Cheat,
    Checksum,
    Twice,
    Forge,
}

impl Default for OneTime {
    fn default() -> Self {
        Self { key: ToyKey::default(), first: USUAL_PAIR[0], second: USUAL_PAIR[1], forged: 0x9c }
    }
}

/// A message, written as its two digits.
fn named(message: u8) -> String {
    format!("({}, {})", digits(message)[0], digits(message)[1])
}

fn message_slider(ui: &mut Ui, name: &str, message: &mut u8) -> bool {
    let parse = |text: &str| {
        let (high, low) = text.trim_matches(['(', ')', ' ']).split_once(',')?;
        Some(f64::from(high.trim().parse::<u8>().ok()?.min(15) * 16 + low.trim().parse::<u8>().ok()?.min(15)))
    };
    controls::any_slider(
        ui,
        name,
        Slider::new(message, 0..=255).custom_formatter(|own, _| named(own as u8)).custom_parser(parse),
    )
}

impl Scene {
    fn chains(self) -> usize {
        if self < Self::Checksum { 2 } else { CHAINS }
    }
}

impl OneTime {
    fn signed(&self, scene: Scene) -> Vec<u8> {
        [(Scene::Sign, self.first), (Scene::Twice, self.second)]
            .into_iter()
            .filter(|own| scene >= own.0)
            .map(|own| own.1)
            .collect()
    }

    fn draw_chains(&self, stage: &Stage, scene: Scene) {
        let (signed, last) = (self.signed(scene), LENGTH - 1);
        // They have the whole width until the grid comes.
        let (top, size) = if scene < Scene::Cheat { (110.0, 1.49) } else { (58.0, 1.0) };
        let place = |chain: usize, step: usize| {
            rect(42.0 * size * step as f32, top + 72.0 * size * chain as f32, 38.0 * size, 28.0 * size)
        };
        (0..LENGTH)
            .for_each(|step| stage.note(place(0, step).center_top() - vec2(0.0, 44.0), Ink::Weak, step));
        for chain in 0..scene.chains() {
            let name = [
                "The message's first digit",
                "Its second digit",
                "The checksum's first digit",
                "Its second digit",
            ][chain];
            let values = Vec::from_iter(signed.iter().map(|&message| digits(message)[chain].to_string()))
                .join(" and ");
            let name = if scene == Scene::Chains {
                format!("Chain {}", chain + 1)
            } else {
                format!("{name}: {values}")
            };
            stage.label(0.0, place(chain, 0).top() - 13.0, Ink::Plain, name);
            let known = earliest_known(&signed)[chain];
            for step in 0..if scene == Scene::Chains { stage.shown(LENGTH) } else { LENGTH } {
                let is_at = |message: u8| digits(message)[chain] == step;
                let look = match () {
                    _ if signed.iter().copied().any(is_at) => Look::Solid(BLUE),
                    _ if scene == Scene::Forge && is_at(self.forged) && step >= known => {
                        Look::Solid(Ink::Danger)
                    }
                    _ if scene == Scene::Forge && is_at(self.forged) => Look::Outlined(Ink::Danger),
                    _ if step == last => Look::Solid(GREEN),
                    _ if scene >= Scene::Verify && (known..known + stage.shown(LENGTH)).contains(&step) => {
                        Look::Outlined(ORANGE)
                    }
                    _ => Look::Quiet,
                };
                stage.cell(place(chain, step), look, &short(&self.key.0[chain][step], 4));
            }
        }
        let all = [
            (Look::Quiet, "secret"),
            (Look::Solid(GREEN), "public key"),
            (Look::Solid(BLUE), "signed"),
            (Look::Outlined(ORANGE), "anyone can compute"),
            (Look::Solid(Ink::Danger), "forged"),
        ];
        let count =
            2 + [Scene::Sign, Scene::Verify, Scene::Forge].into_iter().filter(|&from| scene >= from).count();
        stage.legend(0.0, place(scene.chains() - 1, 0).bottom() + 30.0, &all[..count]);
    }

    /// Every message. Returns the one that is clicked.
    fn draw_messages(&self, stage: &mut Stage, scene: Scene) -> Option<u8> {
        let (signed, grid) = (self.signed(scene), rect(728.0, 44.0, 272.0, 272.0));
        stage.note(grid.center_top() - vec2(0.0, 32.0), Ink::Plain, "All 256 messages: (row, column)");
        for message in 0..=255 {
            let [row, column, ..] = digits(message);
            let place = rect(grid.left() + 17.0 * column as f32, grid.top() + 17.0 * row as f32, 15.0, 15.0);
            let look = match can_forge(&signed, message, scene.chains()) {
                _ if signed.contains(&message) => Look::Solid(BLUE),
                true if scene == Scene::Forge && message == self.forged => Look::Solid(Ink::Danger),
                false if scene == Scene::Forge && message == self.forged => Look::Outlined(Ink::Danger),
                true => Look::Outlined(ORANGE),
                false => Look::Quiet,
            };
            stage.cell(place, look, "");
            if row == 0 && column % 5 == 0 {
                stage.note(place.center() - vec2(0.0, 18.0), Ink::Weak, column);
            }
            if column == 0 && row % 5 == 0 {
                stage.note(place.center() - vec2(20.0, 0.0), Ink::Weak, row);
            }
        }
        stage.picked(grid, [LENGTH; 2]).map(|[column, row]| (row * LENGTH + column) as u8)
    }

    fn verdict(&self, scene: Scene) -> (Ink, String) {
        let signed = self.signed(scene);
        let seen = Vec::from_iter(signed.iter().map(|&message| (message, self.key.sign(message))));
        let others =
            (0..=255).filter(|own| !signed.contains(own) && can_forge(&signed, *own, scene.chains())).count();
        let forged = named(self.forged);
        match scene {
            Scene::Chains | Scene::Sign => {
                let chains = SCHEMES.iter().map(|scheme| scheme.params.chains());
                let (least, most) =
                    chains.fold((usize::MAX, 0), |(least, most), own| (least.min(own), most.max(own)));
                (
                    Ink::Weak,
                    format!(
                        "A toy key. SLH-DSA's WOTS+ keys have {least} to {most} chains, and sign a hash."
                    ),
                )
            }
            Scene::Verify if self.key.verify(self.first, &seen[0].1) => {
                (GREEN, "Both chains end at the public key: accepted".into())
            }
            Scene::Forge if signed.contains(&self.forged) => {
                (BLUE, format!("The key's owner signed {forged}. Choose another."))
            }
            Scene::Forge => {
                match forge(&seen, self.forged).filter(|signature| self.key.verify(self.forged, signature)) {
                    Some(_) => {
                        (Ink::Danger, format!("A forgery of {forged}, made without the toy key, is accepted"))
                    }
                    None => (GREEN, format!("{forged} needs a value that is still secret")),
                }
            }
            _ => (
                if others == 0 { GREEN } else { Ink::Danger },
                format!("Other messages that anyone can now sign with this toy key: {others}"),
            ),
        }
    }
}

impl Lesson for OneTime {
    type Scene = Scene;

    const EXERCISE: Scene = Scene::Twice;

    const SOURCES: &[(&str, &str)] = &[
        (
            "Merkle, A Certified Digital Signature (CRYPTO 1989)",
            "Describes the chains, and credits the idea to Robert Winternitz.",
        ),
        (
            "Hülsing, W-OTS+: Shorter Signatures for Hash-Based Signature Schemes (AFRICACRYPT 2013)",
            "The variant in which every step hashes a little differently.",
        ),
        ("FIPS 205, section 5", "WOTS+ as SLH-DSA has it. These chains are the first four of such a key."),
    ];

    fn scenes(&self) -> Vec<Scene> {
        use Scene::*;
        vec![Chains, Sign, Verify, Cheat, Checksum, Twice, Forge]
    }

    fn words(&self, scene: Scene) -> (String, String) {
        let [high, low, sixteens, ones] = digits(self.first);
        let (title, text) = match scene {
            Scene::Chains => ("Chains of hashes", "A signature is something that only one person can make, and anyone can check. Winternitz builds one from chains that start at a secret: each box is the hash of the one to its left. Anyone can move right, and nobody can move left. The last boxes are published, as the public key.".into()),
            Scene::Sign => ("Signing", format!("Our toy message is two digits, each from 0 to 15. To sign {}, reveal box {high} of the first chain and box {low} of the second. Until then only the key's owner knew them, except for a box 15, which is the public key itself.", named(self.first))),
            Scene::Verify => ("Verifying", format!("The verifier hashes each revealed value on to the end of its chain. The steps that are left are {} and {}. If both results are the public key, the values came from the right places.", 15 - high, 15 - low)),
            Scene::Cheat => ("A way to cheat", "The verifier has just computed every box to the right, and those are signatures too. Anyone can now sign any message whose digits are both at least as large. The grid marks them; click it to sign another.".into()),
            Scene::Checksum => ("The checksum", format!("So two more chains sign the steps that are left: {} + {} = {}, or {sixteens} × 16 + {ones}. A forger who raises a digit of the message lowers this sum, and would have to move left in one of its chains. That is a Winternitz one-time signature; WOTS+ is the variant in today's standards.", 15 - high, 15 - low, checksum(self.first))),
            Scene::Twice => ("Signing twice", "Now the same key signs a second message. In each chain, a forger starts from whichever revealed box is further left. The checksum may no longer protect the key: see how much of the grid is open.".into()),
            Scene::Forge => ("Why state matters", "Click any message, and a forger tries to sign it from the two signatures alone. So a one-time key must never be used again. A signer with many such keys has to remember which are spent, as the next lesson shows.".into()),
        };
        (title.into(), text)
    }

    fn question() -> String {
        "Move the two messages. Can you find a pair whose signatures give away the whole key?".into()
    }

    fn answer() -> String {
        let others =
            (0..=255).filter(|own| !WORST_PAIR.contains(own) && can_forge(&WORST_PAIR, *own, CHAINS)).count();
        let [first, second] = WORST_PAIR.map(named);
        format!(
            "Sign {first} and {second}. The first reveals the start of both message chains. The second has the checksum 0, and reveals the start of the other two. Then all {others} other messages can be signed by anyone."
        )
    }

    fn set_question(&mut self) {
        (self.first, self.second) = USUAL_PAIR.into();
    }

    fn set_answer(&mut self) {
        (self.first, self.second) = WORST_PAIR.into();
    }

    fn seconds(_: Scene) -> f32 {
        1.5
    }

    fn controls(&mut self, ui: &mut Ui, scene: Scene) -> bool {
        let each = [
            (Scene::Sign, "Message", &mut self.first),
            (Scene::Twice, "Second", &mut self.second),
            (Scene::Forge, "To forge", &mut self.forged),
        ];
        each.into_iter()
            .filter(|own| scene >= own.0)
            .fold(false, |any, (_, name, message)| message_slider(ui, name, message) | any)
    }

    fn draw(&mut self, stage: &mut Stage, scene: Scene) {
        self.draw_chains(stage, scene);
        let (ink, verdict) = self.verdict(scene);
        stage.headline(pos2(500.0, 380.0), Align2::CENTER_CENTER, ink, &verdict);
        match (scene, (scene >= Scene::Cheat).then(|| self.draw_messages(stage, scene)).flatten()) {
            (_, None) => {}
            (Scene::Forge, Some(message)) => self.forged = message,
            (Scene::Twice, Some(message)) => self.second = message,
            (_, Some(message)) => self.first = message,
        }
    }
}
