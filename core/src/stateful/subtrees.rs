//! The work of building a key's trees.

use super::Set;

/// Builds subtrees of [`HEIGHT`](Self::HEIGHT) from their seed.
#[derive(Clone, Copy)]
pub struct Subtrees {
    /// The trees' parameter set.
    pub set: &'static Set,
    /// Whether an item gives its leaves, in place of its root.
    pub gives_leaves: bool,
}

impl Subtrees {
    /// The height of the shortest tree of any set.
    pub const HEIGHT: u32 = 5;

    /// The job that makes keys, and is tuned and measured.
    pub fn usual(set: &'static Set) -> Self {
        Self { set, gives_leaves: false }
    }
}
