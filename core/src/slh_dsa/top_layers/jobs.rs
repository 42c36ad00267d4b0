//! Building a key's top layers and signing with them, as [`Job`]s.

use bytes::Bytes;

use super::{TopLayers, trees};
use crate::cost::HashCalls;
use crate::gpu::{DeviceInfo, Plan, Settings, Tuning, copy_rows};
use crate::job::{Job, Operation};
use crate::simd::Simd;
use crate::slh_dsa::address::TreeAddress;
use crate::slh_dsa::gpu::{Work, layout};
use crate::slh_dsa::jobs::{KnownInput, Sign, planned_as};
use crate::slh_dsa::{PrivateKey, Scheme, Signed, ToSign};

/// Makes the trees of one layer, as [`TopLayers`] keeps them. An item is a tree's index.
pub struct CacheTree<'a> {
    /// The key's scheme.
    pub scheme: &'static Scheme,
    /// The key.
    pub key: &'a PrivateKey,
    /// How many layers are above this one.
    pub above: usize,
}

/// Signs digests under one key, and builds no tree of its top layers.
pub struct SignBelow<'a> {
    /// The key's scheme.
    pub scheme: &'static Scheme,
    /// The key of every item.
    pub key: &'a PrivateKey,
    /// The key's cached layers: at least one.
    pub top: &'a TopLayers,
}

impl CacheTree<'_> {
    fn layer(&self) -> usize {
        self.scheme.params.d - 1 - self.above
    }
}

impl Job for CacheTree<'_> {
    type Item<'a> = u64;
    type Output = Bytes;
    planned_as!(Operation::Root, |job| job.scheme, Work::CacheTree(job.layer()));

    fn is_tunable(&self) -> bool {
        false
    }

    fn on_cpu(&self, &tree: &u64, simd: Simd) -> Bytes {
        trees::cache_tree(
            &self.scheme.params,
            simd,
            self.key,
            TreeAddress { layer: self.layer() as u32, tree },
        )
    }

    fn is_refusal(&self, _: &u64, _: &Bytes) -> bool {
        false
    }

    fn with_known_inputs<R>(&self, count: usize, test: impl FnOnce(&[&u64]) -> R) -> R {
        let params = &self.scheme.params;
        let (inputs, trees) = (KnownInput::first(count, params), TopLayers::trees(params, self.above) as u64);
        test(&Vec::from_iter(&Vec::from_iter(inputs.iter().map(|input| input.digest.tree % trees))))
    }

    fn write_item(&self, &tree: &u64, row: &mut [u32]) {
        layout::write_cached_tree(&self.scheme.params, self.key, self.layer(), tree, row);
    }

    fn read_results(&self, items: &[&u64], rows: &[u32]) -> Vec<Bytes> {
        // A heap has no node 0, but a kernel puts the top tree's root there, as for any result.
        copy_rows(rows, items.len(), |_, row| row[..self.scheme.params.n].fill(0)).collect()
    }
}

impl SignBelow<'_> {
    fn lowest_cached_layer(&self) -> usize {
        self.scheme.params.d - self.top.depth()
    }
}

/// To profiles, and to the sample that is checked, this is plain signing.
impl Job for SignBelow<'_> {
    type Item<'a> = ToSign<'a>;
    type Output = Signed;
    planned_as!(Operation::Sign, |job| job.scheme, Work::SignBelow(job.lowest_cached_layer()));

    fn on_cpu(&self, item: &ToSign, simd: Simd) -> Signed {
        let (params, layer) = (&self.scheme.params, self.lowest_cached_layer());
        let mut signature = trees::sign_below(params, simd, item.key, &item.digest, layer);
        self.top.finish(params, item, &mut signature);
        Signed { signature: signature.into(), root: self.top.root(params) }
    }

    /// It builds every layer, and so judges the cached ones too.
    fn afresh(&self, item: &ToSign, simd: Simd) -> Signed {
        Sign(self.scheme).on_cpu(item, simd)
    }

    fn is_refusal(&self, item: &ToSign, signed: &Signed) -> bool {
        Sign(self.scheme).is_refusal(item, signed)
    }

    fn with_known_inputs<R>(&self, count: usize, test: impl FnOnce(&[&ToSign]) -> R) -> R {
        let inputs = KnownInput::first(count, &self.scheme.params);
        let items = inputs.iter().map(|input| ToSign { key: self.key, ..input.to_sign() });
        test(&Vec::from_iter(&Vec::from_iter(items)))
    }

    fn write_item(&self, item: &ToSign, row: &mut [u32]) {
        Sign(self.scheme).write_item(item, row);
    }

    fn read_results(&self, items: &[&ToSign], rows: &[u32]) -> Vec<Signed> {
        let params = &self.scheme.params;
        let signatures = copy_rows(rows, items.len(), |at, row| self.top.finish(params, items[at], row));
        signatures.map(|signature| Signed { signature, root: self.top.root(params) }).collect()
    }
}
