//! Everything below a folder.

use std::collections::HashMap;
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use hashgrove::Error;
use hashgrove_io::{input_error, shown};
use walkdir::{DirEntry, WalkDir};

/// A few links to folders can lead to one of them in billions of ways.
const MAX_VISITS: usize = 1000;

/// Whether an input can be read.
pub enum State {
    Readable,
    /// A pipe, a device or a broken link, in a folder.
    NoFile(Error),
    /// Nothing can be said of it, or of anything below it.
    Unreadable(Error),
    /// A manifest lists the file, and it is not there.
    Missing,
}

/// Each entry that is not a folder, in name order. Links are followed, as `sha256sum` follows them.
/// `on_found` hears now and then how many there are so far.
pub fn walk(folder: &Path, on_found: impl Fn(usize)) -> Result<Vec<(PathBuf, State)>, Error> {
    let (mut found, mut visits) = (Vec::new(), HashMap::<_, usize>::new());
    let unreadable =
        |path: &Path, cause: &dyn Display| input_error(format!("cannot read {}: {cause}", shown(path)));
    // Neighbours' paths differ only in their names, which take longer to find than the whole paths take to compare.
    let by_name = |a: &DirEntry, b: &DirEntry| a.path().as_os_str().cmp(b.path().as_os_str());
    for entry in WalkDir::new(folder).follow_links(true).sort_by(by_name) {
        if found.len().is_power_of_two() {
            on_found(found.len());
        }
        found.push(match entry {
            Ok(entry) if entry.file_type().is_dir() => {
                let count = visits.entry(fs::canonicalize(entry.path()).ok()).or_default();
                *count += 1;
                if *count > MAX_VISITS {
                    return Err(unreadable(entry.path(), &"links lead to this folder in over 1,000 ways"));
                }
                continue;
            }
            Ok(entry) if entry.file_type().is_file() => (entry.into_path(), State::Readable),
            // Reading a pipe or a device that nobody named could take for ever.
            Ok(entry) => {
                let error =
                    unreadable(entry.path(), &"it is not a regular file; name it by itself to read it");
                (entry.into_path(), State::NoFile(error))
            }
            Err(error) => {
                let path = error.path().unwrap_or(folder);
                let state = match error.io_error() {
                    None => State::NoFile(unreadable(path, &"it is a link to a folder that holds it")),
                    Some(cause) if path.is_symlink() && !path.exists() => {
                        State::NoFile(unreadable(path, cause))
                    }
                    Some(cause) => State::Unreadable(unreadable(path, cause)),
                };
                (path.into(), state)
            }
        });
    }
    Ok(found)
}
