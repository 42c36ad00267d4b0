//! The subtrees of a commitment on a GPU.
//!
//! An item has a tile for each matrix: its rows within the subtree or, if the matrix is on the device, their address.
//! A result is the subtree's heap, or else its root.

use std::sync::Arc;

use super::kernels;
use super::layout::{digests, node_words};
use super::plans::with_rows;
use super::rows::{Rows, Tile, state_words};
use crate::gpu::{LaneUse, Launch, LaunchId, Plan, Settings, Source, send};
use crate::merkle::mixed::{Elements, MixedFold, MixedSubtrees, Part, Slab};
use crate::merkle::{Folded, Suite};

const ADDRESS_WORDS: usize = 2;

/// The words of the tile of `part`. They are even, so that any element is aligned.
fn tile_words(job: &MixedSubtrees, part: &Part) -> usize {
    let bytes = (part.width * job.sponge().field().element_bytes) << (job.height - part.level);
    if part.is_on_device { ADDRESS_WORDS } else { 2 * bytes.div_ceil(8) }
}

pub fn item_words(job: &MixedSubtrees) -> usize {
    job.parts.iter().map(|part| tile_words(job, part)).sum::<usize>().max(2)
}

/// The tiles that enter at `level`.
fn tiles(job: &MixedSubtrees, level: u32) -> Vec<Tile> {
    let (mut tiles, mut at) = (Vec::new(), 0);
    for part in &job.parts {
        if part.level == level {
            let in_item = 1 << (job.height - level);
            tiles.push(Tile {
                at,
                is_address: part.is_on_device,
                width: part.width,
                column_stride: part
                    .column_height
                    .map(|whole| if part.is_on_device { whole } else { in_item }),
                is_montgomery: part.is_montgomery,
            });
        }
        at += tile_words(job, part);
    }
    tiles
}

pub fn plan(job: &MixedSubtrees, count: usize, settings: &Settings) -> Plan {
    let (sponge, height) = (job.sponge(), job.height);
    let (root_words, heap_words) = (node_words(sponge), (2 * node_words(sponge)) << height);
    let [result_words, other_words] =
        if job.keeps_nodes { [heap_words, root_words] } else { [root_words, heap_words] };
    let mut plan = with_rows(count, item_words(job), result_words, settings);
    let other = plan.scratch(count * other_words);
    let [heaps, roots] = if job.keeps_nodes { [Plan::RESULTS, other] } else { [other, Plan::RESULTS] };
    let tiles = Vec::from_iter((0..=height).map(|level| tiles(job, level)));
    let state_words =
        (0..=height).map(|level| state_words(sponge, &tiles[level as usize]) << (height - level));
    let states = plan.scratch((count * state_words.fold(0, usize::max)).max(2));

    let join = Arc::new(kernels::join_level(sponge, settings));
    for (level, tiles) in (0..).zip(&tiles) {
        let (depth, has_rows) = (height - level, !tiles.is_empty());
        if has_rows {
            let rows = Rows {
                sponge,
                tiles,
                are_digests: level == 0 && job.starts_from_digests,
                items: count,
                depth,
                states,
                digests: heaps,
                digest_stride: 2 << height,
                first_digest: 1 << depth,
            };
            rows.add_to(&mut plan, settings);
        }
        if level > 0 {
            let nodes = count << depth;
            plan.launch(Launch {
                kernel: join.clone(),
                blocks: Launch::narrow(nodes).div_ceil(join.threads),
                work: sponge.node_calls().work(nodes * (1 + usize::from(has_rows))),
                lane_use: LaneUse::FULL,
                buffers: vec![heaps, roots],
                arguments: vec![Launch::narrow(nodes), depth, height, has_rows.into()],
                after: vec![LaunchId(plan.launches.len() - 1)],
            });
        }
    }
    plan
}

pub fn write_item(job: &MixedSubtrees, slab: &Slab, item: &mut [u32]) {
    let (mut rest, element_bytes) =
        (bytemuck::cast_slice_mut::<_, u8>(item), job.sponge().field().element_bytes);
    for (part, matrix) in job.parts.iter().zip(slab.matrices) {
        let tile = rest.split_off_mut(..4 * tile_words(job, part)).expect("an item has room for each tile");
        let (rows, row_bytes) = (job.rows_of(part, matrix, slab.index), part.width * element_bytes);
        let address_of = |start: u64, step: usize| (start + (rows.start * step) as u64).to_le_bytes();
        match matrix.elements {
            Elements::RowMajor(Source::Device(all)) => {
                tile.copy_from_slice(&address_of(all.address(), row_bytes))
            }
            Elements::ColumnMajor(Source::Device(all)) => {
                tile.copy_from_slice(&address_of(all.address(), element_bytes))
            }
            Elements::RowMajor(Source::Host(all)) => {
                send(&all[rows.start * row_bytes..rows.end * row_bytes], &mut tile[..rows.len() * row_bytes]);
            }
            Elements::ColumnMajor(Source::Host(all)) => {
                let columns = all.chunks(matrix.height * element_bytes);
                for (column, to) in columns.zip(tile.chunks_mut(rows.len() * element_bytes)) {
                    to.copy_from_slice(&column[rows.start * element_bytes..rows.end * element_bytes]);
                }
            }
            Elements::Rows(write_row) => {
                tile.chunks_mut(row_bytes.max(1)).zip(rows).for_each(|(to, row)| write_row(row, to));
            }
        }
    }
}

pub fn read_result(job: &MixedSubtrees, result: &[u32]) -> MixedFold {
    let sponge = job.sponge();
    let mut nodes = digests(sponge, result).skip(job.keeps_nodes.into());
    let root = nodes.next().expect("a result has a root");
    match sponge.field().check_canonical(&root) {
        Ok(()) => MixedFold::Folded(Folded { root, nodes: nodes.collect() }),
        Err(_) => MixedFold::NotCanonical,
    }
}
