//! The key files that jobs name.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use hashgrove::{Error, Key, SchemeName};

/// The key files that have been read for a window.
#[derive(Default)]
pub struct KeyFiles(HashMap<(PathBuf, Option<SchemeName>), Result<Key, Error>>);

impl KeyFiles {
    /// A warning for each private key among them that other users can read.
    pub fn exposures(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter_map(|((path, _), key)| key.as_ref().ok()?.exposure(path))
    }

    pub fn read(&mut self, path: &Path, scheme: Option<SchemeName>) -> Result<Key, Error> {
        self.0
            .entry((path.into(), scheme))
            .or_insert_with_key(|(path, scheme)| Key::read(path, *scheme))
            .clone()
    }
}
