//! An open key file, and the lock under which its state is read and replaced.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::ops::Range;
use std::path::{Path, PathBuf};

use hashgrove_io::key_format::MAX_KEY_FILE_BYTES;
use hashgrove_io::{About, Secret, error_of_kind, files, read_error, write_error};
use same_file::Handle;
use zeroize::Zeroizing;

use super::file::Header;
use super::ledger::{Account, left_by_ledger};
use super::part::Part;
use super::state::Stored;
use super::{StatefulScheme, StatefulVerifyingKey};
use crate::{Engine, Error, ErrorKind, cache_file};

/// A private key of LMS, HSS, XMSS or XMSS^MT: a handle on the file that holds it and its state.
///
/// Two signatures under one index give the key away. So there is no way to clone a key, to export it or to have one
/// without a file, and [`Engine::sign_stateful`](crate::Engine::sign_stateful) saves the state itself. Any number of
/// handles and processes may share one file. A ledger in the [engine's home](crate::EngineBuilder::home) keeps copies
/// and restored backups on one machine from reusing an index. For a second machine, use
/// [`Engine::split_stateful_key`](crate::Engine::split_stateful_key).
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
    /// The key file's path with its links followed, when it was opened.
    target: PathBuf,
    pub(super) cache_path: PathBuf,
    pub(super) header: Header,
}

/// What the file of a stateful private key says, to one who is not going to sign.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KeySummary {
    /// The key's scheme.
    pub scheme: StatefulScheme,
    /// The public key that verifies its signatures.
    pub public: StatefulVerifyingKey,
    account: Account,
    part: Part,
    next: u64,
}

impl KeySummary {
    pub(crate) fn decode(contents: &[u8]) -> Result<Self, Error> {
        let header = Header::decode(contents)?;
        let (next, part) = (Stored::find(&header, contents)?.state.next, Part::find(&header, contents)?);
        Ok(Self {
            scheme: StatefulScheme(header.key.scheme),
            public: StatefulVerifyingKey(header.public),
            account: Account::of(&header.key),
            part,
            next,
        })
    }

    /// The indices that its file may use, of which some may have been.
    pub fn indices(&self) -> Range<u64> {
        self.part.id.first..self.part.end
    }

    /// How many more signatures it can make with `engine`, by its file and by the ledger.
    pub fn signatures_left(&self, engine: &Engine) -> Result<u64, Error> {
        left_by_ledger(engine.ledger_folder(), self.account, self.part, self.next)
    }
}

impl StatefulKey {
    /// Opens a key file, which must be writable.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if !fs::metadata(path).map_err(|cause| Secret::Key.unreadable(path, cause))?.is_file() {
            return Err(write_error(path, "a stateful key must be a regular file, to keep its state in"));
        }
        let file = File::options().read(true).write(true).open(path).map_err(|cause| unsaved(path, cause))?;
        let contents = Locked::read(&file, path)?.1;
        let header = KeySummary::decode(&contents).and_then(|_| Header::decode(&contents));
        let header = header.map_err(|error| error.about(path.display()))?;
        let target = fs::canonicalize(path).map_err(|cause| read_error(path, cause))?;
        Ok(Self { file, path: path.into(), cache_path: cache_file::path_of(&target), target, header })
    }

    /// The key's scheme.
    pub fn scheme(&self) -> StatefulScheme {
        StatefulScheme(self.header.key.scheme)
    }

    /// The public key that verifies this key's signatures.
    pub fn verifying_key(&self) -> StatefulVerifyingKey {
        StatefulVerifyingKey(self.header.public)
    }

    /// The files that change when it signs: the key's own, and its cache.
    pub fn files(&self) -> [&Path; 2] {
        [&self.path, &self.cache_path]
    }

    /// How many more it can make, as the file says now. [`Engine::signatures_left`](crate::Engine::signatures_left)
    /// also knows what its copies have used.
    pub fn signatures_left(&mut self) -> Result<u64, Error> {
        let (_locked, stored, part) = self.lock()?;
        left_by_ledger(None, Account::of(&self.header.key), part, stored.state.next)
    }

    /// Waits for any other signer with this file, and reads what it left.
    pub(super) fn lock(&self) -> Result<(Locked<'_>, Stored, Part), Error> {
        let (locked, contents) = Locked::read(&self.file, &self.path)?;
        // A move to another disk leaves this handle with a copy that nobody else can see. A link count of 0 would show
        // that, but NFS, SMB and Windows do not give one.
        let own = self.file.try_clone().and_then(Handle::from_file);
        let at_path = files::open_regular(&self.target).and_then(Handle::from_file);
        if !matches!((own, at_path), (Ok(own), Ok(at_path)) if own == at_path) {
            let cause = "it has been moved, deleted or replaced since it was opened";
            return Err(read_error(&self.path, io::Error::other(cause)));
        }
        let read = Stored::find(&self.header, &contents)
            .and_then(|stored| Ok((stored, Part::find(&self.header, &contents)?)));
        let (stored, part) = read.map_err(|error| self.about(error))?;
        Ok((locked, stored, part))
    }

    pub(super) fn unsaved(&self, cause: io::Error) -> Error {
        unsaved(&self.path, cause)
    }

    /// The error for signing once every index has been used.
    pub(super) fn exhausted(&self) -> Error {
        let cause = "the key is exhausted: all of its indices have been used; make a new key";
        self.about(error_of_kind(ErrorKind::KeySpent, cause))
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

/// The lock is on the file itself, so it holds whichever name was opened, and ends with the process.
pub(super) struct Locked<'a>(&'a File);

impl<'a> Locked<'a> {
    /// Waits for the lock, and gives the file's contents. Nothing is read before, since Windows's locks are mandatory.
    fn read(file: &'a File, path: &Path) -> Result<(Self, Zeroizing<Vec<u8>>), Error> {
        file.lock().map_err(|cause| unsaved(path, cause))?;
        let locked = Self(file);
        let read = |mut file: &File| {
            let mut contents =
                Zeroizing::new(vec![0; file.metadata()?.len().min(MAX_KEY_FILE_BYTES as u64) as usize]);
            file.rewind()?;
            file.read_exact(&mut contents).map(|()| contents)
        };
        Ok((locked, read(file).map_err(|cause| read_error(path, cause))?))
    }

    pub fn file(&self) -> &'a File {
        self.0
    }
}

impl Drop for Locked<'_> {
    fn drop(&mut self) {
        // If that fails, others wait until the file is closed.
        _ = self.0.unlock();
    }
}

fn unsaved(path: &Path, cause: io::Error) -> Error {
    write_error(path, format_args!("{cause}; a stateful key signs nothing unless its state can be saved"))
}
