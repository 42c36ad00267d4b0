//! A Merkle tree.

use egui::{Align2, Rect, Ui, pos2, vec2};
use hashgrove_core::catalogue::TREES;
use hashgrove_core::lesson::merkle::{Link, TextTree};
use hashgrove_core::merkle::{Digest, Edge, height_for};

use crate::screens::learn::controls;
use crate::screens::learn::lesson::{Lesson, short};
use crate::screens::learn::stage::{BLUE, GREEN, Look, ORANGE, Stage, rect};
use crate::screens::learn::tree_picture::TreePicture;
use crate::theme::Ink;
use crate::widgets::counted;

/// The kinds of tree to choose from, by how each treats a node with no sibling.
const KINDS: [(Edge, &str); 3] =
    [(Edge::Promote, "RFC 6962"), (Edge::Duplicate, "Bitcoin"), (Edge::Pad, "Poseidon")];

pub struct Merkle {
    edge: Edge,
    texts: [String; 8],
    count: usize,
    chosen: usize,
    /// Which sibling of the chosen leaf's proof is tampered with.
    tampered: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scene {
    Leaves,
    Pairs,
    Change,
    Proof,
    Check(usize),
    Tamper,
    Odd,
    Duplicates,
}

impl Default for Merkle {
    fn default() -> Self {
        let texts = ["apple", "birch", "cedar", "elm", "fir", "hazel", "larch", "oak"].map(String::from);
        Self { edge: Edge::Promote, texts, count: 8, chosen: 2, tampered: 1 }
    }
}

fn digits(digest: &Digest) -> String {
    short(digest, 8)
}

impl Merkle {
    fn tree_of(&self, texts: &[String]) -> TextTree {
        let is_own = |kind: &&hashgrove_core::merkle::TreeKind| kind.edge == self.edge && kind.name != "ssz";
        TextTree::new(TREES.iter().find(is_own).expect("each edge has a tree"), texts)
    }

    fn tree(&self) -> TextTree {
        self.tree_of(&self.texts[..self.count])
    }

    /// How a leaf is hashed, and how a parent.
    fn rules(&self) -> [&str; 2] {
        match self.edge {
            Edge::Promote => [
                "A leaf's hash is the SHA-256 of the byte 00 followed by its text",
                "A parent is the SHA-256 of the byte 01 and its children, so that it cannot pass for a leaf",
            ],
            Edge::Duplicate => [
                "A leaf's hash is SHA-256 of its text, twice over. Bitcoin shows the bytes in reverse.",
                "A parent is SHA-256 of its two children, twice over. Bitcoin shows the bytes in reverse.",
            ],
            _ => [
                "A leaf's hash is Poseidon of eight numbers, which we take from the SHA-256 of its text",
                "A parent is Poseidon of its children, which are four numbers each",
            ],
        }
    }

    fn leaf(&self) -> usize {
        self.chosen.min(self.count - 1)
    }

    /// The hashes of the check that have been made by the end of `scene`.
    fn links(&self, tree: &TextTree, scene: Scene) -> Vec<Link> {
        let mut links = tree.check(self.leaf(), None);
        match scene {
            Scene::Tamper => {
                return tree.check(self.leaf(), Some(self.tampered.min(links.len().saturating_sub(1))));
            }
            Scene::Check(number) => links.truncate(number + 1),
            _ => links.clear(),
        }
        links
    }

    /// What the node at a place shows in `scene`, and how.
    fn node(
        &self,
        tree: &TextTree,
        scene: Scene,
        top: usize,
        (level, index): (usize, usize),
    ) -> Option<(Digest, Look)> {
        let (digest, is_real) = (tree.node(level, index)?, index < tree.levels[level].len());
        let (is_own, is_sibling) = (index == self.leaf() >> level, index == self.leaf() >> level ^ 1);
        let (links, rest) = (self.links(tree, scene), if is_real { Look::Quiet } else { Look::Dashed });
        let given = links.iter().find(|link| link.level == level).map_or(digest, |link| link.sibling);
        let reached = links.iter().rfind(|link| link.level < level).map_or(digest, |link| link.parent);
        let checked = links.last().map_or(0, |link| link.level + 1);
        let is_lone = level < tree.height() && index % 2 == 0 && index + 1 == tree.levels[level].len();
        Some(match scene {
            Scene::Change if is_own && level <= top => (digest, Look::Solid(ORANGE)),
            Scene::Odd if is_lone => (digest, Look::Solid(ORANGE)),
            Scene::Proof | Scene::Check(_) | Scene::Tamper if is_sibling => {
                (given, if given == digest { Look::Outlined(BLUE) } else { Look::Outlined(Ink::Danger) })
            }
            Scene::Proof | Scene::Check(_) | Scene::Tamper if is_own && level <= checked.min(top) => {
                (reached, Look::Solid(if reached == digest { GREEN } else { Ink::Danger }))
            }
            _ => (digest, rest),
        })
    }

    fn draw_tree(&self, stage: &Stage, picture: &TreePicture, tree: &TextTree, scene: Scene) {
        let is_climbing = matches!(scene, Scene::Pairs | Scene::Change | Scene::Tamper);
        let top = if is_climbing { stage.shown(tree.height() + 1) - 1 } else { tree.height() };
        let highest = match scene {
            Scene::Leaves => 0,
            Scene::Pairs => top,
            _ => tree.height(),
        };
        for (level, index) in (0..=highest).flat_map(|level| (0..8).map(move |index| (level, index))) {
            let Some((digest, look)) = self.node(tree, scene, top, (level, index)) else { continue };
            let place = picture.place(level, index);
            if level < highest {
                let ink = if let Look::Solid(ink) | Look::Outlined(ink) = look { ink } else { Ink::Weak };
                picture.join(stage, level, index, ink);
            }
            stage.cell(place, look, &digits(&digest));
            if look == Look::Outlined(Ink::Danger) {
                // On the side away from the line to its parent.
                let aside = if index.is_multiple_of(2) { -28.0 } else { 28.0 };
                stage.note(place.center_top() + vec2(aside, -10.0), Ink::Danger, "changed");
            } else if level == tree.height() {
                let name = if digest == tree.root() { "the root" } else { "not the root" };
                stage.label(place.right() + 10.0, place.center().y, Ink::Weak, name);
            } else if index == tree.levels[level].len() {
                let name = if self.edge == Edge::Duplicate { "a copy" } else { "padding" };
                stage.note(place.center_bottom() + vec2(0.0, 12.0), Ink::Weak, name);
            }
        }
    }

    fn draw_duplicates(&mut self, stage: &mut Stage) {
        let lists = [&[0, 1, 2][..], &[0, 1, 2, 2]];
        let trees =
            lists.map(|list| self.tree_of(&Vec::from_iter(list.iter().map(|&at| self.texts[at].clone()))));
        for ((tree, list), left) in trees.iter().zip(lists).zip([0.0, 530.0]) {
            let picture = TreePicture::new(rect(left, 30.0, 470.0, 250.0), 2);
            self.draw_tree(stage, &picture, tree, Scene::Duplicates);
            for (index, at) in list.iter().enumerate() {
                stage.note(
                    picture.place(0, index).center_bottom() + vec2(0.0, 12.0),
                    Ink::Plain,
                    format!("leaf {at}"),
                );
            }
        }
        let (ink, verdict) = match trees[0].root() == trees[1].root() {
            true => (Ink::Danger, "Two different lists, and the same root"),
            false => (GREEN, "Two different lists, and two different roots"),
        };
        stage.headline(pos2(500.0, 355.0), Align2::CENTER_CENTER, ink, verdict);
    }

    fn draw_verdict(&self, stage: &Stage, tree: &TextTree, scene: Scene) {
        let (links, at) = (self.links(tree, scene), pos2(500.0, 382.0));
        let (ink, text) = match (scene, links.last()) {
            (Scene::Tamper, Some(last)) => (
                Ink::Danger,
                format!(
                    "The check reaches {}, and the root is {}: refused",
                    digits(&last.parent),
                    digits(&tree.root())
                ),
            ),
            (Scene::Check(_), Some(Link { own, sibling, parent, sibling_index, .. })) => {
                let [left, right] =
                    if sibling_index % 2 == 0 { [sibling, own] } else { [own, sibling] }.map(digits);
                let end = if *parent == tree.root() { ", which is the root: accepted" } else { "" };
                (GREEN, format!("hash({left}, {right}) = {}{end}", digits(parent)))
            }
            (Scene::Proof, _) => {
                let proof = format!(
                    "its authentication path: {}",
                    counted(tree.check(self.leaf(), None).len(), "sibling")
                );
                return stage.legend(
                    310.0,
                    at.y,
                    &[(Look::Solid(GREEN), "the leaf"), (Look::Outlined(BLUE), &proof)],
                );
            }
            (Scene::Leaves, _) if tree.height() > 0 => {
                stage.cell(rect(448.0, 8.0, 104.0, 30.0), Look::Dashed, "?");
                stage.label(562.0, 23.0, Ink::Weak, "one value for the whole list");
                (Ink::Weak, self.rules()[0].into())
            }
            (Scene::Leaves, _) => (Ink::Weak, self.rules()[0].into()),
            (Scene::Pairs, _) => (Ink::Weak, self.rules()[1].into()),
            _ => return,
        };
        stage.headline(at, Align2::CENTER_CENTER, ink, &text);
    }
}

impl Lesson for Merkle {
    type Scene = Scene;

    const EXERCISE: Scene = Scene::Proof;

    const SOURCES: &[(&str, &str)] = &[
        (
            "Merkle, A Digital Signature Based on a Conventional Encryption Function (CRYPTO 1987)",
            "Trees of hashes, by the man they are named after.",
        ),
        (
            "RFC 6962, Certificate Transparency, section 2.1",
            "The tree with the 00 and 01 prefixes. It calls a proof an audit path.",
        ),
        (
            "CVE-2012-2459, and src/consensus/merkle.cpp in Bitcoin Core",
            "Two lists with one root, and how nodes now guard against it.",
        ),
        ("Grassi and others, Poseidon (USENIX Security 2021)", "The hash of the third kind of tree."),
    ];

    fn scenes(&self) -> Vec<Scene> {
        use Scene::*;
        let checks = (0..self.tree().check(self.leaf(), None).len()).map(Check);
        [Leaves, Pairs, Change, Proof].into_iter().chain(checks).chain([Tamper, Odd, Duplicates]).collect()
    }

    fn words(&self, scene: Scene) -> (String, String) {
        let siblings = self.tree().check(self.leaf(), None).len();
        let (title, text) = match scene {
            Scene::Leaves => (
                "Hash each entry",
                "We want one short value that stands for a whole list. The entries are called leaves, and first each is hashed, by the rule below the picture. A box shows the first 8 of a hash's 64 hex digits. Type your own leaves.",
            ),
            Scene::Pairs => (
                "Hash them in pairs",
                "Two neighbours, called siblings, are hashed together into a parent. The same is done to the parents, until one hash is left. That is the root, and it depends on every leaf and on their order. See below what exactly is hashed.",
            ),
            Scene::Change => (
                "A change climbs to the root",
                "Change one letter of any leaf. Its hash changes, so its parent does, and so on up to the root. Nothing else has to be computed again. Whoever remembers the root will notice a changed leaf.",
            ),
            Scene::Proof => (
                "A proof",
                "Someone trusts the root, and wants to be sure that one leaf is in the list. They need only the siblings on that leaf's way up, which are called its authentication path, or Merkle proof. Click a leaf's hash to see its own.",
            ),
            Scene::Check(number) => {
                let text = match number {
                    _ if number + 1 == siblings => {
                        "The last hash must equal the trusted root. It does, so the leaf is in the list. To fake that, one would have to find two inputs with the same hash."
                    }
                    0 => {
                        "The checker hashes the leaf, and hashes that together with the proof's first sibling. The leaf's place in the list says which of the two goes on the left."
                    }
                    _ => {
                        "The result is hashed together with the next sibling. The checker never sees what lies below a sibling, and does not need to."
                    }
                };
                return (format!("Check the proof: hash {} of {siblings}", number + 1), text.into());
            }
            Scene::Tamper if siblings == 0 => (
                "Tamper with it",
                "A lone leaf is its own root, so its proof is empty and there is nothing to tamper with. Add a leaf.",
            ),
            Scene::Tamper => (
                "Tamper with it",
                "One bit of a sibling is now flipped, and every hash above it comes out wrong. The checker learns that only at the top, where the root does not match. Click another sibling to tamper with that one.",
            ),
            Scene::Odd => (
                "A node with no sibling",
                match self.edge {
                    _ if self.count.is_power_of_two() => {
                        "With this many leaves, every node has a sibling. Choose 3, 5, 6 or 7 leaves, and see what each kind of tree does with one that has none."
                    }
                    Edge::Promote => {
                        "Most lists leave some node without a sibling, and each system has its own rule. RFC 6962, the tree of certificate logs, moves it up unchanged. Switch to the other two."
                    }
                    Edge::Duplicate => {
                        "Bitcoin hashes a node that has no sibling together with a copy of itself. That looks harmless, and the next step shows that it is not."
                    }
                    _ => {
                        "Poseidon is a hash for zero-knowledge proofs. This tree of it pads the list with hashes that are all zeros, up to a power of two. Switch to the other two."
                    }
                },
            ),
            Scene::Duplicates => (
                "Two lists, one root",
                "On the right, the last leaf is really in the list twice. Bitcoin's copy gives the left tree the same root. A block forged so is invalid, but nodes remembered its hash as bad, and then refused the good block too (CVE-2012-2459). Try the other two trees.",
            ),
        };
        (title.into(), text.into())
    }

    fn question() -> String {
        "Set the leaves to 2, then 4, then 8, and count the siblings in a proof. How long is a proof in a list of a million entries?".into()
    }

    fn answer() -> String {
        let hashes = height_for(1_000_000) as usize;
        format!(
            "They have 1, 2 and 3 siblings: doubling the list adds just one. A million takes {hashes} doublings, so a proof there has at most {hashes} hashes, or {} bytes.",
            hashes * size_of::<Digest>()
        )
    }

    fn set_question(&mut self) {
        (self.edge, self.count) = (Edge::Promote, 8);
    }

    fn set_answer(&mut self) {
        self.set_question();
    }

    fn replays(scene: Scene) -> bool {
        matches!(scene, Scene::Change | Scene::Tamper)
    }

    fn seconds(_: Scene) -> f32 {
        1.4
    }

    fn enter(&mut self, scene: Scene) {
        match scene {
            Scene::Odd if self.count.is_power_of_two() => self.count = 5,
            Scene::Duplicates => self.edge = Edge::Duplicate,
            _ => {}
        }
    }

    fn controls(&mut self, ui: &mut Ui, scene: Scene) -> bool {
        ui.weak("Kind of tree");
        controls::one_of(ui, &mut self.edge, &KINDS)
            | (scene != Scene::Duplicates && controls::slider(ui, "Leaves", &mut self.count, 1..=8))
    }

    fn draw(&mut self, stage: &mut Stage, scene: Scene) {
        if scene == Scene::Duplicates {
            return self.draw_duplicates(stage);
        }
        let tree = self.tree();
        let picture = TreePicture::new(rect(0.0, 8.0, 1000.0, 280.0), tree.height());
        self.draw_tree(stage, &picture, &tree, scene);
        self.draw_verdict(stage, &tree, scene);
        let links = if scene == Scene::Tamper { tree.check(self.leaf(), None) } else { Vec::new() };
        for index in 0..self.count {
            let place = picture.place(0, index);
            let field = Rect::from_min_size(place.left_bottom() + vec2(0.0, 26.0), place.size());
            stage.arrow(
                field.center_top() - vec2(0.0, 3.0),
                place.center_bottom() + vec2(0.0, 3.0),
                Ink::Weak,
            );
            let is_clicked =
                scene != Scene::Tamper && stage.is_clicked(place, &format!("Hash of leaf {index}"));
            if stage.edit(field, &format!("Leaf {index}"), &mut self.texts[index]) || is_clicked {
                self.chosen = index;
            }
        }
        for (number, link) in links.iter().enumerate() {
            if stage
                .is_clicked(picture.place(link.level, link.sibling_index), &format!("Sibling {}", number + 1))
            {
                self.tampered = number;
            }
        }
    }
}
