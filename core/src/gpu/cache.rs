//! Compiled kernels that outlive the process.
//!
//! An entry is named by a hash of all that went into it. It holds a checksum of that name and the code, then
//! the code; so a corrupt or misplaced entry is compiled again, and never reaches a driver.

use sha2::{Digest, Sha256};

use super::Kernel;

const FORMAT: &str = "hashgrove kernel cache 1";

/// Where entries are stored, by name.
pub trait KernelStore: Send + Sync {
    /// The bytes last written under `name`, if they can be read.
    fn read(&self, name: &str) -> Option<Vec<u8>>;

    /// Stores `entry` if it can. A failure costs the next run some seconds, and this one nothing.
    fn write(&self, name: &str, entry: &[u8]);
}

/// The place of one compiled kernel.
pub struct CacheEntry<'a> {
    store: &'a dyn KernelStore,
    name: String,
}

impl<'a> CacheEntry<'a> {
    /// `inputs` are all that the code depends on: the compiler, its options and the source.
    pub fn new<'i>(
        store: &'a dyn KernelStore,
        kernel: &Kernel,
        inputs: impl IntoIterator<Item = &'i str>,
    ) -> Self {
        let mut hash = Sha256::new_with_prefix(FORMAT);
        for input in inputs {
            hash.update((input.len() as u64).to_le_bytes());
            hash.update(input);
        }
        Self {
            store,
            name: format!("{}-{}.kernel", kernel.entry_point(), hex::encode(&hash.finalize()[..16])),
        }
    }

    /// The code that was last written here, if it is whole.
    pub fn read(&self) -> Option<Vec<u8>> {
        let entry = self.store.read(&self.name)?;
        let (stored, code) = entry.split_first_chunk()?;
        (*stored == self.checksum(code)).then(|| code.to_vec())
    }

    /// Stores `code` if it can.
    pub fn write(&self, code: &[u8]) {
        self.store.write(&self.name, &[&self.checksum(code), code].concat());
    }

    fn checksum(&self, code: &[u8]) -> [u8; 32] {
        Sha256::new_with_prefix(&self.name).chain_update(code).finalize().into()
    }
}
