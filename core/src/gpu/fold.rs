//! How the fold kernels share trees out among a block's threads.

use super::{Kernel, PADDING, SHUFFLES, Settings};

/// The threads that run in step.
pub const WARP: u32 = 32;

/// The shape of a block that folds trees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// What one launch of a fold kernel does, for a model of where its time goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Folding {
    /// The shape of its blocks.
    pub shape: Fold,
    /// The trees that it folds.
    pub trees: usize,
    /// What a leaf costs, in thousandths of a node.
    leaf_cost: u32,
}

/// A stretch of a block's work between two barriers.
#[derive(Clone, Copy)]
pub struct Phase {
    /// The threads that have work, which are the block's first.
    pub threads: u32,
    /// What each of them does, in nodes.
    pub length: f64,
}

impl Folding {
    /// The folding of so many `trees`, where a leaf costs `leaf_cost` nodes.
    pub fn new(shape: Fold, trees: usize, leaf_cost: f64) -> Self {
        Self { shape, trees, leaf_cost: (1000.0 * leaf_cost).round() as u32 }
    }

    /// The phases of a full block.
    pub fn phases(&self) -> impl Iterator<Item = Phase> + Clone + use<> {
        self.shape.phases(f64::from(self.leaf_cost) / 1000.0)
    }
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

    /// The phases of a full block, when a leaf costs `leaf_cost` nodes: first each thread alone, and then a level at a time.
    fn phases(&self, leaf_cost: f64) -> impl Iterator<Item = Phase> + Clone + use<> {
        let (threads, fusion) = (self.threads_per_tree() * self.trees, self.fusion);
        let leaves = f64::from((1 << self.height) / self.threads_per_tree());
        let alone = Phase { threads, length: f64::from(fusion) * (leaves * leaf_cost + leaves - 1.0) };
        let level = move |up| Phase { threads: (fusion * threads) >> up, length: 1.0 };
        [alone].into_iter().chain((1..=self.threads_per_tree().ilog2()).map(level))
    }

    /// The share of a running warp's lanes that have work, when a leaf costs `leaf_cost` nodes. Each level above
    /// the threads' own has half the nodes of the last, and leaves more of a warp empty.
    pub fn lane_use(&self, leaf_cost: f64) -> f64 {
        let lanes = |round_to: u32| {
            let of_phase = |phase: Phase| f64::from(phase.threads.next_multiple_of(round_to)) * phase.length;
            self.phases(leaf_cost).map(of_phase).sum::<f64>()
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
