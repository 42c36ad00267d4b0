//! The ways in which hashes are arranged, whatever the hash.

mod chain;
mod climb;
mod fold;

pub use chain::{walk_chains, walk_chains_together};
pub use climb::climb;
pub use fold::{Path, fold, heap};

/// A binary hash tree. Level 0 holds the leaves, and node `i` has the children `2i` and `2i + 1`.
pub trait Tree: Sync {
    /// A leaf's or a node's hash.
    type Node: Copy + Send + Sync;

    /// What stands in a node's place until it is computed.
    const UNSET: Self::Node;

    /// How many leaves one core makes together: enough to fill SIMD lanes, and to amortise sharing them out.
    const LEAF_GRAIN: usize;

    /// Fills in `leaves`, from leaf `first` on.
    fn leaves(&self, first: u32, leaves: &mut [Self::Node]);

    /// Fills in `parents`, from node `first` of `level` on.
    fn nodes(&self, level: usize, first: u32, children: &[[Self::Node; 2]], parents: &mut [Self::Node]);
}
