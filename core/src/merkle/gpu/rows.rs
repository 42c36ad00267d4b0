//! The launches that hash wide rows, a thread to each.

use std::sync::Arc;

use super::kernels;
use super::knobs::COALESCE;
use crate::gpu::{BufferId, LaneUse, Launch, LaunchId, Plan, Settings};
use crate::merkle::Suite;
use crate::merkle::suite::Sponge;

/// Some columns of an item's rows.
#[derive(Clone, Copy)]
pub struct Tile {
    /// The even word of the item at which the elements start, or else their address.
    pub at: usize,
    /// Whether the item holds only the address of the elements, which are elsewhere on the device.
    pub is_address: bool,
    pub width: usize,
    /// In a column-major tile, the elements from one column to the next.
    pub column_stride: Option<usize>,
    pub is_montgomery: bool,
}

/// The rows of a chunk, and where their digests go.
pub struct Rows<'a> {
    pub sponge: &'a Sponge,
    /// A row is that of each of these in turn.
    pub tiles: &'a [Tile],
    /// Whether the rows are digests already.
    pub are_digests: bool,
    pub items: usize,
    /// An item has 2^`depth` rows.
    pub depth: u32,
    /// A buffer of [`state_words`] for each row.
    pub states: BufferId,
    pub digests: BufferId,
    /// The digests from one item's to the next's.
    pub digest_stride: usize,
    /// The place of the first row's digest.
    pub first_digest: usize,
}

/// The most columns that one launch absorbs. More would pass lavapipe's limit on loops.
fn max_columns(sponge: &Sponge) -> usize {
    sponge.rate() * if sponge.rows.takes_roots { 16 } else { 512 }
}

/// The words that a row of these `tiles` keeps between launches: its state, and its largest element.
pub fn state_words(sponge: &Sponge, tiles: &[Tile]) -> usize {
    let launches: usize = tiles.iter().map(|tile| tile.width.div_ceil(max_columns(sponge))).sum();
    if launches > 1 { (sponge.rows.width + 1) * sponge.field().element_bytes / 4 } else { 0 }
}

impl Rows<'_> {
    /// Adds the launches that hash them, each after the one before it in `plan`.
    pub fn add_to(&self, plan: &mut Plan, settings: &Settings) {
        let (sponge, count) = (self.sponge, self.items << self.depth);
        let (length, element_bytes) =
            (self.tiles.iter().map(|tile| tile.width).sum::<usize>(), sponge.field().element_bytes);
        let is_hashed = !self.are_digests && !sponge.is_own_digest(length * element_bytes);
        let mut parts = Vec::new();
        for tile in self.tiles {
            let firsts = (0..tile.width).step_by(max_columns(sponge));
            parts.extend(firsts.map(|first| (tile, first, max_columns(sponge).min(tile.width - first))));
        }
        // A row of no elements has a digest too.
        if parts.is_empty() {
            parts.push((&self.tiles[0], 0, 0));
        }

        let mut absorbed = 0;
        for (tile, first_column, columns) in parts {
            // Threads that load together take their rows from one item.
            let can_coalesce =
                columns > 0 && tile.column_stride.is_none() && 1 << self.depth >= sponge.rate();
            let kernel = kernels::hash_rows(sponge, can_coalesce && settings[&COALESCE] == 1, settings);
            let arguments = [
                count,
                self.depth as usize,
                plan.words(Plan::ITEMS) / self.items,
                tile.at,
                tile.is_address.into(),
                if tile.column_stride.is_some() { 1 } else { tile.width },
                tile.column_stride.unwrap_or(1),
                tile.is_montgomery.into(),
                first_column,
                columns,
                absorbed,
                length,
                is_hashed.into(),
                self.digest_stride,
                self.first_digest,
            ];
            plan.launch(Launch {
                blocks: Launch::narrow(count).div_ceil(kernel.threads),
                kernel: Arc::new(kernel),
                work: if is_hashed { sponge.leaf_calls(columns * element_bytes).work(count) } else { 0 },
                lane_use: LaneUse::FULL,
                buffers: vec![Plan::ITEMS, self.states, self.digests],
                arguments: arguments.map(Launch::narrow).into(),
                after: Vec::from_iter(plan.launches.len().checked_sub(1).map(LaunchId)),
            });
            absorbed += columns;
        }
    }
}
