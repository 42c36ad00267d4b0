//! Reading the results that an earlier run wrote.

use std::fs;
use std::io::{self, BufRead, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use hashgrove::Error;
use hashgrove_core::text::counted;
use hashgrove_io::{About, files, input_error, invalid_error, read_error};
use serde::Deserialize;

use crate::Summary;
use crate::error_report::ErrorReport;
use crate::wiped::WipedReader;

/// A longer result is parsed as it is read, since a job's proofs may run to gigabytes.
const MAX_HELD_BYTES: usize = 1 << 20;

pub struct ResultsFile<'a> {
    /// The path as the user gave it.
    pub name: &'a Path,
    /// The path with its links followed.
    pub path: PathBuf,
}

/// What a file of results holds.
#[derive(Default)]
pub struct Contents {
    /// How its jobs went.
    pub summary: Summary,
    /// Its length without any torn last line.
    pub intact_bytes: u64,
    /// For each result that is an error, how many come before it, and where it is.
    pub errors: Vec<(usize, Range<u64>)>,
}

#[derive(Deserialize)]
struct Written {
    #[expect(dead_code, reason = "every result has one")]
    ok: bool,
    reason: Option<String>,
    error: Option<ErrorReport>,
}

impl<'a> ResultsFile<'a> {
    pub fn new(name: &'a Path, path: PathBuf) -> Self {
        Self { name, path }
    }

    pub fn has_text(&self) -> bool {
        fs::metadata(&self.path).is_ok_and(|about| about.len() > 0)
    }

    pub fn starts_like_a_result(&self) -> bool {
        let start = files::read_regular(&self.path, 8).unwrap_or_default();
        start.starts_with(br#"{"id":"#) || start.starts_with(br#"{"ok":"#)
    }

    pub fn read(&self) -> Result<Contents, Error> {
        let (mut summary, mut intact_bytes, mut errors) = (Summary::default(), 0, Vec::new());
        if !self.has_text() {
            return Ok(Contents::default());
        }
        let unreadable = |cause| read_error(self.name, cause);
        let file = files::open_regular(&self.path).map_err(unreadable)?;
        let mut reader = WipedReader::new(file, MAX_HELD_BYTES);
        while let Some(Written { reason, error, .. }) = next_result(&mut reader).map_err(unreadable)? {
            errors.extend(error.is_some().then_some((summary.jobs, intact_bytes..reader.position)));
            let number = summary.jobs + 1;
            let invalid = |reason| invalid_error(reason).about(format_args!("line {number} of the results"));
            if let Some(failure) = error.map(ErrorReport::into_error).or(reason.map(invalid)) {
                summary.count_failure(failure.kind(), || failure);
            }
            (summary.jobs, summary.earlier) = (number, number);
            intact_bytes = reader.position;
        }
        if reader.fill_buf().map_err(unreadable)?.is_empty() {
            return Ok(Contents { summary, intact_bytes, errors });
        }
        let (number, good) = (summary.jobs + 1, counted(summary.jobs, "line"));
        Err(cannot_resume(self.name, format!("its line {number} is no result; cut the file after {good}")))
    }
}

/// Reads one line. `None` unless it is a whole result.
fn next_result(reader: &mut WipedReader<impl Read>) -> io::Result<Option<Written>> {
    let start = reader.read_line_up_to(MAX_HELD_BYTES)?;
    if start.ends_with(b"\n") {
        return Ok(serde_json::from_slice(&start).ok());
    }
    let written =
        match Written::deserialize(&mut serde_json::Deserializer::from_reader(start.chain(&mut *reader))) {
            Err(cause) if cause.is_io() => return Err(cause.into()),
            written => written.ok(),
        };
    let is_complete = reader.fill_buf()?.starts_with(b"\n");
    reader.skip_until(b'\n')?;
    Ok(written.filter(|_| is_complete))
}

pub fn cannot_resume(results: &Path, cause: impl std::fmt::Display) -> Error {
    input_error(format!("cannot resume {}: {cause}", results.display()))
}
