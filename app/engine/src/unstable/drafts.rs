//! Files that are still being written, and so must not outlive the process.

use std::collections::BTreeSet;
use std::fs::{self, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) struct Draft {
    pub file: NamedTempFile,
    _listed: Listed,
}

struct Listed(PathBuf);

impl Draft {
    pub fn create(folder: &Path, options: &OpenOptions) -> io::Result<Self> {
        let mut unfinished = unfinished();
        let file =
            tempfile::Builder::new().prefix(".hashgrove-").make_in(folder, |path| options.open(path))?;
        unfinished.insert(file.path().into());
        Ok(Self { _listed: Listed(file.path().into()), file })
    }
}

impl Drop for Listed {
    fn drop(&mut self) {
        unfinished().remove(&self.0);
    }
}

/// Ends the process from any thread, and leaves no half-written file behind.
pub fn exit_without_drafts(status: i32) -> ! {
    // The lock is kept, so that no other thread starts one.
    let unfinished = unfinished();
    unfinished.iter().for_each(|path| _ = fs::remove_file(path));
    std::process::exit(status)
}
