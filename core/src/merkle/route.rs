//! What a leaf's place in a tree says about its path, before anything is hashed.

use super::{Digest, Edge, TreeKind, has_place, height_for};

/// The way from a leaf to the root. Bit i of each mask is for entry i of the path.
pub struct Route {
    /// A bit for each step at which the sibling is on the left.
    pub left_siblings: u64,
    /// Where the node pairs with itself. Nowhere else may a Bitcoin path have a sibling that equals the node: that
    /// would prove a leaf past the list's end (CVE-2012-2459).
    pub duplicates: u64,
}

impl Route {
    /// The route of leaf `index` of `size`, or why `path` cannot be its path. With a stated `height`, the leaves may
    /// lie anywhere.
    pub fn new(
        kind: &TreeKind,
        index: u64,
        size: u64,
        height: Option<u32>,
        path: &[Digest],
    ) -> Result<Self, String> {
        let last = match height {
            Some(height) if !has_place(height, index) => {
                return Err(format!("index {index} is outside a tree of height {height}"));
            }
            Some(height) if height_for(size) > height => {
                return Err(format!("{size} leaves do not fit in a tree of height {height}"));
            }
            Some(_) => u64::MAX,
            None if index >= size => return Err(format!("index {index} is outside a tree of size {size}")),
            None => size - 1,
        };
        if kind.edge == Edge::SortedHeap {
            return Self::in_heap(size, path);
        }
        let (mut route, mut length, mut is_edge_right) = (Self { left_siblings: 0, duplicates: 0 }, 0, true);
        for level in 0..height.unwrap_or(height_for(size)) {
            let has_sibling = index >> level ^ 1 <= last >> level;
            match kind.edge {
                _ if has_sibling => route.left_siblings |= (index >> level & 1) << length,
                Edge::Promote | Edge::SortedHeap => continue,
                Edge::Duplicate => route.duplicates |= 1 << length,
                Edge::Zero | Edge::Pad => {
                    is_edge_right &= path.get(length).copied() == kind.stand_in(level, Digest::default)
                }
            }
            length += 1;
        }
        if path.len() != length {
            return Err(format!("the path's length is {}, and this leaf's is {length}", path.len()));
        }
        is_edge_right.then_some(route).ok_or(format!("the path shows leaves beyond the tree's size, {size}"))
    }

    /// A leaf's place follows from its digest, and not from its index. It is on one of the heap's two lowest levels.
    fn in_heap(size: u64, path: &[Digest]) -> Result<Self, String> {
        match (size.ilog2()..=height_for(size)).contains(&(path.len() as u32)) {
            true => Ok(Self { left_siblings: 0, duplicates: 0 }),
            false => Err(format!("the path's length is {}, which no leaf among {size} has", path.len())),
        }
    }
}
