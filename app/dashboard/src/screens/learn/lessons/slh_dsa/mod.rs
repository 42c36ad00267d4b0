//! SLH-DSA: one real signature, taken apart.

mod digest;
mod sizes;
mod trees;

use egui::Ui;
use hashgrove_core::lesson::signature::{Followed, OpenTree};
use hashgrove_core::slh_dsa::Params;

use crate::screens::learn::controls;
use crate::screens::learn::lesson::Lesson;
use crate::screens::learn::stage::Stage;
use crate::widgets::percent;

/// The message that the lesson opens on, and one that differs from it in a letter.
const MESSAGES: [&str; 2] = ["hello", "hallo"];

pub struct SlhDsa {
    message: String,
    /// Stands for the signer's fresh random bytes.
    draw: u8,
    followed: Followed,
    /// The signature of the message before, while the two are compared.
    before: Option<Followed>,
    fors_tree: usize,
    layer: usize,
    /// The chosen FORS tree, and the chosen layer's.
    open_trees: [OpenTree; 2],
    opened: Option<Scene>,
    part: usize,
    bits: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scene {
    Plan,
    Randomiser,
    Digest,
    Indices,
    Fors,
    ForsTree,
    Hypertree,
    Layer,
    Bytes,
    Compare,
}

impl Default for SlhDsa {
    fn default() -> Self {
        let followed = Followed::new(MESSAGES[0].as_bytes(), 1);
        let open_trees = [followed.fors_tree(0), followed.layer_tree(0)];
        let message = MESSAGES[0].into();
        Self {
            message,
            draw: 1,
            followed,
            before: None,
            fors_tree: 0,
            layer: 0,
            open_trees,
            opened: None,
            part: 67,
            bits: 128,
        }
    }
}

impl SlhDsa {
    /// Signs the message again, and returns the signature before.
    fn sign(&mut self) -> Followed {
        let before = std::mem::replace(&mut self.followed, Followed::new(self.message.as_bytes(), self.draw));
        self.open_trees();
        before
    }

    fn open_trees(&mut self) {
        self.open_trees = [self.followed.fors_tree(self.fors_tree), self.followed.layer_tree(self.layer)];
    }
}

impl Lesson for SlhDsa {
    type Scene = Scene;

    const EXERCISE: Scene = Scene::Hypertree;

    const SOURCES: &[(&str, &str)] = &[
        (
            "FIPS 205, Stateless Hash-Based Digital Signature Standard (2024)",
            "The hypertree is in section 7, FORS in 8, and R and the digest in 9.2.",
        ),
        (
            "Bernstein and others, The SPHINCS+ Signature Framework (CCS 2019)",
            "The design that became the standard, with its proof of security.",
        ),
    ];

    fn scenes(&self) -> Vec<Scene> {
        use Scene::*;
        vec![Plan, Randomiser, Digest, Indices, Fors, ForsTree, Hypertree, Layer, Bytes, Compare]
    }

    fn words(&self, scene: Scene) -> (String, String) {
        let params = self.followed.params;
        let (Params { k, a, d, h_prime, n, .. }, chains) = (params, params.chains());
        let (title, text) = match scene {
            Scene::Plan => (
                "Signing with nothing to remember",
                "SLH-DSA rests only on a hash, and needs no counter. It has so many small keys, of a kind called FORS, that each signature can pick one at random. The public key is two values: PK.seed, which goes into the hashes, and PK.root. Type a message.".into(),
            ),
            Scene::Randomiser => (
                "The randomiser R",
                "If the message alone picked the key, a forger could hunt for messages that pick the same one, and have them signed. So the signer first makes a value R that nobody else can foresee, and hashes it with the message. R goes into the signature. Draw again.".into(),
            ),
            Scene::Digest => (
                "The digest picks the way",
                format!("The digest is cut in three. The last {} bits of the second part and the last {h_prime} of the third pick one of 2^{} FORS keys. The first part is what that key will sign.", params.tree_bits(), d * h_prime),
            ),
            Scene::Indices => (
                "Bits become indices",
                format!("The first part is read as one long row of bits, and cut after every {a}. That gives {k} numbers from 0 to {}, and the last {} bits are left over. Each number picks a leaf, in a tree of its own.", (1 << a) - 1, (k * a).next_multiple_of(8) - k * a),
            ),
            Scene::Fors => (
                "FORS signs the digest",
                format!("A FORS key is {k} Merkle trees, each over {} secrets. A signature reveals just one secret of each tree, so unlike a one-time key, it survives being picked a few times by chance. Click a tree to open it.", 1 << a),
            ),
            Scene::ForsTree => (
                "Inside a FORS tree",
                "The signature holds the picked secret, and its authentication path. The verifier hashes the secret into its leaf, and climbs as in any Merkle tree. Another digest would need other secrets, which only the signer has.".into(),
            ),
            Scene::Hypertree => (
                "Up the hypertree",
                format!("One Merkle tree over all those keys could never be built, so there are {d} layers of small ones. A leaf is a one-time key, and signs the root before it; the first signs the FORS key. The signer builds only these {d} trees. Click one to open it."),
            ),
            Scene::Layer => (
                "Inside a layer",
                format!("This is an XMSS tree of {} WOTS+ keys. One of them signs the value from below, digit by digit, on {chains} chains. The chains' ends are hashed into its leaf. That key only ever signs this one value, so nothing need be remembered.", 1 << h_prime),
            ),
            Scene::Bytes => (
                "Where the bytes go",
                format!("Here is the whole signature, with a box for each {n} bytes. The {d} WOTS+ signatures make up {} of it. Click anywhere to see what that part is.", percent((d * chains * n) as f64 / params.signature_bytes() as f64)),
            ),
            Scene::Compare => {
                let [fast, small] = sizes::variants(self.bits);
                let text = format!(
                    "So far this was a fast variant, f. The small one, s, has {} layers of tall trees in place of {} short ones. Fewer layers mean fewer one-time signatures to send and to check. But the signer must build each tree whole, and a tall one has {} keys, not {}.",
                    small.d, fast.d, 1 << small.h_prime, 1 << fast.h_prime
                );
                ("Small or fast", text)
            }
        };
        (title.into(), text)
    }

    fn question() -> String {
        "Change one letter of the message, a few times. Which of these roots never changes, and why must that be so?".into()
    }

    fn answer() -> String {
        let [first, second] = MESSAGES;
        format!(
            "The top one, as here from {first} to {second}. Each message takes its own way up, through other trees and other keys. But the top layer has a single tree, so every way ends at its root. That is why this root can be in the public key."
        )
    }

    fn replays(scene: Scene) -> bool {
        matches!(scene, Scene::ForsTree | Scene::Layer)
    }

    fn enter(&mut self, _: Scene) {
        self.before = None;
    }

    fn set_answer(&mut self) {
        self.draw = 1;
        for message in MESSAGES {
            self.message = message.into();
            self.before = Some(self.sign());
        }
    }

    fn opened(&mut self) -> Option<Scene> {
        self.opened.take()
    }

    fn controls(&mut self, ui: &mut Ui, scene: Scene) -> bool {
        if scene == Scene::Compare {
            ui.weak("Bits of security");
            return controls::one_of(ui, &mut self.bits, &[(128, "128"), (192, "192"), (256, "256")]);
        }
        let is_new = controls::text(ui, "Message", &mut self.message)
            | (scene == Scene::Randomiser && controls::slider(ui, "Draw", &mut self.draw, 1..=20));
        if is_new {
            self.before = Some(self.sign());
        }
        let Params { k, d, .. } = self.followed.params;
        let has_moved = match scene {
            Scene::Indices | Scene::ForsTree => {
                controls::slider(ui, "FORS tree", &mut self.fors_tree, 0..=k - 1)
            }
            Scene::Layer => controls::slider(ui, "Layer", &mut self.layer, 0..=d - 1),
            Scene::Bytes => controls::slider(ui, "Part", &mut self.part, 0..=self.followed.parts().len() - 1),
            _ => false,
        };
        if has_moved {
            self.open_trees();
        }
        is_new || has_moved
    }

    fn draw(&mut self, stage: &mut Stage, scene: Scene) {
        let followed = &self.followed;
        match scene {
            Scene::Plan => digest::draw_plan(stage, followed, &self.message),
            Scene::Randomiser => digest::draw_randomiser(stage, followed, &self.message, self.draw),
            Scene::Digest => digest::draw_parts(stage, followed),
            Scene::Indices => digest::draw_indices(stage, followed, self.fors_tree),
            Scene::Fors => {
                if let Some(tree) = trees::draw_fors(stage, followed) {
                    (self.fors_tree, self.opened) = (tree, Some(Scene::ForsTree));
                }
            }
            Scene::ForsTree => trees::draw_fors_tree(stage, followed, self.fors_tree, &self.open_trees[0]),
            Scene::Hypertree => {
                if let Some(layer) = trees::draw_hypertree(stage, followed, self.before.as_ref()) {
                    (self.layer, self.opened) = (layer, Some(Scene::Layer));
                }
            }
            Scene::Layer => trees::draw_layer(stage, followed, self.layer, &self.open_trees[1]),
            Scene::Bytes => self.part = sizes::draw_bytes(stage, followed, self.part).unwrap_or(self.part),
            Scene::Compare => sizes::draw_variants(stage, self.bits),
        }
        if self.opened.is_some() {
            self.open_trees();
        }
    }
}
