//! The work of verifying authentication paths.

use super::{Digest, TreeKind};

/// The most levels that one launch climbs. All 64 of a slow hash would pass lavapipe's limit on loops.
pub const CLIMB_LEVELS: usize = 16;

/// Climbs paths of at most `levels` siblings.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Climbs {
    pub(super) kind: &'static TreeKind,
    /// A multiple of [`CLIMB_LEVELS`].
    pub(super) levels: usize,
}

/// A leaf's digest and its path.
pub struct ToClimb {
    /// The leaf digest from which the climb starts.
    pub leaf: Digest,
    /// The siblings, from the leaf up.
    pub path: Vec<Digest>,
    /// A bit for each that is on the left.
    pub left_siblings: u64,
    /// What it should reach.
    pub root: Digest,
    /// A length that is mixed in before that.
    pub mixed_length: Option<u64>,
}

/// The result of a climb from a leaf along its authentication path.
#[derive(Default, PartialEq)]
pub struct Climbed {
    /// What it reached.
    pub root: Digest,
    /// A bit for each sibling that equalled the node beside it.
    pub duplicates: u64,
}

impl Climbs {
    /// The job for paths of about this `length`.
    pub fn new(kind: &'static TreeKind, length: usize) -> Self {
        Self { kind, levels: length.max(1).next_multiple_of(CLIMB_LEVELS) }
    }
}
