//! Hash chains in SIMD lanes.

use std::cmp::Reverse;
use std::ops::Range;

use crate::primitive::Digest;

/// The hash chains of one key. A step hashes one block, in which the value follows a byte that counts the steps.
pub trait Chains {
    /// A value along one.
    type Node;
    /// What a step hashes.
    type Block: Copy + AsMut<[u8]>;
    /// Where the chain's value lies in the hash's input.
    const VALUE: Range<usize>;

    /// The block for this `step` of a `chain`.
    fn block(&self, chain: usize, step: u32, value: &Self::Node) -> Self::Block;

    /// A digest for each of `blocks`, which starts with its next value.
    fn hash_each(&self, blocks: &[Self::Block], digests: &mut [Digest]);

    /// The value that has these `bytes`.
    fn node(bytes: &[u8]) -> Self::Node;
}

/// As [`shape::walk_chains`](crate::shape::walk_chains), for 1 to `MAX` chains.
pub fn walk_chains<C: Chains, const MAX: usize>(
    chains: &C,
    values: &mut [C::Node],
    steps: impl Fn(usize) -> Range<u32>,
) {
    // The longest go first, so those that are still walking are always at the front. Their lengths are public.
    let order = &mut std::array::from_fn::<_, MAX, _>(|chain| chain)[..values.len()];
    order.sort_unstable_by_key(|&chain| Reverse(steps(chain).len()));
    let (mut blocks, mut digests) = ([chains.block(0, 0, &values[0]); MAX], [[0; 32]; MAX]);
    for (block, &chain) in blocks.iter_mut().zip(&*order) {
        *block = chains.block(chain, steps(chain).start, &values[chain]);
    }
    for taken in 0..steps(order[0]).len() {
        let walking = &mut blocks[..order.partition_point(|&chain| steps(chain).len() > taken)];
        chains.hash_each(walking, &mut digests);
        for (block, digest) in walking.iter_mut().map(AsMut::as_mut).zip(&digests) {
            block[C::VALUE.start - 1] += 1;
            block[C::VALUE].copy_from_slice(&digest[..C::VALUE.len()]);
        }
    }
    for (block, &chain) in blocks.iter_mut().zip(&*order) {
        values[chain] = C::node(&block.as_mut()[C::VALUE]);
    }
}
