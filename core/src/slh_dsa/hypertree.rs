//! The hypertree, in which each XMSS tree signs the root of one below it (FIPS 205 section 7).

use super::address::{KeyAddress, TreeAddress};
use super::suite::Suite;
use super::{Params, xmss};

/// Algorithm 12. Returns the root of the top tree.
pub fn sign<const N: usize>(
    params: &Params,
    suite: &impl Suite<N>,
    message: [u8; N],
    secret_seed: &[u8; N],
    bottom: KeyAddress,
    signature: &mut [[u8; N]],
) -> [u8; N] {
    let layers = signature.chunks_exact_mut(params.xmss_nodes()).zip(keys_upward(params, bottom));
    layers.fold(message, |below, (signature, key)| {
        xmss::sign(params, suite, &below, secret_seed, key, signature)
    })
}

/// Algorithm 13, short of the comparison with PK.root.
pub fn root_from_sig<const N: usize>(
    params: &Params,
    suite: &impl Suite<N>,
    signature: &[[u8; N]],
    message: [u8; N],
    bottom: KeyAddress,
) -> [u8; N] {
    let layers = signature.chunks_exact(params.xmss_nodes()).zip(keys_upward(params, bottom));
    layers.fold(message, |below, (signature, key)| xmss::pk_from_sig(params, suite, signature, &below, key))
}

/// The WOTS+ key that signs in each layer: the low bits of a tree's index are its leaf in the tree above.
pub fn keys_upward(params: &Params, bottom: KeyAddress) -> impl Iterator<Item = KeyAddress> {
    let height = params.h_prime;
    std::iter::successors(Some(bottom), move |below| {
        let TreeAddress { layer, tree } = below.tree;
        Some(TreeAddress { layer: layer + 1, tree: tree >> height }.key((tree % (1 << height)) as u32))
    })
}
