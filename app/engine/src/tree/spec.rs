//! Which tree is meant.

use std::fmt;
use std::str::FromStr;

use hashgrove_core::blake3::NO_LEAVES;
use hashgrove_core::catalogue::{self, Entry, TREES};
use hashgrove_core::merkle::{Spec, TreeKind};
use hashgrove_io::input_error;

use crate::{Error, LeafFormat};

/// A kind of Merkle tree, such as `bitcoin` or `poseidon2-miden`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TreeScheme(pub(crate) &'static TreeKind);

impl TreeScheme {
    /// Every kind.
    pub fn all() -> impl Iterator<Item = Self> {
        TREES.iter().map(Self)
    }

    /// The bytes of a digest.
    pub fn digest_len(self) -> usize {
        self.0.suite.digest_bytes()
    }

    /// Whether its leaves and digests are field elements.
    pub fn is_over_field(self) -> bool {
        self.0.suite.field().is_some()
    }

    /// The little-endian bytes of an element, if it is over a field: 8 for Goldilocks, and 4 for BabyBear and KoalaBear.
    pub fn element_len(self) -> Option<usize> {
        self.0.suite.field().map(|field| field.element_bytes)
    }

    /// The prime of its field, if it is over one.
    pub fn modulus(self) -> Option<u64> {
        self.0.suite.field().map(|field| field.modulus)
    }

    /// Whether it is only for teaching, as the two `t3` trees are: their 64-bit digests protect nothing.
    pub fn is_insecure(self) -> bool {
        self.0.is_insecure()
    }

    /// How its leaves are usually written in a file.
    pub fn leaf_format(self) -> LeafFormat {
        if self.is_over_field() { LeafFormat::Elements } else { LeafFormat::Hex }
    }
}

impl FromStr for TreeScheme {
    type Err = Error;

    /// Ignores letter case, and takes `_` and `/` for `-`. The error suggests the nearest names.
    fn from_str(name: &str) -> Result<Self, Error> {
        match catalogue::find(name).map_err(input_error)? {
            Entry::Tree(kind) => Ok(Self(kind)),
            Entry::Blake3(_) => Err(input_error(NO_LEAVES)),
            other => Err(input_error(format!("{} is not a Merkle tree", other.name()))),
        }
    }
}

impl fmt::Display for TreeScheme {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.0.name)
    }
}

impl fmt::Debug for TreeScheme {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.0.name)
    }
}

/// A scheme, and the options on which the builder of a tree and the verifier of its proofs must agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct TreeSpec(pub(super) Spec);

impl From<TreeScheme> for TreeSpec {
    fn from(scheme: TreeScheme) -> Self {
        Self::new(scheme)
    }
}

impl TreeSpec {
    /// The tree of that `scheme`, with no option set.
    pub fn new(scheme: TreeScheme) -> Self {
        Self(Spec::new(scheme.0))
    }

    /// The leaves are leaf digests already.
    pub fn hashed(self) -> Self {
        Self(Spec { hashed: true, ..self.0 })
    }

    /// Pads the tree with empty subtrees up to this height, at most 64. Not for `bitcoin`, `rfc6962`,
    /// `openzeppelin` or Plonky3's trees, which have their own rules for a ragged edge.
    pub fn height(self, height: u32) -> Self {
        Self(Spec { height: Some(height), ..self.0 })
    }

    /// Mixes a list's length into the root, as `ssz` does. For packed items that is more than the number of leaves,
    /// and it is never less.
    pub fn mix_length(self, length: u64) -> Self {
        Self(Spec { mix_length: Some(length), ..self.0 })
    }
}

impl From<Spec> for TreeSpec {
    fn from(spec: Spec) -> Self {
        Self(spec)
    }
}

impl From<TreeSpec> for Spec {
    fn from(spec: TreeSpec) -> Self {
        spec.0
    }
}

impl From<&'static TreeKind> for TreeScheme {
    fn from(kind: &'static TreeKind) -> Self {
        Self(kind)
    }
}

impl From<TreeScheme> for &'static TreeKind {
    fn from(scheme: TreeScheme) -> Self {
        scheme.0
    }
}
