//! A kind of tree with its options, and the rules that its leaves must meet.

use super::{Digest, Edge, LeafShape, MAX_HEIGHT, TreeKind, digest_of};
use crate::text::counted;

/// The most field elements in a leaf.
pub const MAX_LEAF_ELEMENTS: usize = 16_384;

/// All that the builder of a tree and the verifier of its proofs must agree on. Each check fails with a message for the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spec {
    /// The kind of tree.
    pub kind: &'static TreeKind,
    /// Whether the leaves are given as leaf digests.
    pub hashed: bool,
    /// The height that the tree is padded to.
    pub height: Option<u32>,
    /// The length of the list, to mix into the root.
    pub mix_length: Option<u64>,
}

impl Spec {
    /// A tree of that `kind`, with no option set.
    pub fn new(kind: &'static TreeKind) -> Self {
        Self { kind, hashed: false, height: None, mix_length: None }
    }

    /// Fails if the kind lacks one of the options.
    pub fn check(self) -> Result<(), String> {
        match (self.height, self.mix_length) {
            (Some(height), _) if height > MAX_HEIGHT => {
                Err(format!("a height is at most {MAX_HEIGHT}, not {height}"))
            }
            (_, Some(_)) if !self.kind.mixes_in_length => {
                Err(format!("{} mixes in no length; ssz does", self.kind.name))
            }
            (Some(_), _) => self.check_is_padded("height"),
            (None, _) => Ok(()),
        }
    }

    /// Fails unless the tree is padded, which `option` requires.
    pub fn check_is_padded(self, option: &str) -> Result<(), String> {
        match self.kind.edge {
            Edge::Pad => Ok(()),
            _ => Err(format!("{} is not a padded tree, so it takes no {option}", self.kind.name)),
        }
    }

    /// Fails unless the tree has consistency proofs.
    pub fn check_has_consistency_proofs(self) -> Result<(), String> {
        match self.kind.has_consistency_proofs {
            true => Ok(()),
            false => Err(format!("{} has no consistency proofs; rfc6962 has", self.kind.name)),
        }
    }

    /// Fails if the list is too short to have so many `chunks`, each of which holds an item or more.
    pub fn check_length_covers(self, chunks: u64) -> Result<(), String> {
        match self.mix_length {
            Some(length) if length < chunks => Err(format!(
                "a list of length {length} cannot have {}; the length to mix in counts its items",
                counted(chunks as usize, "chunk")
            )),
            _ => Ok(()),
        }
    }

    /// Fails if `leaf` cannot be one of the tree's, whatever its other leaves are.
    pub fn check_leaf(self, leaf: &[u8]) -> Result<(), String> {
        self.check_leaf_length(leaf.len())?;
        self.kind.suite.field().map_or(Ok(()), |field| field.check_canonical(leaf))
    }

    /// Fails if no leaf of the tree can have so many `bytes`.
    pub fn check_leaf_length(self, bytes: usize) -> Result<(), String> {
        let kind = self.kind;
        let element_bytes = kind.suite.field().map_or(1, |field| field.element_bytes);
        if !bytes.is_multiple_of(element_bytes) {
            return Err(format!(
                "it has {}, and an element requires {element_bytes}",
                counted(bytes, "byte")
            ));
        }
        let check_is = |what: &str, needed: usize| match bytes == needed {
            true => Ok(()),
            false => Err(format!(
                "it has {}, and {what} of {} has {}",
                kind.amount(bytes),
                kind.name,
                kind.amount(needed)
            )),
        };
        match if self.hashed { LeafShape::Digest } else { kind.suite.leaf_shape() } {
            LeafShape::Digest => check_is("a digest", kind.suite.digest_bytes()),
            LeafShape::Fixed(needed) => check_is("a leaf", needed),
            LeafShape::Row { .. } if !(1..=MAX_LEAF_ELEMENTS).contains(&(bytes / element_bytes)) => {
                Err(format!("it has {}, and a leaf has 1 to {MAX_LEAF_ELEMENTS}", kind.amount(bytes)))
            }
            LeafShape::Bytes { .. } if kind.suite.has_abi_leaves() && !bytes.is_multiple_of(32) => {
                Err(format!(
                    "it has {}, and a leaf of {} is an ABI-encoded row, in words of 32; --types encodes a table",
                    kind.amount(bytes),
                    kind.name
                ))
            }
            LeafShape::Row { .. } | LeafShape::Bytes { .. } => Ok(()),
        }
    }

    /// `bytes` as one of the tree's digests, or why they are none.
    pub fn digest(self, bytes: &[u8]) -> Result<Digest, String> {
        Self { hashed: true, ..self }.check_leaf(bytes).map(|()| digest_of(bytes))
    }

    /// Whether a leaf is given as its digest.
    pub fn takes_digests(self) -> bool {
        self.hashed || self.kind.takes_digests()
    }

    /// Whether the leaves may differ in length.
    pub fn takes_any_length(self) -> bool {
        !self.hashed && self.kind.takes_any_length()
    }

    /// The digest of a `leaf` that has been checked.
    pub fn leaf_digest(self, leaf: &[u8]) -> Digest {
        if self.hashed { digest_of(leaf) } else { self.kind.suite.leaf(leaf) }
    }

    /// The sibling of a list's contents, with which an SSZ path ends.
    pub fn length_node(self) -> Option<Digest> {
        self.mix_length.map(|length| digest_of(&length.to_le_bytes()))
    }
}
