//! One spelling for each place in a folder, whether or not a file is there yet.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Component, Path, PathBuf};

/// A name in one of the folders of some [`Locations`].
#[derive(PartialEq, Eq, Hash)]
pub struct Location<'a> {
    folder: usize,
    name: &'a OsStr,
}

/// Resolves the links in paths' folders, once for each folder.
#[derive(Default)]
pub struct Locations {
    /// The resolved folders, by their numbers.
    folders: Vec<PathBuf>,
    /// The number of each of those, and of each spelling that has been met.
    numbers: HashMap<OsString, usize>,
}

impl Locations {
    /// A link at `path` itself is not followed, since it is its own place.
    pub fn of<'a>(&mut self, path: &'a Path) -> Location<'a> {
        let mut parts = path.components();
        let (folder, name) = match parts.next_back() {
            Some(Component::Normal(name)) => (parts.as_path(), name),
            _ => (path, "".as_ref()),
        };
        Location { folder: self.number_of(folder), name }
    }

    /// The resolved path of `location`.
    pub fn path(&self, location: &Location) -> PathBuf {
        self.folders[location.folder].join(location.name)
    }

    fn number_of(&mut self, folder: &Path) -> usize {
        if let Some(&number) = self.numbers.get(folder.as_os_str()) {
            return number;
        }
        let resolved = match fs::canonicalize(Path::new(".").join(folder)) {
            Ok(resolved) => resolved,
            Err(_) if folder.file_name().is_none() => folder.into(),
            Err(_) => {
                let location = self.of(folder);
                self.path(&location)
            }
        };
        let number = *self.numbers.entry(resolved.clone().into()).or_insert(self.folders.len());
        if number == self.folders.len() {
            self.folders.push(resolved);
        }
        self.numbers.insert(folder.into(), number);
        number
    }
}
