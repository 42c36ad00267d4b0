//! The suite of OpenZeppelin's `StandardMerkleTree`, over Ethereum's Keccak-256.

use sha3::{Digest as _, Keccak256};

use super::{Digest, LeafShape, Suite, SuiteKernel};
use crate::cost::HashCalls;
use crate::gpu::INT64;
use crate::primitive::keccak::{PERMUTATION, Sponge, hash_each};
use crate::primitive::write_parts;
use crate::simd::Simd;

const SPONGE: Sponge = Sponge::KECCAK_256;

/// A leaf is hashed twice, so that no node can pass for one. A node's children are sorted, so a path has no directions.
pub struct OpenZeppelin;

impl Suite for OpenZeppelin {
    fn digest_bytes(&self) -> usize {
        32
    }

    /// The usual leaf is an address and an amount.
    fn leaf_shape(&self) -> LeafShape {
        LeafShape::Bytes { fused_bytes: 64, file: "merkle/leaf/keccak" }
    }

    fn leaf(&self, leaf: &[u8]) -> Digest {
        Keccak256::digest(Keccak256::digest(leaf)).into()
    }

    fn node(&self, left: &Digest, right: &Digest) -> Digest {
        Keccak256::new().chain_update(left.min(right)).chain_update(left.max(right)).finalize().into()
    }

    fn leaves_in_lanes(&self, simd: Simd, leaves: &[&[u8]], digests: &mut [Digest]) {
        let length = leaves[0].len();
        if length < SPONGE.rate && leaves.iter().all(|leaf| leaf.len() == length) {
            hash_each(simd, SPONGE, length, digests, |i, _, message| message.copy_from_slice(leaves[i]));
        } else {
            digests
                .iter_mut()
                .zip(leaves)
                .for_each(|(digest, leaf)| *digest = Keccak256::digest(leaf).into());
        }
        hash_each(simd, SPONGE, 32, digests, |_, once, message| message.copy_from_slice(once));
    }

    fn nodes_in_lanes(&self, simd: Simd, children: &[[Digest; 2]], parents: &mut [Digest]) {
        hash_each(simd, SPONGE, 64, parents, |i, _, message| {
            let [left, right] = &children[i];
            write_parts(message, &[left.min(right), left.max(right)]);
        });
    }

    fn leaf_calls(&self, bytes: usize) -> HashCalls {
        HashCalls::of(&PERMUTATION, bytes / SPONGE.rate + 2)
    }

    fn node_calls(&self) -> HashCalls {
        HashCalls::of(&PERMUTATION, 1)
    }

    fn kernel(&self) -> SuiteKernel {
        SuiteKernel {
            includes: vec![("SUITE", "merkle/suite/keccak")],
            constants: vec![("KECCAK_UNROLL", 2)],
            knobs: vec![(&INT64, 0)],
            inlines: false,
            registers: 0,
            is_slow: true,
            max_stretch: u32::MAX,
        }
    }

    fn has_abi_leaves(&self) -> bool {
        true
    }
}
