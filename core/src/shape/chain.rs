//! Hash chains.

use std::ops::Range;

/// Takes `values[i]` through the steps `steps(i)` of chain `i`.
///
/// The chains advance side by side, so that the CPU can overlap hashes that do not wait for each other.
#[inline(always)]
pub fn walk_chains<Node>(
    values: &mut [Node],
    steps: impl Fn(usize) -> Range<u32>,
    chain_step: impl Fn(usize, u32, &Node) -> Node,
) {
    let last_step = (0..values.len()).map(|chain| steps(chain).end).max().unwrap_or(0);
    for step in 0..last_step {
        for (chain, value) in values.iter_mut().enumerate() {
            if steps(chain).contains(&step) {
                *value = chain_step(chain, step, value);
            }
        }
    }
}
