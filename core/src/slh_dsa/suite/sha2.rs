//! The SHA-2 suites: FIPS 205 section 11.2, and SPHINCS+ v3.0, which differs in PRF and never uses SHA-512.

use sha2::{Digest, Sha256};

use super::Suite;
use crate::primitive::{sha2_blocks, sha256, sha512};
use crate::slh_dsa::address::{Address, Purpose};
use crate::slh_dsa::params::{MAX_LEN, MAX_N};
use crate::slh_dsa::{HashFamily, Params};

const LONGEST_INPUT: usize = 22 + MAX_LEN * MAX_N;

/// Every call starts with PK.seed padded to a block, so that block is compressed once.
pub struct Sha2 {
    pub narrow: sha256::Midstate,
    /// SHA-512's midstate, which H and T use above security category 1.
    pub wide: Option<sha512::Midstate>,
    pub family: HashFamily,
}

impl Sha2 {
    pub fn new(params: &Params, public_seed: &[u8]) -> Self {
        Self {
            narrow: sha256::Midstate::after_padded(public_seed),
            wide: params.uses_sha512().then(|| sha512::Midstate::after_padded(public_seed)),
            family: params.family,
        }
    }
}

/// What follows SK.seed in the PRF of version 3.0, which has no address types for secrets, and leaves PK.seed out.
#[inline(always)]
pub fn v3_0_secret_address(mut address: Address) -> [u8; 22] {
    address.purpose = if address.purpose == Purpose::WotsPrf { Purpose::WotsHash } else { Purpose::ForsTree };
    address.compressed()
}

impl<const N: usize> Suite<N> for Sha2 {
    #[inline(always)]
    fn prf(&self, address: Address, secret_seed: &[u8; N]) -> [u8; N] {
        if self.family == HashFamily::Sha2 {
            return self.f(address, secret_seed);
        }
        let digest =
            Sha256::new_with_prefix(secret_seed).chain_update(v3_0_secret_address(address)).finalize();
        std::array::from_fn(|i| digest[i])
    }

    #[inline(always)]
    fn f(&self, address: Address, value: &[u8; N]) -> [u8; N] {
        self.narrow.finish::<1, N>(&[&address.compressed(), value])
    }

    fn h(&self, address: Address, children: &[[u8; N]; 2]) -> [u8; N] {
        let input = [&address.compressed(), children.as_flattened()];
        match &self.wide {
            Some(wide) => wide.finish::<1, N>(&input),
            None => self.narrow.finish::<2, N>(&input),
        }
    }

    fn t(&self, address: Address, nodes: &[[u8; N]]) -> [u8; N] {
        let input = [&address.compressed(), nodes.as_flattened()];
        match &self.wide {
            Some(wide) => wide.finish::<{ sha2_blocks(LONGEST_INPUT, 128) }, N>(&input),
            None => self.narrow.finish::<{ sha2_blocks(LONGEST_INPUT, 64) }, N>(&input),
        }
    }
}
