//! GGM trees: a seed has two children, each a seed. Leaf i is reached by the bits of i, the highest first.
//!
//! Whatever is asked of a tree comes to some complete [`Subtree`]s, whose leaves any backend makes by [`Expand`].

mod expand;
mod family;
pub mod gpu;
mod job;
mod subtree;
pub mod suite;

pub use self::expand::Expand;
pub use self::subtree::Subtree;
pub use self::suite::{GgmKind, Suite};

/// The greatest depth of a tree.
pub const MAX_DEPTH: u32 = 64;
