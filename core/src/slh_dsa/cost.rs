//! The hash calls that each operation needs, apart from reading the message.

use super::{HashFamily, Params};
use crate::cost::HashCalls;
use crate::primitive::keccak::{self, SHAKE256_RATE};
use crate::primitive::{sha2_blocks, sha256, sha512};

/// One XMSS tree.
pub fn keygen(params: &Params) -> HashCalls {
    tree(params, wots_leaf(params), params.h_prime)
}

/// Every FORS tree, and their roots into one.
pub fn fors(params: &Params) -> HashCalls {
    fors_tree(params) * params.k as f64 + compress(params, params.k)
}

/// FORS, and a tree in each layer. Building a tree passes every value of its WOTS+ signature.
pub fn sign(params: &Params) -> HashCalls {
    fors(params) + keygen(params) * params.d as f64
}

/// The calls that signing needs when the trees from `layer` up are cached. The lowest of them still signs.
pub fn sign_below(params: &Params, layer: usize) -> HashCalls {
    fors(params) + keygen(params) * layer as f64 + wots_signature(params)
}

/// A tree, and the signature of its root.
pub fn cache_tree(params: &Params) -> HashCalls {
    keygen(params) + wots_signature(params)
}

/// On average: each chain's secret, and half of its steps.
fn wots_signature(params: &Params) -> HashCalls {
    step(params) * (params.chains() as f64 * f64::from(params.winternitz().steps() + 2) / 2.0)
}

/// The calls that verifying needs, for an average message.
pub fn verify(params: &Params) -> HashCalls {
    let path = |height| path(params, height);
    let fors = (step(params) + path(params.a)) * params.k as f64 + compress(params, params.k);
    let layer = step(params) * params.winternitz().average_steps_to_verify()
        + compress(params, params.chains())
        + path(params.h_prime);
    fors + layer * params.d as f64
}

/// A whole chain, with its secret.
pub fn chain(params: &Params) -> HashCalls {
    step(params) * f64::from(params.winternitz().steps() + 1)
}

/// A WOTS+ public key.
pub fn wots_leaf(params: &Params) -> HashCalls {
    chain(params) * params.chains() as f64 + compress(params, params.chains())
}

/// One FORS tree.
pub fn fors_tree(params: &Params) -> HashCalls {
    tree(params, fors_leaf(params), params.a)
}

/// A FORS leaf, with its secret.
pub fn fors_leaf(params: &Params) -> HashCalls {
    step(params) * 2.0
}

/// The calls that climbing `height` levels from a leaf needs.
pub fn path(params: &Params, height: usize) -> HashCalls {
    compress(params, 2) * height as f64
}

fn tree(params: &Params, leaf: HashCalls, height: usize) -> HashCalls {
    let leaves = f64::from(1 << height);
    leaf * leaves + compress(params, 2) * (leaves - 1.0)
}

/// F or PRF.
fn step(params: &Params) -> HashCalls {
    let is_shake = params.family == HashFamily::Shake;
    HashCalls::of(if is_shake { &keccak::PERMUTATION } else { sha256::chain_step(params.n) }, 1)
}

/// H or T, on `nodes` nodes.
pub fn compress(params: &Params, nodes: usize) -> HashCalls {
    let bytes = nodes * params.n;
    if params.family == HashFamily::Shake {
        HashCalls::of(&keccak::PERMUTATION, (params.n + 32 + bytes) / SHAKE256_RATE + 1)
    } else if params.uses_sha512() {
        HashCalls::of(&sha512::COMPRESSION, sha2_blocks(22 + bytes, 128))
    } else {
        HashCalls::of(&sha256::COMPRESSION, sha2_blocks(22 + bytes, 64))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::slh_dsa::Size;

    #[test]
    fn a_128f_signature_is_176_leaves_154_nodes_and_fors() {
        let params = &Params::new(HashFamily::Sha2, Size::Fast128);
        assert_eq!(fors(params).total(), 6312.0);
        assert_eq!(sign(params).total(), 176.0 * 570.0 + 154.0 + 6312.0);
    }
}
