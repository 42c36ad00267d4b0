//! Digests, as users get them.

use std::fmt;

use hashgrove_core::merkle::{self, TreeKind};

/// A root, or a node below one. Bitcoin's are in display order, and a field tree's are its elements.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Digest {
    bytes: merkle::Digest,
    len: u8,
}

impl Digest {
    pub(super) fn new(kind: &TreeKind, bytes: merkle::Digest) -> Self {
        Self { bytes, len: kind.suite.digest_bytes() as u8 }
    }
}

impl AsRef<[u8]> for Digest {
    fn as_ref(&self) -> &[u8] {
        &self.bytes[..self.len.into()]
    }
}

/// The digest in lower-case hex.
impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&hex::encode(self))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
