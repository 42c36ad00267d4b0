//! Commitments to several matrices of mixed heights, as Plonky3's `MerkleTreeMmcs` makes them.
//!
//! The rows of the tallest matrices are the leaves. A shorter matrix enters at the level that has a node for each of its
//! rows, where a node becomes the hash of itself and its row's digest. Matrices of one height share each row's sponge.

mod commitment;
mod matrix;
mod shape;
mod subtrees;

pub use self::commitment::{CommitError, Commitment};
pub use self::matrix::{Elements, Matrix};
pub use self::shape::{Dimensions, MAX_COLUMNS, MAX_MATRICES, Shape};
pub use self::subtrees::{MixedFold, MixedSubtrees, Part, Slab};
