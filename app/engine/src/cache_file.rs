//! `KEY.cache`: a version line, and then rows of a key's upper nodes. They are public, and checked by whoever reads them.

use std::path::{Path, PathBuf};

use hashgrove_io::files::{self, FileSet, Ours, Output};
use hashgrove_runtime::Runtime;

use crate::Error;

const MAGIC: &[u8] = b"hashgrove tree cache 1\n";

/// Where the cache is of the key file at `key`, which is no link.
pub fn path_of(key: &Path) -> PathBuf {
    key.with_added_extension("cache")
}

/// Up to so many `bytes` of rows. A file that is missing or not ours has none.
pub fn read(path: &Path, bytes: usize) -> Vec<u8> {
    let contents = files::read_regular(path, MAGIC.len() + bytes).unwrap_or_default();
    contents.strip_prefix(MAGIC).unwrap_or_default().into()
}

pub fn write(path: &Path, rows: &[u8]) -> Result<(), Error> {
    Output::derived(path, Ours::Header(MAGIC), &FileSet::default())?.write(&[MAGIC, rows].concat())
}

/// A key signs without its cache, only slowly.
pub fn warn_unless_saved(runtime: &Runtime, saved: Result<(), Error>) {
    if let Err(error) = saved {
        runtime.warn(format_args!("{error}; without that cache, each signing builds the key's tree again"));
    }
}

pub fn warn_of_rebuilding(runtime: &Runtime, height: impl std::fmt::Display) {
    runtime.warn(format_args!(
        "the key's cache is missing or corrupt: building its tree of 2^{height} leaves again"
    ));
}
