//! The top layers of the keys that sign most: when to build them, and which to keep.

use std::sync::{Mutex, MutexGuard, PoisonError};

use hashgrove_core::catalogue::Scheme;
use hashgrove_core::job::Job;
use hashgrove_core::slh_dsa::jobs::{Keygen, Sign, ToSign};
use hashgrove_core::slh_dsa::{Keep, SignBelow, Signed, TopLayers};
use sha2::{Digest, Sha256};

use crate::dispatch::Dispatcher;
use crate::{Error, SignRequest, SigningKey};

/// For all of an engine's keys together.
const BUDGET_BYTES: usize = 256 << 20;
/// The keys whose signatures are counted.
const MOST_KEYS: usize = 64;
/// A layer saves each signature the building of one tree. Making it twice, signing its roots and copying it costs
/// about so many for each tree that it has.
const SIGNATURES_TO_A_TREE: usize = 4;
/// A layer is built and compared in pieces of this size.
const PIECE_BYTES: usize = 32 << 20;
/// So many of a batch's requests are looked at, for keys that have one in [`SMALLEST_SHARE`] of them.
const SAMPLE: usize = 64;
const SMALLEST_SHARE: usize = 16;

/// With the key that signed last at the end.
#[derive(Default)]
pub(crate) struct KeyCache(Mutex<Vec<Entry>>);

struct Entry {
    /// A hash of the scheme and the whole private key, so that no secret is kept.
    name: [u8; 32],
    scheme: &'static Scheme,
    signatures: usize,
    top: TopLayers,
    /// The layers that are there or are being built.
    claimed: usize,
}

/// The keys that sign apart from the others. One more batch has a cost, so each has all of the requests, or
/// a good deal of work.
pub(crate) fn frequent_keys<'a>(requests: &[SignRequest<'a>], host: &Dispatcher) -> Vec<&'a SigningKey> {
    // A prime, so that keys that take turns are all met.
    const STRIDE: u64 = 2_654_435_761;
    let key_at = |draw: usize| requests[(draw as u64 * STRIDE % requests.len() as u64) as usize].key;
    let sample = Vec::from_iter((0..SAMPLE.min(requests.len())).map(key_at));
    let is_frequent = |&(at, key): &(usize, &&SigningKey)| {
        let sampled = |sample: &[&SigningKey]| sample.iter().filter(|other| key.is_same(other)).count();
        if sampled(&sample[..at]) > 0 || sampled(&sample) * SMALLEST_SHARE < sample.len() {
            return false;
        }
        let count = requests.iter().filter(|request| key.is_same(request.key)).count();
        count == requests.len()
            || Sign(key.scheme().0).hash_calls().work(count * SMALLEST_SHARE) >= host.brief_work()
    };
    sample.iter().enumerate().filter(is_frequent).map(|(_, &key)| key).collect()
}

impl KeyCache {
    /// Signs `items`, which are all under `key`.
    pub fn sign(&self, key: &SigningKey, items: &[&ToSign], host: &Dispatcher) -> Result<Vec<Signed>, Error> {
        let (scheme, top) = (key.scheme().0, &self.layers_for(key, items.len(), host)?);
        match top.depth() {
            0 => host.run(&Sign(scheme), items),
            _ => host.run(&SignBelow { scheme, key: &key.key, top }, items),
        }
    }

    /// Counts a `batch` of signatures under `key`, and gives its layers, with any more that they now repay.
    pub fn layers_for(&self, key: &SigningKey, batch: usize, host: &Dispatcher) -> Result<TopLayers, Error> {
        let scheme = key.scheme().0;
        let name = Sha256::new_with_prefix(scheme.name).chain_update(key.to_bytes()).finalize().into();
        host.start_gpus_for(host.cpu_seconds(&Sign(scheme).hash_calls(), batch));

        let (mut top, depth) = {
            let mut entries = self.entries();
            let mut entry = match entries.iter().position(|entry| entry.name == name) {
                Some(at) => entries.remove(at),
                None => Entry { name, scheme, signatures: 0, top: TopLayers::default(), claimed: 0 },
            };
            entry.signatures = entry.signatures.saturating_add(batch);
            // While one thread builds, the others sign with what there is.
            let is_built = entry.claimed == entry.top.depth();
            let depth =
                if is_built { repaid_depth(scheme, entry.signatures, batch, host.brief_work()) } else { 0 };
            entry.claimed = entry.claimed.max(depth);
            let top = entry.top.clone();
            entries.push(entry);
            evict(&mut entries);
            (top, depth)
        };
        if top.depth() >= depth {
            return Ok(top);
        }

        let built = (top.depth()..depth).try_for_each(|_| add_layer(&mut top, key, host));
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

/// The layers for a key that has made so many `signatures`, the last `batch` of them now.
fn repaid_depth(scheme: &'static Scheme, signatures: usize, batch: usize, brief_work: u64) -> usize {
    let (params, calls) = (&scheme.params, Sign(scheme).hash_calls());
    // Before that, even a quarter of the work would not repay loading more kernels.
    if calls.work(signatures) < brief_work {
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
    while entries.len() > MOST_KEYS || entries.iter().map(bytes).sum::<usize>() > BUDGET_BYTES {
        entries.remove(0);
    }
}

/// A wrong tree would be in many signatures, so each is built twice.
fn add_layer(top: &mut TopLayers, key: &SigningKey, host: &Dispatcher) -> Result<(), Error> {
    let (scheme, above) = (key.scheme().0, top.depth());
    let indices = Vec::from_iter(0..TopLayers::trees(&scheme.params, above) as u64);
    let mut trees = Vec::with_capacity(indices.len());
    for piece in indices.chunks(PIECE_BYTES / TopLayers::tree_bytes(&scheme.params)) {
        trees.extend(host.run_twice(&Keep { scheme, key: &key.key, above }, &Vec::from_iter(piece))?);
    }
    top.push(trees);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SignatureScheme;

    const OF_AN_H100: u64 = 132 << 26;
    const OF_TWO_THREADS: u64 = 2 << 22;

    fn scheme(name: &str) -> &'static Scheme {
        name.parse::<SignatureScheme>().unwrap().0
    }

    #[test]
    fn layers_come_as_they_are_repaid_and_stay_within_the_budget() {
        let depths = |name| {
            [1000, 1 << 17, 1 << 20, 1 << 40]
                .map(|count| repaid_depth(scheme(name), count, count, OF_AN_H100))
        };
        assert_eq!(depths("slh-dsa-sha2-128f"), [0, 6, 7, 7]);
        assert_eq!(depths("slh-dsa-sha2-128s"), [0, 2, 2, 2]);
        assert_eq!(depths("slh-dsa-shake-256f"), [0, 4, 5, 5]);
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
                Entry { name: [name; 32], scheme, signatures: 0, top, claimed }
            };
            let mut entries = Vec::from_iter((0..).zip(depths).map(entry));
            evict(&mut entries);
            Vec::from_iter(entries.iter().map(|entry| entry.name[0]))
        };
        assert_eq!(kept(&[6, 5, 7]), [1, 2]);
        assert_eq!(kept(&[7, 7]), [1]);
        assert_eq!(kept(&[0; MOST_KEYS + 1]), Vec::from_iter(1..=MOST_KEYS as u8));
    }
}
