//! Where profiles, compiled kernels and the ledger are kept.

use std::path::PathBuf;

use directories::ProjectDirs;
use hashgrove_core::gpu::KernelStore;
use hashgrove_io::files::{self, FileSet, Ours, Output};

/// Far above the largest compiled kernel.
const MAX_KERNEL_BYTES: usize = 256 << 20;

/// `None` where the user has no home.
#[derive(Default)]
pub(crate) struct Folders {
    pub kernels: Option<PathBuf>,
    pub profiles: Option<PathBuf>,
    pub ledger: Option<PathBuf>,
}

impl Folders {
    /// Under `home`, or `HASHGROVE_HOME`, or the platform's folders.
    pub fn new(home: Option<PathBuf>) -> Self {
        let home = home.or_else(|| {
            std::env::var_os("HASHGROVE_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from)
        });
        let platform = ProjectDirs::from("", "", "hashgrove");
        let under = |usual: fn(&ProjectDirs) -> &std::path::Path, name| {
            Some(home.as_deref().or(platform.as_ref().map(usual))?.join(name))
        };
        Self {
            kernels: under(ProjectDirs::cache_dir, "kernels"),
            profiles: under(ProjectDirs::data_local_dir, "profiles"),
            ledger: under(ProjectDirs::data_local_dir, "ledger"),
        }
    }
}

/// A folder of compiled kernels.
pub struct KernelFolder(PathBuf);

impl KernelFolder {
    /// The store in `folder`, which is made when it is first written.
    pub fn store(folder: impl Into<PathBuf>) -> Box<dyn KernelStore> {
        Box::new(Self(folder.into()))
    }
}

impl KernelStore for KernelFolder {
    fn read(&self, name: &str) -> Option<Vec<u8>> {
        files::read_regular(&self.0.join(name), MAX_KERNEL_BYTES).ok()
    }

    fn write(&self, name: &str, entry: &[u8]) {
        _ = std::fs::create_dir_all(&self.0);
        _ = Output::derived(&self.0.join(name), Ours::Any, &FileSet::default())
            .and_then(|file| file.write(entry));
    }
}
