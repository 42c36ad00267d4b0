//! The rows that the kernels read. Everything lies in them as big-endian bytes.
//!
//! A row is a header (the tree's address, and a leaf) and four nodes. To be verified, a tree's part of a signature
//! follows, and an item is such a row for each layer.

use crate::stateful::suite::xmss::{self, Use};
use crate::stateful::{Node, Set, Suite};

const LEAF_AT: usize = 4;
/// The words of a row's header, padded so that its nodes stay aligned.
const HEADER_WORDS: usize = 8;

#[derive(Clone, Copy)]
enum Slot {
    PublicSeed,
    /// The public seed, as the key of PRF.
    PrfKey,
    /// The secret seed; in XMSS, as a key.
    Secret,
    Digest,
    Part,
}

pub fn node_words(set: &Set) -> usize {
    set.n / 4
}

fn word_of(set: &Set, slot: Slot) -> usize {
    HEADER_WORDS + slot as usize * node_words(set)
}

/// The words of a row that holds no part of a signature.
pub fn row_words(set: &Set) -> usize {
    word_of(set, Slot::Part)
}

/// The words of a row that holds one layer of a signature.
pub fn layer_words(set: &Set) -> usize {
    row_words(set) + set.part_bytes() / 4
}

/// What `stateful/row` needs.
pub fn constants(set: &Set) -> [(&'static str, usize); 6] {
    [
        ("LEAF_AT", LEAF_AT),
        ("PUBLIC_SEED_AT", word_of(set, Slot::PublicSeed)),
        ("PRF_KEY_AT", word_of(set, Slot::PrfKey)),
        ("SECRET_AT", word_of(set, Slot::Secret)),
        ("DIGEST_AT", word_of(set, Slot::Digest)),
        ("PART_AT", word_of(set, Slot::Part)),
    ]
}

pub fn nodes(set: &Set, words: &[u32]) -> Vec<Node> {
    bytemuck::cast_slice(words).chunks(set.n).map(Node::new).collect()
}

/// A row that is being written. A kernel reads only the slots that its job fills.
pub struct Row<'a> {
    words: &'a mut [u32],
    set: &'static Set,
}

impl<'a> Row<'a> {
    pub fn start(words: &'a mut [u32], suite: &Suite, leaf: u32) -> Self {
        bytemuck::cast_slice_mut(&mut words[..LEAF_AT]).copy_from_slice(&suite.address);
        words[LEAF_AT] = leaf.to_be();
        let row = Self { words, set: suite.set };
        row.put(Slot::PublicSeed, 0, &suite.public_seed).key(Slot::PrfKey, Use::Prf, &suite.public_seed)
    }

    pub fn secret(self, seed: &Node) -> Self {
        self.key(Slot::Secret, Use::Secret, seed)
    }

    pub fn digest(self, digest: &Node) -> Self {
        self.put(Slot::Digest, 0, digest)
    }

    pub fn part(self, values: &[u8], path: &[u8]) -> Self {
        self.put(Slot::Part, 0, values).put(Slot::Part, values.len(), path)
    }

    /// Where a purpose and a seed fill a block, the key is the hash's state after that, which is as long.
    fn key(self, slot: Slot, purpose: Use, seed: &Node) -> Self {
        let set = self.set;
        let state =
            set.key_fills_block().then(|| set.function.state_after(&xmss::prefix(set, purpose), seed));
        self.put(slot, 0, &state.unwrap_or(*seed))
    }

    fn put(self, slot: Slot, skipped: usize, bytes: &[u8]) -> Self {
        let from_slot: &mut [u8] = bytemuck::cast_slice_mut(&mut self.words[word_of(self.set, slot)..]);
        from_slot[skipped..][..bytes.len()].copy_from_slice(bytes);
        self
    }
}
