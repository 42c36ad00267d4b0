//! NVRTC behind the cache on disk.

use hashgrove_core::gpu::{CacheEntry, DeviceError, Kernel, KernelStore};

use crate::{MachineCode, Nvrtc, source};

/// A compiler for one architecture, with a store to remember its work in.
pub struct KernelCache {
    nvrtc: Nvrtc,
    architecture: u32,
    store: Option<Box<dyn KernelStore>>,
}

impl KernelCache {
    /// A cache of the kernels that `nvrtc` compiles. Without a `store`, it compiles every one.
    pub fn new(nvrtc: Nvrtc, architecture: u32, store: Option<Box<dyn KernelStore>>) -> Self {
        Self { nvrtc, architecture, store }
    }

    /// The machine code of `kernel`.
    pub fn machine_code(&self, kernel: &Kernel) -> Result<MachineCode, DeviceError> {
        let compile = || self.nvrtc.compile(kernel, self.architecture);
        let Some(store) = self.store.as_deref() else { return compile() };
        let compiler = format!(
            "NVRTC {} {} {:?}",
            self.nvrtc.version,
            self.nvrtc.build,
            self.nvrtc.options(self.architecture)
        );
        let own = [compiler, source::main_file(kernel), source::constants(kernel)];
        let files = source::FILES.iter().flat_map(|&(path, text)| [path, text]);
        let entry = CacheEntry::new(store, kernel, own.iter().map(String::as_str).chain(files));
        entry.read().and_then(decode).map_or_else(|| compile().inspect(|code| entry.write(&encode(code))), Ok)
    }
}

const UNKNOWN: u32 = u32::MAX;

/// The image, and then the spills.
fn encode(code: &MachineCode) -> Vec<u8> {
    [&code.image[..], &code.spill_bytes.unwrap_or(UNKNOWN).to_le_bytes()].concat()
}

fn decode(entry: Vec<u8>) -> Option<MachineCode> {
    let (image, &spills) = entry.split_last_chunk()?;
    Some(MachineCode {
        image: image.into(),
        spill_bytes: Some(u32::from_le_bytes(spills)).filter(|&bytes| bytes != UNKNOWN),
    })
}
