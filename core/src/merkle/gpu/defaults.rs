//! Settings that need no tuning.

use super::knobs::*;
use crate::gpu::{
    CHUNK, CONSTANT_MEMORY, DeviceInfo, GRAPH, INT64, Knob, MIXED_ADDS, PADDING, SHUFFLES, STREAMS, Settings,
    TURNS,
};
use crate::job::Job;
use crate::merkle::{Subtrees, Suite};

/// The levels of a launch. Both heights of subtree are multiples, so a few kernels serve every tree.
const LEVELS: u32 = 4;
/// Threads on each multiprocessor below which a launch is bound by latency, so that spreading it thinner pays.
const BUSY: usize = 256;
/// What a thread hashes alone at most, in SHA-256 compressions, so that even a slow hash has many threads.
const THREAD_WORK: u64 = 1024;
/// A chunk's leaves for each multiprocessor, and the most that they take.
const CHUNK_LEAVES: usize = 16_384;
const CHUNK_BYTES: usize = 128 << 20;

pub fn for_subtrees(job: &Subtrees, count: usize, device: &DeviceInfo) -> Settings {
    let leaves = count.saturating_mul(job.units_per_item());
    let for_speed = THREAD_WORK / (job.leaf_calls() + job.kind.suite.node_calls()).work(1).max(1);
    let is_busy = leaves >= (device.multiprocessors * BUSY) << LEVELS;
    let stretch = STRETCH.at_most(if is_busy { (for_speed as usize).min(1 << LEVELS) } else { 2 });
    let chunk =
        (device.multiprocessors * CHUNK_LEAVES / job.units_per_item()).min(CHUNK_BYTES / job.item_bytes());
    let own = [
        (&CHUNK, chunk),
        (&STRETCH, stretch as usize),
        (&BLOCK_LEVELS, (LEVELS - stretch.ilog2()) as usize),
        (&TOP_LEVELS, LEVELS as usize),
        (&PADDING, 1),
        (&SHUFFLES, 0),
    ];
    with_common(&own, job.kind.suite, device)
}

pub fn for_climbs(suite: Suite, device: &DeviceInfo) -> Settings {
    with_common(&[(&CHUNK, device.multiprocessors * BUSY)], suite, device)
}

fn with_common(own: &[(&'static Knob, usize)], suite: Suite, device: &DeviceInfo) -> Settings {
    let is_field = suite.permutation().is_some();
    let common = [
        (&STREAMS, 4),
        (&GRAPH, 1),
        (&TURNS, 0),
        (&CONSTANT_MEMORY, 1),
        (&THREADS, 128),
        (&PTX, 1),
        (&REGISTERS, 0),
        // SHA-256 gains by knowing its padding at each place. A permutation gains nothing from being copied.
        (&INLINE, (!is_field).into()),
    ];
    let all =
        own.iter().copied().chain(common).chain([if is_field { (&INT64, 1) } else { (&MIXED_ADDS, 0) }]);
    all.map(|(knob, value)| (knob, knob.nearest_offered(value, &device.features))).collect()
}
