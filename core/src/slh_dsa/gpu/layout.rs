//! Where things are in an item's row and in its result's, in words. Kernels get these offsets as constants.
//!
//! Seeds and nodes keep the byte order that they have in a signature. A result is the root that was reached
//! and, when signing, the signature after R; or it is a tree as `TopLayers` keeps it.

use bytemuck::{cast_slice, cast_slice_mut};

use super::Work;
use crate::gpu::{copy_rows, send};
use crate::slh_dsa::params::MAX_K;
use crate::slh_dsa::suite::Sha2;
use crate::slh_dsa::{Digest, HashFamily, Params, PrivateKey, Signed, ToSign, Value};

/// PK.seed, or for SHA-2 the SHA-256 state after it.
const PUBLIC_SEED_AT: usize = 0;
/// The SHA-512 state after PK.seed, low word first.
const WIDE_SEED_AT: usize = 8;
const SECRET_SEED_AT: usize = 24;
/// Low word first.
const TREE_AT: usize = 32;
const LEAF_AT: usize = 34;
/// Key generation's row ends here.
const FORS_LEAVES_AT: usize = 36;
/// Signing's row ends here. Offsets are multiples of 16 bytes, so that kernels can load whole nodes.
const SIGNATURE_AT: usize = (FORS_LEAVES_AT + MAX_K).next_multiple_of(4);

impl Work {
    pub(super) fn item_words(self, params: &Params) -> usize {
        match self {
            Self::Keygen | Self::CacheTree(_) => FORS_LEAVES_AT,
            Self::Sign | Self::SignBelow(_) | Self::Fors => SIGNATURE_AT,
            Self::ForsRoot => FORS_LEAVES_AT + 4,
            Self::Verify => SIGNATURE_AT + params.signature_bytes() / 4,
        }
    }

    pub(super) fn result_words(self, params: &Params) -> usize {
        match self {
            Self::Keygen | Self::ForsRoot | Self::Verify => params.n / 4,
            Self::Sign | Self::SignBelow(_) => params.signature_bytes() / 4,
            Self::CacheTree(_) => params.cached_tree_bytes() / 4,
            Self::Fors => (1 + params.fors_nodes()) * params.n / 4,
        }
    }

    pub(super) fn layout_constants(self, params: &Params) -> [(&'static str, usize); 10] {
        [
            ("CACHING", matches!(self, Self::CacheTree(_)).into()),
            ("ITEM_WORDS", self.item_words(params)),
            ("RESULT_WORDS", self.result_words(params)),
            ("PUBLIC_SEED_AT", PUBLIC_SEED_AT),
            ("WIDE_SEED_AT", WIDE_SEED_AT),
            ("SECRET_SEED_AT", SECRET_SEED_AT),
            ("TREE_AT", TREE_AT),
            ("LEAF_AT", LEAF_AT),
            ("FORS_LEAVES_AT", FORS_LEAVES_AT),
            ("SIGNATURE_AT", SIGNATURE_AT),
        ]
    }
}

pub fn write_keygen(params: &Params, key: &PrivateKey, row: &mut [u32]) {
    write_public_seed(params, &key.public.seed, row);
    write_bytes(&key.seed, &mut row[SECRET_SEED_AT..]);
    // The top layer has one tree, number 0.
    row[TREE_AT..=LEAF_AT].fill(0);
}

/// A kernel finds a tree from the first of the bottom layer's that are under it.
pub fn write_cached_tree(params: &Params, key: &PrivateKey, layer: usize, tree: u64, row: &mut [u32]) {
    write_keygen(params, key, row);
    write_bytes(&tree.unbounded_shl((layer * params.h_prime) as u32).to_le_bytes(), &mut row[TREE_AT..]);
}

/// A subtree of a tall tree: of the XMSS tree from `key_pair` on, or of that FORS key from `first_fors_leaf` on.
pub fn write_subtree(
    params: &Params,
    key: &PrivateKey,
    key_pair: u32,
    first_fors_leaf: Option<u32>,
    row: &mut [u32],
) {
    write_keygen(params, key, row);
    row[LEAF_AT] = key_pair;
    if let Some(leaf) = first_fors_leaf {
        row[FORS_LEAVES_AT] = leaf;
    }
}

pub fn write_sign(params: &Params, key: &PrivateKey, digest: &Digest, row: &mut [u32]) {
    write_keygen(params, key, row);
    write_digest(digest, row);
}

pub fn write_verify(
    params: &Params,
    public_seed: &Value,
    digest: &Digest,
    signature: &[u8],
    row: &mut [u32],
) {
    write_public_seed(params, public_seed, row);
    write_digest(digest, row);
    send(signature, cast_slice_mut(&mut row[SIGNATURE_AT..]));
}

pub fn read_roots(params: &Params, rows: &[u32]) -> Vec<Value> {
    cast_slice(rows).chunks_exact(params.n).map(Value::new).collect()
}

/// Copies the rows once, and exchanges each one's root for its R.
pub fn read_signed(params: &Params, items: &[&ToSign], rows: &[u32]) -> Vec<Signed> {
    let roots = cast_slice(rows).chunks(4 * rows.len() / items.len()).map(|row| Value::new(&row[..params.n]));
    let signatures =
        copy_rows(rows, items.len(), |at, row| row[..params.n].copy_from_slice(&items[at].randomizer));
    signatures.zip(roots).map(|(signature, root)| Signed { signature, root }).collect()
}

fn write_public_seed(params: &Params, seed: &Value, row: &mut [u32]) {
    if params.family == HashFamily::Shake {
        return write_bytes(seed, &mut row[PUBLIC_SEED_AT..]);
    }
    let suite = Sha2::new(params, seed);
    write_bytes(cast_slice(&suite.narrow.0), &mut row[PUBLIC_SEED_AT..]);
    if let Some(wide) = suite.wide {
        write_bytes(cast_slice(&wide.0), &mut row[WIDE_SEED_AT..]);
    }
}

fn write_digest(digest: &Digest, row: &mut [u32]) {
    write_bytes(&digest.tree.to_le_bytes(), &mut row[TREE_AT..]);
    row[LEAF_AT] = digest.leaf;
    row[FORS_LEAVES_AT..][..MAX_K].copy_from_slice(&digest.fors_leaves);
}

fn write_bytes(bytes: &[u8], words: &mut [u32]) {
    cast_slice_mut(words)[..bytes.len()].copy_from_slice(bytes);
}
