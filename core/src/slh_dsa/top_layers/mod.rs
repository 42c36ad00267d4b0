//! The top layers of one key's hypertree, which are the same in all its signatures.

mod cache;
mod jobs;
mod trees;

use std::sync::Arc;

use bytes::Bytes;

pub use self::cache::TopLayerCache;
pub use self::jobs::{CacheTree, SignBelow};
use super::hypertree::keys_upward;
use super::{Params, ToSign, Value};

/// Every tree of some layers, from the top down. A tree is its nodes as a heap and then, but for the top one, the WOTS+
/// signature of its root. Signatures publish all of that, so none of it is secret.
#[derive(Clone, Default)]
pub struct TopLayers(Vec<Arc<[Bytes]>>);

impl TopLayers {
    /// How many layers there are.
    pub fn depth(&self) -> usize {
        self.0.len()
    }

    /// Adds the layer below: every one of its `trees`, as [`CacheTree`] gives them.
    pub fn push(&mut self, trees: Vec<Bytes>) {
        self.0.push(trees.into());
    }

    /// The trees in the layer that has `above` layers over it.
    pub fn trees(params: &Params, above: usize) -> usize {
        1 << (above * params.h_prime)
    }

    /// The memory that `depth` layers take.
    pub fn bytes(params: &Params, depth: usize) -> usize {
        let trees: usize = (0..depth).map(|above| Self::trees(params, above)).sum();
        trees * (params.cached_tree_bytes() + size_of::<Bytes>())
    }

    /// The top tree's root, which is PK.root unless the key is corrupt.
    fn root(&self, params: &Params) -> Value {
        Value::new(&self.0[0][0][params.n..2 * params.n])
    }

    /// Completes a `signature` that has no R yet, and ends with the WOTS+ signature of the lowest of these layers.
    fn finish(&self, params: &Params, ToSign { randomizer, digest, .. }: &ToSign, signature: &mut [u8]) {
        let (n, leaves) = (params.n, 1 << params.h_prime);
        let lowest = params.d - self.depth();
        let wots_at = |layer: usize| (1 + params.fors_nodes() + layer * params.xmss_nodes()) * n;
        let keys = keys_upward(params, digest.key_address());
        for ((layer, key), trees) in keys.enumerate().skip(lowest).zip(self.0.iter().rev()) {
            let (heap, root_signature) = trees[key.tree.tree as usize].split_at(2 * leaves * n);
            let (path, above) =
                signature[wots_at(layer) + params.chains() * n..].split_at_mut(params.h_prime * n);
            for (level, sibling) in path.chunks_mut(n).enumerate() {
                sibling.copy_from_slice(&heap[(((leaves + key.key_pair as usize) >> level) ^ 1) * n..][..n]);
            }
            if layer + 1 < params.d {
                above[..root_signature.len()].copy_from_slice(root_signature);
            }
        }
        signature[..n].copy_from_slice(randomizer);
    }
}
