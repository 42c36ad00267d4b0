//! Reading the results that an earlier run wrote.

use std::fs;
use std::io::{self, BufRead, Read};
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

    /// How its jobs went, and its length without any torn last line.
    pub fn read(&self) -> Result<(Summary, u64), Error> {
        let (mut summary, mut intact_bytes) = (Summary::default(), 0);
        if !self.has_text() {
            return Ok((summary, 0));
        }
        let unreadable = |cause| read_error(self.name, cause);
        let file = files::open_regular(&self.path).map_err(unreadable)?;
        let mut reader = WipedReader::new(file, MAX_HELD_BYTES);
        while let Some(Written { reason, error, .. }) = next_result(&mut reader).map_err(unreadable)? {
            let number = summary.jobs + 1;
            let invalid = |reason| invalid_error(reason).about(format_args!("line {number} of the results"));
            if let Some(failure) = error.map(ErrorReport::into_error).or(reason.map(invalid)) {
                summary.count_failure(failure.kind(), || failure);
            }
            (summary.jobs, summary.earlier) = (number, number);
            intact_bytes = reader.position;
        }
        if reader.fill_buf().map_err(unreadable)?.is_empty() {
            return Ok((summary, intact_bytes));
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
