//! Compiled kernels on disk.
//!
//! An entry is named by a hash of all that went into it. It holds a checksum of that name and the machine
//! code, then the code; so a damaged or misplaced entry is compiled again, and never reaches the driver.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use hashgrove_core::gpu::{DeviceError, Kernel};
use sha2::{Digest, Sha256};

use crate::{Nvrtc, source};

const FORMAT: &str = "hashgrove kernel cache 1";

/// A compiler for one architecture, with a folder to remember its work in.
pub struct KernelCache {
    nvrtc: Nvrtc,
    architecture: u32,
    folder: Option<PathBuf>,
    /// The hash of what all kernels share.
    common: Sha256,
}

impl KernelCache {
    /// Without a folder, every kernel is compiled.
    pub fn new(nvrtc: Nvrtc, architecture: u32, folder: Option<PathBuf>) -> Self {
        let mut common =
            Sha256::new_with_prefix(format!("{FORMAT} {} {:?}", nvrtc.version, Nvrtc::options(architecture)));
        for (path, text) in source::FILES {
            common.update(format!("{path} {}\n{text}", text.len()));
        }
        Self { nvrtc, architecture, folder, common }
    }

    /// The machine code of `kernel`.
    pub fn machine_code(&self, kernel: &Kernel) -> Result<Vec<u8>, DeviceError> {
        let Some(folder) = &self.folder else {
            return self.nvrtc.compile(kernel, self.architecture);
        };
        let inputs = self
            .common
            .clone()
            .chain_update(source::main_file(kernel))
            .chain_update(source::constants(kernel));
        let name = format!("{}-{}.kernel", kernel.entry_point(), hex::encode(&inputs.finalize()[..16]));
        if let Some(code) = read(folder, &name) {
            return Ok(code);
        }
        let code = self.nvrtc.compile(kernel, self.architecture)?;
        // A folder that cannot be written costs the next run some seconds, and this one nothing.
        _ = write(folder, &name, &code);
        Ok(code)
    }
}

fn checksum(name: &str, code: &[u8]) -> [u8; 32] {
    Sha256::new_with_prefix(name).chain_update(code).finalize().into()
}

fn read(folder: &Path, name: &str) -> Option<Vec<u8>> {
    let entry = fs::read(folder.join(name)).ok()?;
    let (stored, code) = entry.split_first_chunk()?;
    (*stored == checksum(name, code)).then(|| code.to_vec())
}

fn write(folder: &Path, name: &str, code: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&[&checksum(name, code), code].concat())?;
    file.persist(folder.join(name))?;
    Ok(())
}
