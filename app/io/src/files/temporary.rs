//! Temporary files and folders, which must not outlive the process.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard};

use tempfile::{NamedTempFile, TempDir};

use super::private::create_new;

const PREFIX: &str = ".hashgrove-";

/// Held shared by steps that an interrupt must not split, and exclusively by the interrupt.
static INTERRUPTS: RwLock<()> = RwLock::new(());

/// While this is held, [`remove_all`] waits. A thread must not hold two.
pub(super) struct Uninterrupted(#[expect(dead_code, reason = "it is a guard")] RwLockReadGuard<'static, ()>);

impl Uninterrupted {
    pub fn begin() -> Self {
        Self(INTERRUPTS.read().unwrap_or_else(PoisonError::into_inner))
    }
}

fn registry() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    static REGISTRY: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Deletes every temporary file and folder, and blocks any thread that would make another. The process must end next.
#[cfg(feature = "signals")]
pub fn remove_all() {
    std::mem::forget(INTERRUPTS.write());
    for path in registry().iter() {
        _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
    }
}

/// A path's place in the registry.
struct Registered(PathBuf);

impl Registered {
    fn new(path: &Path, _: &Uninterrupted) -> Self {
        registry().insert(path.into());
        Self(path.into())
    }
}

impl Drop for Registered {
    fn drop(&mut self) {
        registry().remove(&self.0);
    }
}

/// A folder in the system's temporary one.
pub struct TemporaryFolder {
    folder: TempDir,
    _registered: Registered,
}

impl TemporaryFolder {
    /// A new, empty one, which only its owner can enter.
    pub fn create() -> io::Result<Self> {
        let uninterrupted = Uninterrupted::begin();
        #[cfg_attr(not(unix), expect(unused_mut))]
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.tempdir()?;
        Ok(Self { _registered: Registered::new(folder.path(), &uninterrupted), folder })
    }

    /// The folder's path.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// A hidden file in the folder where it is to get its real name.
pub(super) struct TemporaryFile {
    named: NamedTempFile,
    _registered: Registered,
}

impl TemporaryFile {
    pub fn create(folder: &Path, is_private: bool) -> io::Result<Self> {
        let uninterrupted = Uninterrupted::begin();
        let named =
            tempfile::Builder::new().prefix(PREFIX).make_in(folder, |path| create_new(path, is_private))?;
        Ok(Self { _registered: Registered::new(named.path(), &uninterrupted), named })
    }

    /// Gives a hidden name to a file from [`create_unnamed`]. Without hard links or `/proc`, that takes a copy.
    pub fn from_unnamed(folder: &Path, mut unnamed: File, is_private: bool) -> io::Result<Self> {
        let uninterrupted = Uninterrupted::begin();
        if let Ok(name) = tempfile::Builder::new().prefix(PREFIX).make_in(folder, |path| link(&unnamed, path))
        {
            let _registered = Registered::new(name.path(), &uninterrupted);
            return Ok(Self {
                named: NamedTempFile::from_parts(unnamed, name.into_temp_path()),
                _registered,
            });
        }
        drop(uninterrupted);
        let copy = Self::create(folder, is_private)?;
        unnamed.rewind()?;
        io::copy(&mut unnamed, &mut copy.file()).map(|_| copy)
    }

    pub fn file(&self) -> &File {
        self.named.as_file()
    }

    /// Renames it to `target`, over whatever is there.
    pub fn replace(self, target: &Path, _: &Uninterrupted) -> io::Result<File> {
        // The file that is replaced is freed when this closes, and not while the rename has its folder locked.
        #[cfg(target_os = "linux")]
        let _replaced =
            rustix::fs::open(target, rustix::fs::OFlags::PATH | rustix::fs::OFlags::CLOEXEC, 0.into());
        Ok(self.named.persist(target)?)
    }

    /// Renames it to `target`. If a file is there, `check_existing` says whether it may be replaced.
    pub fn rename(
        self,
        target: &Path,
        check_existing: impl FnOnce() -> io::Result<()>,
        _: &Uninterrupted,
    ) -> io::Result<File> {
        let named = match self.named.persist_noclobber(target) {
            Ok(file) => return Ok(file),
            Err(failure) => failure.file,
        };
        // Either the name is taken, or the file system has neither `RENAME_NOREPLACE` nor hard links. Creating an
        // empty file tells which, and reserves the name.
        let is_reserved = match create_new(target, true) {
            Ok(_) => true,
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => check_existing().map(|()| false)?,
            Err(cause) => return Err(cause),
        };
        named.persist(target).map_err(|failure| {
            if is_reserved {
                _ = fs::remove_file(target);
            }
            failure.error
        })
    }
}

/// A file in `folder` that has no name yet, so that not even a kill or a crash leaves it behind.
#[cfg(target_os = "linux")]
pub(super) fn create_unnamed(folder: &Path, is_private: bool) -> io::Result<File> {
    let mut options = if is_private { super::private::owner_only() } else { File::options() };
    std::os::unix::fs::OpenOptionsExt::custom_flags(options.read(true).write(true), libc::O_TMPFILE)
        .open(folder)
}

/// Gives a file from [`create_unnamed`] a name that nothing has yet.
#[cfg(target_os = "linux")]
pub(super) fn link(unnamed: &File, path: &Path) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD, linkat};
    let descriptor = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(unnamed));
    Ok(linkat(CWD, descriptor, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(not(target_os = "linux"))]
pub(super) fn create_unnamed(_: &Path, _: bool) -> io::Result<File> {
    Err(ErrorKind::Unsupported.into())
}

#[cfg(not(target_os = "linux"))]
pub(super) fn link(_: &File, _: &Path) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}
