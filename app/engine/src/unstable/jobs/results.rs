//! Where results go, and how a run goes on from those that are there.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use zeroize::Zeroizing;

use super::Summary;
use super::journal::{JobsFile, Journal, Past, Record, Seen};
use super::lines::Lines;
use crate::Error;
use crate::unstable::files::{self, Output, Unwritten};
use crate::unstable::{ErrorReport, counted};

/// Where results go.
#[derive(Clone, Copy)]
pub enum Destination<'a> {
    /// To standard output.
    Stdout,
    /// In place of any file there.
    Replace(&'a Path),
    /// After those that an earlier run of the same jobs wrote there.
    Resume(&'a Path),
}

pub enum Results {
    /// Nothing that a run could go on from.
    Stream(Box<dyn Write + Send>),
    File {
        file: File,
        journal: Journal,
        /// The lines of jobs whose keys an earlier run may have made.
        making: HashSet<usize>,
    },
}

/// The jobs that have their results already.
#[derive(Default)]
pub struct Start {
    pub summary: Summary,
    /// `None` where no journal needs to know.
    pub seen: Option<Seen>,
}

impl Results {
    /// Leaves `lines`, which are those of `jobs`, at the first that needs a result.
    pub fn open(to: Destination, jobs: Option<&Path>, lines: &mut Lines) -> Result<(Self, Start), Unwritten> {
        let (path, resumes) = match to {
            Destination::Stdout => return Ok((Self::Stream(Box::new(io::stdout())), Start::default())),
            Destination::Replace(path) => (path, false),
            Destination::Resume(path) => (path, true),
        };
        let is_special = fs::metadata(path).is_ok_and(|about| !about.is_file());
        if is_special && resumes {
            return Err(cannot_resume(path, "it is not a regular file").into());
        }
        // Results may hold private keys.
        let output = Output::create_private(path)?;
        if is_special {
            return Ok((Self::Stream(Box::new(output)), Start::default()));
        }
        // It has shown that no key is there. Reading old results may take long, and a kill would leave its draft.
        drop(output);

        let file = ResultsFile { name: path, path: fs::canonicalize(path).unwrap_or_else(|_| path.into()) };
        let journal_path = Journal::path_for(&file.path);
        let lacks_journal = || {
            let lack = format!("{} is missing or empty, so its jobs are not known", journal_path.display());
            cannot_resume(path, lack)
        };
        if resumes && file.has_text() && !journal_path.exists() {
            return Err(lacks_journal().into());
        }
        let (mut journal, jobs_file) = (Journal::open(journal_path.clone())?, JobsFile::of(jobs)?);
        let (summary, whole_bytes) = if resumes { file.read()? } else { Default::default() };

        let (seen, past) = match journal.read(summary.jobs)? {
            Some(past) if resumes && file.path.exists() && (summary.jobs > 0 || !past.making.is_empty()) => {
                let is_same_file =
                    past.jobs_file.as_ref().zip(jobs_file.as_ref()).is_none_or(|(a, b)| a == b);
                let seen = if is_same_file { skip(lines, summary.jobs, &past)? } else { None };
                journal.cut_to(&past)?;
                (seen.ok_or_else(|| cannot_resume(path, "the jobs have changed since it was written"))?, past)
            }
            None if resumes && file.has_text() => return Err(lacks_journal().into()),
            Some(past) if !resumes && !past.is_finished && file.has_text() => {
                let advice = "it holds an unfinished run; add --resume to go on, or delete it to start again";
                return Err(Error::writing(path, advice).into());
            }
            _ => {
                // In this order, no crash leaves a journal beside results that are not its own.
                journal.cut_to(&Past::default())?;
                Output::create_private(path)?.finish()?;
                journal.begin(jobs_file)?;
                Default::default()
            }
        };
        let mut file = files::open_private_log(&file.path)?;
        files::cut(&mut file, whole_bytes)?;
        Ok((Self::File { file, journal, making: past.making }, Start { summary, seen: Some(seen) }))
    }

    /// Comes before the results of any of those jobs.
    pub fn note_read(&mut self, seen: Seen) -> io::Result<()> {
        if let Self::File { journal, .. } = self { journal.note(Record::Read(seen)) } else { Ok(()) }
    }

    pub fn write(&mut self, lines: &[u8]) -> io::Result<()> {
        match self {
            Self::Stream(stream) => stream.write_all(lines).and_then(|()| stream.flush()),
            Self::File { file, .. } => file.write_all(lines),
        }
    }

    /// Comes before a job writes a file, so that no earlier job is run again and sees that file.
    pub fn sync(&mut self) -> io::Result<()> {
        if let Self::File { file, .. } = self { file.sync_data() } else { Ok(()) }
    }

    /// Whether an earlier run of the job on this `line` made the key at `path`. If not, notes that this one may.
    pub fn has_made_key(&mut self, line: usize, path: &Path) -> io::Result<bool> {
        let Self::File { journal, making, .. } = self else { return Ok(false) };
        if files::taken_by_key_pair(path).is_none() {
            journal.note(Record::Making(line))?;
        }
        Ok(making.contains(&line) && path.exists())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.sync()?;
        if let Self::File { journal, .. } = &mut self { journal.note(Record::Finished) } else { Ok(()) }
    }
}

fn cannot_resume(results: &Path, cause: impl std::fmt::Display) -> Error {
    Error::input(format!("cannot resume {}: {cause}", results.display()))
}

/// Passes over the first `answered` jobs and gives their sum, unless the jobs are not those of the `past`.
fn skip(lines: &mut Lines, answered: usize, past: &Past) -> Result<Option<Seen>, Error> {
    let Some(expected) = past.seen else { return Ok(None) };
    let (mut skipped, mut read, mut unanswered) = (Seen::default(), Seen::default(), Vec::new());
    while read.jobs < expected.jobs {
        let block = lines.next_block()?;
        if block.is_empty() {
            return Ok(None);
        }
        for line in block {
            if read.jobs < expected.jobs {
                read += Seen::of(&line);
            }
            if skipped.jobs < answered { skipped = read } else { unanswered.push(line) }
        }
    }
    lines.put_back(unanswered);
    Ok((read == expected).then_some(skipped))
}

struct ResultsFile<'a> {
    name: &'a Path,
    /// Where any link leads.
    path: PathBuf,
}

impl ResultsFile<'_> {
    fn has_text(&self) -> bool {
        fs::metadata(&self.path).is_ok_and(|about| about.len() > 0)
    }

    /// How its jobs went, and its length without any torn last line.
    fn read(&self) -> Result<(Summary, u64), Error> {
        #[derive(Deserialize)]
        struct Written {
            #[expect(dead_code, reason = "every result has one")]
            ok: bool,
            reason: Option<String>,
            error: Option<ErrorReport>,
        }
        let (mut summary, mut whole_bytes, mut line) = (Summary::default(), 0, Zeroizing::new(Vec::new()));
        if !self.has_text() {
            return Ok((summary, 0));
        }
        let unreadable = |cause| Error::reading(self.name, cause);
        let mut reader = BufReader::with_capacity(1 << 20, File::open(&self.path).map_err(unreadable)?);
        while reader.read_until(b'\n', &mut line).map_err(unreadable)? > 0 && line.ends_with(b"\n") {
            let number = summary.jobs + 1;
            let Ok(Written { reason, error, .. }) = serde_json::from_slice(&line) else {
                if reader.fill_buf().map_err(unreadable)?.is_empty() {
                    break;
                }
                let cause = format!(
                    "its line {number} is no result; cut the file after {}",
                    counted(number - 1, "line")
                );
                return Err(cannot_resume(self.name, cause));
            };
            let invalid = |reason| Error::invalid(reason).about(format_args!("line {number} of the results"));
            if let Some(failure) = error.map(ErrorReport::into_error).or(reason.map(invalid)) {
                summary.count_failure(failure.kind(), || failure);
            }
            (summary.jobs, summary.earlier) = (number, number);
            whole_bytes += line.len() as u64;
            line.clear();
        }
        Ok((summary, whole_bytes))
    }
}
