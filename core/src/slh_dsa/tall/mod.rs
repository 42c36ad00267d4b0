//! The sets of SP 800-230, whose trees are too tall for one block to build.
//!
//! Any backend builds the roots of subtrees. The CPU folds what lies above them, and builds again the one subtree of each
//! tree that a signature's path passes through. So no FORS secret ever comes back from a device.

mod job;
mod sign;
mod tree;

pub use self::job::Subtrees;
pub use self::sign::{Failure, KeyTree, sign};
pub use self::tree::{Part, SecretTree};
