//! Which tree is meant.

use std::fmt;
use std::str::FromStr;

use hashgrove_core::catalogue::{self, Entry, TREES};
use hashgrove_core::merkle::{self, Edge, MOST_HEIGHT, Suite, TreeKind};
use hashgrove_core::text::counted;
use hashgrove_io::input_error;

use crate::{Digest, Error, LeafFormat};

/// The most elements in a leaf.
pub(super) const MAX_LEAF_ELEMENTS: usize = 16_384;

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

    /// Whether its leaves and digests are Goldilocks elements, each of 8 little-endian bytes.
    pub fn is_over_field(self) -> bool {
        self.0.suite.permutation().is_some()
    }

    /// Whether it is only for teaching, as the two `t3` trees are: their 64-bit digests protect nothing.
    pub fn is_insecure(self) -> bool {
        Entry::Tree(self.0).is_insecure()
    }

    /// How its leaves are usually written in a file.
    pub fn leaf_format(self) -> LeafFormat {
        if self.is_over_field() { LeafFormat::Elements } else { LeafFormat::Hex }
    }

    /// `bytes` as a digest, or why they are none.
    pub(crate) fn digest(self, bytes: &[u8]) -> Result<merkle::Digest, String> {
        TreeSpec::new(self).hashed().check_leaf(bytes).map(|()| merkle::digest_of(bytes))
    }

    pub(crate) fn public(self, bytes: merkle::Digest) -> Digest {
        Digest { bytes, len: self.digest_len() as u8 }
    }

    pub(crate) fn check_has_consistency(self) -> Result<(), Error> {
        let has_it = self.0.suite == Suite::Rfc6962;
        has_it
            .then_some(())
            .ok_or_else(|| input_error(format!("{self} has no consistency proofs; rfc6962 has")))
    }
}

impl FromStr for TreeScheme {
    type Err = Error;

    /// Ignores letter case, and takes `_` and `/` for `-`. The error suggests the nearest names.
    fn from_str(name: &str) -> Result<Self, Error> {
        match catalogue::find(name).map_err(input_error)? {
            Entry::Tree(kind) => Ok(Self(kind)),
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
pub struct TreeSpec {
    pub(crate) scheme: TreeScheme,
    pub(crate) hashed: bool,
    pub(crate) height: Option<u32>,
    pub(crate) mix_length: Option<u64>,
}

impl From<TreeScheme> for TreeSpec {
    fn from(scheme: TreeScheme) -> Self {
        Self::new(scheme)
    }
}

impl TreeSpec {
    /// With no option.
    pub fn new(scheme: TreeScheme) -> Self {
        Self { scheme, hashed: false, height: None, mix_length: None }
    }

    /// The leaves are leaf digests already.
    pub fn hashed(self) -> Self {
        Self { hashed: true, ..self }
    }

    /// Pads the tree with empty subtrees up to this height, at most 64. Not for `bitcoin`, `rfc6962` or
    /// `poseidon2-plonky3`, which have their own rules for a ragged edge.
    pub fn height(self, height: u32) -> Self {
        Self { height: Some(height), ..self }
    }

    /// Mixes a list's length into the root, as `ssz` does. For packed items that is more than the number of leaves,
    /// and it is never less.
    pub fn mix_length(self, length: u64) -> Self {
        Self { mix_length: Some(length), ..self }
    }

    /// Fails if the scheme lacks one of the options.
    pub(crate) fn check(self) -> Result<(), Error> {
        match (self.height, self.mix_length) {
            (Some(height), _) if height > MOST_HEIGHT => {
                Err(input_error(format!("a height is at most {MOST_HEIGHT}, not {height}")))
            }
            (_, Some(_)) if self.scheme.0.suite != Suite::Ssz => {
                Err(input_error(format!("{} mixes in no length; ssz does", self.scheme)))
            }
            (height, _) => height.map_or(Ok(()), |_| self.check_is_padded("height")),
        }
    }

    /// The sibling of a list's contents, with which an SSZ path ends.
    pub(crate) fn length_node(self) -> Option<merkle::Digest> {
        self.mix_length.map(|length| merkle::digest_of(&length.to_le_bytes()))
    }

    /// Fails if the list is too short to have so many `chunks`, each of which holds an item or more.
    pub(crate) fn check_length_covers(self, chunks: u64) -> Result<(), Error> {
        match self.mix_length {
            Some(length) if length < chunks => Err(input_error(format!(
                "a list of length {length} cannot have {}; the length to mix in counts its items",
                counted(chunks as usize, "chunk")
            ))),
            _ => Ok(()),
        }
    }

    pub(crate) fn check_is_padded(self, option: &str) -> Result<(), Error> {
        let lack = || input_error(format!("{} is not a padded tree, so it takes no {option}", self.scheme));
        (self.scheme.0.edge == Edge::Pad).then_some(()).ok_or_else(lack)
    }

    /// Whether a leaf is its digest.
    pub(crate) fn takes_digests(self) -> bool {
        self.hashed || self.scheme.0.suite.takes_digests()
    }

    /// Why `leaf` cannot be one of the tree's, whatever its other leaves are.
    pub(crate) fn check_leaf(self, leaf: &[u8]) -> Result<(), String> {
        self.check_leaf_length(leaf.len())?;
        self.scheme.0.suite.first_bad_element(leaf).map_or(Ok(()), |at| Err(not_below_p(at)))
    }

    pub(crate) fn check_leaf_length(self, length: usize) -> Result<(), String> {
        let suite = self.scheme.0.suite;
        let exact = match suite {
            _ if self.takes_digests() => Some(("a digest", suite.digest_bytes())),
            Suite::T3(_) => Some(("a leaf", suite.usual_leaf_bytes())),
            _ => None,
        };
        if self.scheme.is_over_field() && !length.is_multiple_of(8) {
            return Err(format!("it has {}, and an element takes 8", counted(length, "byte")));
        } else if let Some((what, needed)) = exact.filter(|&(_, needed)| needed != length) {
            return Err(format!(
                "it has {}, and {what} of {} has {}",
                self.amount(length),
                self.scheme,
                self.amount(needed)
            ));
        } else if self.scheme.is_over_field() && !(1..=MAX_LEAF_ELEMENTS).contains(&(length / 8)) {
            return Err(format!("it has {}, and a leaf has 1 to {MAX_LEAF_ELEMENTS}", self.amount(length)));
        }
        Ok(())
    }

    /// So many bytes, as users count them.
    pub(crate) fn amount(self, bytes: usize) -> String {
        let (count, noun) =
            if self.scheme.is_over_field() { (bytes / 8, "element") } else { (bytes, "byte") };
        counted(count, noun)
    }

    pub(crate) fn leaf_digest(self, leaf: &[u8]) -> merkle::Digest {
        if self.hashed { merkle::digest_of(leaf) } else { self.scheme.0.suite.leaf(leaf) }
    }
}

/// `at` counts from 0.
pub(super) fn not_below_p(at: usize) -> String {
    format!("element {} is not below p = 2^64 - 2^32 + 1", at + 1)
}
