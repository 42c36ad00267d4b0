//! How each kind of tree makes a seed's children: child 0 on the left, and child 1 on the right.

use std::hash::{Hash, Hasher};

use sha3::{Digest, Sha3_256};

use crate::cost::HashCalls;
use crate::gpu::{INT64, KECCAK_UNROLL, Knob};
use crate::primitive::{chacha20, keccak, spongent, write_parts};
use crate::simd::Simd;

/// A row of the catalogue.
#[derive(Debug)]
pub struct GgmKind {
    /// The name that users give.
    pub name: &'static str,
    /// How it makes children.
    pub suite: &'static Suite,
}

/// The descriptor of a length-doubling pseudorandom generator.
#[derive(Debug)]
pub struct Suite {
    /// The bytes of a seed, and so of every node.
    pub seed_bytes: usize,
    /// From parents side by side, fills in twice as many children.
    pub children: fn(Simd, &[u8], &mut [u8]),
    /// The hash calls for both children of a seed. A tree has as many such pairs as leaves, less one.
    pub calls: fn() -> HashCalls,
    /// The suite's kernel file, without the extension.
    pub(super) file: &'static str,
    /// The default of `ggm.levels`. A slow hash gains nothing by saving a trip to memory, and needs many threads.
    pub(super) levels: usize,
    /// The default of `ggm.top_levels`, and the most that `ggm.levels` defaults to in WGSL.
    pub(super) top_levels: usize,
    /// The knobs that only this hash has, with their defaults.
    pub(super) knobs: &'static [(&'static Knob, usize)],
    /// Whether a thread hashes many seeds at once, a bit of each in every word.
    pub(super) is_bit_sliced: bool,
}

/// Child b is SHA3-256 of the byte b and the seed.
pub static SHA3: Suite = Suite {
    seed_bytes: 32,
    children: sha3_children,
    calls: || HashCalls::of(&keccak::PERMUTATION, 2),
    file: "ggm/suite/sha3",
    levels: 2,
    top_levels: 2,
    knobs: &[(&KECCAK_UNROLL, 2), (&INT64, 0)],
    is_bit_sliced: false,
};

/// Child b is SPONGENT-128/128/8 of the byte b and the seed.
pub static SPONGENT: Suite = Suite {
    seed_bytes: spongent::DIGEST_BYTES,
    children: spongent_children,
    calls: || HashCalls::of(&spongent::PERMUTATION, 2 * (2 * spongent::DIGEST_BYTES + 1)),
    file: "ggm/suite/spongent",
    levels: 1,
    top_levels: 1,
    knobs: &[],
    is_bit_sliced: true,
};

/// Child b is half b of the first ChaCha20 block, with the seed as the key.
pub static CHACHA20: Suite = Suite {
    seed_bytes: 32,
    children: chacha20_children,
    calls: || HashCalls::of(&chacha20::BLOCK, 1),
    file: "ggm/suite/chacha20",
    levels: 4,
    top_levels: 3,
    knobs: &[],
    is_bit_sliced: false,
};

fn sha3_children(simd: Simd, parents: &[u8], children: &mut [u8]) {
    if simd.bits() > 0 {
        let (parents, children) = (parents.as_chunks::<32>().0, children.as_chunks_mut::<32>().0);
        return keccak::hash_each(simd, keccak::Sponge::SHA3_256, 33, children, |i, _, message| {
            write_parts(message, &[&[i as u8 % 2], &parents[i / 2]]);
        });
    }
    for (parent, both) in parents.chunks(32).zip(children.chunks_mut(64)) {
        for (side, child) in (0..).zip(both.chunks_mut(32)) {
            child.copy_from_slice(&Sha3_256::new().chain_update([side]).chain_update(parent).finalize());
        }
    }
}

fn spongent_children(simd: Simd, parents: &[u8], children: &mut [u8]) {
    let parents = parents.as_chunks::<{ spongent::DIGEST_BYTES }>().0.chunks(spongent::LANES / 2);
    for (parents, children) in parents.zip(children.as_chunks_mut().0.chunks_mut(spongent::LANES)) {
        let byte = |lane: usize, at| if at == 0 { lane as u8 % 2 } else { parents[lane / 2][at - 1] };
        spongent::hash_each(simd, children, 1 + spongent::DIGEST_BYTES, byte);
    }
}

fn chacha20_children(simd: Simd, parents: &[u8], children: &mut [u8]) {
    chacha20::block_each(simd, parents.as_chunks().0, children.as_chunks_mut().0);
}

impl PartialEq for GgmKind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for GgmKind {}

impl Hash for GgmKind {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}
