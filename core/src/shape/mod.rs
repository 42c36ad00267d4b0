//! The ways in which hashes are arranged, whatever the hash.

mod chain;
mod climb;
mod fold;

pub use chain::walk_chains;
pub use climb::climb;
pub use fold::{Path, fold, heap};

/// A binary hash tree. Level 0 holds the leaves, and node `i` has the children `2i` and `2i + 1`.
pub trait Tree: Sync {
    /// A leaf's or a node's hash.
    type Node: Copy + Send;

    /// The highest level whose subtrees are too little work to share between cores.
    const SERIAL_LEVELS: usize;

    /// Leaf `index`.
    fn leaf(&self, index: u32) -> Self::Node;

    /// Node `index` of `level`, from its children.
    fn node(&self, level: usize, index: u32, children: &[Self::Node; 2]) -> Self::Node;
}
