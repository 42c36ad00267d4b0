//! The work of folding complete subtrees.

use super::suite::Sponge;
use super::{Digest, TreeKind, digest_of};
use crate::cost::HashCalls;
use crate::simd::Simd;

/// Folds complete subtrees. An item is the leaves of one, side by side.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Subtrees {
    /// The kind of tree.
    pub kind: &'static TreeKind,
    /// The height of each subtree.
    pub height: u32,
    /// The length of a leaf, unless the leaves are digests already.
    pub leaf_bytes: Option<usize>,
    /// Whether all the nodes are wanted, and not only the root.
    pub keeps_nodes: bool,
}

/// A complete subtree.
#[derive(Default, PartialEq)]
pub struct Folded {
    /// The subtree's root.
    pub root: Digest,
    /// All the nodes below the root, if they were wanted: level by level, from the top.
    pub nodes: Vec<Digest>,
}

impl Folded {
    /// A subtree of which only the root is known, such as a leaf.
    pub fn bare(root: Digest) -> Self {
        Self { root, nodes: Vec::new() }
    }

    pub(super) fn levels(&self) -> impl Iterator<Item = &[Digest]> {
        (1..).map_while(|depth| self.nodes.get((1 << depth) - 2..(2 << depth) - 2))
    }
}

impl Subtrees {
    /// Most of a large tree is cut into subtrees of this height.
    pub const TALL: u32 = 12;
    /// What is left beside and above them, and all of a small tree, is cut into these. The CPU hashes what remains.
    pub const SHORT: u32 = 8;

    /// The job that is tuned and measured.
    pub fn usual(kind: &'static TreeKind) -> Self {
        let leaf_bytes = (!kind.takes_digests()).then_some(kind.usual_leaf_bytes());
        Self { kind, height: Self::TALL, leaf_bytes, keeps_nodes: false }
    }

    /// The job that hashes pairs of digests.
    pub fn pairs(kind: &'static TreeKind) -> Self {
        Self { kind, height: 1, leaf_bytes: None, keeps_nodes: false }
    }

    /// The bytes that each leaf takes.
    pub fn row_bytes(&self) -> usize {
        self.leaf_bytes.unwrap_or(self.kind.suite.digest_bytes())
    }

    /// What a `row` of results holds.
    pub fn folded(&self, row: &[u8]) -> Folded {
        let mut nodes =
            row.chunks(self.kind.suite.digest_bytes()).skip(self.keeps_nodes.into()).map(digest_of);
        Folded { root: nodes.next().expect("a row has a root"), nodes: nodes.collect() }
    }

    /// The digest of each of `leaves`, which lie side by side.
    pub fn leaves(&self, simd: Simd, leaves: &[u8], digests: &mut [Digest]) {
        let each = leaves.chunks(self.row_bytes());
        match self.leaf_bytes {
            Some(_) => self.kind.suite.leaves(simd, &Vec::from_iter(each), digests),
            None if self.row_bytes() == size_of::<Digest>() => {
                digests.as_flattened_mut().copy_from_slice(leaves)
            }
            None => digests.iter_mut().zip(each).for_each(|(digest, leaf)| *digest = digest_of(leaf)),
        }
    }

    /// The sponge of its leaves, if a GPU hashes them before the fold.
    pub(super) fn separate_sponge(&self) -> Option<&'static Sponge> {
        self.kind.suite.sponge().filter(|sponge| self.leaf_bytes.is_some_and(|bytes| !sponge.is_fused(bytes)))
    }

    pub(super) fn leaf_calls(&self) -> HashCalls {
        self.leaf_bytes.map(|bytes| self.kind.suite.leaf_calls(bytes)).unwrap_or_default()
    }
}
