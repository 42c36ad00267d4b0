//! What the threads of one block do while they fold FORS trees of 64 leaves.

use crate::gpu::{Fold, PADDING, SHUFFLES};

const HEIGHT: usize = 6;
const NODE_WORDS: usize = 4;
/// A secret, and its hash.
const HASHES_IN_A_LEAF: u32 = 2;

/// A block's shape, and what follows from it.
pub struct Block {
    /// The block's threads.
    pub threads: u32,
    /// First each thread works alone. Every later phase is a level, and starts with a barrier.
    pub phases: Vec<Phase>,
    /// The share of a running warp's lanes that have no work, by the tuner's model.
    pub idle_share: f64,
    /// The shared memory that it takes.
    pub shared_bytes: u32,
}

/// A time in which the same threads are busy.
pub struct Phase {
    /// How many threads have work. They are the block's first.
    pub busy_threads: u32,
    /// What each of them computes.
    pub hashes: u32,
}

impl Block {
    /// Each thread folds `stretch` leaves alone, and so many `trees` lie side by side.
    pub fn new(stretch: u32, trees: u32) -> Self {
        let fold = Fold { height: HEIGHT, stretch, trees, fusion: 1, unroll: 1 };
        let kernel = fold.kernel("", NODE_WORDS, &[(&SHUFFLES, 0), (&PADDING, 1)].into_iter().collect());
        let alone = Phase { busy_threads: kernel.threads, hashes: (HASHES_IN_A_LEAF + 1) * stretch - 1 };
        let levels = (1..=fold.threads_per_tree().ilog2())
            .map(|up| Phase { busy_threads: kernel.threads >> up, hashes: 1 });
        Self {
            threads: kernel.threads,
            phases: [alone].into_iter().chain(levels).collect(),
            idle_share: 1.0 - fold.lane_use(HASHES_IN_A_LEAF.into()),
            shared_bytes: kernel.shared_bytes,
        }
    }

    /// The times that all its threads wait for each other between levels.
    pub fn barriers(&self) -> usize {
        self.phases.len() - 1
    }
}
