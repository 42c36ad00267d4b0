//! NVRTC behind the cache on disk.

use std::path::PathBuf;

use hashgrove_core::gpu::{CacheEntry, DeviceError, Kernel};

use crate::{Nvrtc, source};

/// A compiler for one architecture, with a folder to remember its work in.
pub struct KernelCache {
    nvrtc: Nvrtc,
    architecture: u32,
    folder: Option<PathBuf>,
}

impl KernelCache {
    /// Without a folder, every kernel is compiled.
    pub fn new(nvrtc: Nvrtc, architecture: u32, folder: Option<PathBuf>) -> Self {
        Self { nvrtc, architecture, folder }
    }

    /// The machine code of `kernel`.
    pub fn machine_code(&self, kernel: &Kernel) -> Result<Vec<u8>, DeviceError> {
        let compile = || self.nvrtc.compile(kernel, self.architecture);
        let Some(folder) = &self.folder else { return compile() };
        let compiler = format!("NVRTC {} {:?}", self.nvrtc.version, Nvrtc::options(self.architecture));
        let own = [compiler, source::main_file(kernel), source::constants(kernel)];
        let files = source::FILES.iter().flat_map(|&(path, text)| [path, text]);
        let entry = CacheEntry::new(folder, kernel, own.iter().map(String::as_str).chain(files));
        entry.read().map_or_else(|| compile().inspect(|code| entry.write(code)), Ok)
    }
}
