//! `RESULTS.resume`: what a run notes beside its results, so that a later one can go on from them.
//! `docs/batch.md` gives the format.

use std::collections::HashSet;
use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::AddAssign;
use std::path::{Path, PathBuf};

use hashgrove::Error;
use hashgrove_io::files::{FileSet, Output};
use hashgrove_io::{input_error, read_error, write_error};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::lines::Line;

const FORMAT: &str = "hashgrove-resume";
const VERSION: u32 = 1;
const MAX_RECORD_BYTES: u64 = 4096;
/// How much of a job file is hashed before a run starts. The rest is compared as far as it was run.
const HASHED_AHEAD_BYTES: u64 = 64 << 20;

/// Some jobs, as a sum to which each adds its share, so that they can be hashed in any order.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Seen {
    pub jobs: usize,
    digest: u64,
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
    #[serde(default)]
    jobs_file: Option<JobsFile>,
}

/// What can be known of a file of jobs before it is run.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct JobsFile {
    bytes: u64,
    start_sha256: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    /// The first so many jobs. No result is written before a record covers its job.
    Read(Seen),
    /// The job on this line is about to write its file: a key where there is none yet, or leaves.
    Making(usize),
    /// Every job has its result.
    Finished,
}

/// Open, and locked where that can be done.
pub struct Journal {
    path: PathBuf,
    file: File,
}

/// What a journal says of results that end after some job.
#[derive(Default)]
pub struct Past {
    pub jobs_file: Option<JobsFile>,
    /// The fewest jobs on record that include the next one, or else just those that have results.
    pub seen: Option<Seen>,
    /// The lines of the jobs that may have written their files.
    pub making: HashSet<usize>,
    pub is_finished: bool,
    /// The journal's length without any torn record at its end.
    intact_bytes: u64,
}

impl Seen {
    pub fn of(line: &Line) -> Self {
        let number = (line.number as u64).to_be_bytes();
        let hash = Sha256::new_with_prefix(number).chain_update(line.text.trim_ascii()).finalize();
        Self { jobs: 1, digest: u64::from_be_bytes(*hash.first_chunk().expect("it has 32 bytes")) }
    }
}

impl AddAssign for Seen {
    fn add_assign(&mut self, more: Self) {
        *self = Self { jobs: self.jobs + more.jobs, digest: self.digest.wrapping_add(more.digest) };
    }
}

impl JobsFile {
    /// `None` for a pipe, which cannot be read ahead.
    pub fn of(path: Option<&Path>) -> Result<Option<Self>, Error> {
        let Some(path) = path.filter(|path| path.is_file()) else { return Ok(None) };
        let (mut hasher, mut piece) = (Sha256::new(), zeroize::Zeroizing::new(vec![0; 64 << 10]));
        let hashed = File::open(path).and_then(|file| {
            let (bytes, mut start) = (file.metadata()?.len(), file.take(HASHED_AHEAD_BYTES));
            while let length @ 1.. = start.read(&mut piece)? {
                hasher.update(&piece[..length]);
            }
            Ok(Some(Self { bytes, start_sha256: hex::encode(hasher.finalize()) }))
        });
        hashed.map_err(|cause| read_error(path, cause))
    }
}

impl Journal {
    pub fn path_for(results: &Path) -> PathBuf {
        results.with_added_extension("resume")
    }

    /// An empty one, if there is none. Where files cannot be locked, a run that `resumes` is refused, since it cannot
    /// tell an unfinished run from one that is still going. Any other refuses both.
    pub fn open(path: PathBuf, inputs: &FileSet, resumes: bool) -> Result<Self, Error> {
        let file = Output::reopen_log(&path, inputs)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(write_error(&path, "another run is writing these results")),
            Err(TryLockError::Error(cause)) if resumes => Err(write_error(
                &path,
                format!(
                    "its file system has no locks ({cause}), which resuming needs; move it and the results to one that has"
                ),
            )),
            _ => Ok(Self { path, file }),
        }
    }

    /// What it says of the first `answered` jobs and those after them, unless no run has begun it.
    pub fn read(&self, answered: usize) -> Result<Option<Past>, Error> {
        let refuse = |cause: &str| input_error(format!("{}: {cause}", self.path.display()));
        let (mut reader, mut line) = (BufReader::new(&self.file), Vec::new());
        let mut next_line = |line: &mut Vec<u8>| {
            line.clear();
            let read = reader.by_ref().take(MAX_RECORD_BYTES).read_until(b'\n', line);
            read.map(|length| line.ends_with(b"\n") || length as u64 == MAX_RECORD_BYTES)
                .map_err(|cause| read_error(&self.path, cause))
        };
        let opening = format!(r#"{{"format":"{FORMAT}""#);
        if !next_line(&mut line)? && opening.bytes().zip(&line).all(|(ours, &found)| ours == found) {
            return Ok(None);
        }
        let header = serde_json::from_slice(&line).ok().filter(|header: &Header| header.format == FORMAT);
        let header = header.ok_or_else(|| refuse("it is not hashgrove's, and is in the way; move it"))?;
        if header.version != VERSION {
            return Err(refuse(&format!("it is of version {}; use a newer hashgrove", header.version)));
        }

        let mut past =
            Past { jobs_file: header.jobs_file, intact_bytes: line.len() as u64, ..Past::default() };
        let rank = |seen: &Seen| (seen.jobs == answered, seen.jobs);
        while next_line(&mut line)? {
            let record = serde_json::from_slice(&line)
                .map_err(|_| refuse("it is corrupt; delete it and the results to start again"))?;
            past.intact_bytes += line.len() as u64;
            past.is_finished = matches!(record, Record::Finished);
            match record {
                Record::Read(seen) if seen.jobs >= answered => {
                    past.seen = [seen].into_iter().chain(past.seen).min_by_key(rank);
                }
                Record::Making(line) => _ = past.making.insert(line),
                _ => {}
            }
        }
        Ok(Some(past))
    }

    /// Keeps only the whole records of that `past`.
    pub fn cut_to(&mut self, past: &Past) -> io::Result<()> {
        cut(&mut self.file, past.intact_bytes)
    }

    pub fn begin(&mut self, jobs_file: Option<JobsFile>) -> io::Result<()> {
        self.append(&Header { format: FORMAT.into(), version: VERSION, jobs_file })
    }

    /// Appends `record`, which is on the disk when this returns.
    pub fn note(&mut self, record: Record) -> io::Result<()> {
        self.append(&record)
    }

    fn append(&mut self, value: &impl Serialize) -> io::Result<()> {
        self.file.write_all((serde_json::to_string(value)? + "\n").as_bytes())?;
        self.file.sync_data()
    }
}

/// Keeps so many `bytes` of `file`, and goes to its new end.
pub fn cut(file: &mut File, bytes: u64) -> io::Result<()> {
    file.set_len(bytes)?;
    file.seek(SeekFrom::End(0)).map(drop)
}
