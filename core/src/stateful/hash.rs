//! The hash functions of these schemes, each cut to a set's length.

use std::ops::Deref;

use sha2::{Digest, Sha256, Sha512};
use shake::{ExtendableOutput, Shake128, Shake256, Update};
use zeroize::{DefaultIsZeroes, Zeroizing};

use crate::primitive::{sha2_blocks, sha256, sha512};

const MAX_N: usize = 64;

/// A hash, a seed or a chain value, without a heap allocation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node {
    bytes: [u8; MAX_N],
    n: u8,
}

impl Node {
    pub(super) const EMPTY: Self = Self { bytes: [0; MAX_N], n: 0 };

    /// Copies `bytes`, of which there are at most 64.
    pub fn new(bytes: &[u8]) -> Self {
        let mut node = Self { bytes: [0; MAX_N], n: bytes.len() as u8 };
        node.bytes[..bytes.len()].copy_from_slice(bytes);
        node
    }

    /// The bytes of `nodes`, side by side.
    pub fn concat<'a>(nodes: impl IntoIterator<Item = &'a Self>) -> Vec<u8> {
        Vec::from_iter(nodes.into_iter().map(Self::deref)).concat()
    }

    pub(super) fn xor(&self, other: &Self) -> Self {
        Self { bytes: std::array::from_fn(|i| self.bytes[i] ^ other.bytes[i]), n: self.n }
    }
}

impl Default for Node {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl DefaultIsZeroes for Node {}

impl Deref for Node {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.n.into()]
    }
}

/// A hash function of LMS or XMSS.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Function {
    Sha256,
    Sha512,
    Shake128,
    Shake256,
}

/// A hash that takes its input in pieces, as a long message needs.
pub struct Hasher {
    state: State,
    n: usize,
}

enum State {
    Sha256(Sha256),
    Sha512(Sha512),
    Shake128(Shake128),
    Shake256(Shake256),
}

impl Function {
    pub(super) fn block_bytes(self) -> usize {
        match self {
            Self::Sha256 => 64,
            Self::Sha512 => 128,
            Self::Shake128 => 168,
            Self::Shake256 => 136,
        }
    }

    /// The blocks of a message of so many `bytes`, with its padding.
    pub(super) fn blocks(self, bytes: usize) -> usize {
        match self {
            Self::Sha256 | Self::Sha512 => sha2_blocks(bytes, self.block_bytes()),
            Self::Shake128 | Self::Shake256 => bytes / self.block_bytes() + 1,
        }
    }

    /// The state of SHA-2 after a first block of these two halves, as big-endian bytes.
    pub(super) fn state_after(self, first: &[u8], second: &[u8]) -> Node {
        let block = Zeroizing::new([first, second].concat());
        match self {
            Self::Sha256 => {
                Node::new(sha256::Midstate::after_padded(&block).0.map(u32::to_be_bytes).as_flattened())
            }
            _ => Node::new(sha512::Midstate::after_padded(&block).0.map(u64::to_be_bytes).as_flattened()),
        }
    }

    /// Starts a hash of `n` bytes with these `parts`.
    #[inline]
    pub(super) fn start(self, n: usize, parts: &[&[u8]]) -> Hasher {
        let state = match self {
            Self::Sha256 => State::Sha256(Sha256::new()),
            Self::Sha512 => State::Sha512(Sha512::new()),
            Self::Shake128 => State::Shake128(Shake128::default()),
            Self::Shake256 => State::Shake256(Shake256::default()),
        };
        parts.iter().fold(Hasher { state, n }, |hasher, part| hasher.chain(part))
    }
}

impl Hasher {
    /// Takes the next piece.
    #[inline]
    pub fn update(&mut self, piece: &[u8]) {
        match &mut self.state {
            State::Sha256(hash) => Update::update(hash, piece),
            State::Sha512(hash) => Update::update(hash, piece),
            State::Shake128(sponge) => sponge.update(piece),
            State::Shake256(sponge) => sponge.update(piece),
        }
    }

    #[inline]
    #[must_use]
    pub(super) fn chain(mut self, piece: &[u8]) -> Self {
        self.update(piece);
        self
    }

    /// The hash.
    #[inline]
    pub fn finish(self) -> Node {
        let mut node = Node { bytes: [0; MAX_N], n: self.n as u8 };
        let bytes = &mut node.bytes[..self.n];
        match self.state {
            State::Sha256(hash) => bytes.copy_from_slice(&hash.finalize()[..self.n]),
            State::Sha512(hash) => bytes.copy_from_slice(&hash.finalize()),
            State::Shake128(sponge) => sponge.finalize_xof_into(bytes),
            State::Shake256(sponge) => sponge.finalize_xof_into(bytes),
        }
        node
    }
}
