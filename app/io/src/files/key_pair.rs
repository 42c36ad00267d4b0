//! The two files of a new key.

use std::fs;
use std::path::{Path, PathBuf};

use super::output::Output;
use super::temporary::Uninterrupted;
use crate::Error;

/// Where the public key of the private key at `path` is kept.
pub fn public_key_path(path: &Path) -> PathBuf {
    path.with_added_extension("pub")
}

/// Fails if saving a key at `path` is bound to.
pub fn check_key_pair(path: &Path) -> Result<(), Error> {
    KeyPairOutput::new(path).map(drop)
}

/// The places of a private key and its public key, both free and writable.
pub struct KeyPairOutput {
    private: Output,
    public: Output,
}

impl KeyPairOutput {
    /// Checks the outputs for a private key at `path` and its public key.
    pub fn new(path: &Path) -> Result<Self, Error> {
        let (private, public) = (Output::new_key(path)?.private(), Output::new_key(&public_key_path(path))?);
        private.check_folder()?;
        Ok(Self { private, public })
    }

    /// Fails if the disk is known to have no room for a private key of so many `bytes`, and its public key.
    pub fn check_room(&self, bytes: usize) -> Result<(), Error> {
        self.private.check_room(2 * bytes as u128)
    }

    /// Writes and syncs both files, or neither.
    pub fn write(&self, private: &[u8], public: &[u8]) -> Result<(), Error> {
        let private = self.private.prepare(private)?.synced()?;
        let public = self.public.prepare(public)?.synced()?;

        let uninterrupted = Uninterrupted::begin();
        private.place(&uninterrupted)?;
        public.place(&uninterrupted).inspect_err(|_| _ = fs::remove_file(self.private.path()))?;
        drop(uninterrupted);
        self.private.sync_folder()
    }
}
