//! Making a stateful key, straight into its file.

use std::fmt;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use hashgrove_core::stateful::PrivateKey;
use hashgrove_core::tall_tree::TallTrees;
use hashgrove_io::files::KeyPairOutput;
use hashgrove_io::{About, fill_randomly, input_error};
use zeroize::Zeroizing;

use super::cache::Cache;
use super::file::Header;
use super::forest::Forest;
use super::ledger::{Account, left_by_ledger};
use super::part::Part;
use super::{StatefulKey, StatefulScheme, StatefulVerifyingKey};
use crate::{Engine, Error};

/// A stateful key to make. Unless told otherwise, its seed is the operating system's randomness.
#[derive(Clone, Copy)]
#[must_use]
pub struct StatefulKeyRequest<'a> {
    scheme: StatefulScheme,
    path: &'a Path,
    seed: Option<&'a [u8]>,
    has_raw_public_key: bool,
    stop: Option<&'a AtomicBool>,
}

impl<'a> StatefulKeyRequest<'a> {
    /// The key goes to `path`, readable by its owner alone, and its public key to `path` with `.pub` added. Neither
    /// may exist yet. With `.cache` added, it is where the key keeps its upper nodes.
    pub fn new(scheme: StatefulScheme, path: &'a (impl AsRef<Path> + ?Sized)) -> Self {
        Self { scheme, path: path.as_ref(), seed: None, has_raw_public_key: false, stop: None }
    }

    /// Derives it from these bytes. Two keys from one seed are copies: the ledger keeps them apart on one machine, and
    /// nothing can on two.
    pub fn seed(self, seed: &'a [u8]) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Writes the public key as the standard's raw bytes, and not as PEM.
    pub fn raw_public_key(self) -> Self {
        Self { has_raw_public_key: true, ..self }
    }

    /// Soon after another thread sets `flag`, gives up with [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled),
    /// and leaves no file.
    pub fn cancel_on(self, flag: &'a AtomicBool) -> Self {
        Self { stop: Some(flag), ..self }
    }

    /// What the [`Event::Computed`](crate::Event::Computed) of making it add up to.
    pub fn leaves(&self) -> usize {
        let scheme = self.scheme.0;
        // The tree above a lower one builds one subtree again to sign it.
        let of_lower = |level| (1 << scheme.set(level).height) + (1 << scheme.set(level - 1).cut_level());
        (1 << scheme.set(0).height) + (1..scheme.levels()).map(of_lower).sum::<usize>()
    }

    fn private_key(&self) -> Result<PrivateKey, Error> {
        let (scheme, needed) = (self.scheme, self.scheme.seed_len());
        let mut drawn = Zeroizing::new(vec![0; needed]);
        let seed = self.seed.map_or_else(|| fill_randomly(&mut drawn).map(|()| &drawn[..]), Ok)?;
        PrivateKey::new(scheme.0, seed).ok_or_else(|| {
            input_error(format!("the seed is {} bytes, and {scheme} needs {needed}", seed.len()))
        })
    }
}

impl fmt::Debug for StatefulKeyRequest<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { scheme, path, .. } = self;
        f.debug_struct("StatefulKeyRequest")
            .field("scheme", scheme)
            .field("path", path)
            .finish_non_exhaustive()
    }
}

impl Engine {
    /// Makes a key and its files. That builds a whole tree of each level, which takes a CPU minutes at height 20.
    pub fn create_stateful_key(&self, request: StatefulKeyRequest) -> Result<StatefulKey, Error> {
        let private = request.private_key()?;
        let output = KeyPairOutput::new(request.path)?;

        // Only a seed that was given can have been used before.
        let (account, whole) = (Account::of(&private), Part::whole(private.scheme));
        let ledger = self.ledger_folder().filter(|_| request.seed.is_some());
        let left =
            left_by_ledger(ledger, account, whole, 0).map_err(|error| error.about(request.path.display()))?;

        let (root, state, cache) = self.runtime.with_fallback(|| {
            let mut forest = Forest::new(&self.runtime, &private, Cache::blank(private.scheme));
            (forest.reports_leaves, forest.cancelled) = (true, request.stop);
            forest.build_trees_for(0..=0, None)?;
            Ok((forest.root(), forest.state_before(0), forest.cache))
        })?;

        let header = Header::new(private, root);
        let public = StatefulVerifyingKey(header.public);
        let public_file = if request.has_raw_public_key { public.to_bytes() } else { public.encode() };
        output.write(&state.new_file(&header), &public_file)?;
        let mut key = StatefulKey::open(request.path)?;
        self.save_cache(&key, &cache);
        if left < whole.end {
            self.skip_indices(&mut key, 0)?;
        }
        Ok(key)
    }
}
