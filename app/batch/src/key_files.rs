//! The key files that jobs name.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use hashgrove::{Error, Key, Passphrase, SchemeName};

/// The key files that have been read for a window.
#[derive(Default)]
pub struct KeyFiles {
    passphrase: Option<Passphrase>,
    keys: HashMap<(PathBuf, Option<SchemeName>), Result<Key, Error>>,
}

impl KeyFiles {
    pub fn new(passphrase: Option<Passphrase>) -> Self {
        Self { passphrase, keys: HashMap::new() }
    }

    /// What new key files are put under, if anything.
    pub fn passphrase_for_new_keys(&self) -> Option<Passphrase> {
        self.passphrase.clone().filter(Passphrase::is_given)
    }

    /// Forgets them all, so that the next window reads them anew, and gives their warnings.
    pub fn forget(&mut self) -> Vec<String> {
        self.keys.drain().filter_map(|((path, _), key)| key.ok()?.warning(&path)).collect()
    }

    pub fn read(&mut self, path: &Path, scheme: Option<SchemeName>) -> Result<Key, Error> {
        self.keys
            .entry((path.into(), scheme))
            .or_insert_with_key(|(path, scheme)| Key::read(path, *scheme, self.passphrase.as_ref()))
            .clone()
    }
}
