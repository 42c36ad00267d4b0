//! The source of a backend's kernels, as it is embedded in the program.

use include_dir::{Dir, DirEntry};

/// The path and text of each file in `folder` and below it, by path.
pub fn source_files(folder: &Dir<'static>) -> Vec<(&'static str, &'static str)> {
    let mut files = Vec::new();
    for entry in folder.entries() {
        match entry {
            DirEntry::Dir(below) => files.extend(source_files(below)),
            DirEntry::File(file) => files.extend(file.path().to_str().zip(file.contents_utf8())),
        }
    }
    files.sort_unstable();
    files
}
