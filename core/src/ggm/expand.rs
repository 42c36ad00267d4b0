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

/// Seeds side by side, which are wiped when dropped.
#[derive(Default, PartialEq)]
pub struct Seeds(pub(super) Box<[u8]>);

impl Drop for Seeds {
    fn drop(&mut self) {
        crate::wipe(&mut self.0);
    }
}

impl Seeds {
    /// Seeds that are all zeros, `bytes` long in all.
    pub fn zeros(bytes: usize) -> Self {
        Self(vec![0; bytes].into())
    }

    /// A copy of these `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self(bytes.into())
    }

    /// The bytes of all the seeds.
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

impl Expand {
    /// A large tree is expanded so many levels at a time.
    pub const TALL: u32 = 12;

    /// The job that is tuned and measured.
    pub fn usual(kind: &'static GgmKind) -> Self {
        Self { kind, height: Self::TALL }
    }

    /// The bytes of an item's leaves.
    pub fn result_bytes(&self) -> usize {
        self.kind.suite.seed_bytes << self.height
    }
}
