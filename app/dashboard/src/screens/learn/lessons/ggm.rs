//! A GGM tree.

use egui::{Align2, Ui, pos2, vec2};
use hashgrove_core::ggm::suite::CHACHA20;
use hashgrove_core::lesson::ggm::Expanded;
use hashgrove_core::merkle::height_for;

use crate::screens::learn::controls;
use crate::screens::learn::lesson::{Lesson, short};
use crate::screens::learn::stage::{BLUE, GREEN, Look, ORANGE, Stage, rect};
use crate::screens::learn::tree_picture::TreePicture;
use crate::theme::Ink;
use crate::widgets::counted;

const MAX_DEPTH: usize = 4;

pub struct Ggm {
    seed: String,
    depth: usize,
    chosen: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scene {
    Expand,
    Follow,
    Puncture,
    Recover,
}

impl Default for Ggm {
    fn default() -> Self {
        Self { seed: "acorn".into(), depth: 3, chosen: 5 }
    }
}

impl Ggm {
    fn leaf(&self) -> usize {
        self.chosen.min((1 << self.depth) - 1)
    }

    fn bits(&self, leaf: usize) -> String {
        format!("{leaf:00$b}", self.depth)
    }

    fn verdict(&self, scene: Scene, tree: &Expanded) -> (Ink, String) {
        let (leaves, leaf) = (1usize << self.depth, self.leaf());
        let known = (0..leaves).filter(|&index| tree.seed(self.depth, index).is_some()).count();
        match scene {
            Scene::Expand => (
                Ink::Weak,
                format!(
                    "A toy: {leaves} leaves, from a seed that can be guessed. Real trees can have millions."
                ),
            ),
            Scene::Follow => {
                let turns = Vec::from_iter(
                    self.bits(leaf).chars().map(|bit| if bit == '0' { "left" } else { "right" }),
                );
                (ORANGE, format!("Leaf {leaf} is {} in binary: {}", self.bits(leaf), turns.join(", ")))
            }
            Scene::Puncture => {
                (BLUE, format!("The co-path of leaf {leaf} is {}", counted(self.depth, "seed")))
            }
            Scene::Recover => (
                GREEN,
                format!(
                    "From {}: {known} of the {leaves} leaves, and nothing of leaf {leaf}",
                    counted(self.depth, "seed")
                ),
            ),
        }
    }
}

impl Lesson for Ggm {
    type Scene = Scene;

    const EXERCISE: Scene = Scene::Recover;

    const SOURCES: &[(&str, &str)] = &[
        (
            "Goldreich, Goldwasser and Micali, How to Construct Random Functions (JACM, 1986)",
            "The tree, which has their initials.",
        ),
        (
            "Boneh and Waters, Constrained Pseudorandom Functions and Their Applications (2013)",
            "One of three papers of that year that puncture it.",
        ),
        ("RFC 8439, section 2.3", "The ChaCha20 block, whose two halves are a seed's children here."),
    ];

    fn scenes(&self) -> Vec<Scene> {
        vec![Scene::Expand, Scene::Follow, Scene::Puncture, Scene::Recover]
    }

    fn words(&self, scene: Scene) -> (String, String) {
        let (title, text) = match scene {
            Scene::Expand => (
                "Grow it from a seed",
                "A Merkle tree hashes up to one value. A GGM tree goes the other way: a secret seed is stretched to twice its length, here by ChaCha20, and cut into two new seeds. To anyone without the root, the leaves look random.",
            ),
            Scene::Follow => (
                "Follow the bits",
                "To get one leaf, there is no need to grow the rest. Write its number in binary, and go left for a 0 and right for a 1. That is one step a level, even in a tree too large to store. Click any leaf.",
            ),
            Scene::Puncture => (
                "Puncture it",
                "Now we want to hand over every leaf but one. The root would give away too much, and so would any seed on that leaf's way down. So we hand over the seeds just beside that way. They are called its co-path, and this use of the tree a puncturable pseudorandom function.",
            ),
            Scene::Recover => (
                "What the co-path gives",
                "This is what the receiver can compute. Each seed grows into all that is below it, and together they cover every other leaf. The receiver can see which leaf is missing. But a child tells nothing of its parent or its sibling, so the seeds on the way to it stay unknown.",
            ),
        };
        (title.into(), text.into())
    }

    fn question() -> String {
        "Go through the depths, and compare the seeds given with the leaves that they give. How many seeds would give away all but one of a billion leaves?".into()
    }

    fn answer() -> String {
        let seeds = height_for(1_000_000_000) as usize;
        format!(
            "A co-path has one seed for each level, and each level doubles the leaves: here, {MAX_DEPTH} seeds give {} of them. So {seeds} seeds, or {} bytes, stand for over a billion secrets with one held back. Protocols for private computation are built on that.",
            (1 << MAX_DEPTH) - 1,
            seeds * CHACHA20.seed_bytes
        )
    }

    fn set_question(&mut self) {
        self.depth = 1;
    }

    fn set_answer(&mut self) {
        self.depth = MAX_DEPTH;
    }

    fn replays(_: Scene) -> bool {
        true
    }

    fn controls(&mut self, ui: &mut Ui, _: Scene) -> bool {
        controls::text(ui, "Seed", &mut self.seed)
            | controls::slider(ui, "Depth", &mut self.depth, 1..=MAX_DEPTH)
    }

    fn draw(&mut self, stage: &mut Stage, scene: Scene) {
        let (depth, leaf, whole) = (self.depth, self.leaf(), Expanded::new(&self.seed, self.depth as u32));
        let tree = if scene == Scene::Recover { whole.punctured(leaf) } else { whole };
        let (picture, reached) =
            (TreePicture::new(rect(0.0, 8.0, 1000.0, 300.0), depth), stage.shown(depth + 1) - 1);
        for (level, index) in (0..=depth).flat_map(|level| (0..1 << level).map(move |index| (level, index))) {
            let (own, place) = (leaf >> (depth - level), picture.place(depth - level, index));
            let look = match scene {
                Scene::Expand if level > reached => continue,
                Scene::Follow if index == own && level <= reached => Look::Solid(ORANGE),
                Scene::Puncture if index == own => Look::Outlined(Ink::Danger),
                Scene::Puncture if index == own ^ 1 && level <= reached => Look::Solid(BLUE),
                Scene::Recover if index == own ^ 1 => Look::Solid(BLUE),
                Scene::Recover if tree.seed(level, index).is_some() && level <= reached => {
                    Look::Outlined(GREEN)
                }
                Scene::Recover => Look::Dashed,
                _ => Look::Quiet,
            };
            if level > 0 {
                let ink =
                    if let Look::Solid(ink @ ORANGE) | Look::Outlined(ink) = look { ink } else { Ink::Weak };
                picture.join(stage, depth - level, index, ink);
            }
            let seed = tree.seed(level, index).filter(|_| look != Look::Dashed);
            stage.cell(
                place,
                look,
                &seed.map_or("?".into(), |seed| short(seed, if depth == MAX_DEPTH { 4 } else { 8 })),
            );
            if level == depth {
                let name = if scene == Scene::Follow { self.bits(index) } else { index.to_string() };
                stage.note(place.center_bottom() + vec2(0.0, 13.0), Ink::Weak, name);
                if scene != Scene::Expand && stage.is_clicked(place, &format!("Leaf {index}")) {
                    self.chosen = index;
                }
            }
        }
        match scene {
            Scene::Puncture => stage.legend(
                0.0,
                22.0,
                &[(Look::Solid(BLUE), "handed over"), (Look::Outlined(Ink::Danger), "kept secret")],
            ),
            Scene::Recover => stage.legend(
                0.0,
                22.0,
                &[
                    (Look::Solid(BLUE), "given"),
                    (Look::Outlined(GREEN), "computed"),
                    (Look::Dashed, "unknown"),
                ],
            ),
            _ => {}
        }
        let (ink, verdict) = self.verdict(scene, &tree);
        stage.headline(pos2(500.0, 372.0), Align2::CENTER_CENTER, ink, &verdict);
    }
}
