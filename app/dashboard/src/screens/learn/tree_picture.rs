//! Where the nodes of a binary tree go, with its root on top.

use egui::{Rect, Vec2, pos2, vec2};

use super::stage::Stage;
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

    /// Level 0 has the leaves.
    pub fn place(&self, level: usize, index: usize) -> Rect {
        let across = (index as f32 + 0.5) / (1 << (self.height - level)) as f32;
        let up = level as f32 / self.height.max(1) as f32;
        let y = self.area.bottom() - self.node.y / 2.0 - up * (self.area.height() - self.node.y);
        Rect::from_center_size(pos2(self.area.left() + across * self.area.width(), y), self.node)
    }

    /// The line from a node to its parent. One of any ink but the weak is heavier.
    pub fn join(&self, stage: &Stage, level: usize, index: usize, ink: Ink) {
        let ends = [self.place(level, index).center_top(), self.place(level + 1, index / 2).center_bottom()];
        stage.line(ends, if ink == Ink::Weak { 1.2 } else { 2.6 }, ink);
    }
}
