//! LMS and XMSS: a tree of one-time keys, and what happens when one of them signs twice.

mod counter;
mod reuse;

use egui::{Ui, pos2, vec2};
use hashgrove_assets::figures::COMPRESSIONS;
use hashgrove_core::lesson::many_time::{HEIGHT, SCHEME, ToyKey, keygen_compressions};
use hashgrove_core::stateful::Scheme;

use self::counter::History;
use self::reuse::Reuse;
use crate::screens::learn::chart::{self, Bar};
use crate::screens::learn::controls;
use crate::screens::learn::lesson::{Lesson, duration, large, short};
use crate::screens::learn::stage::{BLUE, GREEN, ORANGE, Stage, rect};
use crate::screens::learn::tree_picture::TreePicture;
use crate::theme::Ink;

const KEYS: usize = 1 << HEIGHT;
/// The digests that the question lets a forger try in a second.
const TRIES_A_SECOND: f64 = 1e6;
/// A short message and what LMS puts before it fill two blocks of SHA-256.
const COMPRESSIONS_A_TRY: f64 = 2.0;
/// The signatures under one index that make a forgery quick enough to watch.
const USES_TO_FORGE: usize = 5;
/// The heights that both standards have.
const HEIGHTS: [(u32, &str); 2] = [(10, "10"), (20, "20")];

pub struct ManyTime {
    key: ToyKey,
    index: usize,
    history: History,
    reuse: Reuse,
    height: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scene {
    Tree,
    Count,
    Restore,
    Reuse,
    Forge,
    Ledger,
    Compare,
}

impl Default for ManyTime {
    fn default() -> Self {
        let key = ToyKey::default();
        Self { reuse: Reuse::new(&key, 1), key, index: 5, history: History::default(), height: 10 }
    }
}

/// The fewest signatures under one index after which the question's laptop forges within an hour.
fn uses_within_an_hour(key: &ToyKey) -> usize {
    let is_enough = |uses: &usize| Reuse::new(key, *uses).chance() * TRIES_A_SECOND * 3600.0 > 1.0;
    (1..USES_TO_FORGE).find(is_enough).unwrap_or(USES_TO_FORGE)
}

impl ManyTime {
    fn draw_tree(&self, stage: &Stage) {
        let picture = TreePicture::of_dots(rect(0.0, 30.0, 730.0, 280.0), HEIGHT);
        picture.draw_path(stage, self.index, |level, index| self.key.node(level, index).to_vec());
        for index in 0..KEYS {
            let ink = if index == self.index { ORANGE } else { Ink::Weak };
            stage.note(picture.place(0, index).center_bottom() + vec2(0.0, 12.0), ink, index);
        }
        stage.note(
            pos2(365.0, 348.0),
            Ink::Weak,
            format!("The real {SCHEME}, with a toy key that everybody knows"),
        );
        let root = short(&self.key.node(HEIGHT, 0), 8);
        stage.verdict(
            GREEN,
            &format!("One-time key {} and {HEIGHT} siblings lead to the root, {root}", self.index),
        );
    }

    fn draw_standards(&self, stage: &Stage) {
        let height = self.height;
        let schemes = [
            ("LMS, chains of 16", format!("lms-sha256-m32-h{height}-w4"), BLUE),
            ("LMS, chains of 256", format!("lms-sha256-m32-h{height}-w8"), GREEN),
            ("XMSS, chains of 16", format!("xmss-sha2-{height}-256"), ORANGE),
        ];
        let group = |figure: fn(Scheme) -> f64| {
            let bar = |&(name, ref scheme, ink): &(_, String, _)| {
                let value = figure(Scheme::named(scheme).expect("SP 800-208 has it"));
                Bar { name, value, text: large(value), ink }
            };
            schemes.iter().map(bar).collect()
        };
        let groups = [
            ("Bytes in a signature", group(|scheme| scheme.signature_bytes() as f64)),
            ("SHA-256 compressions to make a key", group(keygen_compressions)),
        ];
        chart::bars(stage, rect(20.0, 0.0, 980.0, 360.0), &groups);
        stage.verdict(
            Ink::Plain,
            &format!("Each of these keys can sign {} times", large(f64::from(1 << height))),
        );
    }
}

impl Lesson for ManyTime {
    type Scene = Scene;

    const EXERCISE: Scene = Scene::Reuse;

    const SOURCES: &[(&str, &str)] = &[
        (
            "RFC 8554, Leighton-Micali Hash-Based Signatures; RFC 8391, XMSS",
            "The two schemes. LMS calls its Winternitz signatures LM-OTS.",
        ),
        (
            "NIST SP 800-208, Recommendation for Stateful Hash-Based Signature Schemes",
            "The approved sets, and why it wants keys that cannot be copied.",
        ),
        (
            "Groot Bruinderink and Hülsing, “Oops, I Did It Again” (SAC 2017)",
            "What is left of a one-time signature's security after a second message.",
        ),
        (
            "McGrew and others, State Management for Hash-Based Signatures (SSR 2016)",
            "Crashes, backups and clones, and how to reserve indices.",
        ),
    ];

    fn scenes(&self) -> Vec<Scene> {
        use Scene::*;
        vec![Tree, Count, Restore, Reuse, Forge, Ledger, Compare]
    }

    fn words(&self, scene: Scene) -> (String, String) {
        let (title, text) = match scene {
            Scene::Tree => ("A tree of one-time keys", format!("To sign {KEYS} times, make {KEYS} one-time keys, and put a Merkle tree over them. Only its root need be published. A signature is an index, a one-time signature by that key, and the key's authentication path. This is LMS, and XMSS does the same.")),
            Scene::Count => ("The key has a counter", "No index may sign twice, so the private key holds the next free one, and changes with every signature. That is why such schemes are called stateful. The new count must be safely on disk before the signature leaves the machine.".into()),
            Scene::Restore => ("Restore a backup", "The disk dies, and the key comes back from a backup. So does its old counter. Sign on, and indices are used again. Nothing fails, and every one of these signatures verifies, so neither the signer nor a verifier need notice.".into()),
            Scene::Reuse => ("What a second use gives away", format!("Here are the {} chains of one index. From each revealed value, anyone can hash on upwards. After one signature, that is enough for just the digest that it signed. Add more signatures, and see the share of all digests that can be signed without the key.", self.reuse.chains())),
            Scene::Forge => ("Forge", "The forger cannot choose a digest. But LMS hashes the message with a randomiser that is part of the signature, so the forger tries one after another until the digest fits. The result goes to the real verifier. Type any message.".into()),
            Scene::Ledger => ("Keep the count twice", "hashgrove also keeps the count in a ledger, apart from the key's file, and goes on from whichever is further. That catches a restored file. It cannot catch a restored machine, ledger and all. Where that may happen, use SLH-DSA, which has no counter.".into()),
            Scene::Compare => ("LMS and XMSS", "Making a key means building the whole tree, so each level doubles that work, and adds just one hash to a signature. Longer chains give shorter signatures for more hashing. XMSS hashes more than LMS, since it derives a key and a mask for every step.".into()),
        };
        (title.into(), text)
    }

    fn question() -> String {
        "A laptop can try a million randomisers a second. How many signatures under one index does its owner need, to forge within an hour?".into()
    }

    fn answer() -> String {
        let key = ToyKey::default();
        let tries = |uses| 1.0 / Reuse::new(&key, uses).chance();
        let uses = uses_within_an_hour(&key);
        format!(
            "{uses}, here: that takes about {}. But do not count on two being safe. Their {} tries are {} for the laptop, and {} at the rate of one H200. So one restored backup is enough.",
            duration(tries(uses) / TRIES_A_SECOND),
            large(tries(2)),
            duration(tries(2) / TRIES_A_SECOND),
            duration(tries(2) * COMPRESSIONS_A_TRY / COMPRESSIONS.value)
        )
    }

    fn enter(&mut self, scene: Scene) {
        self.history.has_ledger = scene == Scene::Ledger;
        match scene {
            Scene::Reuse => self.reuse.set_uses(&self.key, 1),
            Scene::Forge => {
                self.reuse.set_uses(&self.key, USES_TO_FORGE);
                self.reuse.forge();
            }
            _ => {}
        }
    }

    fn set_answer(&mut self) {
        self.reuse.set_uses(&self.key, uses_within_an_hour(&self.key));
    }

    fn replays(scene: Scene) -> bool {
        scene == Scene::Tree
    }

    fn seconds(_: Scene) -> f32 {
        1.2
    }

    fn controls(&mut self, ui: &mut Ui, scene: Scene) -> bool {
        match scene {
            Scene::Tree => controls::slider(ui, "Index", &mut self.index, 0..=KEYS - 1),
            Scene::Count => controls::slider(ui, "Signatures", &mut self.history.signed, 0..=KEYS),
            Scene::Restore => self.history.controls(ui),
            Scene::Ledger => {
                self.history.controls(ui) | ui.checkbox(&mut self.history.has_ledger, "Ledger").changed()
            }
            Scene::Reuse | Scene::Forge => self.reuse.controls(ui, &self.key, scene == Scene::Forge),
            Scene::Compare => {
                ui.weak("Height of the tree");
                controls::one_of(ui, &mut self.height, &HEIGHTS)
            }
        }
    }

    fn draw(&mut self, stage: &mut Stage, scene: Scene) {
        match scene {
            Scene::Tree => self.draw_tree(stage),
            Scene::Count => self.history.draw_count(stage),
            Scene::Restore | Scene::Ledger => self.history.draw_restored(stage),
            Scene::Reuse => self.reuse.draw_known(stage),
            Scene::Forge => self.reuse.draw_forgery(stage),
            Scene::Compare => self.draw_standards(stage),
        }
    }
}
