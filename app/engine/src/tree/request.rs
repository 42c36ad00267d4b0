//! What is asked of a tree, and what comes back.

use hashgrove_core::merkle::{Spec, has_place};

use crate::{Digest, Leaves, TreeSpec};

/// A tree to build, and the proofs to take from it on the way.
#[must_use]
pub struct TreeRequest<'a> {
    pub(super) leaves: Leaves<'a>,
    pub(super) asked: Asked<'a>,
}

/// A request without its leaves.
#[derive(Clone, Copy)]
pub(super) struct Asked<'a> {
    pub spec: Spec,
    pub indices: Option<&'a [u64]>,
    pub proofs: &'a [u64],
    /// Whether every leaf is proved, whatever `proofs` has.
    pub proves_all: bool,
    pub old_size: Option<u64>,
    /// Whether the leaves of the proofs are held too, since a stream cannot be read again for them.
    pub holds_leaves: bool,
}

impl<'a> TreeRequest<'a> {
    /// Asks for the root alone. `spec` may be a bare [`TreeScheme`](crate::TreeScheme).
    pub fn new(spec: impl Into<TreeSpec>, leaves: Leaves<'a>) -> Self {
        Self {
            leaves,
            asked: Asked {
                spec: spec.into().0,
                indices: None,
                proofs: &[],
                proves_all: false,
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

    /// Also proves every leaf that is given. All the tree's nodes are then in memory. Not with [`indices`](Self::indices).
    pub fn prove_all(mut self) -> Self {
        self.asked.proves_all = true;
        self
    }

    /// Also holds the leaves that are proved, for [`Prover::leaf`](crate::Prover::leaf). Not with [`indices`](Self::indices).
    pub fn hold_leaves(mut self) -> Self {
        self.asked.holds_leaves = true;
        self
    }

    /// Also proves that the tree of the first `old_size` leaves is the start of this one. Only for `rfc6962`.
    pub fn prove_consistency(mut self, old_size: u64) -> Self {
        self.asked.old_size = Some(old_size);
        self
    }
}

impl Asked<'_> {
    /// What can be checked before any leaf is read.
    pub fn check(&self) -> Result<(), String> {
        self.spec.check()?;
        if self.indices.is_some() {
            self.spec.check_is_padded("indices")?;
            if self.proves_all {
                return Err("the proofs of a sparse tree are asked for by their indices".into());
            }
        }
        if self.old_size.is_some() {
            self.spec.check_has_consistency_proofs()?;
        }
        Ok(())
    }

    /// Fails unless a tree of this `size` and `height` has each of `indices`.
    pub fn check_inside(&self, indices: &[u64], size: u64, height: u32) -> Result<(), String> {
        let has_gaps = self.spec.height.is_some() || self.indices.is_some();
        for &index in indices {
            if has_gaps && !has_place(height, index) {
                return Err(format!("index {index} is outside a tree of height {height}"));
            } else if !has_gaps && index >= size {
                return Err(format!("index {index} is outside a tree of size {size}"));
            }
        }
        Ok(())
    }
}

/// A tree that has been built.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tree {
    /// The tree's root.
    pub root: Digest,
    /// The leaves that were given.
    pub size: u64,
    /// For `bitcoin`: whether two siblings are equal, so that a shorter list may have the same root (CVE-2012-2459).
    pub mutated: bool,
    /// An inclusion proof for each index that was [asked for](TreeRequest::prove), in that order.
    pub proofs: Vec<Proof>,
    /// The consistency proof, if one was [asked for](TreeRequest::prove_consistency).
    pub consistency: Option<Consistency>,
}

/// An inclusion proof: evidence that a leaf is in a tree.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Proof {
    /// The leaf's place.
    pub index: u64,
    /// The authentication path, from the leaf up. Where a length is [mixed in](TreeSpec::mix_length), its node is last.
    pub path: Vec<Digest>,
}

/// A consistency proof: evidence that an older tree is the start of a newer one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Consistency {
    /// The older tree's root.
    pub old_root: Digest,
    /// The proof's nodes, in RFC 6962's order.
    pub path: Vec<Digest>,
}
