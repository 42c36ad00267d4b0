//! A field that holds bytes: given in its line, or in a file that it names.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use hashgrove::{Engine, Error, Message};
use hashgrove_core::Wiped;
use hashgrove_core::job::Executor;
use hashgrove_io::{Secret, files, input_error, signature_format};
use hashgrove_runtime::groups::run_good;

use crate::fields::in_field;

/// Above any seed, context, key or signature.
const MAX_FIELD_FILE_BYTES: usize = 64 << 10;

pub enum Bytes {
    Given(Wiped),
    File(PathBuf),
}

impl Bytes {
    pub fn file(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    pub fn given(&self) -> Option<&[u8]> {
        if let Self::Given(bytes) = self { Some(bytes) } else { None }
    }

    pub fn as_message(&self) -> Message<'_> {
        match self {
            Self::Given(bytes) => Message::from(&**bytes),
            Self::File(path) => Message::file(path),
        }
    }
}

pub fn load(name: &str, bytes: Bytes) -> Result<Wiped, Error> {
    let is_secret = matches!(name, "seed" | "copath" | "private_key");
    let loaded = match bytes {
        Bytes::Given(bytes) => Ok(bytes),
        Bytes::File(path) => match path.metadata() {
            Err(cause) if is_secret => Err(Secret::Seed.unreadable(&path, cause)),
            _ => files::read_up_to(&path, MAX_FIELD_FILE_BYTES).map(Wiped::from),
        },
    };
    match loaded.map_err(in_field(name))? {
        bytes if bytes.len() > MAX_FIELD_FILE_BYTES => {
            Err(in_field(name)(input_error("it is over 64 KiB, far too long")))
        }
        bytes => Ok(bytes),
    }
}

pub fn load_optional(name: &str, bytes: Option<Bytes>) -> Result<Option<Wiped>, Error> {
    bytes.map(|bytes| load(name, bytes)).transpose()
}

/// Has `verify` judge each of `jobs` with its signature, which `signature_of` gives with the most bytes that it can have.
/// Those in files are read on all threads.
pub fn verify_each<J: Sync>(
    engine: &Engine,
    jobs: &[J],
    signature_of: impl Fn(&J) -> (&Bytes, usize) + Sync,
    verify: impl FnMut(&[(&J, &[u8])]) -> Vec<Result<(), Error>>,
) -> Vec<Result<(), Error>> {
    let read = engine.runtime().workers().map_short(jobs.len(), 16, |at| match signature_of(&jobs[at]) {
        (Bytes::Given(bytes), _) => Ok(Cow::Borrowed(&**bytes)),
        (Bytes::File(path), longest) => read_signature(path, longest).map(Cow::Owned),
    });
    let signed =
        jobs.iter().zip(&read).map(|(job, signature)| Ok((job, signature.as_deref().map_err(Error::clone)?)));
    run_good(signed.collect(), verify)
}

/// The signature in the file at `path`. One over `longest` is invalid, not an error, and its start is enough to show that.
fn read_signature(path: &Path, longest: usize) -> Result<Vec<u8>, Error> {
    files::read_up_to(path, signature_format::max_file_bytes(longest))
        .and_then(|contents| signature_format::decode(contents, longest))
        .map_err(in_field("signature"))
}
