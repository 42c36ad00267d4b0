//! Computing results again, on other threads and blocks, so that a weak spot in a GPU cannot give one wrong answer twice.

use hashgrove_core::gpu::{DeviceError, Plan, WARP};
use hashgrove_core::job::{Job, Target};

use crate::pipeline::{Batch, Blame, Shared};

/// About as many bytes as are worth waking a thread to compare.
const COMPARING_GRAIN_BYTES: usize = 128 << 10;

/// Has the devices compute the `chosen` items of `batch` again, and fails for `cause` unless they give the `first`
/// results. Where the two differ, the CPU says which device was wrong.
pub(super) fn repeat<J: Job>(
    batch: &Batch<J>,
    first: &Shared<J::Output>,
    chosen: impl ExactSizeIterator<Item = usize>,
    targets: &[Target],
    cause: &str,
) -> Result<(), Blame> {
    let (job, workers, usual) = (batch.job, batch.workers, &targets[0]);
    let mut order = Vec::from_iter(chosen);
    match rotation(order.len(), usual.chunk) {
        Some(places) => order.rotate_left(places),
        // One more item at the front moves every other along.
        None if usual.chunk > 1 || batch.items.len() == 1 => order.insert(0, order[0]),
        None => {}
    }
    // A batch of one was given chunks of one, and now has two items.
    let widened = (batch.items.len() == 1).then(|| Target::new(job, 2, usual.device, &usual.settings));
    let widened = widened.transpose().map_err(|error| Blame { target: 0, error })?;
    let second_targets = widened.as_ref().map_or(targets, std::slice::from_ref);

    let items = &Vec::from_iter(order.iter().map(|&index| batch.items[index]));
    let second = Batch { items, audited: &[], ..*batch }.share(second_targets)?;
    let grain = COMPARING_GRAIN_BYTES.div_ceil(4 * usual.largest.words(Plan::RESULTS) / usual.chunk);
    let agrees = workers.map_short(order.len(), grain, |at| first.outputs[order[at]] == second.outputs[at]);
    let Some(at) = agrees.iter().position(|&agrees| !agrees) else { return Ok(()) };

    let right = workers.map(1, |_| job.reference(items[at])).remove(0);
    let target = if second.outputs[at] == right { first.target_of(order[at]) } else { second.target_of(at) };
    Err(Blame::on(targets, target, DeviceError::new(cause)))
}

/// How far to rotate `count` items so that each lands as far as it can from its old place in a `chunk`, and on
/// another lane of its warp. `None` if no rotation moves them all.
fn rotation(count: usize, chunk: usize) -> Option<usize> {
    const CANDIDATES: usize = 64;
    let distance = |places: usize| match places % chunk {
        moved if moved.is_multiple_of(WARP as usize) => 0,
        moved if count > chunk => moved.min(chunk - moved),
        moved => moved,
    };
    // Most items move left by the rotation, and the others right by the rest of the count.
    let least_distance = |&places: &usize| distance(places).min(distance(count - places));
    let span = count.min(chunk);
    (1..span)
        .step_by((span / CANDIDATES) | 1)
        .max_by_key(least_distance)
        .filter(|best| least_distance(best) > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_gets_another_lane_and_in_a_large_batch_a_distant_block() {
        for chunk in [2, 3, 32, 33, 132, 4224, 8192] {
            for count in (1..300).chain([4223, 4224, 4225, 8192, 8448, 12_000, 131_072]) {
                let Some(places) = rotation(count, chunk) else {
                    assert!(count == 1 || chunk == 2, "{count} in chunks of {chunk}");
                    continue;
                };
                for old in 0..count {
                    let moved = (old % chunk).abs_diff((old + count - places) % count % chunk);
                    assert!(
                        moved > 0 && (chunk % 32 != 0 || moved % 32 != 0),
                        "{count} in chunks of {chunk}"
                    );
                    assert!(count.min(chunk) < 4000 || moved >= 900, "{count} in chunks of {chunk}");
                }
            }
        }
    }
}
