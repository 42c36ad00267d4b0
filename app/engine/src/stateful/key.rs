//! An open key file, and the lock under which its state is read and replaced.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use zeroize::Zeroizing;

use super::file::Header;
use super::state::{State, Stored};
use super::{StatefulScheme, StatefulVerifyingKey};
use crate::keys::decode::MAX_KEY_FILE_BYTES;
use crate::{Error, ErrorKind};

/// A private key of LMS, HSS, XMSS or XMSS^MT: a handle on the file that holds it and its state.
///
/// Two signatures under one index give the key away. So there is no way to clone a key, to export it or to have one
/// without a file, and [`Engine::sign_stateful`](crate::Engine::sign_stateful) saves the state itself. Any number of
/// handles and processes may share one file. Nothing can protect a file that is copied, or restored from a backup.
///
/// ```
/// use hashgrove::{Engine, StatefulKey, StatefulKeyRequest, StatefulVerifyRequest};
///
/// let (engine, folder) = (Engine::new()?, tempfile::tempdir()?);
/// let path = folder.path().join("firmware.key");
/// engine.create_stateful_key(StatefulKeyRequest::new("lms-sha256-m32-h5-w8".parse()?, &path))?;
///
/// let mut key = StatefulKey::open(&path)?;
/// let signed = engine.sign_stateful(&mut key, &["version 1".into()]).remove(0)?;
/// assert_eq!((signed.index, key.signatures_left()?), (0, 31));
///
/// let public = key.verifying_key();
/// engine.verify_stateful(&[StatefulVerifyRequest::new(&public, "version 1", &signed.signature)]).remove(0)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// ```compile_fail
/// fn copy(key: &hashgrove::StatefulKey) -> hashgrove::StatefulKey {
///     key.clone()
/// }
/// ```
pub struct StatefulKey {
    file: File,
    path: PathBuf,
    pub(super) cache_path: PathBuf,
    pub(super) header: Header,
    /// Indices below this are passed over.
    pub(crate) floor: u64,
    /// A benchmark's, whose end is no news.
    pub(crate) is_scratch: bool,
}

/// What a key file says, to one who is not going to sign.
#[derive(Clone, Debug)]
pub struct KeySummary {
    /// Its scheme.
    pub scheme: StatefulScheme,
    /// Its public key.
    pub public: StatefulVerifyingKey,
    /// When it was read.
    pub signatures_left: u64,
}

impl KeySummary {
    pub(crate) fn decode(contents: &[u8]) -> Result<Self, Error> {
        let header = Header::decode(contents)?;
        let (scheme, next) = (StatefulScheme(header.key.scheme), Stored::find(&header, contents)?.state.next);
        let signatures_left = scheme.capacity().saturating_sub(next);
        Ok(Self { scheme, public: StatefulVerifyingKey(header.public), signatures_left })
    }
}

impl StatefulKey {
    /// Opens a key file, which must be writable.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if !fs::metadata(path).map_err(|cause| Error::reading(path, cause))?.is_file() {
            return Err(Error::writing(path, "a stateful key must be a regular file, to keep its state in"));
        }
        let file = File::options().read(true).write(true).open(path).map_err(|cause| unsaved(path, cause))?;
        let contents = Locked::new(&file, path)?.contents()?;
        let header = Header::decode(&contents).and_then(|own| Stored::find(&own, &contents).map(|_| own));
        let header = header.map_err(|error| error.about(path.display()))?;
        let target = fs::canonicalize(path).map_err(|cause| Error::reading(path, cause))?;
        Ok(Self {
            file,
            path: path.into(),
            cache_path: target.with_added_extension("cache"),
            header,
            floor: 0,
            is_scratch: false,
        })
    }

    /// Its scheme.
    pub fn scheme(&self) -> StatefulScheme {
        StatefulScheme(self.header.key.scheme)
    }

    /// Its public key.
    pub fn verifying_key(&self) -> StatefulVerifyingKey {
        StatefulVerifyingKey(self.header.public)
    }

    /// The files that change when it signs.
    pub(crate) fn files(&self) -> [&Path; 2] {
        [&self.path, &self.cache_path]
    }

    /// How many more it can make, as the file says now.
    pub fn signatures_left(&mut self) -> Result<u64, Error> {
        Ok(self.scheme().capacity().saturating_sub(self.hold()?.stored.state.next))
    }

    /// Waits for any other signer, and reads the state that it left.
    pub(super) fn hold(&self) -> Result<Held<'_>, Error> {
        let locked = Locked::new(&self.file, &self.path)?;
        let stored = Stored::find(&self.header, &locked.contents()?);
        Ok(Held { locked, header: &self.header, stored: stored.map_err(|error| self.about(error))? })
    }

    /// The error for signing once every index has been used.
    pub(crate) fn exhausted(&self) -> Error {
        let capacity = self.scheme().capacity();
        let cause = format!("the key is spent: all {capacity} of its indices have been used; make a new key");
        self.about(Error::new(ErrorKind::KeySpent, cause))
    }

    pub(super) fn about(&self, error: Error) -> Error {
        error.about(self.path.display())
    }
}

impl fmt::Debug for StatefulKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("StatefulKey")
            .field("path", &self.path)
            .field("scheme", &self.scheme())
            .finish_non_exhaustive()
    }
}

/// A key's state, which nobody else can read or replace for now.
pub(super) struct Held<'a> {
    locked: Locked<'a>,
    header: &'a Header,
    stored: Stored,
}

impl<'a> Held<'a> {
    pub fn state(&self) -> &State {
        &self.stored.state
    }

    /// In place, because a rename would leave a hard link or a waiting signer with the old state. The lock lasts
    /// for as long as the result is kept.
    pub fn replace(self, state: &State) -> Result<impl Sized + use<'a>, Error> {
        let Locked { file, path } = self.locked;
        self.stored.replace(self.header, state, file).map_err(|cause| unsaved(path, cause))?;
        Ok(self.locked)
    }
}

/// The lock is on the file itself, so it holds whichever name was opened, and ends with the process.
struct Locked<'a> {
    file: &'a File,
    path: &'a Path,
}

impl<'a> Locked<'a> {
    fn new(file: &'a File, path: &'a Path) -> Result<Self, Error> {
        file.lock().map_err(|cause| {
            Error::input(format!("cannot lock {}, so it cannot sign safely: {cause}", path.display()))
        })?;
        Ok(Self { file, path })
    }

    fn contents(&self) -> Result<Zeroizing<Vec<u8>>, Error> {
        let read = |mut file: &File| {
            let about = file.metadata()?;
            // Moving a file to another disk deletes it, and leaves a copy that would use the same indices.
            #[cfg(unix)]
            if std::os::unix::fs::MetadataExt::nlink(&about) == 0 {
                return Err(io::Error::other("it has been deleted or replaced since it was opened"));
            }
            let mut contents = Zeroizing::new(vec![0; about.len().min(MAX_KEY_FILE_BYTES as u64) as usize]);
            file.rewind()?;
            file.read_exact(&mut contents).map(|()| contents)
        };
        read(self.file).map_err(|cause| Error::reading(self.path, cause))
    }
}

impl Drop for Locked<'_> {
    fn drop(&mut self) {
        // If that fails, others wait until the file is closed.
        _ = self.file.unlock();
    }
}

fn unsaved(path: &Path, cause: io::Error) -> Error {
    Error::writing(path, format_args!("{cause}; a stateful key signs nothing unless its state can be saved"))
}
