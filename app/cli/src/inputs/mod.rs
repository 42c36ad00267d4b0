//! The paths on a command line.

mod location;
mod selection;
mod walk;

use std::path::{Path, PathBuf};

use hashgrove::Error;
use hashgrove_io::files::{self, FileSet};
use hashgrove_io::input_error;

pub use self::selection::{Folder, Input, Selection, Signatures};
pub use self::walk::State;

/// Whether `path` stands for standard input or output.
pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Fails if more than one of `paths` stands for standard input.
pub fn check_stdin_is_read_once<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<(), Error> {
    if paths.into_iter().filter(|path| is_dash(path)).count() > 1 {
        return Err(input_error("standard input can be read only once, and - is given twice"));
    }
    Ok(())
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
pub fn file_set<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> FileSet {
    paths.into_iter().filter(|path| !is_dash(path)).collect()
}
