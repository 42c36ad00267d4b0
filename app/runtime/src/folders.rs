//! Where profiles, compiled kernels and the ledger are kept.

use std::path::PathBuf;

use directories::ProjectDirs;
use hashgrove_core::gpu::KernelStore;
use hashgrove_io::files::{self, FileSet, Ours, Output};
use hashgrove_io::{Error, input_error};

/// Far above the largest compiled kernel.
const MAX_KERNEL_BYTES: usize = 256 << 20;

/// The folders of our own. Each is `None` where the user has no home.
#[derive(Default)]
pub struct Folders {
    /// The cache of compiled kernels.
    pub kernels: Option<PathBuf>,
    /// Tuned settings.
    pub profiles: Option<PathBuf>,
    /// The indices that stateful keys have used.
    pub ledger: Option<PathBuf>,
    /// What the dashboard keeps from one launch to the next.
    pub dashboard: Option<PathBuf>,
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
            dashboard: under(ProjectDirs::data_local_dir, "dashboard"),
        }
    }

    /// The folder for profiles, or an error that says how to name one.
    pub fn require_profiles(self) -> Result<PathBuf, Error> {
        self.profiles.ok_or_else(|| input_error("there is no folder for profiles; set HASHGROVE_HOME"))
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
        _ = Output::derived(self.0.join(name), Ours::Any, &FileSet::default())
            .and_then(|file| file.write(entry));
    }
}
