//! Where results go, and how a run goes on from those that are there.

use std::collections::{HashSet, VecDeque};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use hashgrove::{Engine, Error};
use hashgrove_core::job::Executor;
use hashgrove_io::files::{self, FileSet, Output, Unwritten};
use hashgrove_io::{input_error, write_error};

use crate::Summary;
use crate::guard::{Guard, reads_any};
use crate::journal::{JobsFile, Journal, Past, Record, Seen, cut};
use crate::lines::{Line, Lines};
use crate::results_file::{Contents, ResultsFile, cannot_resume};
use crate::retry::Revision;

/// The most jobs from a pipe that are held in memory, to see whether any reads the file that the results replace.
const MAX_READ_AHEAD_BYTES: usize = 64 << 20;

/// Where results go.
#[derive(Clone, Copy)]
pub enum Destination<'a> {
    /// To standard output.
    Stdout,
    /// To this file, in place of any that is there.
    Replace(&'a Path),
    /// To this file, after the results that an earlier run of the same jobs wrote there.
    Resume(&'a Path),
    /// As [`Resume`](Self::Resume), once the results that are errors have been replaced by new ones.
    RetryFailed(&'a Path),
}

pub enum Results {
    /// Nothing that a run could go on from.
    Stream(File),
    File {
        file: File,
        journal: Journal,
        /// The lines of jobs whose files an earlier run may have written.
        making: HashSet<usize>,
        /// What `file` goes into, if it only gets the results of jobs that run again.
        revision: Option<Box<Revision>>,
    },
}

/// The jobs that have their results already.
#[derive(Default)]
pub struct Start {
    pub summary: Summary,
    /// `None` where no journal needs to know.
    pub seen: Option<Seen>,
    /// How many jobs run again, if no others do.
    pub retries: Option<usize>,
}

impl Results {
    /// Leaves `lines` at the first job that needs a result, and tells `guard` of the jobs before it.
    pub fn open(
        engine: &Engine,
        to: Destination,
        lines: &mut Lines,
        guard: &mut Guard,
    ) -> Result<(Self, Start), Unwritten> {
        let (path, resumes) = match to {
            Destination::RetryFailed(_) if !lines.path().is_some_and(Path::is_file) => {
                return Err(input_error(
                    "--retry-failed reads the jobs more than once, so they must be in a file",
                )
                .into());
            }
            Destination::Stdout if files::stdout_is_redirected_to(lines.path()) => {
                return Err(input_error("the results would be added to the jobs; send them elsewhere").into());
            }
            Destination::Stdout => {
                guard.protect_stdout();
                return Ok((Self::Stream(files::stdout()?), Start::default()));
            }
            Destination::Replace(path) => (path, false),
            Destination::Resume(path) | Destination::RetryFailed(path) => (path, true),
        };
        match files::file_behind(path) {
            Some(target) => Self::open_file(engine, ResultsFile::new(path, target), to, lines, guard),
            None if resumes => Err(cannot_resume(path, "it is not a regular file").into()),
            None => {
                let stream = Output::named(path, guard.inputs())?.create_log()?;
                Ok((Self::Stream(stream), Start::default()))
            }
        }
    }

    fn open_file(
        engine: &Engine,
        results: ResultsFile,
        to: Destination,
        lines: &mut Lines,
        guard: &mut Guard,
    ) -> Result<(Self, Start), Unwritten> {
        let (resumes, retries) =
            (!matches!(to, Destination::Replace(_)), matches!(to, Destination::RetryFailed(_)));
        let (name, journal_path) = (results.name, Journal::path_for(&results.path));
        let own_files = || FileSet::from_iter([&results.path, &journal_path]);
        let jobs_file = JobsFile::of(lines.path())?;
        let open_journal = || Journal::open(journal_path.clone(), guard.inputs(), resumes);
        // No journal is made until the results are known to be writable, so that a refusal leaves nothing behind.
        let journal = journal_path.symlink_metadata().is_ok().then(open_journal).transpose()?;
        let Contents { summary, intact_bytes, errors } =
            if resumes && journal.is_some() { results.read()? } else { Default::default() };
        let past = journal.as_ref().map(|journal| journal.read(summary.jobs)).transpose()?.flatten();

        let has_progress =
            |past: &Past| results.path.exists() && (summary.jobs > 0 || !past.making.is_empty());
        match (journal, past) {
            (Some(mut journal), Some(past)) if resumes && has_progress(&past) => {
                guard.protect_results(own_files(), past.making.clone());
                let is_same_file =
                    past.jobs_file.as_ref().zip(jobs_file.as_ref()).is_none_or(|(a, b)| a == b);
                let (mut failed, mut failed_lines) =
                    (errors.iter().map(|error| error.0).peekable(), VecDeque::new());
                let on_answered = |job: usize, line: &Line| {
                    guard.replay(line);
                    failed_lines.extend(failed.next_if_eq(&job).map(|_| line.number));
                };
                let seen = if is_same_file { skip(lines, summary.jobs, &past, on_answered)? } else { None };
                let seen =
                    seen.ok_or_else(|| cannot_resume(name, "the jobs have changed since it was written"))?;
                journal.cut_to(&past)?;

                if retries && !errors.is_empty() {
                    let start = Start { retries: Some(errors.len()), ..Start::default() };
                    let places = errors.into_iter().map(|error| error.1).collect();
                    let (revision, file) = Revision::begin(&results, places, intact_bytes, guard.inputs())?;
                    *lines = Lines::open(lines.path(), engine.runtime().clone())?.only(failed_lines);
                    return Ok((
                        Self::File { file, journal, making: past.making, revision: Some(revision.into()) },
                        start,
                    ));
                }
                let mut file = Output::reopen_log(&results.path, guard.inputs())?;
                cut(&mut file, intact_bytes)?;
                let start = Start { summary, seen: Some(seen), retries: None };
                Ok((Self::File { file, journal, making: past.making, revision: None }, start))
            }
            (_, Some(past)) if !resumes && !past.is_finished && results.has_text() => {
                let advice = "it holds an unfinished run; add --resume to go on, or delete it to start again";
                Err(write_error(name, advice).into())
            }
            (journal, past) => {
                // A torn first result may hold half a key, which no job has released.
                if resumes && past.is_some() && results.starts_like_a_result() {
                    Output::reopen_log(&results.path, guard.inputs())?.set_len(0)?;
                }
                // Results may hold private keys.
                let output = Output::named(name, guard.inputs())?.private().durable();
                if resumes && past.is_none() && results.has_text() {
                    let lack =
                        format!("{} is missing or empty, so its jobs are not known", journal_path.display());
                    return Err(cannot_resume(name, lack).into());
                }
                if results.has_text() {
                    check_no_job_reads(engine, name, &own_files(), lines)?;
                }
                let mut journal = journal.map_or_else(open_journal, Ok)?;
                // In this order, no crash leaves a journal beside results that are not its own.
                journal.cut_to(&Past::default())?;
                let file = output.create_log()?;
                journal.begin(jobs_file)?;
                guard.protect_results(own_files(), HashSet::new());
                let start = Start { summary, seen: Some(Seen::default()), retries: None };
                Ok((Self::File { file, journal, making: HashSet::new(), revision: None }, start))
            }
        }
    }

    /// Comes before the results of any of those jobs.
    pub fn note_read(&mut self, seen: Seen) -> io::Result<()> {
        if let Self::File { journal, revision: None, .. } = self {
            journal.note(Record::Read(seen))
        } else {
            Ok(())
        }
    }

    pub fn write(&mut self, lines: &[u8]) -> io::Result<()> {
        let (Self::Stream(file) | Self::File { file, .. }) = self;
        file.write_all(lines)
    }

    /// Comes before a job writes a file, so that no earlier job is run again and sees that file.
    pub fn sync(&mut self) -> io::Result<()> {
        if let Self::File { file, .. } = self { file.sync_data() } else { Ok(()) }
    }

    /// Whether an earlier run of the job on this `line` may have written its file.
    pub fn was_making(&self, line: usize) -> bool {
        matches!(self, Self::File { making, .. } if making.contains(&line))
    }

    /// Comes before the job on this `line` writes its file, once the rule for outputs has allowed that.
    pub fn note_making(&mut self, line: usize) -> io::Result<()> {
        if let Self::File { journal, .. } = self { journal.note(Record::Making(line)) } else { Ok(()) }
    }

    /// `is_complete` says whether every job has its result.
    pub fn finish(mut self, is_complete: bool) -> Result<(), Unwritten> {
        self.sync()?;
        match self {
            Self::File { file, revision: Some(revision), journal: _locked, .. } => revision.finish(file),
            Self::File { mut journal, .. } if is_complete => Ok(journal.note(Record::Finished)?),
            _ => Ok(()),
        }
    }
}

/// Fails if any of the jobs in `lines` reads one of `files`, which the results at `name` are about to replace.
fn check_no_job_reads(engine: &Engine, name: &Path, files: &FileSet, lines: &mut Lines) -> Result<(), Error> {
    let reopened = lines.path().filter(|path| path.is_file() && files::file_behind(path).is_some());
    let mut reopened = reopened.map(|path| Lines::open(Some(path), engine.runtime().clone())).transpose()?;
    let is_pipe = reopened.is_none();
    if is_pipe {
        let name = name.display();
        engine
            .runtime()
            .warn(format_args!("{name} exists, so all the jobs are read first, in case one reads it"));
    }
    let (mut held, mut held_bytes) = (Vec::new(), 0);
    loop {
        let block = reopened.as_mut().unwrap_or(lines).next_block()?;
        if block.is_empty() {
            lines.put_back(held);
            return Ok(());
        }
        let reads = engine.runtime().workers().map_short(block.len(), 16, |i| reads_any(&block[i], files));
        if let Some(at) = reads.iter().position(|&reads| reads) {
            let cause =
                format!("the job on line {} reads it, and no output replaces an input", block[at].number);
            return Err(write_error(name, cause));
        }
        if is_pipe {
            held_bytes += block.iter().map(|line| line.text.len() + size_of_val(line)).sum::<usize>();
            held.extend(block);
        }
        if held_bytes > MAX_READ_AHEAD_BYTES {
            let cause =
                "it exists, and a job past the first 64 MiB of the pipe might read it; delete it first";
            return Err(write_error(name, cause));
        }
    }
}

/// Hands the first `answered` jobs to `on_answered`, each with its place among them, and gives their sum, unless the jobs are not those of the `past`.
fn skip(
    lines: &mut Lines,
    answered: usize,
    past: &Past,
    mut on_answered: impl FnMut(usize, &Line),
) -> Result<Option<Seen>, Error> {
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
            if skipped.jobs < answered {
                on_answered(skipped.jobs, &line);
                skipped = read;
            } else {
                unanswered.push(line);
            }
        }
    }
    lines.put_back(unanswered);
    Ok((read == expected).then_some(skipped))
}
