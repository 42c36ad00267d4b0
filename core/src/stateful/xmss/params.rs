//! The parameter sets of XMSS and XMSS^MT (RFC 8391 section 5, SP 800-208 section 5).

use std::fmt;

use crate::stateful::{Function, winternitz};

/// The bits in a Winternitz digit, in every set.
pub const DIGIT_BITS: u32 = 4;

/// In the order of their type codes, each with its part of a set's name.
const HASHES: [(Function, usize, &str); 7] = [
    (Function::Sha256, 32, "sha2"),
    (Function::Sha512, 64, "sha2"),
    (Function::Shake128, 32, "shake"),
    (Function::Shake256, 64, "shake"),
    (Function::Sha256, 24, "sha2"),
    (Function::Shake256, 32, "shake256"),
    (Function::Shake256, 24, "shake256"),
];
/// The whole height and the layers, likewise.
const SINGLE_SHAPES: &[(u32, u32)] = &[(10, 1), (16, 1), (20, 1)];
const MULTI_SHAPES: &[(u32, u32)] =
    &[(20, 2), (20, 4), (40, 2), (40, 4), (40, 8), (60, 3), (60, 6), (60, 12)];

/// One set. With more than one layer it is of XMSS^MT.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Params {
    /// The hash.
    pub function: Function,
    /// The bytes of a node.
    pub n: usize,
    /// Of all the layers together: `h`.
    pub height: u32,
    /// `d`.
    pub layers: u32,
    /// What its public keys start with. XMSS and XMSS^MT each count from 1.
    pub type_code: u32,
    hash_name: &'static str,
}

impl Params {
    /// Those of XMSS, and then those of XMSS^MT.
    pub fn all() -> impl Iterator<Item = Self> {
        [SINGLE_SHAPES, MULTI_SHAPES].into_iter().flat_map(|shapes| {
            let sets =
                HASHES.into_iter().flat_map(move |hash| shapes.iter().map(move |&shape| (hash, shape)));
            sets.zip(1..).map(|(((function, n, hash_name), (height, layers)), type_code)| Self {
                function,
                n,
                height,
                layers,
                type_code,
                hash_name,
            })
        })
    }

    /// The height of one tree.
    pub fn tree_height(&self) -> u32 {
        self.height / self.layers
    }

    /// `len`.
    pub fn chains(&self) -> usize {
        winternitz::chains(self.n, DIGIT_BITS)
    }

    /// What the index takes of a signature.
    pub fn index_bytes(&self) -> usize {
        if self.layers == 1 { 4 } else { self.height.div_ceil(8) as usize }
    }

    /// What the number takes that keeps one use of the hash from another.
    pub(super) fn prefix_bytes(&self) -> usize {
        if self.n == 24 { 4 } else { self.n }
    }
}

impl fmt::Display for Params {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (Self { hash_name, height, layers, .. }, bits) = (self, 8 * self.n);
        match layers {
            1 => write!(f, "xmss-{hash_name}-{height}-{bits}"),
            _ => write!(f, "xmssmt-{hash_name}-{height}-{layers}-{bits}"),
        }
    }
}
