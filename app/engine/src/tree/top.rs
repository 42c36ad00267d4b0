//! From the roots of a tree's subtrees, and its loose leaves, to its own root.

use hashgrove_core::job::Job;
use hashgrove_core::merkle::{Assembly, Subtrees, Summit, TreeKind};

use crate::Error;
use crate::dispatch::Dispatcher;

/// A level with fewer nodes than this is not worth a trip to a GPU by itself.
const BROAD: usize = 8192;
/// The hashing that is worth waking a thread for.
const GRAIN_SECONDS: f64 = 30e-6;

/// How many of the job's items are worth waking a thread for.
pub(super) fn grain(job: &Subtrees) -> usize {
    (GRAIN_SECONDS / job.hash_calls().typical_cpu_seconds()).ceil() as usize
}

/// Whether finishing `assembly`, with so many `loose` leaves more, may run a batch.
pub(super) fn may_use_gpu(assembly: &Assembly, loose: usize) -> bool {
    assembly.breadth() + loose >= BROAD || assembly.level_to_fold(Subtrees::SHORT).is_some()
}

impl Dispatcher {
    /// Takes `assembly` up to `height`.
    pub(crate) fn finish_tree(
        &self,
        kind: &'static TreeKind,
        mut assembly: Assembly,
        height: u32,
    ) -> Result<Summit, Error> {
        let pairs = Subtrees::pairs(kind);
        // Beside a GPU's time for the subtrees, the CPU's for thousands of nodes above them would count.
        while let Some(level) = assembly.level_to_fold(Subtrees::SHORT) {
            assembly.fold_level(level, Subtrees::SHORT, |leaves, keeps_nodes| {
                let job = &Subtrees { height: Subtrees::SHORT, keeps_nodes, ..pairs };
                let items = Vec::from_iter(leaves.chunks(job.item_bytes()));
                let items = &Vec::from_iter(&items);
                // These nodes will be in many paths.
                if keeps_nodes { self.run_twice(job, items) } else { self.run_counting(job, items, false) }
            })?;
        }
        let is_broad = assembly.breadth() >= BROAD;
        assembly.finish(height, |children| {
            let items: Vec<_> = children.chunks(pairs.item_bytes()).collect();
            match is_broad && 2 * items.len() >= BROAD {
                true => self.run_counting(&pairs, &Vec::from_iter(&items), false),
                false => {
                    Ok(self.workers.map_short(items.len(), grain(&pairs), |i| pairs.reference(&items[i])))
                }
            }
        })
    }
}
