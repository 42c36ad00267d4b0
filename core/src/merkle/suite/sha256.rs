//! The suites that are built on SHA-256.

use sha2::{Digest as _, Sha256};

use super::{Digest, LeafShape, Suite, SuiteKernel, digest_of};
use crate::cost::HashCalls;
use crate::gpu::MIXED_ADDS;
use crate::primitive::{sha2_blocks, sha256};

/// A leaf is its digest, and a node is SHA-256 twice. Digests are in display order: the reverse of the hash's.
pub struct Bitcoin;

/// SHA-256, after a byte that tells a leaf from a node.
pub struct Rfc6962;

/// A leaf is its digest, and a node is SHA-256 once.
pub struct Ssz;

impl Suite for Bitcoin {
    fn digest_bytes(&self) -> usize {
        32
    }

    fn leaf_shape(&self) -> LeafShape {
        LeafShape::Digest
    }

    fn leaf(&self, leaf: &[u8]) -> Digest {
        digest_of(leaf)
    }

    fn node(&self, left: &Digest, right: &Digest) -> Digest {
        let reversed = |digest: &Digest| -> Digest { std::array::from_fn(|i| digest[31 - i]) };
        let once = Sha256::digest([reversed(left), reversed(right)].as_flattened());
        reversed(&Sha256::digest(once).into())
    }

    fn leaf_calls(&self, _: usize) -> HashCalls {
        HashCalls::default()
    }

    fn node_calls(&self) -> HashCalls {
        HashCalls::of(&sha256::OF_64_BYTES, 1) + HashCalls::of(sha256::chain_step(32), 1)
    }

    fn kernel(&self) -> SuiteKernel {
        kernel(vec![("BITCOIN", 1), ("RFC6962", 0)])
    }

    fn is_displayed_reversed(&self) -> bool {
        true
    }
}

impl Suite for Rfc6962 {
    fn digest_bytes(&self) -> usize {
        32
    }

    fn leaf_shape(&self) -> LeafShape {
        LeafShape::Bytes { gpu_bytes: 32 }
    }

    fn leaf(&self, leaf: &[u8]) -> Digest {
        Sha256::new().chain_update([0]).chain_update(leaf).finalize().into()
    }

    fn node(&self, left: &Digest, right: &Digest) -> Digest {
        Sha256::new().chain_update([1]).chain_update(left).chain_update(right).finalize().into()
    }

    fn leaf_calls(&self, bytes: usize) -> HashCalls {
        HashCalls::of(sha256::chain_step(32), sha2_blocks(1 + bytes, 64))
    }

    fn node_calls(&self) -> HashCalls {
        HashCalls::of(&sha256::COMPRESSION, 1) + HashCalls::of(sha256::chain_step(16), 1)
    }

    /// This suite has too many call sites to gain from inlining.
    fn kernel(&self) -> SuiteKernel {
        SuiteKernel { inlines: false, ..kernel(vec![("BITCOIN", 0), ("RFC6962", 1)]) }
    }

    fn empty_root(&self) -> Option<Digest> {
        Some(Sha256::digest([]).into())
    }
}

impl Suite for Ssz {
    fn digest_bytes(&self) -> usize {
        32
    }

    fn leaf_shape(&self) -> LeafShape {
        LeafShape::Digest
    }

    fn leaf(&self, leaf: &[u8]) -> Digest {
        digest_of(leaf)
    }

    fn node(&self, left: &Digest, right: &Digest) -> Digest {
        Sha256::digest([*left, *right].as_flattened()).into()
    }

    fn leaf_calls(&self, _: usize) -> HashCalls {
        HashCalls::default()
    }

    fn node_calls(&self) -> HashCalls {
        HashCalls::of(&sha256::OF_64_BYTES, 1)
    }

    fn kernel(&self) -> SuiteKernel {
        kernel(vec![("BITCOIN", 0), ("RFC6962", 0)])
    }
}

/// Inlined, each compression knows its padding at compile time.
fn kernel(constants: Vec<(&'static str, u32)>) -> SuiteKernel {
    SuiteKernel {
        includes: vec![("SUITE", "merkle/suite/sha256")],
        constants,
        knobs: vec![(&MIXED_ADDS, 0)],
        inlines: true,
        registers: 0,
        is_slow: false,
        max_stretch: u32::MAX,
    }
}
