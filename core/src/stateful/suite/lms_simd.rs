//! The chains of LMS over SHA-256, in [SIMD lanes](crate::simd).

use std::ops::Range;

use super::Suite;
use super::lms::HEAD_BYTES;
use crate::primitive::Digest;
use crate::primitive::sha256::{INITIAL_STATE, Sha256Simd};
use crate::simd::{Chains, walk_chains};
use crate::stateful::Node;

/// The most chains in a one-time key: those of 32-byte values and one-bit digits.
const MAX_CHAINS: usize = 265;

struct LeafChains<'a, const N: usize>(&'a Suite, u32, Sha256Simd);

pub fn walk(
    suite: &Suite,
    simd: Sha256Simd,
    leaf: u32,
    values: &mut [Node],
    steps: impl Fn(usize) -> Range<u32>,
) {
    match suite.set.n {
        24 => walk_chains::<_, MAX_CHAINS>(&LeafChains::<24>(suite, leaf, simd), values, steps),
        _ => walk_chains::<_, MAX_CHAINS>(&LeafChains::<32>(suite, leaf, simd), values, steps),
    }
}

impl<const N: usize> Chains for LeafChains<'_, N> {
    type Node = Node;
    type Block = [u8; 64];
    const VALUE: Range<usize> = HEAD_BYTES + 1..HEAD_BYTES + 1 + N;

    fn block(&self, chain: usize, step: u32, value: &Node) -> [u8; 64] {
        let (Self(suite, leaf, _), mut block) = (self, [0; 64]);
        block[..16].copy_from_slice(&suite.address);
        block[16..20].copy_from_slice(&leaf.to_be_bytes());
        block[20..HEAD_BYTES].copy_from_slice(&(chain as u16).to_be_bytes());
        block[HEAD_BYTES] = step as u8;
        block[Self::VALUE].copy_from_slice(value);
        block[Self::VALUE.end] = 0x80;
        block[56..].copy_from_slice(&(8 * Self::VALUE.end as u64).to_be_bytes());
        block
    }

    fn hash_each(&self, blocks: &[[u8; 64]], digests: &mut [Digest]) {
        self.2.finish_each(&INITIAL_STATE, blocks, digests);
    }

    fn node(bytes: &[u8]) -> Node {
        Node::new(bytes)
    }
}
