//! XMSS, a Merkle tree over WOTS+ keys (FIPS 205 section 6).

use super::address::{KeyAddress, TreeAddress};
use super::suite::Suite;
use super::{Params, wots};
use crate::shape::{Path, Tree, climb, fold};

/// Algorithm 9, as a [`Tree`].
pub struct Xmss<'a, S, const N: usize> {
    pub params: &'a Params,
    pub suite: &'a S,
    pub secret_seed: &'a [u8; N],
    pub address: TreeAddress,
}

impl<S: Suite<N>, const N: usize> Tree for Xmss<'_, S, N> {
    type Node = [u8; N];
    const UNSET: [u8; N] = [0; N];
    const LEAF_GRAIN: usize = wots::KEYS_AT_ONCE;

    fn leaves(&self, first: u32, leaves: &mut [[u8; N]]) {
        wots::pk_gen(self.params, self.suite, self.secret_seed, self.address.key(first), leaves);
    }

    fn nodes(&self, level: usize, first: u32, children: &[[[u8; N]; 2]], parents: &mut [[u8; N]]) {
        self.suite.h_each(children, parents, |i| self.address.node(level, first + i as u32));
    }
}

/// The root of the tree at `address`.
pub fn root<const N: usize>(
    params: &Params,
    suite: &impl Suite<N>,
    secret_seed: &[u8; N],
    address: TreeAddress,
) -> [u8; N] {
    fold(&Xmss { params, suite, secret_seed, address }, params.h_prime, 0, None)
}

/// Every node of the tree at `address`: the root at 1, and the children of `i` at `2i` and `2i + 1`.
pub fn heap<const N: usize>(
    params: &Params,
    suite: &impl Suite<N>,
    secret_seed: &[u8; N],
    address: TreeAddress,
) -> Vec<[u8; N]> {
    crate::shape::heap(&Xmss { params, suite, secret_seed, address }, params.h_prime, 0)
}

/// Algorithm 10. Returns the root, which building the authentication path yields as well.
pub fn sign<const N: usize>(
    params: &Params,
    suite: &impl Suite<N>,
    message: &[u8; N],
    secret_seed: &[u8; N],
    key: KeyAddress,
    signature: &mut [[u8; N]],
) -> [u8; N] {
    let (wots_signature, siblings) = signature.split_at_mut(params.chains());
    wots::sign(params, suite, message, secret_seed, key, wots_signature);
    let tree = Xmss { params, suite, secret_seed, address: key.tree };
    fold(&tree, params.h_prime, 0, Some(Path { leaf: key.key_pair, siblings }))
}

/// Algorithm 11.
pub fn pk_from_sig<const N: usize>(
    params: &Params,
    suite: &impl Suite<N>,
    signature: &[[u8; N]],
    message: &[u8; N],
    key: KeyAddress,
) -> [u8; N] {
    let (wots_signature, path) = signature.split_at(params.chains());
    let leaf = wots::pk_from_sig(params, suite, wots_signature, message, key);
    climb(leaf, key.key_pair, path, |level, index, children| suite.h(key.tree.node(level, index), children))
}
