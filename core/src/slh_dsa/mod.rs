//! SLH-DSA (FIPS 205) and SPHINCS+ v3.0: the reference that judges every backend.
//!
//! Modules and algorithm numbers follow the standard. Signing and verifying come in two halves: reading the
//! [`message`], which always happens on the host, and the trees, which a GPU can take over. With
//! [`Simd::NONE`] it is the reference; SIMD gives the same bytes sooner.

mod address;
mod cost;
mod digest;
mod family;
mod fors;
pub mod gpu;
mod hypertree;
mod items;
pub mod jobs;
pub(crate) mod lesson;
pub mod message;
mod params;
pub mod prehash;
mod scheme;
mod suite;
pub mod tall;
mod top_layers;
mod value;
mod wots;
mod xmss;

use bytes::Bytes;
use zeroize::{Zeroize, ZeroizeOnDrop};

use self::address::TreeAddress;
pub use self::digest::Digest;
pub use self::items::{ToSign, ToVerify};
pub use self::params::{HashFamily, Params, Size};
pub use self::scheme::Scheme;
use self::suite::{Suite, with_suite};
pub use self::top_layers::{CacheTree, SignBelow, TopLayerCache, TopLayers};
pub use self::value::Value;
use crate::simd::Simd;

/// Figure 16.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Zeroize)]
pub struct PublicKey {
    /// PK.seed.
    pub seed: Value,
    /// PK.root.
    pub root: Value,
}

/// Figure 15.
#[derive(Clone, Zeroize, ZeroizeOnDrop)]
pub struct PrivateKey {
    /// SK.seed.
    pub seed: Value,
    /// SK.prf.
    pub prf: Value,
    /// PK.seed and PK.root.
    pub public: PublicKey,
}

impl PrivateKey {
    /// Reads the standard's raw bytes, which are four values of one length.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let [seed, prf, public_seed, root] =
            [0, 1, 2, 3].map(|part| Value::new(&bytes[part * bytes.len() / 4..][..bytes.len() / 4]));
        Self { seed, prf, public: PublicKey { seed: public_seed, root } }
    }

    /// The `opt_rand` of a deterministic signature.
    pub fn deterministic_randomness(&self, params: &Params) -> Value {
        match params.family {
            HashFamily::Sha2 | HashFamily::Shake => self.public.seed,
            HashFamily::SphincsSha256 => Value::new(&[0; params::MAX_N][..params.n]),
        }
    }
}

/// A signature, or a part of one, and the public key or root that it leads to.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Signed {
    /// The signature's bytes.
    pub signature: Bytes,
    /// The root that the signature leads to. For a complete signature it is PK.root, unless the key is corrupt.
    pub root: Value,
}

/// Algorithm 18: PK.root.
pub fn keygen(params: &Params, simd: Simd, secret_seed: &Value, public_seed: &Value) -> Value {
    fn top_root<const N: usize>(params: &Params, suite: &impl Suite<N>, secret_seed: &Value) -> Value {
        let top = TreeAddress { layer: params.d as u32 - 1, tree: 0 };
        Value::new(&xmss::root(params, suite, &secret_seed.node(), top))
    }
    with_suite!(params, simd, public_seed, top_root(secret_seed))
}

/// Algorithm 19, from line 11: R, a FORS signature on the digest, and a hypertree signature on the FORS key.
pub fn sign(params: &Params, simd: Simd, key: &PrivateKey, randomizer: &Value, digest: &Digest) -> Signed {
    fn sign_trees<const N: usize>(
        params: &Params,
        suite: &impl Suite<N>,
        secret_seed: &Value,
        digest: &Digest,
        signature: &mut [u8],
    ) -> Value {
        let seed = &secret_seed.node();
        let (sig_fors, sig_ht) = signature.as_chunks_mut().0.split_at_mut(params.fors_nodes());
        let pk_fors = fors::sign(params, suite, digest, seed, sig_fors);
        Value::new(&hypertree::sign(params, suite, pk_fors, seed, digest.key_address(), sig_ht))
    }
    let mut signature = vec![0; params.signature_bytes()];
    let (r, rest) = signature.split_at_mut(params.n);
    r.copy_from_slice(randomizer);
    let root = with_suite!(params, simd, &key.public.seed, sign_trees(&key.seed, digest, rest));
    Signed { signature: signature.into(), root }
}

/// R, the FORS signature and the FORS public key alone, which is what the literature on tuning measures.
pub fn sign_fors(
    params: &Params,
    simd: Simd,
    key: &PrivateKey,
    randomizer: &Value,
    digest: &Digest,
) -> Signed {
    fn sign_forest<const N: usize>(
        params: &Params,
        suite: &impl Suite<N>,
        seed: &Value,
        r: &Value,
        digest: &Digest,
    ) -> Signed {
        let mut nodes = vec![r.node(); 1 + params.fors_nodes()];
        let root = Value::new(&fors::sign(params, suite, digest, &seed.node(), &mut nodes[1..]));
        Signed { signature: nodes.into_flattened().into(), root }
    }
    with_suite!(params, simd, &key.public.seed, sign_forest(&key.seed, randomizer, digest))
}

/// Algorithm 20, from line 14: the root that a signature of the right length leads to. The signature is valid
/// if that is PK.root.
pub fn root_from_signature(
    params: &Params,
    simd: Simd,
    public_seed: &Value,
    digest: &Digest,
    signature: &[u8],
) -> Value {
    fn climb_trees<const N: usize>(
        params: &Params,
        suite: &impl Suite<N>,
        digest: &Digest,
        nodes: &[u8],
    ) -> Value {
        let (sig_fors, sig_ht) = nodes.as_chunks().0.split_at(params.fors_nodes());
        let pk_fors = fors::pk_from_sig(params, suite, sig_fors, digest);
        Value::new(&hypertree::root_from_sig(params, suite, sig_ht, pk_fors, digest.key_address()))
    }
    assert_eq!(signature.len(), params.signature_bytes());
    with_suite!(params, simd, public_seed, climb_trees(digest, &signature[params.n..]))
}

#[cfg(test)]
mod tests {
    use sha2::{Digest, Sha256};

    use super::*;

    #[test]
    fn sha2_128f_gives_openssls_key_and_signature() {
        let params = &Params::new(HashFamily::Sha2, Size::Fast128);
        let [seed, prf, public_seed] = [0, 16, 32].map(|at| Value::new(&(at..at + 16).collect::<Vec<_>>()));
        let root = keygen(params, Simd::NONE, &seed, &public_seed);
        assert_eq!(hex::encode(&*root), "3b56e816847f000386aeec2e2bb9e1b5");

        let key = PrivateKey { seed, prf, public: PublicKey { seed: public_seed, root } };
        let ToSign { randomizer, digest, .. } =
            ToSign::new(params, &key, &key.deterministic_randomness(params), b"\0\0hello\n");

        let signed = sign(params, Simd::NONE, &key, &randomizer, &digest);
        assert_eq!(
            hex::encode(Sha256::digest(&signed.signature)),
            "e34f003baf4390d655690495ac9f8106d1b55fa440e531dae54b827f4737ffb2"
        );
        assert!(signed.root == root);
        assert!(root_from_signature(params, Simd::NONE, &public_seed, &digest, &signed.signature) == root);
    }
}
