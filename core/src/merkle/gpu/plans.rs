//! The launches of the Merkle jobs.

use std::ops::Range;
use std::sync::Arc;

use super::kernels;
use super::knobs::{BLOCK_LEVELS, STRETCH, THREADS, TOP_LEVELS};
use super::layout::{CLIMB_HEADER_WORDS, node_words};
use super::rows::{Rows, Tile, state_words};
use crate::gpu::{Buffer, BufferId, Fold, Folding, LaneUse, Launch, LaunchId, Plan, Role, Settings};
use crate::job::{FlatJob, Job};
use crate::merkle::climbs::CLIMB_LEVELS;
use crate::merkle::{Climbs, LeafDigests, Subtrees};

fn stretch(job: &Subtrees, settings: &Settings) -> u32 {
    settings[&STRETCH].min(job.kind.suite.kernel().max_stretch)
}

/// For each launch of a subtree's fold, the levels whose nodes it joins.
pub fn passes(job: &Subtrees, settings: &Settings) -> impl Iterator<Item = Range<u32>> + use<> {
    let (height, top_levels) = (job.height, settings[&TOP_LEVELS]);
    let first = 0..height.min(stretch(job, settings).ilog2() + settings[&BLOCK_LEVELS]);
    std::iter::successors(Some(first), move |below| {
        (below.end < height).then(|| below.end..height.min(below.end + top_levels))
    })
}

pub fn fold(job: &Subtrees, count: usize, settings: &Settings) -> Plan {
    let root_words = node_words(job.kind.suite);
    let mut plan = with_rows(count, job.item_bytes() / 4, job.result_bytes() / 4, settings);
    // A kernel is given both buffers, whether or not anybody reads them.
    let spare = plan.scratch(count * root_words);
    let (roots, heaps) = if job.keeps_nodes { (spare, Plan::RESULTS) } else { (Plan::RESULTS, spare) };
    add_passes(&mut plan, job, count, settings, Destination { roots, heaps, first_heap: 0 });
    plan
}

/// Where a fold's results go.
pub(super) struct Destination {
    pub roots: BufferId,
    /// The buffer for all the nodes, if the job stores them.
    pub heaps: BufferId,
    /// How many subtrees' heaps lie there already.
    pub first_heap: usize,
}

pub(super) fn add_passes(
    plan: &mut Plan,
    job: &Subtrees,
    count: usize,
    settings: &Settings,
    to: Destination,
) {
    let suite = job.kind.suite;
    // The passes take turns at these. Each is as large as the first two levels could need, whatever the knobs.
    let between = [1, 2].map(|level| {
        plan.scratch(((count * node_words(suite)) << job.height >> level).max(node_words(suite)))
    });
    let mut below = add_row_hashing(plan, job, count, settings).unwrap_or(Plan::ITEMS);
    let hashes_leaves = job.leaf_bytes.is_some() && below == Plan::ITEMS;
    let mut last = plan.launches.len().checked_sub(1).map(LaunchId);
    for (number, levels) in passes(job, settings).enumerate() {
        let (is_first, height) = (number == 0, levels.len());
        let mut shape = Fold {
            height,
            stretch: if is_first { stretch(job, settings) } else { 2 },
            trees: 1,
            fusion: 1,
            unroll: 1,
        };
        shape.trees = settings[&THREADS] / shape.threads_per_tree();
        let hashes_leaves = is_first && hashes_leaves;
        let (leaf, node) =
            (if hashes_leaves { job.leaf_calls() } else { Default::default() }, suite.node_calls());
        let trees = count << (job.height - levels.end);
        let above = if levels.end == job.height { to.roots } else { between[number % 2] };
        let arguments = [
            trees,
            if hashes_leaves { job.row_bytes() / 4 } else { node_words(suite) },
            job.keeps_nodes.into(),
            (job.height - levels.end) as usize,
            job.height as usize,
            to.first_heap,
        ];
        last = Some(plan.launch(Launch {
            kernel: Arc::new(kernels::subtrees(suite, &shape, hashes_leaves, settings)),
            blocks: trees.div_ceil(shape.trees as usize) as u32,
            work: leaf.work(trees << height) + node.work(trees * ((1 << height) - 1)),
            lane_use: LaneUse::Folding(Folding::new(shape, trees, leaf.total() / node.total())),
            buffers: vec![below, above, to.heaps],
            arguments: arguments.map(|number| number as u32).into(),
            after: Vec::from_iter(last),
        }));
        below = above;
    }
}

/// Hashes leaves that the fold does not, and gives the buffer of their digests.
fn add_row_hashing(plan: &mut Plan, job: &Subtrees, count: usize, settings: &Settings) -> Option<BufferId> {
    let sponge = job.separate_sponge()?;
    let width = job.row_bytes() / sponge.field().element_bytes;
    let tiles = &[Tile { at: 0, is_address: false, width, column_stride: None, is_montgomery: false }];
    let states = plan.scratch(((count * state_words(sponge, tiles)) << job.height).max(2));
    let digests = plan.scratch((count * node_words(sponge)) << job.height);
    let rows = Rows {
        sponge,
        tiles,
        are_digests: false,
        items: count,
        depth: job.height,
        states,
        digests,
        digest_stride: 1 << job.height,
        first_digest: 0,
    };
    rows.add_to(plan, settings);
    Some(digests)
}

pub fn climb(job: &Climbs, count: usize, settings: &Settings) -> Plan {
    let (suite, words) = (job.kind.suite, node_words(job.kind.suite));
    let mut plan = with_rows(count, CLIMB_HEADER_WORDS + (1 + job.levels) * words, 2 * words, settings);
    let kernel = Arc::new(kernels::climb_paths(suite, settings));
    for (number, first_level) in (0..job.levels).step_by(CLIMB_LEVELS).enumerate() {
        plan.launch(Launch {
            kernel: kernel.clone(),
            blocks: (count as u32).div_ceil(kernel.threads),
            work: suite.node_calls().work(count * CLIMB_LEVELS),
            lane_use: LaneUse::FULL,
            buffers: vec![Plan::ITEMS, Plan::RESULTS],
            arguments: [count, job.levels, first_level].map(|number| number as u32).into(),
            after: Vec::from_iter(number.checked_sub(1).map(LaunchId)),
        });
    }
    plan
}

pub fn leaf_digests(job: &LeafDigests, count: usize, settings: &Settings) -> Plan {
    let mut plan = with_rows(count, job.item_bytes() / 4, job.result_bytes() / 4, settings);
    let (kernel, leaves) = (kernels::leaf_digests(job.kind.suite, settings), count * job.units_per_item());
    let arguments = [leaves, job.units_per_item(), job.item_bytes() / 4, job.leaf_bytes.unwrap_or(0)];
    plan.launch(Launch {
        blocks: leaves.div_ceil(kernel.threads as usize) as u32,
        kernel: Arc::new(kernel),
        work: job.hash_calls().work(count),
        lane_use: LaneUse::FULL,
        buffers: vec![Plan::ITEMS, Plan::RESULTS],
        arguments: arguments.map(|number| number as u32).into(),
        after: Vec::new(),
    });
    plan
}

/// A plan without launches, for `count` items and results of so many words.
pub(super) fn with_rows(count: usize, item_words: usize, result_words: usize, settings: &Settings) -> Plan {
    let rows = |role, words| Buffer { role, words: count * words, secret: false };
    Plan::new(rows(Role::Input, item_words), rows(Role::Output, result_words)).scheduled_by(settings)
}
