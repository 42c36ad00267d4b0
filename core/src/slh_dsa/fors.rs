//! FORS, the few-time signature on a message's digest (FIPS 205 section 8).
//!
//! The `k` trees of a key are numbered as subtrees of one wide tree: tree `i` is node `i` of level `a`.

use super::address::KeyAddress;
use super::params::MAX_K;
use super::suite::Suite;
use super::{Digest, Params};
use crate::shape::{Path, Tree, climb, fold};

/// Algorithms 14 and 15, as a [`Tree`].
pub struct Fors<'a, S, const N: usize> {
    pub suite: &'a S,
    pub secret_seed: &'a [u8; N],
    pub key: KeyAddress,
}

impl<S: Suite<N>, const N: usize> Fors<'_, S, N> {
    fn secret(&self, index: u32) -> [u8; N] {
        self.suite.prf(self.key.fors_prf(index), self.secret_seed)
    }
}

impl<S: Suite<N>, const N: usize> Tree for Fors<'_, S, N> {
    type Node = [u8; N];
    const UNSET: [u8; N] = [0; N];
    const LEAF_GRAIN: usize = 512;

    fn leaves(&self, first: u32, leaves: &mut [[u8; N]]) {
        self.suite.prf_each(self.secret_seed, leaves, |i| self.key.fors_prf(first + i as u32));
        self.suite.f_each(leaves, |i| self.key.fors_tree(0, first + i as u32));
    }

    fn nodes(&self, level: usize, first: u32, children: &[[[u8; N]; 2]], parents: &mut [[u8; N]]) {
        self.suite.h_each(children, parents, |i| self.key.fors_tree(level, first + i as u32));
    }
}

/// Algorithm 16. Returns the public key, which building the authentication paths yields as well.
pub fn sign<const N: usize>(
    params: &Params,
    suite: &impl Suite<N>,
    digest: &Digest,
    secret_seed: &[u8; N],
    signature: &mut [[u8; N]],
) -> [u8; N] {
    let fors = Fors { suite, secret_seed, key: digest.key_address() };
    let roots = &mut [[0; N]; MAX_K][..params.k];
    for (tree, part) in signature.chunks_exact_mut(1 + params.a).enumerate() {
        let leaf = revealed_leaf(params, digest, tree);
        part[0] = fors.secret(leaf);
        roots[tree] = fold(&fors, params.a, tree as u32, Some(Path { leaf, siblings: &mut part[1..] }));
    }
    suite.t(fors.key.fors_roots(), roots)
}

/// Every node of one `tree` of a key: the root at 1, and the children of `i` at `2i` and `2i + 1`.
pub fn heap<const N: usize>(
    params: &Params,
    suite: &impl Suite<N>,
    secret_seed: &[u8; N],
    key: KeyAddress,
    tree: usize,
) -> Vec<[u8; N]> {
    crate::shape::heap(&Fors { suite, secret_seed, key }, params.a, tree as u32)
}

/// Algorithm 17.
pub fn pk_from_sig<const N: usize>(
    params: &Params,
    suite: &impl Suite<N>,
    signature: &[[u8; N]],
    digest: &Digest,
) -> [u8; N] {
    let key = digest.key_address();
    let roots = &mut [[0; N]; MAX_K][..params.k];
    for (tree, part) in signature.chunks_exact(1 + params.a).enumerate() {
        let index = revealed_leaf(params, digest, tree);
        let leaf = suite.f(key.fors_tree(0, index), &part[0]);
        roots[tree] = climb(leaf, index, &part[1..], |level, i, pair| suite.h(key.fors_tree(level, i), pair));
    }
    suite.t(key.fors_roots(), roots)
}

/// The leaf of `tree` that a signature reveals, counted through all the trees.
pub fn revealed_leaf(params: &Params, digest: &Digest, tree: usize) -> u32 {
    ((tree as u32) << params.a) + digest.fors_leaves[tree]
}
