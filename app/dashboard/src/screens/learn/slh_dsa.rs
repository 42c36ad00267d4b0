//! Lesson 3: SLH-DSA.

use egui::{Align2, Ui, pos2, vec2};
use hashgrove_core::catalogue::SCHEMES;
use hashgrove_core::lesson::signature::{Followed, Part, hash_counts};
use indicatif::HumanCount;

use super::controls;
use super::lesson::{Lesson, short};
use super::stage::{BLUE, GREEN, Look, ORANGE, PINK, Stage, rect};
use crate::theme::Ink;
use crate::widgets::counted;

/// The signature's values of 16 bytes, in a row of the picture.
const COLUMNS: usize = 76;

pub struct SlhDsa {
    message: String,
    followed: Followed,
    byte: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scene {
    Plan,
    Digest,
    Fors,
    Hypertree,
    Bytes,
    Compare,
}

impl Default for SlhDsa {
    fn default() -> Self {
        Self { message: "hello".into(), followed: Followed::new(b"hello"), byte: 4000 }
    }
}

/// A tree as a triangle, with the way up from one of its leaves.
fn draw_triangle(stage: &Stage, place: egui::Rect, (leaf, leaves): (usize, usize), ink: Ink) {
    let [top, left, right] = [place.center_top(), place.left_bottom(), place.right_bottom()];
    [[top, left], [left, right], [right, top]].into_iter().for_each(|side| stage.line(side, 1.2, Ink::Weak));
    let foot = left.lerp(right, (leaf as f32 + 0.5) / leaves as f32);
    stage.line([foot, top], 2.2, ink);
    stage.cell(egui::Rect::from_center_size(foot, vec2(8.0, 8.0)), Look::Solid(ink), "");
}

impl SlhDsa {
    fn draw_plan(&self, stage: &Stage) {
        let Followed { digest_bytes, fors_key, layers, public_root, .. } = &self.followed;
        let stops = [
            ("Your message", counted(self.message.len(), "byte"), Ink::Weak, "is hashed\nto"),
            ("its digest", short(digest_bytes, 8), PINK, "which is\nsigned by"),
            ("a FORS key", short(fors_key, 8), ORANGE, "which is\nsigned by"),
            ("a Merkle tree", short(&layers[0].root, 8), BLUE, "and 21 more\nlead up to"),
            ("the public key", short(public_root, 8), GREEN, ""),
        ];
        for (at, (name, value, ink, next)) in stops.iter().enumerate().take(stage.shown(stops.len())) {
            let place = rect(8.0 + 216.0 * at as f32, 160.0, 120.0, 52.0);
            stage.text(place.center_top() - vec2(0.0, 20.0), Align2::CENTER_CENTER, 17.0, Ink::Plain, name);
            stage.cell(place, Look::Outlined(*ink), value);
            if !next.is_empty() {
                stage.arrow(
                    place.right_center() + vec2(8.0, 0.0),
                    place.right_center() + vec2(88.0, 0.0),
                    Ink::Plain,
                );
                stage.note(place.right_center() + vec2(48.0, 30.0), Ink::Weak, next);
            }
        }
        let warning = "This is the real slh-dsa-sha2-128f, with a toy key that everybody knows";
        stage.headline(pos2(500.0, 340.0), Align2::CENTER_CENTER, Ink::Weak, warning);
    }

    fn draw_digest(&self, stage: &Stage) {
        let Followed { digest, digest_bytes, params, .. } = &self.followed;
        let leaves = Vec::from_iter(digest.fors_leaves[..8].iter().map(u16::to_string)).join(", ");
        let meanings = [
            (
                ORANGE,
                format!("{} numbers from 0 to 63, of six bits each: {leaves}, …", params.k),
                "what FORS will sign",
            ),
            (BLUE, format!("tree {}", HumanCount(digest.tree)), "which tree of the bottom layer"),
            (PINK, format!("leaf {} of its 8", digest.leaf), "which of that tree's keys"),
        ];
        for (row, (bytes, (ink, value, meaning))) in
            self.followed.digest_parts().into_iter().zip(meanings).enumerate()
        {
            let y = 150.0 + 80.0 * row as f32;
            let is_read = row < stage.shown(3);
            for at in bytes.clone() {
                let look = if is_read { Look::Outlined(ink) } else { Look::Quiet };
                stage.cell(
                    rect(7.0 + 29.0 * at as f32, 44.0, 27.0, 36.0),
                    look,
                    &short(&digest_bytes[at..], 2),
                );
            }
            if is_read {
                let x = 7.0 + 29.0 * (bytes.end as f32 - 0.5);
                stage.arrow(pos2(x, 84.0), pos2(x, y - 16.0), ink);
                stage.text(pos2(x + 12.0, y), Align2::RIGHT_CENTER, 18.0, ink, value);
                stage.text(pos2(x + 12.0, y + 24.0), Align2::RIGHT_CENTER, 15.0, Ink::Weak, meaning);
            }
        }
        stage.label(7.0, 24.0, Ink::Plain, format!("The digest: {} bytes", digest_bytes.len()));
    }

    fn draw_fors(&self, stage: &Stage) {
        let Followed { digest, params, fors_key, .. } = &self.followed;
        for (tree, &leaf) in digest.fors_leaves.iter().enumerate().take(stage.shown(params.k)) {
            let place = rect(9.0 + 90.0 * (tree % 11) as f32, 14.0 + 114.0 * (tree / 11) as f32, 80.0, 70.0);
            draw_triangle(stage, place, (leaf.into(), 1 << params.a), ORANGE);
            stage.note(place.center_bottom() + vec2(0.0, 16.0), Ink::Plain, format!("leaf {leaf}"));
        }
        let key = format!("The 33 roots are hashed into one FORS key: {}", short(fors_key, 8));
        stage.headline(pos2(500.0, 378.0), Align2::CENTER_CENTER, ORANGE, &key);
    }

    fn draw_hypertree(&self, stage: &Stage) {
        let Followed { layers, params, public_root, .. } = &self.followed;
        let shown = stage.shown(layers.len());
        for (number, layer) in layers.iter().enumerate().take(shown) {
            // Two flights of stairs, each rising to the right.
            let (column, flight) = ((number % 11) as f32, (number / 11) as f32);
            let place = rect(9.0 + 90.0 * column, 268.0 - 168.0 * flight - 7.0 * column, 70.0, 46.0);
            let (root, is_top) =
                (rect(place.left() + 9.0, place.top() - 24.0, 52.0, 22.0), number + 1 == layers.len());
            draw_triangle(stage, place, (layer.leaf as usize, 1 << params.h_prime), BLUE);
            stage.cell(
                root,
                if is_top { Look::Solid(GREEN) } else { Look::Outlined(BLUE) },
                &short(&layer.root, 4),
            );
            stage.note(
                place.center_bottom() + vec2(0.0, 23.0),
                Ink::Weak,
                format!("layer {number}\nleaf {}", layer.leaf),
            );
            if number == 10 {
                stage.note(root.center_top() - vec2(0.0, 12.0), Ink::Weak, "to layer 11");
            } else if !is_top {
                stage.arrow(
                    root.right_center() + vec2(3.0, 4.0),
                    place.right_bottom() + vec2(17.0, -10.0),
                    Ink::Weak,
                );
            }
        }
        if shown == layers.len() && layers[shown - 1].root == *public_root {
            let end = format!("The top root is {}, which is the public key: accepted", short(public_root, 8));
            stage.headline(pos2(500.0, 382.0), Align2::CENTER_CENTER, GREEN, &end);
        }
    }

    fn draw_bytes(&mut self, stage: &mut Stage) {
        let (n, parts) = (self.followed.params.n, self.followed.parts());
        let rows = (self.followed.signature.len() / n).div_ceil(COLUMNS);
        let grid = rect(6.0, 10.0, 13.0 * COLUMNS as f32, 18.0 * rows as f32);
        for (part, bytes) in parts {
            let (ink, name) = match part {
                Part::Randomiser => (Ink::Plain, "the value R that was hashed with the message".into()),
                Part::ForsSecret(tree) => (PINK, format!("the revealed secret of FORS tree {tree}")),
                Part::ForsPath(tree) => (ORANGE, format!("the Merkle proof in FORS tree {tree}")),
                Part::OneTime(layer) => (BLUE, format!("the one-time signature in layer {layer}")),
                Part::TreePath(layer) => (GREEN, format!("the Merkle proof in layer {layer}")),
            };
            let is_chosen = bytes.contains(&self.byte);
            for value in bytes.start / n..bytes.end / n {
                let place = rect(
                    grid.left() + 13.0 * (value % COLUMNS) as f32,
                    grid.top() + 18.0 * (value / COLUMNS) as f32,
                    11.0,
                    15.0,
                );
                stage.cell(place, if is_chosen { Look::Solid(ink) } else { Look::Outlined(ink) }, "");
            }
            if is_chosen {
                let [first, last] = [bytes.start, bytes.end - 1].map(|at| HumanCount(at as u64));
                stage.headline(
                    pos2(500.0, 345.0),
                    Align2::CENTER_CENTER,
                    ink,
                    &format!("Bytes {first} to {last} are {name}"),
                );
                stage.note(
                    pos2(500.0, 374.0),
                    Ink::Weak,
                    format!("They start with {}", short(&self.followed.signature[bytes], 32)),
                );
            }
        }
        let names = [
            (Ink::Plain, "R"),
            (PINK, "FORS secret"),
            (ORANGE, "its proof"),
            (BLUE, "one-time signature"),
            (GREEN, "its key's proof"),
        ];
        stage.legend(180.0, 304.0, &names.map(|(ink, name)| (Look::Outlined(ink), name)));
        if let Some([column, row]) = stage.picked(grid, [COLUMNS, rows]) {
            self.byte = (n * (row * COLUMNS + column)).min(self.followed.signature.len() - 1);
        }
    }
}

fn draw_comparison(stage: &Stage) {
    let sets = [(&SCHEMES[1], "128f, fast", BLUE), (&SCHEMES[0], "128s, small", ORANGE)];
    let figures = sets.map(|(scheme, ..)| {
        let [to_sign, to_verify] = hash_counts(&scheme.params);
        [scheme.params.signature_bytes() as f64, to_sign, to_verify]
    });
    for (row, name) in ["Bytes in a signature", "Hash calls to sign", "Hash calls to verify, on average"]
        .into_iter()
        .enumerate()
    {
        let (top, most) = (18.0 + 126.0 * row as f32, figures[0][row].max(figures[1][row]));
        stage.text(pos2(40.0, top), Align2::LEFT_CENTER, 18.0, Ink::Plain, name);
        for (at, (_, set, ink)) in sets.into_iter().enumerate() {
            let bar =
                rect(150.0, top + 20.0 + 36.0 * at as f32, (700.0 * figures[at][row] / most) as f32, 28.0);
            stage.label(40.0, bar.center().y, Ink::Weak, set);
            stage.cell(bar, Look::Solid(ink), "");
            stage.headline(
                bar.right_center() + vec2(10.0, 0.0),
                Align2::LEFT_CENTER,
                ink,
                &HumanCount(figures[at][row].round() as u64).to_string(),
            );
        }
    }
}

impl Lesson for SlhDsa {
    type Scene = Scene;

    const TRY_THIS: (&str, &str, Scene) = (
        "Change one letter of the message, a few times. Which of these roots never changes, and why must that be so?",
        "The top one. Each message takes its own way up, through other trees and other keys. But the top layer has a single tree, so every way ends at its root, and that is why the root can be the public key.",
        Scene::Hypertree,
    );

    fn scenes(&self) -> Vec<Scene> {
        use Scene::*;
        vec![Plan, Digest, Fors, Hypertree, Bytes, Compare]
    }

    fn words(&self, scene: Scene) -> (String, String) {
        let (title, text) = match scene {
            Scene::Plan => (
                "Signing with nothing to remember",
                "SLH-DSA is a standard signature that rests only on a hash, and so is meant to outlast quantum computers. It has so many small keys, of a kind called FORS, that each message can pick its own and none need be remembered. Type a message, and follow its signature.",
            ),
            Scene::Digest => (
                "The digest picks the way",
                "The message is hashed together with a value R, which goes into the signature. The result is cut in three. Two parts pick one of 74 billion billion keys, and the other is what that key will sign.",
            ),
            Scene::Fors => (
                "FORS signs the digest",
                "That key is 33 Merkle trees, each over 64 secrets. Each of the 33 numbers picks a leaf, and the signature reveals its secret and its proof. Unlike a one-time key, it survives being picked a few times by chance.",
            ),
            Scene::Hypertree => (
                "Up the hypertree",
                "A Merkle tree over all those keys could never be built, so there are 22 layers of small ones. A leaf is a one-time key, and signs the root before it; the first signs the FORS key. The signer builds only these 22 trees.",
            ),
            Scene::Bytes => (
                "Where the bytes go",
                "Here is the whole signature, with a box for each 16 bytes. Most of it is the 22 one-time signatures, of 35 chains each. Click anywhere to see what that part is.",
            ),
            Scene::Compare => (
                "Small or fast",
                "So far this was the fast variant, f. The small one, s, has 7 layers of tall trees in place of 22 short ones. Fewer layers mean fewer one-time signatures to send and to check. But the signer must build each tree whole, and a tall one has 512 keys, not 8.",
            ),
        };
        (title.into(), text.into())
    }

    fn controls(&mut self, ui: &mut Ui, scene: Scene) -> bool {
        let is_retyped = scene != Scene::Compare && controls::text(ui, "Message", &mut self.message);
        if is_retyped {
            self.followed = Followed::new(self.message.as_bytes());
        }
        is_retyped
            | (scene == Scene::Bytes
                && controls::slider(ui, "Byte", &mut self.byte, 0..=self.followed.signature.len() - 1))
    }

    fn draw(&mut self, stage: &mut Stage, scene: Scene) {
        match scene {
            Scene::Plan => self.draw_plan(stage),
            Scene::Digest => self.draw_digest(stage),
            Scene::Fors => self.draw_fors(stage),
            Scene::Hypertree => self.draw_hypertree(stage),
            Scene::Bytes => self.draw_bytes(stage),
            Scene::Compare => draw_comparison(stage),
        }
    }
}
