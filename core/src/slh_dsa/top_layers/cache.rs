//! The top layers of the keys that sign most: when to build them, and which to keep.

use std::sync::{Mutex, MutexGuard, PoisonError};

use sha2::{Digest, Sha256};

use super::{CacheTree, SignBelow, TopLayers};
use crate::job::{Executor, Job, RunOptions};
use crate::slh_dsa::jobs::{Keygen, Sign};
use crate::slh_dsa::{PrivateKey, Scheme, Signed, ToSign};

/// The memory for the cached layers of all of an engine's keys together.
const BUDGET_BYTES: usize = 256 << 20;
/// The keys whose signatures are counted.
const MAX_KEYS: usize = 64;
/// A layer saves each signature the building of one tree. Making it twice, signing its roots and copying it costs
/// about so many for each tree that it has.
const SIGNATURES_TO_A_TREE: usize = 4;
/// A layer is built and compared in pieces of this size.
const PIECE_BYTES: usize = 32 << 20;

/// The top layers of the keys that sign most. The key that signed last is at the end.
#[derive(Default)]
pub struct TopLayerCache(Mutex<Vec<Entry>>);

/// A hash of the scheme and the whole private key, so that no secret is kept.
type Name = [u8; 32];

struct Entry {
    name: Name,
    scheme: &'static Scheme,
    signatures: usize,
    /// How many there will be in the end, if that has been foreseen.
    expected: usize,
    top: TopLayers,
    /// The layers that are there or are being built.
    claimed: usize,
}

impl TopLayerCache {
    /// Signs `items`, which are all under `key`.
    pub fn sign<E: Executor>(
        &self,
        scheme: &'static Scheme,
        key: &PrivateKey,
        items: &[&ToSign],
        executor: &E,
    ) -> Result<Vec<Signed>, E::Error> {
        let top = &self.layers_for(scheme, key, items.len(), executor)?;
        match top.depth() {
            0 => executor.run(&Sign(scheme), items),
            _ => executor.run(&SignBelow { scheme, key, top }, items),
        }
    }

    /// Has the next batches under `key` build the layers that so many `more` signatures will amortise.
    pub fn expect(&self, scheme: &'static Scheme, key: &PrivateKey, more: usize) {
        let mut entries = self.entries();
        let entry = take(&mut entries, name_of(scheme, key), scheme);
        entries.push(Entry { expected: entry.signatures.saturating_add(more), ..entry });
        evict(&mut entries);
    }

    /// Counts a `batch` of signatures under `key`, and gives its layers, with any more that they now amortise.
    pub fn layers_for<E: Executor>(
        &self,
        scheme: &'static Scheme,
        key: &PrivateKey,
        batch: usize,
        executor: &E,
    ) -> Result<TopLayers, E::Error> {
        let name = name_of(scheme, key);
        executor.expect_work(&Sign(scheme).hash_calls(), batch);

        let (mut top, depth) = {
            let mut entries = self.entries();
            let mut entry = take(&mut entries, name, scheme);
            entry.signatures = entry.signatures.saturating_add(batch);
            let signatures = entry.signatures.max(entry.expected);
            // While one thread builds, the others sign with what there is.
            let is_built = entry.claimed == entry.top.depth();
            let depth =
                if is_built { repaid_depth(scheme, signatures, batch, executor.brief_work()) } else { 0 };
            entry.claimed = entry.claimed.max(depth);
            let top = entry.top.clone();
            entries.push(entry);
            evict(&mut entries);
            (top, depth)
        };
        if top.depth() >= depth {
            return Ok(top);
        }

        let built = (top.depth()..depth).try_for_each(|_| add_layer(&mut top, scheme, key, executor));
        if let Some(entry) =
            self.entries().iter_mut().find(|entry| entry.name == name && entry.claimed == depth)
        {
            (entry.top, entry.claimed) = (top.clone(), top.depth());
        }
        built.map(|()| top)
    }

    fn entries(&self) -> MutexGuard<'_, Vec<Entry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn name_of(scheme: &Scheme, key: &PrivateKey) -> Name {
    let parts = [&key.seed, &key.prf, &key.public.seed, &key.public.root];
    let hash = Sha256::new_with_prefix(scheme.name);
    parts.iter().fold(hash, |hash, part| hash.chain_update(&part[..])).finalize().into()
}

/// Takes out the entry of that `name`, or makes one.
fn take(entries: &mut Vec<Entry>, name: Name, scheme: &'static Scheme) -> Entry {
    match entries.iter().position(|entry| entry.name == name) {
        Some(at) => entries.remove(at),
        None => Entry { name, scheme, signatures: 0, expected: 0, top: TopLayers::default(), claimed: 0 },
    }
}

/// The layers for a key that has made so many `signatures`, the last `batch` of them now.
fn repaid_depth(scheme: &'static Scheme, signatures: usize, batch: usize, brief_work: u64) -> usize {
    let (params, calls) = (&scheme.params, Sign(scheme).hash_calls());
    // Before that, even a quarter of the work would not amortise loading more kernels.
    if calls.work(signatures) < brief_work / 8 {
        return 0;
    }
    let is_repaid = |&depth: &usize| {
        let cost = SIGNATURES_TO_A_TREE * TopLayers::trees(params, depth - 1);
        // A small batch is never kept waiting for long.
        let is_timely = Keygen(scheme).hash_calls().work(cost) <= calls.work(batch).max(brief_work);
        cost <= signatures && is_timely && TopLayers::bytes(params, depth) <= BUDGET_BYTES
    };
    (1..params.d).take_while(is_repaid).count()
}

/// Forgets the keys that signed longest ago. Their counts go too, so that a key has to earn its layers again.
fn evict(entries: &mut Vec<Entry>) {
    let bytes = |entry: &Entry| TopLayers::bytes(&entry.scheme.params, entry.claimed);
    while entries.len() > MAX_KEYS || entries.iter().map(bytes).sum::<usize>() > BUDGET_BYTES {
        entries.remove(0);
    }
}

/// A wrong tree would be in many signatures, so each is built twice.
fn add_layer<E: Executor>(
    top: &mut TopLayers,
    scheme: &'static Scheme,
    key: &PrivateKey,
    executor: &E,
) -> Result<(), E::Error> {
    let above = top.depth();
    let indices = Vec::from_iter(0..TopLayers::trees(&scheme.params, above) as u64);
    let mut trees = Vec::with_capacity(indices.len());
    for piece in indices.chunks(PIECE_BYTES / scheme.params.cached_tree_bytes()) {
        trees.extend(executor.run_with(
            &CacheTree { scheme, key, above },
            &Vec::from_iter(piece),
            RunOptions::REUSED,
        )?);
    }
    top.push(trees);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalogue::SCHEMES;

    const OF_AN_H100: u64 = 132 << 26;
    const OF_TWO_THREADS: u64 = 2 << 22;

    fn scheme(name: &str) -> &'static Scheme {
        SCHEMES.iter().find(|scheme| scheme.name == name).unwrap()
    }

    #[test]
    fn layers_come_as_they_are_repaid_and_stay_within_the_budget() {
        let depths = |name| {
            [1000, 1 << 17, 1 << 20, 1 << 40]
                .map(|count| repaid_depth(scheme(name), count, count, OF_AN_H100))
        };
        assert_eq!(depths("slh-dsa-sha2-128f"), [0, 6, 7, 7]);
        assert_eq!(depths("slh-dsa-sha2-128s"), [1, 2, 2, 2]);
        assert_eq!(depths("slh-dsa-shake-256f"), [2, 4, 5, 5]);
    }

    #[test]
    fn a_small_batch_builds_only_what_is_brief() {
        let depth = |batch| repaid_depth(scheme("slh-dsa-sha2-128f"), 1 << 30, batch, OF_TWO_THREADS);
        assert_eq!([1, 100, 1 << 20].map(depth), [3, 4, 7]);
    }

    #[test]
    fn the_key_that_signed_longest_ago_makes_room() {
        let kept = |depths: &[usize]| {
            let entry = |(name, &claimed)| {
                let (scheme, top) = (scheme("slh-dsa-sha2-128f"), TopLayers::default());
                Entry { name: [name; 32], scheme, signatures: 0, expected: 0, top, claimed }
            };
            let mut entries = Vec::from_iter((0..).zip(depths).map(entry));
            evict(&mut entries);
            Vec::from_iter(entries.iter().map(|entry| entry.name[0]))
        };
        assert_eq!(kept(&[6, 5, 7]), [1, 2]);
        assert_eq!(kept(&[7, 7]), [1]);
        assert_eq!(kept(&[0; MAX_KEYS + 1]), Vec::from_iter(1..=MAX_KEYS as u8));
    }
}
