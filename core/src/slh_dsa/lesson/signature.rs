//! One real `slh-dsa-sha2-128f` signature, taken apart.

use std::ops::Range;

pub use super::PARAMS;
use super::{N, seeds, suite};
use crate::simd::Simd;
use crate::slh_dsa::message::{HMsg, PrfMsg};
use crate::slh_dsa::{self, Digest, Params, PrivateKey, PublicKey, cost, fors, hypertree, xmss};

/// A signature, and what a verifier meets on the way through it.
pub struct Followed {
    /// The parameter set.
    pub params: Params,
    /// The signature's bytes.
    pub signature: Vec<u8>,
    /// H_msg of the message.
    pub digest_bytes: Vec<u8>,
    /// What those select.
    pub digest: Digest,
    /// The FORS public key, which the bottom layer signs.
    pub fors_key: [u8; N],
    /// The hypertree's layers, from the bottom up.
    pub layers: Vec<Layer>,
    /// PK.root.
    pub public_root: [u8; N],
    /// PK.seed, the other half of the public key.
    pub public_seed: [u8; N],
}

/// The tree of one layer that a signature passes through.
pub struct Layer {
    /// The leaf whose one-time key signs in this layer.
    pub leaf: u32,
    /// The root of this layer's tree, which the layer above signs.
    pub root: [u8; N],
}

/// One of the trees that a signature passes through, with every node.
pub struct OpenTree {
    /// The levels above its leaves.
    pub height: usize,
    /// The leaf that the signature uses.
    pub leaf: usize,
    /// The root at 1, and the children of `i` at `2i` and `2i + 1`.
    heap: Vec<[u8; N]>,
}

impl OpenTree {
    /// Level 0 has the leaves.
    pub fn node(&self, level: usize, index: usize) -> &[u8] {
        &self.heap[(1 << self.height >> level) + index]
    }
}

/// A run of a signature's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// R.
    Randomiser,
    /// The revealed secret of this FORS tree.
    ForsSecret(usize),
    /// The authentication path in this FORS tree.
    ForsPath(usize),
    /// The one-time signature in this layer.
    OneTime(usize),
    /// The authentication path of this layer's one-time key.
    TreePath(usize),
}

impl Followed {
    /// Signs `message`, in FIPS 205's pure mode and with no context. `draw` stands for the signer's fresh random bytes,
    /// and 0 for none, which is the deterministic variant.
    pub fn new(message: &[u8], draw: u8) -> Self {
        let (params, [seed, prf, public_seed], prefixed) = (PARAMS, seeds(), [&[0, 0], message].concat());
        let public = PublicKey {
            seed: public_seed,
            root: slh_dsa::keygen(&params, Simd::best(), &seed, &public_seed),
        };
        let opt_rand = if draw == 0 { public_seed.node() } else { [draw; N] };
        let mut prf_msg = PrfMsg::new(&params, &prf, &opt_rand);
        prf_msg.update(&prefixed);
        let randomizer = prf_msg.finish();
        let mut h_msg = HMsg::new(&params, &randomizer, &public);
        h_msg.update(&prefixed);
        let digest_bytes = h_msg.finish_unsplit()[..params.m()].to_vec();
        let digest = Digest::split(&params, &digest_bytes);
        let signature =
            slh_dsa::sign(&params, Simd::best(), &PrivateKey { seed, prf, public }, &randomizer, &digest)
                .signature;

        let (suite, (sig_fors, sig_ht)) =
            (suite(), signature[N..].as_chunks().0.split_at(params.fors_nodes()));
        let fors_key = fors::pk_from_sig(&params, &suite, sig_fors, &digest);
        let each =
            sig_ht.chunks(params.xmss_nodes()).zip(hypertree::keys_upward(&params, digest.key_address()));
        let layers = each.scan(fors_key, |below, (nodes, key)| {
            *below = xmss::pk_from_sig(&params, &suite, nodes, below, key);
            Some(Layer { leaf: key.key_pair, root: *below })
        });
        let (layers, public_root, public_seed) = (layers.collect(), public.root.node(), public_seed.node());
        Self {
            params,
            signature: signature.into(),
            digest_bytes,
            digest,
            fors_key,
            layers,
            public_root,
            public_seed,
        }
    }

    /// FORS tree number `tree` of the key that signs the digest.
    pub fn fors_tree(&self, tree: usize) -> OpenTree {
        let heap = fors::heap(&PARAMS, &suite(), &seeds()[0].node(), self.digest.key_address(), tree);
        OpenTree { height: PARAMS.a, leaf: self.digest.fors_leaves[tree] as usize, heap }
    }

    /// The XMSS tree that the signature passes through in `layer`.
    pub fn layer_tree(&self, layer: usize) -> OpenTree {
        let key = hypertree::keys_upward(&PARAMS, self.digest.key_address()).nth(layer);
        let key = key.expect("the hypertree has that layer");
        let heap = xmss::heap(&PARAMS, &suite(), &seeds()[0].node(), key.tree);
        OpenTree { height: PARAMS.h_prime, leaf: key.key_pair as usize, heap }
    }

    /// What the one-time key of `layer` signs.
    pub fn signed_in(&self, layer: usize) -> [u8; N] {
        layer.checked_sub(1).map_or(self.fors_key, |below| self.layers[below].root)
    }

    /// The place in each chain that the one-time signature of `layer` reveals.
    pub fn digits_in(&self, layer: usize) -> Vec<u32> {
        let mut digits = vec![0; PARAMS.chains()];
        PARAMS.winternitz().digits(&self.signed_in(layer), &mut digits);
        digits
    }

    /// The bytes of one `part` of the signature.
    pub fn bytes_of(&self, part: Part) -> &[u8] {
        let (_, bytes) =
            self.parts().into_iter().find(|own| own.0 == part).expect("the signature has that part");
        &self.signature[bytes]
    }

    /// The bytes of the digest that pick the FORS leaves, the bottom tree, and its key.
    pub fn digest_parts(&self) -> [Range<usize>; 3] {
        let Params { k, a, .. } = self.params;
        let (tree, leaf) = ((k * a).div_ceil(8), (k * a).div_ceil(8) + self.params.tree_bits().div_ceil(8));
        [0..tree, tree..leaf, leaf..self.digest_bytes.len()]
    }

    /// Every part of the signature, in order, with its bytes.
    pub fn parts(&self) -> Vec<(Part, Range<usize>)> {
        let Params { k, a, d, h_prime, .. } = self.params;
        let forest = (0..k).flat_map(|tree| [(Part::ForsSecret(tree), 1), (Part::ForsPath(tree), a)]);
        let layers = (0..d).flat_map(|layer| {
            [(Part::OneTime(layer), self.params.chains()), (Part::TreePath(layer), h_prime)]
        });
        let nodes = [(Part::Randomiser, 1)].into_iter().chain(forest).chain(layers);
        nodes
            .scan(0, |end, (part, nodes)| Some((part, std::mem::replace(end, *end + N * nodes)..*end)))
            .collect()
    }
}

/// The calls of the hash's compression function in signing, and in verifying an average signature.
pub fn hash_counts(params: &Params) -> [f64; 2] {
    [cost::sign(params).total(), cost::verify(params).total()]
}
