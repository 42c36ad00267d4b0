//! Wiping secrets that come by the gigabyte.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use zeroize::Zeroizing;

/// As `Zeroize` does, but in one pass of the widest stores, and not a word at a time.
pub fn wipe(words: &mut [impl Pod]) {
    bytemuck::fill_zeroes(words);
    zeroize::optimization_barrier(words);
}

/// Bytes that may be secret, and are [wiped](wipe) when dropped.
#[derive(Default, PartialEq)]
pub struct Wiped(Vec<u8>);

impl Wiped {
    /// So many zeros.
    pub fn zeros(bytes: usize) -> Self {
        Self(vec![0; bytes])
    }

    /// A copy of these `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self(bytes.into())
    }

    /// The bytes, which have turned out to be public, and so are not wiped.
    pub fn into_public(mut self) -> Vec<u8> {
        std::mem::take(&mut self.0)
    }
}

impl From<Vec<u8>> for Wiped {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }
}

impl From<Zeroizing<Vec<u8>>> for Wiped {
    fn from(mut bytes: Zeroizing<Vec<u8>>) -> Self {
        Self(std::mem::take(&mut bytes))
    }
}

impl Deref for Wiped {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl DerefMut for Wiped {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}

impl AsRef<[u8]> for Wiped {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl Drop for Wiped {
    fn drop(&mut self) {
        wipe(&mut self.0);
    }
}
