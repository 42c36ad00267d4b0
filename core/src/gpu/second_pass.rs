//! Computing a chunk again, on other threads and blocks, so that a weak spot in a GPU cannot give one wrong answer twice.
//!
//! It all happens on the device, so that nothing crosses the bus twice.

use std::sync::{Arc, LazyLock};

use super::{Buffer, BufferId, Kernel, LaneUse, Launch, LaunchId, Plan, Role, WARP};

const THREADS: u32 = 128;
const WORDS_A_THREAD: u32 = 16;

static ROTATE: LazyLock<Arc<Kernel>> = LazyLock::new(|| kernel("second_pass/rotate_items"));
static COMPARE: LazyLock<Arc<Kernel>> = LazyLock::new(|| kernel("second_pass/compare_results"));

fn kernel(name: &'static str) -> Arc<Kernel> {
    Arc::new(Kernel::new(name, THREADS, vec![("WORDS_A_THREAD", WORDS_A_THREAD), ("DIFFERS", Plan::DIFFERS)]))
}

/// The kernels that a second pass adds to any plan.
pub fn second_pass_kernels() -> [Kernel; 2] {
    [&ROTATE, &COMPARE].map(|kernel| Kernel::clone(kernel))
}

impl Plan {
    /// The `single` plan of `count` items; then the same on a rotated copy of them, in buffers of its own; and last a
    /// comparison of the two results, which [`check_completion`](Self::check_completion) reads.
    pub fn doubled(count: usize, single: impl Fn(usize) -> Self) -> Self {
        let mut plan = single(count);
        // A lone item has nowhere to move to, unless a copy of it comes first.
        let second = if count == 1 { single(2) } else { plan.clone() };
        let offset = plan.buffers.len() - Self::ITEMS.0;
        let own = |buffer: BufferId| BufferId(buffer.0 + offset);
        let scratch = |&buffer: &Buffer| Buffer { role: Role::Scratch, ..buffer };
        plan.buffers.extend(second.buffers[Self::ITEMS.0..].iter().map(scratch));

        let places = rotation(count);
        let layout_of =
            |buffer| [plan.words(buffer), second.words(buffer), places * (plan.words(buffer) / count)];
        let (items, results) = (layout_of(Self::ITEMS), layout_of(Self::RESULTS));
        // Side by side, the passes fill a device that a small chunk leaves idle.
        let after = if plan.turns > 0 { plan.last_launches() } else { Vec::new() };
        let buffers = vec![Self::ITEMS, own(Self::ITEMS), own(Self::RESULTS)];
        let rotate =
            over_words(&ROTATE, items[1].max(results[1]), buffers, &[&items[..], &[results[1]]].concat());
        let rotated = plan.launch(Launch { after, ..rotate });

        for mut launch in second.launches {
            launch.buffers.iter_mut().for_each(|buffer| *buffer = own(*buffer));
            launch.after.iter_mut().for_each(|earlier| earlier.0 += rotated.0 + 1);
            if launch.after.is_empty() {
                launch.after.push(rotated);
            }
            plan.launch(launch);
        }
        let compare = over_words(&COMPARE, results[1], vec![Self::RESULTS, own(Self::RESULTS)], &results);
        plan.launch(Launch { after: plan.last_launches(), ..compare });
        plan
    }

    /// The launches that no other waits for.
    fn last_launches(&self) -> Vec<LaunchId> {
        let mut is_awaited = vec![false; self.launches.len()];
        self.launches
            .iter()
            .flat_map(|launch| &launch.after)
            .for_each(|earlier| is_awaited[earlier.0] = true);
        (0..is_awaited.len()).filter(|&index| !is_awaited[index]).map(LaunchId).collect()
    }
}

/// A launch with enough threads for so many `words`.
fn over_words(kernel: &Arc<Kernel>, words: usize, buffers: Vec<BufferId>, arguments: &[usize]) -> Launch {
    Launch {
        kernel: kernel.clone(),
        blocks: Launch::narrow(words).div_ceil(THREADS * WORDS_A_THREAD),
        work: 0,
        lane_use: LaneUse::FULL,
        buffers,
        arguments: arguments.iter().copied().map(Launch::narrow).collect(),
        after: Vec::new(),
    }
}

/// How far to rotate `count` items so that each lands far from its old place, and on another lane of its warp.
pub fn rotation(count: usize) -> usize {
    // Most items move left by the rotation, and the others right by the rest of the count.
    let changes_lanes =
        |&places: &usize| [places, count - places].iter().all(|moved| moved % WARP as usize != 0);
    (1..=count / 2).rev().find(changes_lanes).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_item_gets_another_lane_and_a_distant_block() {
        for count in (2..300).chain([4223, 4224, 4225, 8192, 131_072]) {
            let places = super::rotation(count);
            for old in 0..count {
                let moved = old.abs_diff((old + count - places) % count);
                assert!(moved % 32 != 0 && moved + 2 >= count / 2, "{count}");
            }
        }
    }
}
