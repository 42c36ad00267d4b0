//! Reading a run's events, from a file or as they arrive.

use std::io::{self, BufRead, BufReader, Read, Take};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use serde::Deserialize;

use crate::{Event, Header, Measure, Space, VERSION};

const MAX_LINE_BYTES: u64 = 1 << 20;
const MAX_BYTES: u64 = 1 << 30;

/// Why a recording cannot be used.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum RecordingError {
    #[error("{0}")]
    Unreadable(#[from] io::Error),
    #[error("it is not a recording of `hashgrove tune --json`, whose first line is a \"started\" event")]
    NotARecording,
    #[error("it is a recording of version {0}, and this hashgrove reads version {VERSION}; update hashgrove")]
    Newer(u64),
    #[error("line {0} is corrupt: {1}")]
    Corrupt(usize, String),
    #[error("the run failed: {0}")]
    RunFailed(String),
    #[error("it is too large: a recording may take 1 GiB, and a line of one 1 MiB")]
    TooLarge,
}

/// A recording's events, each checked against the first, which is [`Event::Started`]. One that was cut short, even
/// within a line, is read as far as it goes. Nothing follows an error.
pub struct Events<R> {
    text: Take<BufReader<DecodeReaderBytes<R, Vec<u8>>>>,
    line_number: usize,
    space: Option<Space>,
    has_failed: bool,
}

impl<R: Read> Events<R> {
    /// Reads no further into `recording` than the next event needs.
    pub fn new(recording: R) -> Self {
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(recording);
        Self {
            text: BufReader::new(text).take(MAX_BYTES + 1),
            line_number: 0,
            space: None,
            has_failed: false,
        }
    }

    fn read(&mut self) -> Result<Option<Event>, RecordingError> {
        let mut line = Vec::new();
        while line.trim_ascii().is_empty() {
            line.clear();
            self.line_number += 1;
            let length = self.text.by_ref().take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut line)? as u64;
            if self.space.is_none() && (length == 0 || length > MAX_LINE_BYTES) {
                return Err(RecordingError::NotARecording);
            } else if length > MAX_LINE_BYTES || self.text.limit() == 0 {
                return Err(RecordingError::TooLarge);
            } else if length == 0 {
                return Ok(None);
            }
        }
        let (text, number) = (line.trim_ascii(), self.line_number);
        let corrupt = |cause: String| RecordingError::Corrupt(number, cause.replace("line 1 ", ""));
        let event = match &self.space {
            None => read_header(text, corrupt).map(|header| {
                self.space = Some(header.workload.space.clone());
                Event::Started(Box::new(header))
            }),
            Some(space) => match serde_json::from_slice(text) {
                Ok(event) => flaw(&event, space).map_or(Ok(event), |flaw| Err(corrupt(flaw.into()))),
                Err(_) if !line.ends_with(b"\n") => return Ok(None),
                Err(cause) => Err(corrupt(cause.to_string())),
            },
        };
        event.map(Some).map_err(|error| reported_failure(text).unwrap_or(error))
    }
}

impl<R: Read> Iterator for Events<R> {
    type Item = Result<Event, RecordingError>;

    fn next(&mut self) -> Option<Self::Item> {
        (!self.has_failed).then(|| self.read().inspect_err(|_| self.has_failed = true).transpose())?
    }
}

fn flaw(event: &Event, space: &Space) -> Option<&'static str> {
    let is_sound = |measure: Measure| measure.per_second > 0.0 && (0.0..=f64::MAX).contains(&measure.spread);
    match event {
        Event::Started(_) => Some("a second run starts here"),
        Event::Point(point) | Event::Finalist(point) => {
            let fits = point.candidate.stage < space.stages.len()
                && space.axes.iter().all(|axis| point.candidate.knobs.contains_key(&axis.name))
                && point.measure().is_none_or(is_sound);
            (!fits).then_some("its stage, knobs or rate do not fit the run")
        }
        _ => None,
    }
}

/// What `tune --json` prints in place of an event when it cannot go on.
fn reported_failure(line: &[u8]) -> Option<RecordingError> {
    let report: serde_json::Value = serde_json::from_slice(line).ok()?;
    Some(RecordingError::RunFailed(report["error"]["message"].as_str()?.into()))
}

/// The version is read alone first, since a later one may differ in everything else.
fn read_header(line: &[u8], corrupt: impl Fn(String) -> RecordingError) -> Result<Header, RecordingError> {
    #[derive(Deserialize)]
    struct Opening {
        event: String,
        version: u64,
    }
    let opening = serde_json::from_slice::<Opening>(line).ok().filter(|opening| opening.event == "started");
    let version = opening.ok_or(RecordingError::NotARecording)?.version;
    if version > u64::from(VERSION) {
        return Err(RecordingError::Newer(version));
    }
    let header: Header = serde_json::from_slice(line).map_err(|cause| corrupt(cause.to_string()))?;
    header.workload.space.flaw().map_or(Ok(header), |flaw| Err(corrupt(flaw)))
}
