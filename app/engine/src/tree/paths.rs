//! The nodes that a built tree has kept for its authentication paths.

use hashgrove_core::merkle::{Digest, Nodes, SortedHeap, TreeKind};

pub enum Paths {
    /// Those of the wanted paths, in a tree of that height.
    Levels(Nodes, u32),
    /// All of them.
    Heap(SortedHeap),
}

impl Paths {
    /// The siblings of a wanted leaf, from `first_level` up.
    pub fn of(&self, kind: &TreeKind, index: u64, first_level: u32) -> Vec<Digest> {
        match self {
            Self::Levels(nodes, height) => nodes.path(kind, index, first_level..*height).collect(),
            Self::Heap(heap) => heap.path(index).skip(first_level as usize).collect(),
        }
    }

    /// Node `index` of `level`, if the tree has levels and has kept that.
    pub fn node(&self, level: u32, index: u64) -> Option<Digest> {
        if let Self::Levels(nodes, _) = self { nodes.get(level, index) } else { None }
    }
}
