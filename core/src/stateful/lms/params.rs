//! The parameter sets of LMS (SP 800-208 section 4).

use std::fmt;

use crate::stateful::{Function, Hasher, winternitz};

/// In the order of their type codes.
const HASHES: [(Function, usize); 4] =
    [(Function::Sha256, 32), (Function::Sha256, 24), (Function::Shake256, 32), (Function::Shake256, 24)];

/// A tree and its one-time keys, which SP 800-208 gives the same hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Params {
    /// The hash.
    pub function: Function,
    /// The bytes of a node: `m` and `n`.
    pub n: usize,
    /// `h`.
    pub height: u32,
    /// The bits in a Winternitz digit.
    pub w: u32,
}

impl Params {
    /// All eighty.
    pub fn all() -> impl Iterator<Item = Self> {
        let shapes = [5, 10, 15, 20, 25].into_iter().flat_map(|height| [1, 2, 4, 8].map(|w| (height, w)));
        HASHES.into_iter().flat_map(move |(function, n)| {
            shapes.clone().map(move |(height, w)| Self { function, n, height, w })
        })
    }

    /// Those of the tree and of its one-time keys.
    pub fn type_codes(&self) -> [u32; 2] {
        let hash =
            HASHES.iter().position(|own| *own == (self.function, self.n)).expect("it is one of `all`") as u32;
        [4 + 5 * hash + self.height / 5, 1 + 4 * hash + self.w.ilog2()]
    }

    /// `p`.
    pub fn chains(&self) -> usize {
        winternitz::chains(self.n, self.w)
    }

    pub(super) fn hash(&self, parts: &[&[u8]]) -> Hasher {
        self.function.start(self.n, parts)
    }
}

impl fmt::Display for Params {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let hash = if self.function == Function::Sha256 { "sha256" } else { "shake" };
        write!(f, "lms-{hash}-m{}-h{}-w{}", self.n, self.height, self.w)
    }
}
