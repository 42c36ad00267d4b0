//! Merkle trees. A [`Suite`] says how one hashes, and an [`Edge`] what it does when its size is no power of two.
//!
//! Nearly all of a tree is complete [`Subtrees`], which any backend folds. What lies above them and to their right
//! is little, and an [`Assembly`] finishes that.

mod assembly;
mod climbs;
pub mod consistency;
mod family;
pub mod gpu;
mod jobs;
mod kind;
mod leaf_digests;
pub mod mixed;
mod route;
mod sorted_heap;
mod spec;
mod subtrees;
pub mod suite;
pub mod top;

pub use self::assembly::{Assembly, Finished, Nodes, Wanted, has_duplicate_siblings};
pub use self::climbs::{Climbed, Climbs, ToClimb};
pub use self::kind::{Edge, TreeKind};
pub use self::leaf_digests::LeafDigests;
pub use self::route::Route;
pub use self::sorted_heap::SortedHeap;
pub use self::spec::{MAX_LEAF_ELEMENTS, Spec};
pub use self::subtrees::{Folded, Subtrees};
pub use self::suite::{Digest, LeafShape, Suite, digest_of};

/// The greatest height of a tree.
pub const MAX_HEIGHT: u32 = 64;

/// The least height that has room for `size` leaves.
pub fn height_for(size: u64) -> u32 {
    u64::BITS - size.saturating_sub(1).leading_zeros()
}

/// Whether a tree of `height` has a place for leaf `index`.
pub fn has_place(height: u32, index: u64) -> bool {
    index.unbounded_shr(height) == 0
}
