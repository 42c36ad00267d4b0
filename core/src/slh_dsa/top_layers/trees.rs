//! On the CPU: the trees that are cached, and those below them.

use bytes::Bytes;

use crate::simd::Simd;
use crate::slh_dsa::address::TreeAddress;
use crate::slh_dsa::hypertree::{self, keys_upward};
use crate::slh_dsa::suite::{Suite, with_suite};
use crate::slh_dsa::{Digest, Params, PrivateKey, Value, fors, wots, xmss};

/// One tree as it is cached.
pub fn cache_tree(params: &Params, simd: Simd, key: &PrivateKey, address: TreeAddress) -> Bytes {
    fn build<const N: usize>(
        params: &Params,
        suite: &impl Suite<N>,
        seed: &Value,
        address: TreeAddress,
    ) -> Bytes {
        let seed = &seed.node();
        let (heap, mut signature) = (xmss::heap(params, suite, seed, address), vec![[0; N]; params.chains()]);
        let parent = keys_upward(params, address.key(0)).nth(1).expect("it never ends");
        if (parent.tree.layer as usize) < params.d {
            wots::sign(params, suite, &heap[1], seed, parent, &mut signature);
        }
        [heap, signature].concat().into_flattened().into()
    }
    with_suite!(params, simd, &key.public.seed, build(&key.seed, address))
}

/// A signature as far as the WOTS+ signature of `layer`, without R.
pub fn sign_below(params: &Params, simd: Simd, key: &PrivateKey, digest: &Digest, layer: usize) -> Vec<u8> {
    fn sign_trees<const N: usize>(
        params: &Params,
        suite: &impl Suite<N>,
        seed: &Value,
        digest: &Digest,
        layer: usize,
    ) -> Vec<u8> {
        let (seed, bottom) = (&seed.node(), digest.key_address());
        let mut signature = vec![0; params.signature_bytes()];
        let (sig_fors, sig_ht) = signature.as_chunks_mut().0[1..].split_at_mut(params.fors_nodes());
        let (below, above) = sig_ht.split_at_mut(layer * params.xmss_nodes());
        let pk_fors = fors::sign(params, suite, digest, seed, sig_fors);
        let root = hypertree::sign(params, suite, pk_fors, seed, bottom, below);
        let signer = keys_upward(params, bottom).nth(layer).expect("it never ends");
        wots::sign(params, suite, &root, seed, signer, &mut above[..params.chains()]);
        signature
    }
    with_suite!(params, simd, &key.public.seed, sign_trees(&key.seed, digest, layer))
}
