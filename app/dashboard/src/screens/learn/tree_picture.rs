//! Where the nodes of a binary tree go, with its root on top.

use egui::{Rect, Vec2, pos2, vec2};

use super::lesson::short;
use super::stage::{BLUE, Look, ORANGE, Stage, rect};
use crate::theme::Ink;

pub struct TreePicture {
    area: Rect,
    height: usize,
    node: Vec2,
}

impl TreePicture {
    pub fn new(area: Rect, height: usize) -> Self {
        Self { area, height, node: vec2((area.width() / (1 << height) as f32 - 8.0).min(104.0), 30.0) }
    }

    /// One whose nodes are too small to hold a value.
    pub fn of_dots(area: Rect, height: usize) -> Self {
        Self { area, height, node: Vec2::splat((area.width() / (1 << height) as f32 - 2.0).min(18.0)) }
    }

    /// Level 0 has the leaves.
    pub fn place(&self, level: usize, index: usize) -> Rect {
        let across = (index as f32 + 0.5) / (1 << (self.height - level)) as f32;
        let up = level as f32 / self.height.max(1) as f32;
        let y = self.area.bottom() - self.node.y / 2.0 - up * (self.area.height() - self.node.y);
        Rect::from_center_size(pos2(self.area.left() + across * self.area.width(), y), self.node)
    }

    /// Draws every node, and the way up from `leaf` as far as it has unfolded. The values on that way and beside it, which
    /// `node` gives by level and index, are listed on the right.
    pub fn draw_path<N: AsRef<[u8]>>(&self, stage: &Stage, leaf: usize, node: impl Fn(usize, usize) -> N) {
        let (top, left) = (stage.shown(self.height + 1) - 1, self.area.right() + 30.0);
        for level in 0..=self.height {
            let own = leaf >> level;
            for index in 0..1 << (self.height - level) {
                let look = match level <= top {
                    true if index == own => Look::Solid(ORANGE),
                    true if index == own ^ 1 => Look::Outlined(BLUE),
                    _ => Look::Quiet,
                };
                if level < self.height {
                    self.join(
                        stage,
                        level,
                        index,
                        if look == Look::Solid(ORANGE) { ORANGE } else { Ink::Weak },
                    );
                }
                stage.cell(self.place(level, index), look, "");
                let Some(x) =
                    [(own, left), (own ^ 1, left + 125.0)].iter().find(|own| own.0 == index).map(|own| own.1)
                else {
                    continue;
                };
                if level <= top {
                    let place = rect(x, self.place(level, index).center().y - 13.0, 110.0, 26.0);
                    stage.cell(place, look, &short(node(level, index).as_ref(), 8));
                }
            }
        }
        stage.note(pos2(left + 55.0, self.area.top() - 18.0), Ink::Weak, "a verifier computes");
        stage.note(
            pos2(left + 180.0, self.place(self.height - 1, 0).center().y - 25.0),
            Ink::Weak,
            "authentication path",
        );
    }

    /// The line from a node to its parent. One of any ink but the weak is heavier.
    pub fn join(&self, stage: &Stage, level: usize, index: usize, ink: Ink) {
        let ends = [self.place(level, index).center_top(), self.place(level + 1, index / 2).center_bottom()];
        stage.line(ends, if ink == Ink::Weak { 1.2 } else { 2.6 }, ink);
    }
}
