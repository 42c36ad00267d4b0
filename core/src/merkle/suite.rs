//! How each kind of tree hashes a leaf and a node.

use sha2::{Digest as _, Sha256};

use crate::ceiling::{HashCalls, Primitive};
use crate::primitive::goldilocks::{P, ROOT7_MULTIPLICATIONS};
use crate::primitive::{poseidon, poseidon2, rpo, t3};

/// A leaf's or a node's hash, as users see it. One that is shorter is followed by zeros.
pub type Digest = [u8; 32];

/// The bytes of a Goldilocks element, which are little-endian.
const ELEMENT: usize = 8;

/// A way of hashing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Suite {
    /// A leaf is its digest, and a node is SHA-256 twice. Digests are in display order: the reverse of the hash's.
    Bitcoin,
    /// SHA-256, after a byte that tells a leaf from a node.
    Rfc6962,
    /// A leaf is its digest, and a node is SHA-256 once.
    Ssz,
    /// A leaf overwrites all but the last four elements of the state, again and again. A node is the first four
    /// elements of the permutation of its children.
    Sponge(Permutation, Padding),
    /// A leaf is two elements, hashed as a node is: the first element of the permutation of 0, left and right.
    T3(Permutation),
}

/// What a sponge does about a leaf's length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Padding {
    /// Nothing: a short last block leaves the rest of the state as it was. Safe only at one fixed length.
    None,
    /// The same, and up to four elements are their own digest: Plonky2's `hash_or_noop`.
    NoneOrUnhashed,
    /// The length modulo 8 starts in the capacity, and zeros fill the last block.
    Miden,
}

/// A permutation of Goldilocks elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is a module of `primitive`")]
pub enum Permutation {
    Poseidon,
    Poseidon2Of8,
    Poseidon2Of12,
    Rpo,
    PoseidonT3,
    RescueT3,
}

impl Permutation {
    /// The elements in its state.
    pub fn width(self) -> usize {
        match self {
            Self::PoseidonT3 | Self::RescueT3 => 3,
            Self::Poseidon2Of8 => 8,
            Self::Poseidon | Self::Poseidon2Of12 | Self::Rpo => 12,
        }
    }

    /// Its multiplications of two whole elements. Those by small constants are not counted.
    pub fn multiplications(self) -> usize {
        match self {
            Self::Poseidon | Self::Poseidon2Of8 | Self::Poseidon2Of12 => 4 * (8 * self.width() + 22),
            Self::Rpo => 7 * 12 * (4 + ROOT7_MULTIPLICATIONS),
            Self::PoseidonT3 => 64 * (3 * 4 + 9),
            Self::RescueT3 => 32 * 3 * (4 + ROOT7_MULTIPLICATIONS) + 64 * 9,
        }
    }

    /// Permutes the first [`width`](Self::width) of `state`.
    pub fn apply(self, state: &mut [u64; 12]) {
        fn first<const N: usize>(state: &mut [u64; 12]) -> &mut [u64; N] {
            state.first_chunk_mut().expect("12 is the greatest width")
        }
        match self {
            Self::Poseidon => poseidon::permute(state),
            Self::Poseidon2Of8 => poseidon2::WIDTH_8.permute(first(state)),
            Self::Poseidon2Of12 => poseidon2::WIDTH_12.permute(state),
            Self::Rpo => rpo::permute(state),
            Self::PoseidonT3 => t3::POSEIDON.permute(first(state)),
            Self::RescueT3 => t3::RESCUE.permute(first(state)),
        }
    }

    fn calls(self, count: usize) -> HashCalls {
        HashCalls::of(Primitive::Goldilocks, count * self.multiplications())
    }
}

impl Suite {
    /// The bytes of a digest.
    pub fn digest_bytes(self) -> usize {
        if matches!(self, Self::T3(_)) { ELEMENT } else { 32 }
    }

    /// Its permutation, if its leaves and digests are field elements.
    pub fn permutation(self) -> Option<Permutation> {
        if let Self::Sponge(permutation, _) | Self::T3(permutation) = self { Some(permutation) } else { None }
    }

    /// Whether a leaf is its own digest.
    pub fn takes_digests(self) -> bool {
        matches!(self, Self::Bitcoin | Self::Ssz)
    }

    /// The bytes of a leaf in benchmarks.
    pub fn usual_leaf_bytes(self) -> usize {
        match self {
            Self::Bitcoin | Self::Rfc6962 | Self::Ssz => 32,
            Self::Sponge(..) => 8 * ELEMENT,
            Self::T3(_) => 2 * ELEMENT,
        }
    }

    /// The place of the first of the elements in `bytes` that is not below p, where there are elements.
    pub fn first_bad_element(self, bytes: &[u8]) -> Option<usize> {
        self.permutation().and_then(|_| elements(bytes).position(|element| element >= P))
    }

    /// The digest of `leaf`, which must be of a length that the suite takes.
    pub fn leaf(self, leaf: &[u8]) -> Digest {
        match self {
            Self::Bitcoin | Self::Ssz => digest_of(leaf),
            Self::Rfc6962 => Sha256::new().chain_update([0]).chain_update(leaf).finalize().into(),
            Self::Sponge(_, Padding::NoneOrUnhashed) if leaf.len() <= 4 * ELEMENT => digest_of(leaf),
            Self::Sponge(permutation, padding) => {
                let (rate, mut state) = (permutation.width() - 4, [0; 12]);
                if padding == Padding::Miden {
                    state[rate] = (leaf.len() / ELEMENT % rate) as u64;
                }
                for block in leaf.chunks(rate * ELEMENT) {
                    if padding == Padding::Miden {
                        state[..rate].fill(0);
                    }
                    state.iter_mut().zip(elements(block)).for_each(|(slot, element)| *slot = element);
                    permutation.apply(&mut state);
                }
                digest_of_elements(&state[..4])
            }
            Self::T3(_) => self.node(&digest_of(&leaf[..ELEMENT]), &digest_of(&leaf[ELEMENT..])),
        }
    }

    /// The parent of two digests.
    pub fn node(self, left: &Digest, right: &Digest) -> Digest {
        let reversed = |digest: &Digest| -> Digest { std::array::from_fn(|i| digest[31 - i]) };
        let mut state = [0; 12];
        match self {
            Self::Bitcoin => {
                let once = Sha256::digest([reversed(left), reversed(right)].as_flattened());
                reversed(&Sha256::digest(once).into())
            }
            Self::Rfc6962 => {
                Sha256::new().chain_update([1]).chain_update(left).chain_update(right).finalize().into()
            }
            Self::Ssz => Sha256::digest([*left, *right].as_flattened()).into(),
            Self::Sponge(permutation, _) => {
                state
                    .iter_mut()
                    .zip(elements(left).chain(elements(right)))
                    .for_each(|(slot, element)| *slot = element);
                permutation.apply(&mut state);
                digest_of_elements(&state[..4])
            }
            Self::T3(permutation) => {
                state[1..3]
                    .copy_from_slice(&[left, right].map(|child| elements(child).next().unwrap_or_default()));
                permutation.apply(&mut state);
                digest_of_elements(&state[..1])
            }
        }
    }

    /// The hashing in a leaf of `bytes`.
    pub fn leaf_calls(self, bytes: usize) -> HashCalls {
        match self {
            Self::Bitcoin | Self::Ssz => HashCalls::default(),
            Self::Rfc6962 => {
                HashCalls::of(Primitive::Sha256Step(32), crate::primitive::sha2_blocks(1 + bytes, 64))
            }
            Self::Sponge(_, Padding::NoneOrUnhashed) if bytes <= 4 * ELEMENT => HashCalls::default(),
            Self::Sponge(permutation, _) => {
                permutation.calls(bytes.div_ceil((permutation.width() - 4) * ELEMENT))
            }
            Self::T3(permutation) => permutation.calls(1),
        }
    }

    /// The hashing in a node.
    pub fn node_calls(self) -> HashCalls {
        let one = |primitive| HashCalls::of(primitive, 1);
        match self {
            Self::Bitcoin => one(Primitive::Sha256Node) + one(Primitive::Sha256Step(32)),
            Self::Rfc6962 => one(Primitive::Sha256) + one(Primitive::Sha256Step(16)),
            Self::Ssz => one(Primitive::Sha256Node),
            Self::Sponge(permutation, _) | Self::T3(permutation) => permutation.calls(1),
        }
    }
}

/// `bytes`, which are at most 32, and then zeros.
pub fn digest_of(bytes: &[u8]) -> Digest {
    let mut digest = Digest::default();
    digest[..bytes.len()].copy_from_slice(bytes);
    digest
}

fn digest_of_elements(elements: &[u64]) -> Digest {
    let mut digest = Digest::default();
    digest
        .as_chunks_mut()
        .0
        .iter_mut()
        .zip(elements)
        .for_each(|(bytes, element)| *bytes = element.to_le_bytes());
    digest
}

fn elements(bytes: &[u8]) -> impl Iterator<Item = u64> {
    bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes)
}
