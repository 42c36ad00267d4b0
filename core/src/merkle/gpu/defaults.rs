//! Settings that need no tuning.

use super::knobs::*;
use super::{kernels, mixed};
use crate::gpu::{
    CHUNK, CONSTANT_MEMORY, DeviceInfo, GRAPH, Knob, PADDING, SHUFFLES, STREAMS, Settings, TURNS,
};
use crate::job::{FlatJob, Job};
use crate::merkle::mixed::MixedSubtrees;
use crate::merkle::suite::Sponge;
use crate::merkle::{LeafDigests, Subtrees, Suite};

/// The levels of a launch that is bound by latency. Both heights of subtree are multiples, so a few kernels serve every tree.
const LEVELS: usize = 4;
/// Threads on each multiprocessor below which a launch is bound by latency, so that spreading it thinner pays.
const BUSY: usize = 256;
/// A chunk's leaves for each multiprocessor, and the most that they take.
const CHUNK_LEAVES: usize = 16_384;
const CHUNK_BYTES: usize = 128 << 20;

pub fn for_subtrees(job: &Subtrees, count: usize, device: &DeviceInfo) -> Settings {
    let leaves = count.saturating_mul(job.units_per_item());
    // Half is enough, since a second pass or the next window of a stream runs beside it.
    let is_busy = leaves >= (device.multiprocessors * BUSY / 2) << LEVELS;
    // With no other chunk to fill the device beside a tree's small launches, those must be few.
    let runs_alone = !device.features.concurrency;
    let suite = job.kind.suite.kernel();
    // A busy device gains from having few threads wait at barriers. A slow hash needs many threads.
    let (stretch, block_levels, top_levels) = match (is_busy, suite.is_slow) {
        (false, _) => (2, LEVELS - 1, LEVELS),
        (true, false) => (16, 0, if runs_alone { LEVELS } else { 2 }),
        (true, true) => (4, 0, 2),
    };
    // The warps of a larger block share the fetching of more code.
    let has_much_code = suite.inlines || !device.features.compiler_hints;
    let threads = if is_busy && has_much_code { 256 } else { 128 };
    let chunk_leaves = device.multiprocessors * CHUNK_LEAVES * if runs_alone { 2 } else { 1 };
    let chunk = (chunk_leaves / job.units_per_item()).min(CHUNK_BYTES / job.item_bytes());
    let own = [
        (&CHUNK, chunk),
        (&STRETCH, stretch),
        (&BLOCK_LEVELS, block_levels),
        (&TOP_LEVELS, top_levels),
        (&THREADS, threads.min(device.limits.threads as usize)),
        (&PADDING, 1),
        (&SHUFFLES, 0),
    ];
    let of_rows = job.separate_sponge().map(|sponge| (&COALESCE, coalesces(sponge, threads, device).into()));
    with_common(&[&own, of_rows.as_slice()].concat(), job.kind.suite, device)
}

pub fn for_mixed(job: &MixedSubtrees, device: &DeviceInfo) -> Settings {
    const THREADS_IN_BLOCK: usize = 128;
    /// The pinned memory that a chunk may take in any case. Wider rows take more, or too few threads would have one.
    const USUAL_CHUNK_BYTES: usize = 32 << 20;
    let items_for = |rows_each: usize| (device.multiprocessors * rows_each) >> job.height;
    let fitting = |bytes: usize| bytes / (4 * mixed::item_words(job));
    let chunk = items_for(BUSY).clamp(fitting(USUAL_CHUNK_BYTES), fitting(CHUNK_BYTES));
    let own = [
        (&CHUNK, chunk.min(items_for(CHUNK_LEAVES / 4))),
        (&THREADS, THREADS_IN_BLOCK),
        (&COALESCE, coalesces(job.sponge(), THREADS_IN_BLOCK, device).into()),
    ];
    with_common(&own, job.kind.suite, device)
}

/// Whether a block of so many `threads` has the shared memory to load its rows together.
fn coalesces(sponge: &Sponge, threads: usize, device: &DeviceInfo) -> bool {
    kernels::coalescing_bytes(sponge, threads as u32) <= device.limits.shared_bytes
}

pub fn for_climbs(suite: &dyn Suite, device: &DeviceInfo) -> Settings {
    with_common(&[(&CHUNK, device.multiprocessors * BUSY), (&THREADS, 128)], suite, device)
}

pub fn for_leaf_digests(job: &LeafDigests, device: &DeviceInfo) -> Settings {
    let chunk = CHUNK_BYTES / (job.item_bytes() + job.result_bytes());
    with_common(&[(&CHUNK, chunk), (&THREADS, 128)], job.kind.suite, device)
}

fn with_common(own: &[(&'static Knob, usize)], suite: &dyn Suite, device: &DeviceInfo) -> Settings {
    let suite = suite.kernel();
    let common = [
        (&STREAMS, 4),
        (&GRAPH, 1),
        (&TURNS, 0),
        (&CONSTANT_MEMORY, 1),
        (&PTX, 1),
        (&REGISTERS, suite.registers),
        (&INLINE, suite.inlines.into()),
    ];
    let all = own.iter().copied().chain(common).chain(suite.knobs);
    all.map(|(knob, value)| (knob, knob.nearest_offered(value, &device.features))).collect()
}
