//! GGM trees: a seed has two children, each a seed. Leaf i is reached by the bits of i, the highest first.
//!
//! Whatever is asked of a tree comes to some complete [`Subtree`]s, whose leaves any backend makes by [`Expand`].

pub mod gpu;
mod job;
mod subtree;
mod suite;

pub use self::job::{Expand, Seeds};
pub use self::subtree::Subtree;
pub use self::suite::{GgmKind, Suite};

/// The greatest depth of a tree.
pub const MOST_DEPTH: u32 = 64;
