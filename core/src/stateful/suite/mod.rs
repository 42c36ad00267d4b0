//! How one tree calls its hash.

pub(super) mod lms;
mod simd;
pub(super) mod xmss;

use std::ops::Range;

use super::set::ADDRESS_BYTES;
use super::{Node, Set};
use crate::shape::walk_chains;
use crate::simd::Simd;

/// What is public of one tree.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Suite {
    /// The parameter set.
    pub set: &'static Set,
    /// What makes its hashes its own: `I` in LMS; in XMSS, its layer and its number there.
    pub(super) address: [u8; ADDRESS_BYTES],
    /// Empty in LMS.
    pub(super) public_seed: Node,
}

impl Suite {
    /// The secret value from which a chain starts.
    pub(super) fn secret(&self, seed: &Node, leaf: u32, chain: usize) -> Node {
        match self.set.is_lms() {
            true => lms::derive(self, seed, leaf, chain as u16),
            false => xmss::secret(self, seed, leaf, chain as u32),
        }
    }

    /// Takes each chain of a leaf through its `steps`.
    pub(super) fn walk(
        &self,
        simd: Simd,
        leaf: u32,
        values: &mut [Node],
        steps: impl Fn(usize) -> Range<u32>,
    ) {
        if simd::walk(self, simd, leaf, values, &steps) {
            return;
        }
        let step = if self.set.is_lms() { lms::step } else { xmss::step };
        walk_chains(values, steps, |chain, at, value| step(self, leaf, chain, at, value));
    }

    /// A leaf, from the `ends` of its one-time key's chains.
    pub(super) fn leaf(&self, index: u32, ends: Vec<Node>) -> Node {
        if self.set.is_lms() { lms::leaf(self, index, &ends) } else { xmss::leaf(self, index, ends) }
    }

    /// Node `index` of `level`, from its children.
    pub(super) fn node(&self, level: usize, index: u32, children: &[Node; 2]) -> Node {
        let node = if self.set.is_lms() { lms::node } else { xmss::node };
        node(self, level as u32, index, children)
    }
}
