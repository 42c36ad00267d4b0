//! The rows of the Merkle jobs. Leaves and digests lie in them as the bytes that users see.

use crate::merkle::{Climbed, Digest, Subtrees, Suite, ToClimb, digest_of};

/// The words before a path's leaf and siblings: two that mark its left siblings, its length, and one of padding.
pub const CLIMB_HEADER_WORDS: usize = 4;

pub fn node_words(suite: &dyn Suite) -> usize {
    suite.digest_bytes() / 4
}

pub fn digests(suite: &dyn Suite, words: &[u32]) -> impl Iterator<Item = Digest> {
    bytemuck::cast_slice(words).chunks(suite.digest_bytes()).map(digest_of)
}

/// All of a subtree's nodes, as a heap: node i has the children 2i and 2i + 1, and there is no node 0.
pub fn heap_words(job: &Subtrees) -> usize {
    (2 * node_words(job.kind.suite)) << job.height
}

pub fn write_climb(suite: &dyn Suite, item: &ToClimb, row: &mut [u32]) {
    let (header, nodes) = row.split_at_mut(CLIMB_HEADER_WORDS);
    header.copy_from_slice(&[
        item.left_siblings as u32,
        (item.left_siblings >> 32) as u32,
        item.path.len() as u32,
        0,
    ]);
    let slots = bytemuck::cast_slice_mut::<_, u8>(nodes).chunks_mut(suite.digest_bytes());
    slots
        .zip([&item.leaf].into_iter().chain(&item.path))
        .for_each(|(slot, digest)| slot.copy_from_slice(&digest[..slot.len()]));
}

/// The row is two nodes: the one reached, and one whose first two words are the duplicate siblings.
pub fn read_climbed(suite: &dyn Suite, row: &[u32]) -> Climbed {
    let (root, duplicates) = row.split_at(node_words(suite));
    Climbed {
        root: digest_of(bytemuck::cast_slice(root)),
        duplicates: u64::from(duplicates[1]) << 32 | u64::from(duplicates[0]),
    }
}
