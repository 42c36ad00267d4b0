//! What an output may replace.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::SystemTime;

use super::identity::{FileSet, standard_stream_at};
use super::read::{NOT_REGULAR, open_regular, read_regular};
use super::secrets::{Evidence, secret_in};

/// How to recognise hashgrove's own file at a path that it derived.
#[derive(Clone, Copy)]
pub enum Ours {
    /// A file that starts with this header.
    Header(&'static [u8]),
    /// A file of this length: that of a signature under the key in use.
    SignatureLength(usize),
    /// Any file there counts: the user gave `--force`, or the folder is hashgrove's own.
    Any,
}

impl Ours {
    /// Whether the regular file at `path` is one. An empty file is, since a loss of power leaves those.
    pub fn matches(self, path: &Path) -> io::Result<bool> {
        Ok(match (self, fs::metadata(path)?.len()) {
            (Self::Any, _) | (_, 0) => true,
            (Self::SignatureLength(expected), length) => length == expected as u64,
            (Self::Header(header), _) => {
                let start = read_regular(path, header.len())?;
                start.starts_with(header) || header.starts_with(&start)
            }
        })
    }
}

#[derive(Clone, Copy)]
pub(super) enum Replaces {
    /// The path is a new key's.
    Nothing,
    /// hashgrove derived the path.
    Ours(Ours),
    /// The user named the path.
    AnyButSecrets,
    /// The new file keeps all that matters of the one that is there, secrets included.
    EarlierVersion,
}

/// A file that may be replaced, for as long as it stays as it was.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Approved {
    bytes: u64,
    modified: Option<SystemTime>,
}

pub(super) const IS_LINK: &str = "it is a link, and no output is written through one";
const REPLACES_NO_FILE: &str = "it exists, and a new key replaces no file";

impl Replaces {
    /// Fails if what is at `target` must stay. A file that was approved `earlier` is not read again.
    pub fn check(
        self,
        target: &Path,
        inputs: &FileSet,
        earlier: Option<Approved>,
    ) -> io::Result<Option<Approved>> {
        let refuse = |cause: &str| Err(io::Error::other(cause));
        let existing = match fs::symlink_metadata(target) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            existing => existing?,
        };
        let approved = Some(Approved { bytes: existing.len(), modified: existing.modified().ok() });
        let evidence = match self {
            Self::Nothing => return refuse(REPLACES_NO_FILE),
            _ if existing.is_symlink() => return refuse(IS_LINK),
            _ if !existing.is_file() => return refuse(NOT_REGULAR),
            _ if approved == earlier => return Ok(approved),
            Self::EarlierVersion if earlier.is_some() => return refuse("it has changed meanwhile"),
            Self::EarlierVersion => return check_is_not_in_use(target, inputs).map(|()| approved),
            // An Ed25519 signature has the length of a raw key, and `--force` must replace one.
            Self::Ours(_) => Evidence::Format,
            Self::AnyButSecrets => Evidence::FormatOrLength,
        };
        if let Some(secret) = secret_in(&open_regular(target)?, evidence)? {
            return refuse(&format!("it holds {secret}, and no output replaces one"));
        }
        check_is_not_in_use(target, inputs)?;
        match self {
            Self::Ours(ours) if !ours.matches(target)? => {
                Err(io::Error::new(ErrorKind::AlreadyExists, ours.refusal()))
            }
            _ => Ok(approved),
        }
    }
}

impl Ours {
    fn refusal(self) -> &'static str {
        match self {
            Self::SignatureLength(_) => {
                "it is not a signature of this key's scheme; move it, or replace it with --force"
            }
            _ => "it is not hashgrove's, and is in the way; move it",
        }
    }
}

/// Fails if this run reads the regular file at `target`, or has a standard stream there.
pub(super) fn check_is_not_in_use(target: &Path, inputs: &FileSet) -> io::Result<()> {
    if inputs.contains(target) {
        return Err(io::Error::other(IS_INPUT));
    }
    match standard_stream_at(target) {
        Some(stream) => Err(io::Error::other(format!("it is this run's {stream}; choose another name"))),
        None => Ok(()),
    }
}

pub(super) const IS_INPUT: &str = "this run reads it, and no output replaces an input; choose another name";
