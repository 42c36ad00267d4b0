//! The suites that are built on SHA-256.

use sha2::{Digest as _, Sha256};

use super::{Digest, LeafShape, Suite, SuiteKernel, digest_of};
use crate::cost::HashCalls;
use crate::gpu::MIXED_ADDS;
use crate::primitive::{sha2_blocks, sha256, write_parts};
use crate::simd::Simd;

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
        let once = Sha256::digest([reversed(left), reversed(right)].as_flattened());
        reversed(&Sha256::digest(once).into())
    }

    fn nodes_in_lanes(&self, simd: Simd, children: &[[Digest; 2]], parents: &mut [Digest]) {
        const AT_ONCE: usize = 64;
        let mut pairs = [[Digest::default(); 2]; AT_ONCE];
        for (children, parents) in children.chunks(AT_ONCE).zip(parents.chunks_mut(AT_ONCE)) {
            pairs.iter_mut().zip(children).for_each(|(pair, own)| *pair = own.each_ref().map(reversed));
            sha256::hash_each_block(simd, as_blocks(&pairs[..children.len()]), parents);
            sha256::hash_each(simd, None, 32, parents, |_, once, message| message.copy_from_slice(once));
            parents.iter_mut().for_each(|parent| *parent = reversed(parent));
        }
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
        LeafShape::Bytes { fused_bytes: 32, file: "merkle/leaf/sha256" }
    }

    fn leaf(&self, leaf: &[u8]) -> Digest {
        Sha256::new().chain_update([0]).chain_update(leaf).finalize().into()
    }

    fn node(&self, left: &Digest, right: &Digest) -> Digest {
        Sha256::new().chain_update([1]).chain_update(left).chain_update(right).finalize().into()
    }

    fn leaves_in_lanes(&self, simd: Simd, leaves: &[&[u8]], digests: &mut [Digest]) {
        sha256::hash_each_after(simd, &[0], leaves, digests);
    }

    fn nodes_in_lanes(&self, simd: Simd, children: &[[Digest; 2]], parents: &mut [Digest]) {
        sha256::hash_each(simd, None, 65, parents, |i, _, message| {
            write_parts(message, &[&[1], children[i].as_flattened()]);
        });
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

    fn nodes_in_lanes(&self, simd: Simd, children: &[[Digest; 2]], parents: &mut [Digest]) {
        sha256::hash_each_block(simd, as_blocks(children), parents);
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

#[inline(always)]
fn reversed(digest: &Digest) -> Digest {
    let [a, b, c, d] = bytemuck::cast::<_, [u64; 4]>(*digest).map(u64::swap_bytes);
    bytemuck::cast([d, c, b, a])
}

fn as_blocks(pairs: &[[Digest; 2]]) -> &[[u8; 64]] {
    pairs.as_flattened().as_flattened().as_chunks().0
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
