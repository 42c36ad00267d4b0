//! Merkle trees. A [`Suite`] says how one hashes, and an [`Edge`] what it does when its size is no power of two.
//!
//! Nearly all of a tree is complete [`Subtrees`], which any backend folds. What lies above them and to their right
//! is little, and an [`Assembly`] finishes that.

mod assembly;
pub mod consistency;
pub mod gpu;
mod jobs;
mod route;
mod suite;

use std::sync::OnceLock;

pub use self::assembly::{Assembly, Nodes, Summit, Wanted, has_twins};
pub use self::jobs::{Climbed, Climbs, Folded, Subtrees, ToClimb};
pub use self::route::Route;
pub use self::suite::{Digest, Padding, Permutation, Suite, digest_of};
use crate::catalogue::TREES;

/// The greatest height of a tree.
pub const MOST_HEIGHT: u32 = 64;

/// What becomes of a node that has no right sibling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edge {
    /// It is its own parent.
    Promote,
    /// It pairs with itself.
    Duplicate,
    /// It pairs with the all-zero digest.
    Zero,
    /// It pairs with the root over as many all-zero leaf digests. Only such a tree can be given a height.
    Pad,
}

/// A named kind of tree.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct TreeKind {
    /// The name that users give.
    pub name: &'static str,
    /// How it hashes.
    pub suite: Suite,
    /// Its ragged edge.
    pub edge: Edge,
}

impl TreeKind {
    pub(crate) const fn new(name: &'static str, suite: Suite, edge: Edge) -> Self {
        Self { name, suite, edge }
    }

    /// What stands in at `level` for the missing sibling of `own`, if anything does.
    pub fn stand_in(&self, level: u32, own: impl FnOnce() -> Digest) -> Option<Digest> {
        match self.edge {
            Edge::Promote => None,
            Edge::Duplicate => Some(own()),
            Edge::Zero => Some(Digest::default()),
            Edge::Pad => Some(self.empty_root(level)),
        }
    }

    /// The root of a tree of this height that has no leaves, if there is such a tree.
    pub fn root_of_nothing(&self, height: u32) -> Option<Digest> {
        match self.edge {
            Edge::Promote => Some(<sha2::Sha256 as sha2::Digest>::digest([]).into()),
            Edge::Duplicate | Edge::Zero => None,
            Edge::Pad => Some(self.empty_root(height)),
        }
    }

    fn empty_root(&self, level: u32) -> Digest {
        static KNOWN: [OnceLock<Vec<Digest>>; TREES.len()] = [const { OnceLock::new() }; TREES.len()];
        let own = &KNOWN[TREES.element_offset(self).expect("every kind is in the catalogue")];
        let all =
            || std::iter::successors(Some(Digest::default()), |below| Some(self.suite.node(below, below)));
        own.get_or_init(|| all().take(MOST_HEIGHT as usize + 1).collect())[level as usize]
    }

    /// SSZ's root of a list: that of its contents, with its length.
    pub fn mix_in_length(&self, root: &Digest, length: u64) -> Digest {
        self.suite.node(root, &digest_of(&length.to_le_bytes()))
    }
}

/// The least height that has room for `size` leaves.
pub fn height_for(size: u64) -> u32 {
    u64::BITS - size.saturating_sub(1).leading_zeros()
}

/// Whether a tree of `height` has a place for leaf `index`.
pub fn has_place(height: u32, index: u64) -> bool {
    index.unbounded_shr(height) == 0
}
