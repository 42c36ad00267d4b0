//! Settings that need no tuning.

use super::knobs::*;
use crate::gpu::{
    CHUNK, CONSTANT_MEMORY, DeviceInfo, GRAPH, INT64, Knob, MIXED_ADDS, PADDING, SHUFFLES, STREAMS, Settings,
    TURNS,
};
use crate::job::Job;
use crate::merkle::{Subtrees, Suite};

/// The levels of a launch that is bound by latency. Both heights of subtree are multiples, so a few kernels serve every tree.
const LEVELS: usize = 4;
/// Threads on each multiprocessor below which a launch is bound by latency, so that spreading it thinner pays.
const BUSY: usize = 256;
/// A chunk's leaves for each multiprocessor, and the most that they take.
const CHUNK_LEAVES: usize = 16_384;
const CHUNK_BYTES: usize = 128 << 20;

pub fn for_subtrees(job: &Subtrees, count: usize, device: &DeviceInfo) -> Settings {
    let leaves = count.saturating_mul(job.units_per_item());
    let is_busy = leaves >= (device.multiprocessors * BUSY) << LEVELS;
    // With no other chunk to fill the device beside a tree's small launches, those must be few.
    let runs_alone = !device.features.concurrency;
    // A busy device gains from having few threads wait at barriers. A slow hash needs many threads.
    let (stretch, block_levels, top_levels) = match (is_busy, job.kind.suite.permutation()) {
        (false, _) => (2, LEVELS - 1, LEVELS),
        (true, None) => (16, 0, if runs_alone { LEVELS } else { 2 }),
        (true, Some(_)) => (4, 0, 2),
    };
    // The warps of a larger block share the fetching of more code.
    let has_much_code = inlines(job.kind.suite) || !device.features.compiler_hints;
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
    with_common(&own, job.kind.suite, device)
}

pub fn for_climbs(suite: Suite, device: &DeviceInfo) -> Settings {
    with_common(&[(&CHUNK, device.multiprocessors * BUSY), (&THREADS, 128)], suite, device)
}

/// SHA-256 gains by knowing its padding at each place, until the places are too many. A permutation gains nothing.
fn inlines(suite: Suite) -> bool {
    matches!(suite, Suite::Ssz | Suite::Bitcoin)
}

fn with_common(own: &[(&'static Knob, usize)], suite: Suite, device: &DeviceInfo) -> Settings {
    let is_field = suite.permutation().is_some();
    let common = [
        (&STREAMS, 4),
        (&GRAPH, 1),
        (&TURNS, 0),
        (&CONSTANT_MEMORY, 1),
        (&PTX, 1),
        // Told that it may take so many, the compiler overlaps more multiplications.
        (&REGISTERS, if suite.permutation().is_some_and(|own| own.width() > 3) { 96 } else { 0 }),
        (&INLINE, inlines(suite).into()),
    ];
    let all =
        own.iter().copied().chain(common).chain([if is_field { (&INT64, 1) } else { (&MIXED_ADDS, 0) }]);
    all.map(|(knob, value)| (knob, knob.nearest_offered(value, &device.features))).collect()
}
