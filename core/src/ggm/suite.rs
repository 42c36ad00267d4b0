//! How each kind of tree makes a seed's children.

use sha3::{Digest, Sha3_256};

use crate::ceiling::{HashCalls, Primitive};
use crate::primitive::{chacha20, spongent};

/// A named kind of GGM tree.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct GgmKind {
    /// The name that users give.
    pub name: &'static str,
    /// How it makes children.
    pub suite: Suite,
}

/// A way of making child b, which is 0 on the left and 1 on the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Suite {
    /// SHA3-256 of the byte b and the seed.
    Sha3,
    /// SPONGENT-128/128/8 of the same.
    Spongent,
    /// Half b of the first ChaCha20 block, with the seed as the key.
    ChaCha20,
}

impl Suite {
    /// The bytes of a seed, and so of every node.
    pub fn seed_bytes(self) -> usize {
        if self == Self::Spongent { spongent::DIGEST_BYTES } else { 32 }
    }

    /// Fills `children`, which is twice as long as `parents`.
    pub fn children(self, parents: &[u8], children: &mut [u8]) {
        let families = parents.as_chunks::<32>().0.iter().zip(children.chunks_mut(64));
        match self {
            Self::ChaCha20 => {
                families.for_each(|(parent, both)| both.copy_from_slice(&chacha20::block(parent)))
            }
            Self::Sha3 => families.for_each(|(parent, both)| {
                for (side, child) in (0..).zip(both.chunks_mut(32)) {
                    child.copy_from_slice(
                        &Sha3_256::new().chain_update([side]).chain_update(parent).finalize(),
                    );
                }
            }),
            Self::Spongent => {
                let parents = parents.as_chunks::<{ spongent::DIGEST_BYTES }>().0.chunks(spongent::LANES / 2);
                for (parents, children) in parents.zip(children.as_chunks_mut().0.chunks_mut(spongent::LANES))
                {
                    let byte =
                        |lane: usize, at| if at == 0 { lane as u8 % 2 } else { parents[lane / 2][at - 1] };
                    spongent::hash_each(children, 1 + spongent::DIGEST_BYTES, byte);
                }
            }
        }
    }

    /// The hashing in both children of a seed. A tree has as many such pairs as leaves, less one.
    pub fn calls(self) -> HashCalls {
        match self {
            Self::Sha3 => HashCalls::of(Primitive::Keccak, 2),
            Self::Spongent => HashCalls::of(Primitive::Spongent, 2 * (2 * spongent::DIGEST_BYTES + 1)),
            Self::ChaCha20 => HashCalls::of(Primitive::ChaCha20, 1),
        }
    }
}
