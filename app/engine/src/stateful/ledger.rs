//! The ledger: which indices each key has handed out on this machine, whatever file it was in.
//!
//! A key's own file cannot know of its copies, or that it is a restored backup. `docs/stateful.md` gives the format.

use std::collections::{BTreeMap, HashMap};
use std::fmt::{Display, Write};
use std::fs::File;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use hashgrove_core::catalogue::Entry;
use hashgrove_core::stateful::PrivateKey;
use hashgrove_io::files::{self, FileSet, Ours, Output};
use hashgrove_io::{input_error, read_error, shown};
use sha2::{Digest, Sha256};

use super::part::{Part, PartId};
use crate::Error;

const FORMAT: &str = "hashgrove ledger ";
const VERSION: &str = "1";
/// Enough for 250,000 parts.
const MAX_BYTES: usize = 16 << 20;

/// What a key goes by in the ledger.
#[derive(Clone, Copy, Debug)]
pub struct Account {
    pub name: [u8; 32],
    pub scheme: Entry,
}

/// One key's page of the ledger.
pub struct Ledger {
    account: Account,
    path: PathBuf,
    /// For each part that has been seen here, the indices that it has not handed out.
    unused: BTreeMap<PartId, Range<u64>>,
    _lock: Option<File>,
}

impl Account {
    pub fn of(key: &PrivateKey) -> Self {
        Self { name: key.lineage(), scheme: Entry::Stateful(key.scheme) }
    }
}

/// For each key, the signatures that it had left when the user was last warned.
#[derive(Default)]
pub struct LowKeyWarnings(Mutex<HashMap<[u8; 32], u64>>);

impl LowKeyWarnings {
    /// Whether to say that a key has so few `left` of its `capacity`: at a tenth, and then whenever that has halved.
    pub fn is_due(&self, account: Account, left: u64, capacity: u64) -> bool {
        let mut warned = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_due = left <= warned.get(&account.name).map_or(capacity / 10, |last| last / 2);
        if is_due {
            warned.insert(account.name, left);
        }
        is_due
    }
}

impl Ledger {
    /// The page of `account` in `folder`, to look at. If there is none, it is empty.
    pub fn read(folder: &Path, account: Account) -> Result<Self, Error> {
        let path = folder.join(hex::encode(account.name));
        let mut ledger = Self { account, path, unused: BTreeMap::new(), _lock: None };
        match files::read_regular(&ledger.path, MAX_BYTES) {
            Ok(contents) => ledger.decode(&contents)?,
            Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
            Err(cause) => return Err(unusable(folder, read_error(&ledger.path, cause))),
        }
        Ok(ledger)
    }

    /// Reads a key's page in order to change it. It waits for any copy of the key that is signing.
    pub fn lock(folder: &Path, account: Account) -> Result<Self, Error> {
        // The page itself is replaced by renaming, so it cannot hold the lock.
        let lock_path = folder.join(format!("{}.lock", hex::encode(account.name)));
        let lock = files::lock_file(&lock_path).map_err(|cause| unusable(folder, cause))?;
        Ok(Self { _lock: Some(lock), ..Self::read(folder, account)? })
    }

    /// The indices that a key file with this `part` and this `next` index may still use. Its start may be past its end.
    pub fn unused(&self, part: Part, next: u64) -> Range<u64> {
        let mut range = next.max(part.id.first)..part.end;
        for (&id, unused) in &self.unused {
            if id <= part.id {
                range.start = range.start.max(unused.start);
            }
            if id == part.id {
                range.end = range.end.min(unused.end);
            } else if id > part.id {
                range.end = range.end.min(id.first);
            }
        }
        range
    }

    pub fn record(&mut self, part: Part, next: u64) {
        self.unused.insert(part.id, next..part.end);
    }

    /// Saves it durably after `save_key`, which is called only once the ledger is known to be writable.
    pub fn save_after(&self, save_key: impl FnOnce() -> Result<(), Error>) -> Result<(), Error> {
        let unwritten = |cause| unusable(self.path.parent().expect("it is in a folder"), cause);
        let output =
            Output::derived(&*self.path, Ours::Any, &FileSet::default()).map_err(unwritten)?.durable();
        let pending = output.prepare(self.encode().as_bytes()).map_err(unwritten)?;
        save_key()?;
        pending.finish().map(drop).map_err(unwritten)
    }

    fn encode(&self) -> String {
        let mut text = format!("{FORMAT}{VERSION}\n{}\n", self.account.scheme.name());
        for (id, unused) in &self.unused {
            _ = writeln!(text, "{} {} {} {}", id.first, id.generation, unused.start, unused.end);
        }
        let checksum = self.checksum(&text);
        text + &checksum + "\n"
    }

    /// The checksum of a page. It covers the key's name too, so that another key's page cannot pass for this one's.
    fn checksum(&self, text: &str) -> String {
        hex::encode(Sha256::new_with_prefix(self.account.name).chain_update(text).finalize())
    }

    fn decode(&mut self, contents: &[u8]) -> Result<(), Error> {
        let path = shown(&self.path);
        let corrupt = || match self.account.scheme {
            Entry::Signature(_) => input_error(format!(
                "its ledger, {path}, is corrupt, so its signatures cannot be counted. If you are sure that it is far from its \
                 limit, delete that ledger, and the count starts again"
            )),
            _ => input_error(format!(
                "its ledger, {path}, is corrupt, so a used index cannot be ruled out. If you are sure that no copy of the \
                 key has signed more than this file, delete that ledger, and it is made again from this file"
            )),
        };
        let text = str::from_utf8(contents).map_err(|_| corrupt())?;
        let mut lines = text.lines();
        let version = lines.next().and_then(|line| line.strip_prefix(FORMAT)).ok_or_else(corrupt)?;
        if version != VERSION && version.parse::<u32>().is_ok() {
            return Err(input_error(format!(
                "its ledger, {path}, is of version {version}; use a newer hashgrove"
            )));
        }
        let body = lines.next_back().and_then(|checksum| {
            text.strip_suffix('\n')?.strip_suffix(checksum).filter(|body| self.checksum(body) == checksum)
        });
        let scheme = body.and(lines.next()).ok_or_else(corrupt)?;
        if scheme != self.account.scheme.name() {
            return Err(input_error(format!(
                "its seed has already signed as {scheme}, which has the same one-time keys; make a key from a new seed"
            )));
        }
        self.unused = lines.map(decode_part).collect::<Option<_>>().ok_or_else(corrupt)?;
        Ok(())
    }
}

/// How many indices a key file with this `part` and `next` index may use, by the ledger in any `folder`.
pub fn left_by_ledger(folder: Option<&Path>, account: Account, part: Part, next: u64) -> Result<u64, Error> {
    let unused = match folder {
        Some(folder) => Ledger::read(folder, account)?.unused(part, next),
        None => next.max(part.id.first)..part.end,
    };
    Ok(unused.end.saturating_sub(unused.start))
}

fn decode_part(line: &str) -> Option<(PartId, Range<u64>)> {
    let [first, generation, next, end] = Vec::from_iter(line.split(' ')).try_into().ok()?;
    let id = PartId { first: first.parse().ok()?, generation: generation.parse().ok()? };
    Some((id, next.parse().ok()?..end.parse().ok()?))
}

fn unusable(folder: &Path, cause: impl Display) -> Error {
    input_error(format!(
        "{cause}; this key signs nothing unless its ledger, in {}, can be saved. To keep that elsewhere, set \
         HASHGROVE_HOME to a lasting folder, and move any ledger folder into it",
        shown(folder)
    ))
}
