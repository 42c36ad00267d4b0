//! Keys and signatures of SP 800-230's sets, each of which fills a device by itself.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use hashgrove_core::job::{Executor, RunOptions};
use hashgrove_core::slh_dsa::ToSign;
use hashgrove_core::slh_dsa::tall::{self, Failure, KeyTree};
use hashgrove_core::tall_tree::TreeBuilder;
use hashgrove_runtime::Runtime;

use super::count::spent;
use super::keys::Cached;
use crate::{Engine, Error, Signature, SigningKey, VerifyingKey, cache_file};

/// Each takes about 2 MiB.
const MAX_RECENT_TREES: usize = 64;

/// The trees of the keys that have been used last, the latest first.
#[derive(Default)]
struct RecentTrees(Mutex<VecDeque<(VerifyingKey, Arc<KeyTree>)>>);

impl RecentTrees {
    fn lock(&self) -> MutexGuard<'_, VecDeque<(VerifyingKey, Arc<KeyTree>)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get(&self, key: &VerifyingKey) -> Option<Arc<KeyTree>> {
        self.lock().iter().find(|(own, _)| own == key).map(|(_, tree)| tree.clone())
    }

    fn put(&self, key: VerifyingKey, tree: Arc<KeyTree>) {
        let mut trees = self.lock();
        trees.retain(|(own, _)| *own != key);
        trees.push_front((key, tree));
        trees.truncate(MAX_RECENT_TREES);
    }
}

impl Engine {
    /// Gives a key of which only the seeds are set its root, and its tree to save.
    pub(super) fn finish_tall_key(&self, key: &mut SigningKey) -> Result<(), Error> {
        let tree = self.build_key_tree(key)?;
        key.key.public.root = tree.root();
        key.cached = Some(Cached::Row(tree.row()).into());
        self.runtime.state::<RecentTrees>().put(key.verifying_key(), tree.into());
        self.runtime.report_progress(1);
        Ok(())
    }

    /// Any one subtree shows whether the seeds are those of the tree.
    pub(super) fn check_tall_key(&self, key: &SigningKey) -> Result<(), Error> {
        let (tree, runtime) = (self.key_tree(key)?, &*self.runtime);
        runtime
            .workers()
            .run(|| tree.path(&key.key, runtime.simd(), 0))
            .map(drop)
            .ok_or_else(SigningKey::corrupt)
    }

    /// The signature of each of `items`, which are all under `key`. They are counted before any is made.
    pub(super) fn sign_tall(
        &self,
        key: &SigningKey,
        items: &[&ToSign],
    ) -> Result<Vec<Result<Signature, Error>>, Error> {
        let (runtime, public, tree) = (&*self.runtime, key.verifying_key(), self.key_tree(key)?);
        let allowed = self.count_signatures(&public, items.len())?;
        let sign = |item: &ToSign| {
            let signed = self.with_builder("building FORS trees", |builder| {
                tall::sign(item, &tree, runtime.simd(), builder)
            });
            signed.map_err(|failure| match failure {
                Failure::CorruptKey => SigningKey::corrupt(),
                Failure::Fault(cause) => runtime.fault(cause),
                Failure::Run(error) => error,
            })
        };
        let signatures = items.iter().enumerate().map(|(place, item)| {
            if place >= allowed {
                return Err(spent(&public));
            }
            let signature = runtime.with_fallback(|| sign(item))?;
            runtime.report_progress(1);
            Ok(Signature(signature.into()))
        });
        Ok(signatures.collect())
    }

    /// The tree of `key`: from memory, from its cache, or else from its seed.
    fn key_tree(&self, key: &SigningKey) -> Result<Arc<KeyTree>, Error> {
        let (runtime, scheme, recent) = (&*self.runtime, key.scheme().0, self.runtime.state::<RecentTrees>());
        let from_row = |row: &[u8]| runtime.workers().run(|| KeyTree::from_row(scheme, &key.key, row));
        let from_cache = || match key.cached.as_deref()? {
            Cached::Row(row) => from_row(row),
            Cached::File(path) => from_row(&cache_file::read(path, KeyTree::row_bytes(scheme))),
        };
        let tree = match recent.get(&key.verifying_key()).or_else(|| from_cache().map(Arc::new)) {
            Some(tree) => tree,
            None => self.rebuild_key_tree(key)?.into(),
        };
        recent.put(key.verifying_key(), tree.clone());
        Ok(tree)
    }

    fn rebuild_key_tree(&self, key: &SigningKey) -> Result<KeyTree, Error> {
        let path = if let Some(Cached::File(path)) = key.cached.as_deref() { Some(path) } else { None };
        if path.is_some() {
            cache_file::warn_of_rebuilding(&self.runtime, key.scheme().0.params.h_prime);
        }
        let tree = self.build_key_tree(key)?;
        if tree.root() != key.key.public.root {
            return Err(SigningKey::corrupt());
        }
        if let Some(path) = path {
            cache_file::warn_unless_saved(&self.runtime, cache_file::write(path, &tree.row()));
        }
        Ok(tree)
    }

    fn build_key_tree(&self, key: &SigningKey) -> Result<KeyTree, Error> {
        self.with_builder("building the key's tree", |builder| {
            KeyTree::build(key.scheme().0, &key.key, builder)
        })
    }

    /// Lends `build` a builder that tells the listener what it is `doing`, and how far it is.
    fn with_builder<T>(&self, doing: &str, build: impl FnOnce(&TreeBuilder<Runtime>) -> T) -> T {
        let began = Instant::now();
        let before_batch = &|fraction: f64| {
            if fraction > 0.0 {
                self.runtime.report_step(
                    doing,
                    fraction,
                    began.elapsed().mul_f64((1.0 - fraction) / fraction),
                );
            }
            Ok(())
        };
        build(&TreeBuilder { executor: &*self.runtime, options: RunOptions::INTERMEDIATE, before_batch })
    }
}
