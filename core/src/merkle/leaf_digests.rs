//! The work of hashing leaves of any length apart from their tree.

use super::TreeKind;

/// The most leaves in an item.
pub(super) const MAX_LEAVES: usize = 1024;
/// The fewest in an item of even leaves, which fill the widest vectors and make whole words.
pub(super) const MIN_LEAVES: usize = 16;
/// About the bytes in an item of even leaves.
pub(super) const EVEN_ITEM_BYTES: usize = 16 << 10;
pub(super) const UNEVEN_ITEM_BYTES: usize = 128 << 10;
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

    pub(super) fn leaves_in<'a>(&self, item: &'a [u8]) -> Vec<&'a [u8]> {
        if let Some(length) = self.leaf_bytes {
            return item.chunks(length).collect();
        }
        let ends = item[..TABLE_BYTES].as_chunks().0.iter().map(|&end| u32::from_le_bytes(end) as usize);
        let mut start = TABLE_BYTES;
        ends.take_while(|&end| end > 0).map(|end| &item[std::mem::replace(&mut start, end)..end]).collect()
    }
}
