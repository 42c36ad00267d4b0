//! How the fold kernels share trees out among a block's threads.

use super::{Kernel, PADDING, SHUFFLES, Settings};

/// The threads that run in step.
pub const WARP: u32 = 32;

/// The shape of a block that folds trees.
#[derive(Clone, Copy, Debug)]
pub struct Fold {
    /// A tree's height.
    pub height: usize,
    /// The leaves that a thread folds alone, if the tree has as many.
    pub stretch: u32,
    /// The trees side by side.
    pub trees: u32,
    /// The sets of those that share the barriers.
    pub fusion: u32,
    /// The leaves in one pass of a thread's loop.
    pub unroll: u32,
}

impl Fold {
    /// The threads that start on one tree.
    pub fn threads_per_tree(&self) -> u32 {
        ((1 << self.height) / self.stretch).max(1)
    }

    /// A kernel of this shape, with the constants that `shape/fold` needs.
    pub fn kernel(&self, name: &'static str, node_words: usize, settings: &Settings) -> Kernel {
        let threads_per_tree = self.threads_per_tree();
        let threads = threads_per_tree * self.trees;
        // A shuffle needs every lane of its warp.
        let lanes = settings[&SHUFFLES];
        let lanes = if threads.is_multiple_of(lanes.next_multiple_of(WARP)) { lanes } else { 1 };
        let in_shared_memory = threads_per_tree > lanes;
        let words = if in_shared_memory { self.fusion * threads * node_words as u32 } else { 0 };
        let constants = vec![
            ("FOLD_HEIGHT", self.height as u32),
            ("STRETCH_LEVELS", self.height as u32 - threads_per_tree.ilog2()),
            ("FUSION", self.fusion),
            ("LEAF_UNROLL", self.unroll),
            ("SHUFFLE_LEVELS", lanes.min(threads_per_tree).ilog2()),
            ("FOLDS_IN_BLOCK", in_shared_memory.into()),
            ("PADDING", settings[&PADDING]),
        ];
        let shared_bytes = 4 * (words + settings[&PADDING] * (words / 32));
        Kernel { shared_bytes, ..Kernel::new(name, threads, constants) }
    }

    /// The share of a running warp's lanes that have work, when a leaf costs `leaf_cost` nodes. Each level above
    /// the threads' own has half the nodes of the last, and leaves more of a warp empty.
    pub fn lane_use(&self, leaf_cost: f64) -> f64 {
        let threads = self.threads_per_tree() * self.trees;
        let leaves = f64::from((1 << self.height) / self.threads_per_tree());
        let alone = (threads, f64::from(self.fusion) * (leaves * leaf_cost + leaves - 1.0));
        let together = (1..=self.threads_per_tree().ilog2()).map(|up| ((self.fusion * threads) >> up, 1.0));
        let steps = together.chain([alone]);
        let lanes = |round_to: u32| {
            steps
                .clone()
                .map(|(lanes, times)| f64::from(lanes.next_multiple_of(round_to)) * times)
                .sum::<f64>()
        };
        lanes(1) / lanes(WARP)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stretching_and_more_trees_fill_the_lanes() {
        let lane_use =
            |stretch, trees| Fold { height: 6, stretch, trees, fusion: 1, unroll: 1 }.lane_use(2.0);
        // 64 leaves of 2 and 63 nodes; the six levels take a whole warp each.
        assert_eq!(lane_use(1, 1), 191.0 / (128.0 + 6.0 * 32.0));
        assert_eq!([lane_use(64, 1), lane_use(64, 32), lane_use(2, 32)], [1.0 / 32.0, 1.0, 1.0]);
    }
}
