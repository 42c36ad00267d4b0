//! The folders that outputs go in.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use super::identity::folder_of;
use super::read::open_regular_with;
use super::rule::IS_LINK;
use super::temporary::TemporaryFile;
use crate::{Error, write_error};

/// Makes `root`, which the user named, and the `relative` folder below it, which no link may lead to. Fails unless
/// files can then be created there.
pub fn create_folder_below(root: &Path, relative: &Path) -> Result<(), Error> {
    let mut folder = root.to_owned();
    fs::create_dir_all(root).map_err(|cause| write_error(root, cause))?;
    for name in relative {
        folder.push(name);
        if folder.is_symlink() {
            return Err(write_error(&folder, IS_LINK));
        }
        fs::create_dir_all(&folder).map_err(|cause| write_error(&folder, cause))?;
    }
    check_writable(&folder).map_err(|cause| write_error(&folder, cause))
}

/// Waits for the lock of the empty file at `path`, which is made with its folder if need be. Closing it unlocks it.
pub fn lock_file(path: &Path) -> Result<File, Error> {
    let lock = || {
        fs::create_dir_all(folder_of(path))?;
        if path.is_symlink() {
            return Err(io::Error::other(IS_LINK));
        }
        let file = open_regular_with(File::options().write(true).create(true), path)?;
        file.lock().map(|()| file)
    };
    lock().map_err(|cause| write_error(path, cause))
}

/// Creates a file in `folder`, since permissions alone do not show a read-only or special file system.
pub(super) fn check_writable(folder: &Path) -> io::Result<()> {
    TemporaryFile::create(folder, true).map(drop)
}

/// Fails if the disk that holds `folder` is known to have no room for so many `bytes`.
pub(super) fn check_room(folder: &Path, bytes: u128) -> io::Result<()> {
    match fs4::available_space(folder) {
        Ok(free) if bytes > free.into() => {
            Err(io::Error::other(format!("it needs {bytes} bytes, and its disk has {free} free")))
        }
        _ => Ok(()),
    }
}

/// Makes the names in `folder` outlive a loss of power.
pub(super) fn sync_folder(folder: &Path) -> io::Result<()> {
    // Windows does not open a folder as a file; NTFS journals its names.
    if cfg!(windows) {
        return Ok(());
    }
    match File::open(folder)?.sync_all() {
        // That is how a file system such as SMB says that it has no such operation.
        Err(cause) if matches!(cause.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => Ok(()),
        synced => synced,
    }
}
