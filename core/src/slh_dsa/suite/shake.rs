//! The SHAKE suite: FIPS 205 section 11.1. All four functions are the same hash.

use super::Suite;
use crate::primitive::keccak::shake256;
use crate::slh_dsa::address::Address;

/// Holds PK.seed.
pub struct Shake<const N: usize>(pub [u8; N]);

impl<const N: usize> Suite<N> for Shake<N> {
    fn prf(&self, address: Address, secret_seed: &[u8; N]) -> [u8; N] {
        self.f(address, secret_seed)
    }

    fn f(&self, address: Address, value: &[u8; N]) -> [u8; N] {
        self.t(address, &[*value])
    }

    fn h(&self, address: Address, children: &[[u8; N]; 2]) -> [u8; N] {
        self.t(address, children)
    }

    #[inline(always)]
    fn t(&self, address: Address, nodes: &[[u8; N]]) -> [u8; N] {
        shake256(&[&self.0, &address.to_bytes(), nodes.as_flattened()])
    }
}
