//! What is asked of a tree, and what comes back.

use std::fmt;

use hashgrove_core::merkle;

use crate::{Leaves, TreeSpec};

/// A tree to build, and the proofs to take from it on the way.
#[must_use]
pub struct TreeRequest<'a> {
    pub(super) leaves: Leaves<'a>,
    pub(super) asked: Asked<'a>,
}

#[derive(Clone, Copy)]
pub(super) struct Asked<'a> {
    pub spec: TreeSpec,
    pub indices: Option<&'a [u64]>,
    pub proofs: &'a [u64],
    pub old_size: Option<u64>,
    /// Whether the leaves of the proofs are held too, since a stream cannot be read again for them.
    pub holds_leaves: bool,
}

impl<'a> TreeRequest<'a> {
    /// For the root alone. `spec` may be a bare [`TreeScheme`](crate::TreeScheme).
    pub fn new(spec: impl Into<TreeSpec>, leaves: Leaves<'a>) -> Self {
        Self {
            leaves,
            asked: Asked {
                spec: spec.into(),
                indices: None,
                proofs: &[],
                old_size: None,
                holds_leaves: false,
            },
        }
    }

    /// Places each leaf at its index, in any order and each once, with empty leaves between. The cost follows the
    /// leaves given, even at a [height](TreeSpec::height) of 64. Only for a padded tree.
    pub fn indices(mut self, indices: &'a [u64]) -> Self {
        self.asked.indices = Some(indices);
        self
    }

    /// Also proves the leaves at these indices. Where a height is stated, one that was not given proves the empty
    /// digest there.
    pub fn prove(mut self, indices: &'a [u64]) -> Self {
        self.asked.proofs = indices;
        self
    }

    /// Also holds the leaves that are proved. Only for a dense tree.
    #[cfg(feature = "unstable-jobs")]
    pub(crate) fn hold_leaves(mut self) -> Self {
        self.asked.holds_leaves = true;
        self
    }

    /// Also proves that the tree of the first `old_size` leaves is the start of this one. Only for `rfc6962`.
    pub fn prove_consistency(mut self, old_size: u64) -> Self {
        self.asked.old_size = Some(old_size);
        self
    }
}

/// A root, or a node below one. Bitcoin's are in display order, and a field tree's are its elements.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Digest {
    pub(super) bytes: merkle::Digest,
    pub(super) len: u8,
}

impl AsRef<[u8]> for Digest {
    fn as_ref(&self) -> &[u8] {
        &self.bytes[..self.len.into()]
    }
}

/// In lower-case hex.
impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&hex::encode(self))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A tree that has been built.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tree {
    /// Its root.
    pub root: Digest,
    /// The leaves that were given.
    pub size: u64,
    /// For `bitcoin`: whether two siblings are equal, so that a shorter list may have the same root (CVE-2012-2459).
    pub mutated: bool,
    /// One for each index that was [asked for](TreeRequest::prove), in that order.
    pub proofs: Vec<Proof>,
    /// If it was [asked for](TreeRequest::prove_consistency).
    pub consistency: Option<Consistency>,
}

/// That a leaf is in a tree.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Proof {
    /// The leaf's place.
    pub index: u64,
    /// Its siblings, from the leaf up. Where a length is [mixed in](TreeSpec::mix_length), the last is the length's node.
    pub path: Vec<Digest>,
}

/// That an older tree is the start of a newer one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Consistency {
    /// The older tree's root.
    pub old_root: Digest,
    /// As RFC 6962 lists it.
    pub path: Vec<Digest>,
}
