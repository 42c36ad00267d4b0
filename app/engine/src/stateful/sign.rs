//! Signing with a stateful key: reserve the indices on disk, then sign, then verify, and only then release.

use std::ops::Range;

use hashgrove_core::stateful::{Claim, Node};

use super::StatefulKey;
use super::cache::Cache;
use super::forest::Forest;
use super::grow::Grower;
use crate::unstable::counted;
use crate::{Engine, Error, ErrorKind, Event, Message, Signature};

/// A key is nearly spent when it has no more than one part in this many left.
const NEARLY_SPENT: u64 = 10;
/// How many signatures are worth waking a thread to put together.
const ASSEMBLY_GRAIN: usize = 16;

/// A signature, and the index that it used up.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StatefulSignature {
    /// Counted from 0, over all of the key's trees.
    pub index: u64,
    /// As the standard lays it out.
    pub signature: Signature,
}

/// Indices that the key file has given up, with all that their signatures need besides messages.
struct Reserved<'a> {
    indices: Range<u64>,
    forest: Forest<'a>,
    /// Each one's in its lowest tree.
    paths: Vec<Vec<u8>>,
}

impl Engine {
    /// A signature for each message, in order and under ascending indices.
    ///
    /// The indices are saved as used before anything is signed, and each signature is verified before it is returned.
    /// A file that cannot be opened uses no index. After any later failure, its index is lost, which is harmless. Once
    /// the key has none left, the error is of the kind [`ErrorKind::KeySpent`].
    pub fn sign_stateful(
        &self,
        key: &mut StatefulKey,
        messages: &[Message],
    ) -> Vec<Result<StatefulSignature, Error>> {
        let opened = Vec::from_iter(messages.iter().map(|message| message.check_opens().map(|()| *message)));
        let signed = self.sign_all(key, &Vec::from_iter(opened.iter().flatten().copied()));
        (self.dispatcher.listener)(Event::Computed { items: messages.len() });

        let spent = key.exhausted();
        let mut signed = signed.map(Vec::into_iter);
        let mut next =
            || signed.as_mut().map_err(|error| error.clone())?.next().ok_or_else(|| spent.clone())?;
        opened.into_iter().map(|message| message.and_then(|_| next())).collect()
    }

    /// Results for as many of `messages` as there are indices left.
    fn sign_all(
        &self,
        key: &StatefulKey,
        messages: &[Message],
    ) -> Result<Vec<Result<StatefulSignature, Error>>, Error> {
        let Some(Reserved { indices, forest, paths }) = self.reserve(key, messages.len())? else {
            return Ok(Vec::new());
        };
        let (private, public, workers) = (&key.header.key, &key.header.public, &self.dispatcher.workers);
        let digests = workers.map_short(paths.len(), Message::grain(messages.iter()), |at| {
            messages[at].hash(private.message_hasher(&public.root, indices.start + at as u64))
        });
        let read = digests.iter().zip(indices).zip(&paths);
        let read: Vec<(u64, Node, _)> =
            read.filter_map(|((digest, index), path)| Some((index, *digest.as_ref().ok()?, path))).collect();

        let bottom = private.scheme.levels() - 1;
        let to_sign = read.iter().map(|&(index, digest, _)| (private.scheme.place(bottom, index), digest));
        let values = forest.sign_once(bottom, &Vec::from_iter(to_sign))?;
        let signatures = workers.map_short(read.len(), ASSEMBLY_GRAIN, |at| {
            let (index, _, path) = read[at];
            let bytes = private.signature(index, &forest.links(index), &[&values[at][..], path].concat());
            StatefulSignature { index, signature: Signature(bytes.into()) }
        });

        let claims = workers.map_short(read.len(), ASSEMBLY_GRAIN, |at| {
            let claim = Claim::new(public, signatures[at].signature.as_ref());
            claim.map(|claim| claim.into_climbs(read[at].1)).map_err(Error::invalid)
        });
        if let Some(error) = self.check_climbs(&claims).into_iter().find_map(Result::err) {
            return Err(match error.kind() {
                ErrorKind::Invalid => {
                    self.dispatcher.fault("a new signature does not verify, so none is released")
                }
                _ => error,
            });
        }
        let mut signatures = signatures.into_iter();
        Ok(digests
            .into_iter()
            .map(|digest| digest.map(|_| signatures.next().expect("one for each digest")))
            .collect())
    }

    /// Up to `count` indices. The trees come first, so that a signer that is stopped during them has used none.
    fn reserve<'a>(&'a self, key: &'a StatefulKey, count: usize) -> Result<Option<Reserved<'a>>, Error> {
        let (held, scheme) = (key.hold()?, key.header.key.scheme);
        let first = held.state().next.max(key.floor);
        let indices = first..first.saturating_add(count as u64).min(scheme.capacity());
        if indices.is_empty() {
            return Ok(None);
        }
        let grower = Grower { dispatcher: &self.dispatcher, counts_leaves: false, stop: None };
        let mut forest = Forest::new(grower, &key.header.key, Cache::read(scheme, &key.cache_path));
        forest.grow(first..=indices.end - 1, Some((key.header.public.root, held.state())))?;
        let bottom = scheme.levels() - 1;
        let paths = forest
            .paths(bottom, &Vec::from_iter(indices.clone().map(|index| scheme.place(bottom, index))))?;

        let lock = held.replace(&forest.state_before(indices.end))?;
        self.save_cache(key, &forest.cache);
        drop(lock);
        let left = scheme.capacity() - indices.end;
        let is_nearly_spent = left <= scheme.capacity() / NEARLY_SPENT && !key.is_scratch;
        if is_nearly_spent && self.dispatcher.is_news_of_key(key.verifying_key(), left) {
            let warning =
                key.about(Error::input(format!("the key has {} left", counted(left as usize, "signature"))));
            self.dispatcher.warn(warning);
        }
        Ok(Some(Reserved { indices, forest, paths }))
    }

    /// A key signs without its cache, only slowly.
    pub(super) fn save_cache(&self, key: &StatefulKey, cache: &Cache) {
        if let Err(error) = cache.save_if_changed(&key.cache_path) {
            let summary = &format!("{error}; without that cache, each signing builds the key's tree again");
            self.dispatcher.warn(summary);
        }
    }
}
