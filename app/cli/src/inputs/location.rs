//! One spelling for each place in a folder, whether or not a file is there yet.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

/// Resolves the links in paths' folders, once for each folder.
#[derive(Default)]
pub struct Locations(HashMap<PathBuf, PathBuf>);

impl Locations {
    /// A link at `path` itself is not followed, since it is its own place.
    pub fn of(&mut self, path: &Path) -> PathBuf {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return path.into() };
        if !self.0.contains_key(folder) {
            let resolved = fs::canonicalize(Path::new(".").join(folder)).unwrap_or_else(|_| self.of(folder));
            self.0.insert(folder.into(), resolved);
        }
        self.0[folder].join(name)
    }
}
