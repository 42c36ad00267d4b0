//! A named kind of tree: its hash, and its rules for sizes that are no power of two.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use super::{Digest, LeafShape, MAX_HEIGHT, Suite, digest_of};

/// What becomes of a node that has no right sibling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edge {
    /// A node with no sibling moves up unchanged.
    Promote,
    /// A node with no sibling is paired with itself.
    Duplicate,
    /// A node with no sibling is paired with the all-zero digest.
    Zero,
    /// A node with no sibling is paired with the root over all-zero leaf digests. Only such a tree takes a height.
    Pad,
    /// Every node has a sibling, since the leaves are sorted and fill the end of a [heap](super::SortedHeap).
    SortedHeap,
}

/// A row of the catalogue.
pub struct TreeKind {
    /// The name that users give.
    pub name: &'static str,
    /// How it hashes.
    pub suite: &'static dyn Suite,
    /// What it does with a node that has no right sibling.
    pub edge: Edge,
    /// Whether the tree has RFC 6962's consistency proofs.
    pub has_consistency_proofs: bool,
    /// Whether a list's length can be mixed into its root, as in SSZ.
    pub mixes_in_length: bool,
    /// For each level, the root over all-zero leaf digests.
    zero_roots: OnceLock<Vec<Digest>>,
}

impl TreeKind {
    pub(crate) const fn new(name: &'static str, suite: &'static dyn Suite, edge: Edge) -> Self {
        Self {
            name,
            suite,
            edge,
            has_consistency_proofs: false,
            mixes_in_length: false,
            zero_roots: OnceLock::new(),
        }
    }

    pub(crate) const fn with_consistency_proofs(mut self) -> Self {
        self.has_consistency_proofs = true;
        self
    }

    pub(crate) const fn with_mixed_in_length(mut self) -> Self {
        self.mixes_in_length = true;
        self
    }

    /// Whether its digests are too short to resist collisions, so that it is only for teaching.
    pub fn is_insecure(&self) -> bool {
        self.suite.digest_bytes() < 16
    }

    /// Whether a leaf is its own digest.
    pub fn takes_digests(&self) -> bool {
        self.suite.leaf_shape() == LeafShape::Digest
    }

    /// The bytes of a leaf in benchmarks.
    pub fn usual_leaf_bytes(&self) -> usize {
        match self.suite.leaf_shape() {
            LeafShape::Digest => self.suite.digest_bytes(),
            LeafShape::Fixed(bytes)
            | LeafShape::Row { usual_bytes: bytes }
            | LeafShape::Bytes { fused_bytes: bytes, .. } => bytes,
        }
    }

    /// Whether the leaves of one tree may differ in length.
    pub fn takes_any_length(&self) -> bool {
        matches!(self.suite.leaf_shape(), LeafShape::Bytes { .. })
    }

    /// What stands in at `level` for the missing sibling of `own`, if anything does.
    pub fn stand_in(&self, level: u32, own: impl FnOnce() -> Digest) -> Option<Digest> {
        match self.edge {
            Edge::Promote | Edge::SortedHeap => None,
            Edge::Duplicate => Some(own()),
            Edge::Zero => Some(Digest::default()),
            Edge::Pad => Some(self.zero_root(level)),
        }
    }

    /// The root of a tree of this height that has no leaves, if there is such a tree.
    pub fn empty_root(&self, height: u32) -> Option<Digest> {
        if self.edge == Edge::Pad { Some(self.zero_root(height)) } else { self.suite.empty_root() }
    }

    fn zero_root(&self, level: u32) -> Digest {
        let roots = self.zero_roots.get_or_init(|| {
            let upwards =
                std::iter::successors(Some(Digest::default()), |below| Some(self.suite.node(below, below)));
            upwards.take(MAX_HEIGHT as usize + 1).collect()
        });
        roots[level as usize]
    }

    /// SSZ's root of a list: the root of its contents, hashed with its length.
    pub fn mix_in_length(&self, root: &Digest, length: u64) -> Digest {
        self.suite.node(root, &digest_of(&length.to_le_bytes()))
    }

    /// `count` bytes, in the unit that users count this tree's leaves in.
    pub fn amount(&self, count: usize) -> String {
        match self.suite.field() {
            Some(field) => crate::text::counted(count / field.element_bytes, "element"),
            None => crate::text::counted(count, "byte"),
        }
    }
}

/// Kinds are compared by identity, since each exists once, in the catalogue.
impl PartialEq for TreeKind {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for TreeKind {}

impl Hash for TreeKind {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Debug for TreeKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name)
    }
}
