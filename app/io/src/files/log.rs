//! Logs that a later run goes on with: a batch's results and its journal.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use super::folder::sync_folder;
use super::identity::folder_of;
use super::read::{NOT_REGULAR, open_regular_with};
use super::rule::{IS_LINK, check_is_not_in_use};
use super::{FileSet, Output, private};
use crate::{Error, write_error};

impl Output {
    /// Opens a log whose contents the caller checks itself, to read it and go on writing in place. If there is none,
    /// it makes a private one.
    pub fn reopen_log(path: &Path, inputs: &FileSet) -> Result<File, Error> {
        let open = || {
            let exists = match fs::symlink_metadata(path) {
                Ok(about) if about.is_file() => check_is_not_in_use(path, inputs).map(|()| true)?,
                Ok(about) if about.is_symlink() => return Err(io::Error::other(IS_LINK)),
                Ok(_) => return Err(io::Error::other(NOT_REGULAR)),
                Err(_) => false,
            };
            let file = match exists {
                true => open_regular_with(File::options().read(true).write(true), path),
                false => private::create_new(path, true),
            }?;
            sync_folder(folder_of(path)).map(|()| file)
        };
        open().map_err(|cause| write_error(path, cause))
    }
}
