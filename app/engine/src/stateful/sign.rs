//! Signing with a stateful key: reserve the indices on disk, then sign, then verify, and only then release.

use std::ops::{Range, RangeInclusive};

use hashgrove_core::job::Executor;
use hashgrove_core::stateful::{Claim, Node};
use hashgrove_core::text::counted;
use hashgrove_io::{input_error, invalid_error};

use super::StatefulKey;
use super::cache::Cache;
use super::forest::Forest;
use super::ledger::{Account, LowKeyWarnings};
use super::state::State;
use crate::{Engine, Error, ErrorKind, Message, Signature, cache_file};

/// How many signatures are worth waking a thread to put together.
const ASSEMBLY_GRAIN: usize = 16;

/// A signature, and the index that it used up.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StatefulSignature {
    /// Counted from 0, over all of the key's trees.
    pub index: u64,
    /// The signature, as its standard lays it out.
    pub signature: Signature,
}

/// Indices that the key file has given up, with all that their signatures need besides messages.
struct Reserved<'a> {
    indices: Range<u64>,
    forest: Forest<'a>,
    /// Each signature's authentication path in its lowest tree.
    paths: Vec<Vec<u8>>,
}

/// A message that has been read.
#[derive(Clone, Copy)]
struct ToSign<'a> {
    index: u64,
    digest: Node,
    /// The signature's authentication path in its lowest tree.
    path: &'a [u8],
}

impl Engine {
    /// A signature for each message, in order and under ascending indices.
    ///
    /// The indices are saved as used, in the key's file and in the ledger, before anything is signed, and each
    /// signature is verified before it is returned.
    /// A file that cannot be opened uses no index. After any later failure, its index is lost, which is harmless. Once
    /// the key has none left, the error is of the kind [`ErrorKind::KeySpent`].
    pub fn sign_stateful(
        &self,
        key: &mut StatefulKey,
        messages: &[Message],
    ) -> Vec<Result<StatefulSignature, Error>> {
        let opened =
            self.runtime.workers().map_short(messages.len(), Message::grain(messages.iter()), |at| {
                messages[at].check_opens().map(|()| messages[at])
            });
        let signed = self.sign_all(key, &Vec::from_iter(opened.iter().flatten().copied()));
        self.runtime.report_progress(messages.len());

        let exhausted = key.exhausted();
        let mut signed = signed.map(Vec::into_iter);
        let mut next =
            || signed.as_mut().map_err(|error| error.clone())?.next().ok_or_else(|| exhausted.clone())?;
        opened.into_iter().map(|message| message.and_then(|_| next())).collect()
    }

    /// Results for as many of `messages` as there are indices left.
    fn sign_all(
        &self,
        key: &StatefulKey,
        messages: &[Message],
    ) -> Result<Vec<Result<StatefulSignature, Error>>, Error> {
        let Some(Reserved { indices, mut forest, paths }) = self.reserve(key, messages.len())? else {
            return Ok(Vec::new());
        };
        let (private, public) = (&key.header.key, &key.header.public);
        let digests = self.runtime.workers().map_short(paths.len(), Message::grain(messages.iter()), |at| {
            messages[at].hash(private.message_hasher(&public.root, indices.start + at as u64))
        });
        // A second try signs the same digests, so no one-time key signs two. The paths may have been what was wrong.
        let mut first_paths = Some(paths);
        let signatures = self.runtime.with_fallback(|| {
            let paths = first_paths.take().map_or_else(|| forest.bottom_paths(indices.clone()), Ok)?;
            let read = digests.iter().zip(indices.clone()).zip(&paths);
            let read = read.filter_map(|((digest, index), path)| {
                Some(ToSign { index, digest: *digest.as_ref().ok()?, path })
            });
            self.sign_and_verify(key, &forest, &Vec::from_iter(read))
        })?;
        let mut signatures = signatures.into_iter();
        Ok(digests
            .into_iter()
            .map(|digest| digest.map(|_| signatures.next().expect("one for each digest")))
            .collect())
    }

    fn sign_and_verify(
        &self,
        key: &StatefulKey,
        forest: &Forest,
        items: &[ToSign],
    ) -> Result<Vec<StatefulSignature>, Error> {
        let (private, public, workers) = (&key.header.key, &key.header.public, &self.runtime.workers());
        let bottom = private.scheme.levels() - 1;
        let to_sign = items.iter().map(|item| (private.scheme.place(bottom, item.index), item.digest));
        let values = forest.sign_once(bottom, &Vec::from_iter(to_sign))?;
        let signatures = workers.map_short(items.len(), ASSEMBLY_GRAIN, |at| {
            let ToSign { index, path, .. } = items[at];
            let bytes = private.signature(index, &forest.links(index), &[&values[at][..], path].concat());
            StatefulSignature { index, signature: Signature(bytes.into()) }
        });

        let claims = workers.map_short(items.len(), ASSEMBLY_GRAIN, |at| {
            let claim = Claim::new(public, signatures[at].signature.as_ref());
            claim.map(|claim| claim.into_climbs(items[at].digest)).map_err(invalid_error)
        });
        match self.check_climbs(&claims).into_iter().find_map(Result::err) {
            Some(error) if error.kind() == ErrorKind::Invalid => {
                Err(self.runtime.fault("a new signature does not verify, so it is not released"))
            }
            Some(error) => Err(error),
            None => Ok(signatures),
        }
    }

    /// Up to `count` indices. The trees come first, so that a signer that is stopped during them has used none.
    fn reserve<'a>(&'a self, key: &'a StatefulKey, count: usize) -> Result<Option<Reserved<'a>>, Error> {
        let held = self.hold(key)?;
        let (unused, part) = (held.unused(), held.part());
        let indices = unused.start..unused.start.saturating_add(count as u64).min(unused.end);
        if indices.is_empty() {
            return Ok(None);
        }
        let (forest, paths) = self.runtime.with_fallback(|| {
            let mut forest = self.forest_for(key, held.state(), indices.start..=indices.end - 1)?;
            forest.bottom_paths(indices.clone()).map(|paths| (forest, paths))
        })?;
        let locks = held.save(&forest.state_before(indices.end), part)?;
        self.save_cache(key, &forest.cache);
        drop(locks);

        let left = part.end - indices.end;
        let warnings = self.runtime.state::<LowKeyWarnings>();
        if self.scratch_ledger.is_none()
            && warnings.is_due(Account::of(&key.header.key), left, part.end - part.id.first)
        {
            let warning =
                key.about(input_error(format!("the key has {} left", counted(left as usize, "signature"))));
            self.runtime.warn(warning);
        }
        Ok(Some(Reserved { indices, forest, paths }))
    }

    /// The trees of these `indices`, for a `key` in that `state`.
    pub(super) fn forest_for<'a>(
        &'a self,
        key: &'a StatefulKey,
        state: &State,
        indices: RangeInclusive<u64>,
    ) -> Result<Forest<'a>, Error> {
        let cache = Cache::read(key.header.key.scheme, &key.cache_path);
        let mut forest = Forest::new(&self.runtime, &key.header.key, cache);
        forest.build_trees_for(indices, Some((key.header.public.root, state))).map(|()| forest)
    }

    pub(super) fn save_cache(&self, key: &StatefulKey, cache: &Cache) {
        cache_file::warn_unless_saved(&self.runtime, cache.save_if_changed(&key.cache_path));
    }
}
