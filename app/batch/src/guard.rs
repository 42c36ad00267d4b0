//! Keeps the jobs of one run from destroying each other's inputs, or the run's own files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use hashgrove::Error;
use hashgrove_io::files::{self, FileSet};
use hashgrove_io::{read_error, write_error};

use crate::lines::Line;
use crate::work::{self, Work};

/// What is known of a run's files, as its jobs go by in order.
pub struct Guard {
    /// The jobs file, and each file that a job has read.
    inputs: FileSet,
    /// The path that was last added to the inputs. Most runs name one key over and over.
    last_read: Option<PathBuf>,
    /// The results and their journal.
    results: FileSet,
    results_go_to_stdout: bool,
    /// The files that this run has written, and so may write again.
    written: HashSet<PathBuf>,
    /// The lines whose jobs were allowed to write by the run that is being resumed.
    allowed_earlier: HashSet<usize>,
}

impl Guard {
    pub fn new(mut inputs: FileSet, jobs: Option<&Path>) -> Self {
        if let Some(jobs) = jobs {
            inputs.add(jobs);
        }
        let (results, written, allowed_earlier) = Default::default();
        Self { inputs, last_read: None, results, results_go_to_stdout: false, written, allowed_earlier }
    }

    pub fn inputs(&self) -> &FileSet {
        &self.inputs
    }

    pub fn protect_results(&mut self, results: FileSet, allowed_earlier: HashSet<usize>) {
        (self.results, self.allowed_earlier) = (results, allowed_earlier);
    }

    pub fn protect_stdout(&mut self) {
        self.results_go_to_stdout = true;
    }

    /// Notes the files of the job on this `line`, and fails if it must not run.
    pub fn admit(&mut self, line: usize, work: &Work) -> Result<(), Error> {
        for path in work.files_read() {
            if self.last_read.as_deref() == Some(path) {
                continue;
            }
            if self.results.contains(path) {
                return Err(read_error(path, std::io::Error::other("this run's results are going there")));
            }
            self.inputs.add(path);
            self.last_read = Some(path.into());
        }
        let Some(out) = work.file_replaced() else { return Ok(()) };
        let is_stdout = out.as_os_str() != "-" && files::is_stdout(out);
        let place = std::path::absolute(out).unwrap_or_else(|_| out.into());
        let is_ours = self.written.contains(&place) || self.allowed_earlier.contains(&line);

        if self.results.contains(out) || is_stdout && self.results_go_to_stdout {
            Err(write_error(out, "this run's results are going there"))
        } else if work.files_read().any(|seed| files::is_same_file(seed, out)) {
            Err(write_error(out, "the job reads it, and no output replaces an input"))
        } else if !is_ours && self.inputs.contains(out) {
            Err(write_error(out, "this run has read it, and no output replaces an input"))
        } else {
            self.written.insert(place);
            Ok(())
        }
    }

    /// Notes the files of a job that has its result from an earlier run.
    pub fn replay(&mut self, line: &Line) {
        if let Ok(work) = work::parse(line).state {
            _ = self.admit(line.number, &work);
        }
    }
}

/// Whether the job on this `line` reads any of these `files`.
pub fn reads_any(line: &Line, files: &FileSet) -> bool {
    work::parse(line).state.is_ok_and(|work| work.files_read().any(|path| files.contains(path)))
}
