//! The paths on a command line.

mod location;
mod selection;
mod walk;

use std::path::Path;

use hashgrove_io::files::{self, FileSet};

pub use self::selection::{Folder, Input, Selection, Signatures};
pub use self::walk::State;

/// Whether `path` stands for standard input or output.
pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// An input's `path`, unless it stands for standard input.
pub fn unless_dash(path: &Path) -> Option<&Path> {
    (!is_dash(path)).then_some(path)
}

/// An output's `path`, unless it stands for standard output.
pub fn unless_stdout(path: &Path) -> Option<&Path> {
    (!files::is_stdout(path)).then_some(path)
}

/// The files that a command reads, for its outputs to keep clear of.
pub fn file_set<'a>(paths: impl IntoIterator<Item = &'a std::path::PathBuf>) -> FileSet {
    paths.into_iter().filter(|path| !is_dash(path)).collect()
}
