//! Hashing leaves of any length apart from their tree, as a job that any backend runs.

use super::jobs::known_bytes;
use super::{TreeKind, gpu};
use crate::cost::HashCalls;
use crate::gpu::{DeviceInfo, Plan, Settings};
use crate::job::{FlatJob, Job, Operation};
use crate::simd::Simd;

/// The most leaves in an item.
const MAX_LEAVES: usize = 1024;
/// The fewest in an item of even leaves, which fill the widest vectors and make whole words.
const MIN_LEAVES: usize = 16;
/// About the bytes in an item of even leaves.
const EVEN_ITEM_BYTES: usize = 16 << 10;
const UNEVEN_ITEM_BYTES: usize = 128 << 10;
const TABLE_BYTES: usize = 4 * MAX_LEAVES;

/// Gives the digests of leaves, for a kind of tree that [takes any length](TreeKind::takes_any_length).
///
/// An item of even leaves is some of them side by side. An item of uneven leaves starts with a table of where in it each
/// ends. The table's unused entries are zeros, and so are their digests.
#[derive(Clone, Copy)]
pub struct LeafDigests {
    /// The kind of tree.
    pub kind: &'static TreeKind,
    /// The length of every leaf, unless they are uneven.
    pub leaf_bytes: Option<usize>,
}

impl LeafDigests {
    /// The longest leaf. One thread hashes a leaf, and longer ones would be too few to keep a GPU ahead of the CPU.
    pub const MAX_LEAF_BYTES: usize = 64 << 10;

    /// How many of the first of some uneven leaves, of these `lengths`, go in one item.
    pub fn how_many_fit(lengths: impl Iterator<Item = usize>) -> usize {
        let ends = lengths.scan(TABLE_BYTES, |end, length| {
            *end += length;
            Some(*end)
        });
        ends.take(MAX_LEAVES).take_while(|&end| end <= UNEVEN_ITEM_BYTES).count()
    }

    /// Lays out uneven `leaves` that [fit](Self::how_many_fit) in an `item`.
    pub fn write_uneven<'a>(leaves: impl Iterator<Item = &'a [u8]>, item: &mut [u8]) {
        item[..TABLE_BYTES].fill(0);
        let mut end = TABLE_BYTES;
        for (index, leaf) in leaves.enumerate() {
            item[end..][..leaf.len()].copy_from_slice(leaf);
            end += leaf.len();
            item[4 * index..][..4].copy_from_slice(&(end as u32).to_le_bytes());
        }
    }

    fn leaves_in<'a>(&self, item: &'a [u8]) -> Vec<&'a [u8]> {
        if let Some(length) = self.leaf_bytes {
            return item.chunks(length).collect();
        }
        let ends = item[..TABLE_BYTES].as_chunks().0.iter().map(|&end| u32::from_le_bytes(end) as usize);
        let mut start = TABLE_BYTES;
        ends.take_while(|&end| end > 0).map(|end| &item[std::mem::replace(&mut start, end)..end]).collect()
    }
}

impl Job for LeafDigests {
    type Item<'a> = &'a [u8];
    type Output = Vec<u8>;

    fn identity(&self) -> (&'static str, Operation) {
        (self.kind.name, Operation::Root)
    }

    fn units_per_item(&self) -> usize {
        let of_even =
            |length: usize| (EVEN_ITEM_BYTES / length).next_power_of_two().clamp(MIN_LEAVES, MAX_LEAVES);
        self.leaf_bytes.map_or(MAX_LEAVES, of_even)
    }

    fn is_tunable(&self) -> bool {
        false
    }

    fn on_cpu(&self, item: &&[u8], simd: Simd) -> Vec<u8> {
        let mut digests = vec![0; self.result_bytes()];
        self.on_cpu_into(item, simd, &mut digests);
        digests
    }

    fn is_refusal(&self, _: &&[u8], _: &Vec<u8>) -> bool {
        false
    }

    /// Uneven leaves have every length up to a few blocks, and start at every offset in a word.
    fn with_known_inputs<R>(&self, count: usize, test: impl FnOnce(&[&&[u8]]) -> R) -> R {
        let mut bytes = known_bytes(self.kind, count * self.item_bytes());
        for (number, item) in
            bytes.chunks_mut(self.item_bytes()).enumerate().filter(|_| self.leaf_bytes.is_none())
        {
            let contents = item.to_vec();
            Self::write_uneven((0..400).map(|at| &contents[at..][..(at + number) % 200]), item);
        }
        test(&Vec::from_iter(&Vec::from_iter(bytes.chunks(self.item_bytes()))))
    }

    fn hash_calls(&self) -> HashCalls {
        self.kind.suite.leaf_calls(self.item_bytes() / self.units_per_item()) * self.units_per_item() as f64
    }

    fn default_settings(&self, _: usize, device: &DeviceInfo) -> Settings {
        gpu::defaults::for_leaf_digests(self, device)
    }

    fn plan(&self, count: usize, settings: &Settings) -> Plan {
        gpu::plans::leaf_digests(self, count, settings)
    }

    fn write_item(&self, item: &&[u8], row: &mut [u32]) {
        crate::gpu::send(item, bytemuck::cast_slice_mut(row));
    }

    fn read_results(&self, _: &[&&[u8]], rows: &[u32]) -> Vec<Vec<u8>> {
        bytemuck::cast_slice(rows).chunks(self.result_bytes()).map(Vec::from).collect()
    }
}

impl FlatJob for LeafDigests {
    fn item_bytes(&self) -> usize {
        self.leaf_bytes.map_or(UNEVEN_ITEM_BYTES, |length| length * self.units_per_item())
    }

    fn result_bytes(&self) -> usize {
        self.kind.suite.digest_bytes() * self.units_per_item()
    }

    fn on_cpu_into(&self, item: &[u8], simd: Simd, result: &mut [u8]) {
        let leaves = self.leaves_in(item);
        let (digests, unused) = result.as_chunks_mut().0.split_at_mut(leaves.len());
        self.kind.suite.leaves(simd, &leaves, digests);
        unused.as_flattened_mut().fill(0);
    }
}
