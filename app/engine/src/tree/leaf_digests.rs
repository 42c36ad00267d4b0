//! Hashing leaves of any length, a window at a time, before their tree is folded.

use std::ops::Range;

use hashgrove_core::gpu::{Sink, Source};
use hashgrove_core::job::{Executor, FlatJob, Job, RunOptions};
use hashgrove_core::merkle::{Digest, LeafDigests, TreeKind};
use hashgrove_io::device_error;
use hashgrove_runtime::input::BLOCK_BYTES;
use hashgrove_runtime::{Runtime, Window};

use super::block::Block;
use super::pieces::{Held, window_bytes};
use crate::Error;

const DIGEST_BYTES: usize = size_of::<Digest>();
const HAS_ROOM: &str = "there is room for each leaf's digest";

/// Leaves that wait for their digests.
pub enum Unhashed<'a> {
    /// Leaves of this one length.
    Even(Held<'a>, usize),
    Uneven(Vec<Block>),
}

impl Unhashed<'_> {
    /// The leaves' digests, side by side.
    pub fn digests<'r>(&self, runtime: &'r Runtime, kind: &'static TreeKind) -> Result<Window<'r>, Error> {
        match self {
            Self::Even(leaves, length) => of_even(runtime, kind, leaves.pinned(runtime), *length),
            Self::Uneven(blocks) => of_uneven(runtime, kind, blocks),
        }
    }
}

fn of_even<'r>(
    runtime: &'r Runtime,
    kind: &'static TreeKind,
    leaves: Source,
    length: usize,
) -> Result<Window<'r>, Error> {
    let (job, mut digests) = (
        LeafDigests { kind, leaf_bytes: Some(length) },
        runtime.window(leaves.bytes() / length * DIGEST_BYTES),
    );
    runtime.pin(&digests);
    let is_for_job = length <= LeafDigests::MAX_LEAF_BYTES && leaves.bytes() >= BLOCK_BYTES;
    let items = if is_for_job { leaves.bytes() / job.item_bytes() } else { 0 };
    let ((of_items, of_rest), end) =
        (digests.split_at_mut(items * job.result_bytes()), items * job.item_bytes());
    runtime.run_flat(&job, leaves.part(0..end), Sink::Host(of_items), RunOptions::INTERMEDIATE)?;
    let hash_rest =
        |rest: &[u8]| on_cpu(runtime, kind, &Vec::from_iter(rest.chunks(length)), of_rest.as_chunks_mut().0);
    leaves.part(end..leaves.bytes()).on_host(hash_rest).map_err(device_error)?;
    Ok(digests)
}

fn of_uneven<'r>(
    runtime: &'r Runtime,
    kind: &'static TreeKind,
    blocks: &[Block],
) -> Result<Window<'r>, Error> {
    let (job, workers) = (LeafDigests { kind, leaf_bytes: None }, runtime.workers());
    let mut window = runtime.window(blocks.iter().map(Block::count).sum::<usize>() * DIGEST_BYTES);
    let (digests, _) = window.as_chunks_mut();
    let bytes = blocks.iter().map(|block| block.bytes.len() + DIGEST_BYTES * block.count()).sum::<usize>();
    // Only a GPU needs them laid out in items.
    if bytes < BLOCK_BYTES || !runtime.has_started_gpu() {
        let mut unfilled = digests;
        let each =
            blocks.iter().map(|block| (block, unfilled.split_off_mut(..block.count()).expect(HAS_ROOM)));
        workers.map_owned(each.collect(), 1, |_, (block, digests)| {
            kind.suite.leaves(runtime.simd(), &Vec::from_iter(block.leaves()), digests);
        });
        return Ok(window);
    }

    let items = workers.map_short(blocks.len(), 1, |at| items_of(&blocks[at])).concat();
    let mut unfilled = &mut *digests;
    for items in items.chunks(window_bytes(&job) / job.item_bytes()) {
        let mut rows = runtime.window(items.len() * job.item_bytes());
        let mut results = runtime.window(items.len() * job.result_bytes());
        workers.for_each_row(&mut rows, job.item_bytes(), 1, |at, row| {
            let (block, leaves) = items[at].clone();
            LeafDigests::write_uneven(leaves.map(|leaf| unless_long(block.leaf(leaf))), row);
        });
        [&rows, &results].into_iter().for_each(|window| runtime.pin(window));
        runtime.run_flat(&job, Source::Host(&rows), Sink::Host(&mut results), RunOptions::INTERMEDIATE)?;
        for ((_, leaves), result) in items.iter().zip(results.as_chunks().0.chunks(job.units_per_item())) {
            unfilled.split_off_mut(..leaves.len()).expect(HAS_ROOM).copy_from_slice(&result[..leaves.len()]);
        }
    }

    if blocks.iter().any(|block| block.bytes.len() > LeafDigests::MAX_LEAF_BYTES) {
        let long = Vec::from_iter(
            blocks
                .iter()
                .flat_map(Block::leaves)
                .zip(digests)
                .filter(|(leaf, _)| leaf.len() > LeafDigests::MAX_LEAF_BYTES),
        );
        workers.map_owned(long, 1, |_, (leaf, digest)| *digest = kind.suite.leaf(leaf));
    }
    Ok(window)
}

/// The leaves of `block` that go in each item.
fn items_of(block: &Block) -> Vec<(&Block, Range<usize>)> {
    let (mut items, mut first) = (Vec::new(), 0);
    while first < block.count() {
        let end = first
            + LeafDigests::how_many_fit((first..block.count()).map(|at| unless_long(block.leaf(at)).len()));
        items.push((block, std::mem::replace(&mut first, end)..end));
    }
    items
}

/// An empty leaf keeps the place of one that is left to the CPU.
fn unless_long(leaf: &[u8]) -> &[u8] {
    if leaf.len() > LeafDigests::MAX_LEAF_BYTES { &[] } else { leaf }
}

/// Hashes leaves that are few, or long.
fn on_cpu(runtime: &Runtime, kind: &TreeKind, leaves: &[&[u8]], digests: &mut [Digest]) {
    let (workers, bytes) = (runtime.workers(), leaves.iter().map(|leaf| leaf.len()).sum::<usize>());
    let share = leaves.len().div_ceil(if bytes < BLOCK_BYTES { 1 } else { workers.threads() }).max(1);
    workers.for_each_row(digests, share, 1, |at, digests| {
        kind.suite.leaves(runtime.simd(), &leaves[at * share..][..digests.len()], digests);
    });
}
