//! What a message's digest selects (FIPS 205 algorithm 19, lines 6 to 10).

use super::address::{KeyAddress, TreeAddress};
use super::params::MAX_K;
use super::{HashFamily, Params};
use crate::winternitz::base_2b;

/// The FORS key that signs a message, and the leaves that it reveals.
#[derive(Clone)]
pub struct Digest {
    /// `idx_tree`: a tree of the bottom layer.
    pub tree: u64,
    /// `idx_leaf`: a key of that tree.
    pub leaf: u32,
    /// A leaf of each of the first `k` FORS trees.
    pub fors_leaves: [u32; MAX_K],
}

impl Digest {
    /// Splits the `m` bytes of H_msg.
    pub fn split(params: &Params, bytes: &[u8]) -> Self {
        let (md, rest) = bytes.split_at((params.k * params.a).div_ceil(8));
        let (tree, leaf) = rest.split_at(params.tree_bits().div_ceil(8));
        let mut fors_leaves = [0; MAX_K];
        let read = if params.family == HashFamily::SphincsSha256 { base_2b_low_bit_first } else { base_2b };
        read(md, params.a, &mut fors_leaves[..params.k]);
        Self {
            tree: low_bits(tree, params.tree_bits()),
            leaf: low_bits(leaf, params.h_prime) as u32,
            fors_leaves,
        }
    }

    pub(super) fn key_address(&self) -> KeyAddress {
        TreeAddress { layer: 0, tree: self.tree }.key(self.leaf)
    }
}

/// Algorithm 2, modulo 2 to the `bits`.
fn low_bits(bytes: &[u8], bits: usize) -> u64 {
    bytes.iter().fold(0, |total, &byte| total << 8 | u64::from(byte))
        & u64::MAX.unbounded_shr(64 - bits as u32)
}

/// How SPHINCS+ v3.0 reads FORS indices.
fn base_2b_low_bit_first(bytes: &[u8], b: usize, digits: &mut [u32]) {
    let bit = |at: usize| u32::from(bytes[at / 8] >> (at % 8) & 1);
    for (i, digit) in digits.iter_mut().enumerate() {
        *digit = (0..b).map(|j| bit(i * b + j) << j).sum();
    }
}
