//! From the roots of a tree's subtrees, and its remaining leaves, to its own root.

use super::{Assembly, Finished, Subtrees, TreeKind};
use crate::job::{Executor, FlatJob, Job, RunOptions};

/// A level with fewer nodes than this is not worth a trip to a GPU by itself.
const BROAD: usize = 8192;
/// The hashing that is worth waking a thread for.
const GRAIN_SECONDS: f64 = 30e-6;

/// How many of the job's items are worth waking a thread for.
pub fn grain(job: &Subtrees) -> usize {
    (GRAIN_SECONDS / job.hash_calls().typical_cpu_seconds()).ceil() as usize
}

/// Whether finishing `assembly`, with so many `remaining` leaves more, may run a batch.
pub fn may_use_gpu(assembly: &Assembly, remaining: usize) -> bool {
    assembly.breadth() + remaining >= BROAD || assembly.level_to_fold(Subtrees::SHORT).is_some()
}

/// Folds the roots that `assembly` has so far, if they are many, so that its memory does not grow with the tree.
pub fn compact<E: Executor>(
    executor: &E,
    kind: &'static TreeKind,
    assembly: &mut Assembly,
) -> Result<(), E::Error> {
    if assembly.breadth() >= 8 * BROAD { fold_full_levels(executor, kind, assembly) } else { Ok(()) }
}

/// Beside a GPU's time for the subtrees, the CPU's time for thousands of nodes above them would count.
fn fold_full_levels<E: Executor>(
    executor: &E,
    kind: &'static TreeKind,
    assembly: &mut Assembly,
) -> Result<(), E::Error> {
    while let Some(level) = assembly.level_to_fold(Subtrees::SHORT) {
        assembly.fold_level(level, Subtrees::SHORT, |leaves, keeps_nodes| {
            let job = Subtrees { height: Subtrees::SHORT, keeps_nodes, ..Subtrees::pairs(kind) };
            let items = Vec::from_iter(leaves.chunks(job.item_bytes()));
            // Nodes that are kept will be in many paths.
            let options = if keeps_nodes { RunOptions::REUSED } else { RunOptions::INTERMEDIATE };
            executor.run_with(&job, &Vec::from_iter(&items), options)
        })?;
    }
    Ok(())
}

/// Takes `assembly` up to `height`.
pub fn finish<E: Executor>(
    executor: &E,
    kind: &'static TreeKind,
    mut assembly: Assembly,
    height: u32,
) -> Result<Finished, E::Error> {
    let pairs = Subtrees::pairs(kind);
    fold_full_levels(executor, kind, &mut assembly)?;
    let is_broad = assembly.breadth() >= BROAD;
    assembly.finish(height, |children| {
        let items = Vec::from_iter(children.chunks(pairs.item_bytes()));
        if is_broad && 2 * items.len() >= BROAD {
            executor.run_with(&pairs, &Vec::from_iter(&items), RunOptions::INTERMEDIATE)
        } else {
            Ok(executor.workers().map_short(items.len(), grain(&pairs), |i| pairs.reference(&items[i])))
        }
    })
}
