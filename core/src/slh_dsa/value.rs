//! A seed or a node of any parameter set, without a heap allocation.

use std::ops::Deref;

use zeroize::Zeroize;

use super::params::MAX_N;

/// `n` bytes.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Zeroize)]
pub struct Value {
    bytes: [u8; MAX_N],
    n: u8,
}

impl Value {
    /// Copies `bytes`, of which there are at most 32.
    pub fn new(bytes: &[u8]) -> Self {
        let mut value = Self { bytes: [0; MAX_N], n: bytes.len() as u8 };
        value.bytes[..bytes.len()].copy_from_slice(bytes);
        value
    }

    pub(super) fn node<const N: usize>(&self) -> [u8; N] {
        std::array::from_fn(|i| self[i])
    }
}

impl Deref for Value {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.n.into()]
    }
}
