//! Hash chains.

use std::cmp::Reverse;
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

/// As [`walk_chains`] for at most `MAX` chains, with each step of all of them in one call, so that it can fill SIMD lanes.
///
/// `step_each` advances the values that it is given. It is told the chain and the step of each.
#[inline(always)]
pub fn walk_chains_together<const N: usize, const MAX: usize>(
    values: &mut [[u8; N]],
    steps: impl Fn(usize) -> Range<u32>,
    step_each: impl Fn(&[(usize, u32)], &mut [[u8; N]]),
) {
    // The longest go first, so those that are still walking are always at the front. Their lengths are public.
    let places = &mut std::array::from_fn::<_, MAX, _>(|chain| (chain, 0))[..values.len()];
    places.sort_unstable_by_key(|&(chain, _)| Reverse(steps(chain).len()));
    let sorted = &mut [[0; N]; MAX][..values.len()];
    for ((chain, step), value) in places.iter_mut().zip(&mut *sorted) {
        (*step, *value) = (steps(*chain).start, values[*chain]);
    }
    while let walking @ 1.. = places.partition_point(|&(chain, step)| step < steps(chain).end) {
        step_each(&places[..walking], &mut sorted[..walking]);
        places[..walking].iter_mut().for_each(|(_, step)| *step += 1);
    }
    for (&(chain, _), value) in places.iter().zip(sorted) {
        values[chain] = *value;
    }
}
