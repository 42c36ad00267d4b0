//! The work of expanding seeds.

use super::GgmKind;

/// Makes the leaves of complete subtrees. An item is the seed of one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Expand {
    /// The kind of tree.
    pub kind: &'static GgmKind,
    /// The height of each subtree: from 1 to [`TALL`](Self::TALL).
    pub height: u32,
}

impl Expand {
    /// A large tree is expanded so many levels at a time.
    pub const TALL: u32 = 12;

    /// The job that is tuned and measured.
    pub fn usual(kind: &'static GgmKind) -> Self {
        Self { kind, height: Self::TALL }
    }
}
