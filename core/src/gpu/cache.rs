//! Compiled kernels on disk.
//!
//! An entry is named by a hash of all that went into it. It holds a checksum of that name and the code, then
//! the code; so a damaged or misplaced entry is compiled again, and never reaches a driver.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use sha2::{Digest, Sha256};

use super::Kernel;

const FORMAT: &str = "hashgrove kernel cache 1";

/// The place of one compiled kernel.
pub struct CacheEntry<'a> {
    folder: &'a Path,
    name: String,
}

impl<'a> CacheEntry<'a> {
    /// `inputs` are all that the code depends on: the compiler, its options and the source.
    pub fn new<'i>(folder: &'a Path, kernel: &Kernel, inputs: impl IntoIterator<Item = &'i str>) -> Self {
        let mut hash = Sha256::new_with_prefix(FORMAT);
        for input in inputs {
            hash.update((input.len() as u64).to_le_bytes());
            hash.update(input);
        }
        Self {
            folder,
            name: format!("{}-{}.kernel", kernel.entry_point(), hex::encode(&hash.finalize()[..16])),
        }
    }

    /// The code that was last written here, if it is whole.
    pub fn read(&self) -> Option<Vec<u8>> {
        let entry = fs::read(self.folder.join(&self.name)).ok()?;
        let (stored, code) = entry.split_first_chunk()?;
        (*stored == self.checksum(code)).then(|| code.to_vec())
    }

    /// Keeps `code` if it can. A folder that cannot be written costs the next run some seconds, and this one nothing.
    pub fn write(&self, code: &[u8]) {
        _ = self.try_write(code);
    }

    fn try_write(&self, code: &[u8]) -> io::Result<()> {
        fs::create_dir_all(self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(self.folder)?;
        file.write_all(&[&self.checksum(code), code].concat())?;
        file.persist(self.folder.join(&self.name))?;
        Ok(())
    }

    fn checksum(&self, code: &[u8]) -> [u8; 32] {
        Sha256::new_with_prefix(&self.name).chain_update(code).finalize().into()
    }
}
