//! A field that holds bytes: given in its line, or in a file that it names.

use std::path::{Path, PathBuf};

use hashgrove::{Error, Message};
use hashgrove_io::{Secret, files, input_error};
use zeroize::Zeroizing;

use crate::fields::in_field;

/// Above any seed, context, key or signature.
const MAX_FIELD_FILE_BYTES: usize = 64 << 10;

pub type Loaded = Zeroizing<Vec<u8>>;

pub enum Bytes {
    Given(Zeroizing<Vec<u8>>),
    File(PathBuf),
}

impl Bytes {
    pub fn file(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    pub fn as_message(&self) -> Message<'_> {
        match self {
            Self::Given(bytes) => Message::from(&**bytes),
            Self::File(path) => Message::file(path),
        }
    }
}

pub fn load_start(bytes: Bytes, limit: usize) -> Result<Loaded, Error> {
    match bytes {
        Bytes::Given(bytes) => Ok(bytes),
        Bytes::File(path) => files::read_up_to(&path, limit).map(Zeroizing::new),
    }
}

pub fn load(name: &str, bytes: Bytes) -> Result<Loaded, Error> {
    let is_secret = matches!(name, "seed" | "copath" | "private_key");
    if let Some((path, Err(cause))) = bytes.file().filter(|_| is_secret).map(|path| (path, path.metadata())) {
        return Err(in_field(name)(Secret::Seed.unreadable(path, cause)));
    }
    match load_start(bytes, MAX_FIELD_FILE_BYTES) {
        Ok(bytes) if bytes.len() > MAX_FIELD_FILE_BYTES => {
            Err(input_error("it is over 64 KiB, far too long"))
        }
        loaded => loaded,
    }
    .map_err(in_field(name))
}

pub fn load_optional(name: &str, bytes: Option<Bytes>) -> Result<Option<Loaded>, Error> {
    bytes.map(|bytes| load(name, bytes)).transpose()
}
