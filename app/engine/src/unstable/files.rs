//! Writing files whole or not at all, and never over a key.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use zeroize::Zeroizing;

use super::drafts::Draft;
pub use super::drafts::exit_without_drafts;
use crate::Error;
use crate::keys::decode::{MAX_KEY_FILE_BYTES, may_be_key};

/// Why some output is not whole.
pub enum Unwritten {
    /// It could not be made.
    Failed(Error),
    /// It could not be written.
    Writing(io::Error),
}

impl From<Error> for Unwritten {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<io::Error> for Unwritten {
    fn from(cause: io::Error) -> Self {
        Self::Writing(cause)
    }
}

/// A file being written, which takes its place only on [`finish`](Self::finish).
pub struct Output {
    path: PathBuf,
    sink: Sink,
}

enum Sink {
    /// Beside the file that it is to become, which is where any link leads.
    Draft(Draft, PathBuf),
    /// A pipe or a device, which cannot be replaced.
    Direct(File),
}

impl Output {
    /// Starts on `path`, unless a key is there. Only its owner will be able to read it.
    pub fn create_private(path: &Path) -> Result<Self, Error> {
        Self::create(path, OWNER_ONLY)
    }

    fn create(path: &Path, mode: u32) -> Result<Self, Error> {
        let draft = |target: PathBuf| Ok(Sink::Draft(draft_beside(&target, mode)?, target));
        let sink = match fs::metadata(path) {
            Ok(existing) if !existing.is_file() => File::options().write(true).open(path).map(Sink::Direct),
            Ok(_) => refuse_key(path).and_then(|()| fs::canonicalize(path)).and_then(draft),
            Err(_) => draft(path.to_owned()),
        };
        Ok(Self { path: path.to_owned(), sink: sink.map_err(|cause| Error::writing(path, cause))? })
    }

    /// Fails if it is a file whose disk is known to have no room for so many `bytes`.
    pub fn check_room(&self, bytes: u128) -> Result<(), Error> {
        let Sink::Draft(draft, _) = &self.sink else { return Ok(()) };
        match fs4::available_space(draft.file.path()) {
            Ok(free) if bytes > free.into() => Err(Error::writing(
                &self.path,
                format_args!("it needs {bytes} bytes, and its disk has {free} free"),
            )),
            _ => Ok(()),
        }
    }

    /// Puts the file in its place, unless a key has appeared there meanwhile.
    pub fn finish(self) -> Result<(), Error> {
        let Sink::Draft(draft, target) = self.sink else { return Ok(()) };
        let placed = draft.file.persist_noclobber(&target).or_else(|taken| {
            refuse_key(&target)?;
            taken.file.persist(&target).map_err(|failure| failure.error)
        });
        placed.map(drop).map_err(|cause| Error::writing(&self.path, cause))
    }

    fn file(&mut self) -> &mut File {
        match &mut self.sink {
            Sink::Draft(draft, _) => draft.file.as_file_mut(),
            Sink::Direct(file) => file,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file().flush()
    }
}

/// Writes `bytes` as the whole of `path`.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let mut output = Output::create(path, ANYONE)?;
    output.write_all(bytes).map_err(|cause| Error::writing(path, cause))?;
    output.finish()
}

/// Empties `path`, unless a key is there, for lines that are worth having even if no more follow.
pub fn create_log(path: &Path) -> Result<File, Error> {
    let refusal = if path.is_file() { refuse_key(path) } else { Ok(()) };
    refusal.and_then(|()| File::create(path)).map_err(|cause| Error::writing(path, cause))
}

/// Opens a file to read and to write in place. If it is new, only its owner can.
pub fn open_private_log(path: &Path) -> io::Result<File> {
    with_mode(OWNER_ONLY).read(true).create(true).open(path)
}

/// Keeps so many `bytes` of `file`, and goes to its new end.
pub fn cut(file: &mut File, bytes: u64) -> io::Result<()> {
    file.set_len(bytes)?;
    file.seek(SeekFrom::End(0)).map(drop)
}

/// The start of the file at `path`: all of it, or `limit` bytes and one more to show that there are more.
pub fn read_up_to(path: &Path, limit: usize) -> Result<Vec<u8>, Error> {
    read_start(path, limit).map_err(|cause| Error::reading(path, cause))
}

fn read_start(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit as u64) as usize + 1);
    file.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Where the public key of the private key at `path` is kept.
pub fn public_key_path(path: &Path) -> PathBuf {
    path.with_added_extension("pub")
}

/// The first of the two names of a key at `path` that something has already.
pub(crate) fn taken_by_key_pair(path: &Path) -> Option<PathBuf> {
    [path.into(), public_key_path(path)].into_iter().find(|own| own.symlink_metadata().is_ok())
}

/// Fails as [`create_key_pair`] is bound to, before hours are spent on the key.
pub(crate) fn check_key_pair_can_be_created(path: &Path) -> Result<(), Error> {
    match taken_by_key_pair(path) {
        Some(taken) => Err(Error::writing(&taken, REPLACES_NO_FILE)),
        None => draft_beside(path, OWNER_ONLY).map(drop).map_err(|cause| Error::writing(path, cause)),
    }
}

const REPLACES_NO_FILE: &str = "it exists, and a new key replaces no file";

/// Writes both files of a new key and syncs them, or writes neither. Neither may exist yet.
pub(crate) fn create_key_pair(path: &Path, private: &[u8], public: &[u8]) -> Result<(), Error> {
    let create = |path: &Path, mode, contents| {
        let created = draft_beside(path, mode).and_then(|mut draft| {
            draft.file.write_all(contents)?;
            draft.file.as_file().sync_all()?;
            draft.file.persist_noclobber(path).map_err(|failure| failure.error)
        });
        created.map(drop).map_err(|cause| match cause.kind() {
            io::ErrorKind::AlreadyExists => Error::writing(path, REPLACES_NO_FILE),
            _ => Error::writing(path, cause),
        })
    };
    create(path, OWNER_ONLY, private)?;
    create(&public_key_path(path), ANYONE, public).inspect_err(|_| _ = fs::remove_file(path))?;
    // Not every platform or file system can sync a folder, and the key is written either way.
    _ = File::open(folder_of(path)).and_then(|folder| folder.sync_all());
    Ok(())
}

/// Less the user's umask.
const ANYONE: u32 = 0o666;
const OWNER_ONLY: u32 = 0o600;

fn draft_beside(path: &Path, mode: u32) -> io::Result<Draft> {
    Draft::create(folder_of(path), with_mode(mode).create_new(true))
}

fn with_mode(#[cfg_attr(not(unix), expect(unused))] mode: u32) -> OpenOptions {
    let mut options = File::options();
    options.write(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    options
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn refuse_key(path: &Path) -> io::Result<()> {
    match read_start(path, MAX_KEY_FILE_BYTES).map(Zeroizing::new) {
        Ok(contents) if may_be_key(&contents) => {
            Err(io::Error::other("it holds a key, and no output replaces one"))
        }
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause),
        _ => Ok(()),
    }
}
