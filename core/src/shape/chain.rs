//! Hash chains.

use std::ops::Range;

/// Takes `values[i]` through the steps `steps(i)` of chain `i`, all of which lie below `length`.
///
/// The chains advance side by side, so that the CPU can overlap hashes that do not wait for each other.
#[inline(always)]
pub fn walk_chains<Node>(
    values: &mut [Node],
    length: u32,
    steps: impl Fn(usize) -> Range<u32>,
    chain_step: impl Fn(usize, u32, &Node) -> Node,
) {
    for step in 0..length {
        for (chain, value) in values.iter_mut().enumerate() {
            if steps(chain).contains(&step) {
                *value = chain_step(chain, step, value);
            }
        }
    }
}
