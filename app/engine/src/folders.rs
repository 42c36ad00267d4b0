//! Where profiles and compiled kernels are kept.

use std::path::PathBuf;

use directories::ProjectDirs;

/// `None` where the user has no home.
#[derive(Default)]
pub(crate) struct Folders {
    pub kernels: Option<PathBuf>,
    pub profiles: Option<PathBuf>,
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
        }
    }
}
