//! Which GGM tree is meant.

use std::fmt;
use std::str::FromStr;

use hashgrove_core::catalogue::{self, Entry, GGM_TREES};
use hashgrove_core::ggm::{GgmKind, MAX_DEPTH, Subtree};
use hashgrove_core::merkle::has_place;
use hashgrove_core::text::counted;
use hashgrove_io::input_error;

use crate::Error;

/// A kind of GGM tree, such as `ggm-chacha20`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct GgmScheme(pub(crate) &'static GgmKind);

impl GgmScheme {
    /// Every kind.
    pub fn all() -> impl Iterator<Item = Self> {
        GGM_TREES.iter().map(Self)
    }

    /// The bytes of a seed, and so of a leaf.
    pub fn seed_len(self) -> usize {
        self.0.suite.seed_bytes
    }

    /// The whole tree below `seed`.
    pub(super) fn tree(self, seed: &[u8], depth: u32) -> Result<Subtree, Error> {
        check_depth(depth)?;
        self.check_seed(seed).map(|()| Subtree::new(self.0.suite, seed, depth))
    }

    pub(super) fn check_seed(self, seed: &[u8]) -> Result<(), Error> {
        let wrong = || {
            format!(
                "the seed is {}, and a seed of {self} is {}",
                counted(seed.len(), "byte"),
                self.seed_len()
            )
        };
        (seed.len() == self.seed_len()).then_some(()).ok_or_else(|| input_error(wrong()))
    }
}

pub(super) fn check_depth(depth: u32) -> Result<(), Error> {
    (depth <= MAX_DEPTH)
        .then_some(())
        .ok_or_else(|| input_error(format!("a depth is at most {MAX_DEPTH}, not {depth}")))
}

pub(super) fn check_index(index: u64, depth: u32) -> Result<(), Error> {
    let outside = || input_error(format!("leaf {index} is outside a tree of depth {depth}"));
    has_place(depth, index).then_some(()).ok_or_else(outside)
}

impl FromStr for GgmScheme {
    type Err = Error;

    /// Ignores letter case, and takes `_` and `/` for `-`. The error suggests the nearest names.
    fn from_str(name: &str) -> Result<Self, Error> {
        match catalogue::find(name).map_err(input_error)? {
            Entry::Ggm(kind) => Ok(Self(kind)),
            other => Err(input_error(format!("{} is not a GGM tree", other.name()))),
        }
    }
}

impl fmt::Display for GgmScheme {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.0.name)
    }
}

impl fmt::Debug for GgmScheme {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.0.name)
    }
}
