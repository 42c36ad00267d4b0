//! A run's events gathered, and reading them from a recording.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;

use crate::{End, Event, Header, Measure, Point, Space, Summary, VERSION, overlaid};

const MOST_LINE_BYTES: u64 = 1 << 20;
const MOST_BYTES: u64 = 1 << 30;

/// All that is known of a run so far.
#[derive(Clone, Debug)]
pub struct Run {
    /// What it is of.
    pub header: Header,
    /// What came after that, in order.
    pub events: Vec<Event>,
}

/// Why a recording cannot be used.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum RecordingError {
    #[error("{0}")]
    Unreadable(#[from] io::Error),
    #[error("it is not a recording of `hashgrove tune`, whose first line is a \"started\" event")]
    NotARecording,
    #[error("it is a recording of version {0}, and this hashgrove reads version {VERSION}; update hashgrove")]
    Newer(u64),
    #[error("line {0} is damaged: {1}")]
    Damaged(usize, String),
    #[error("it is too large: a recording may take 1 GiB, and a line of one 1 MiB")]
    TooLarge,
}

impl Run {
    /// Reads a recording. One that was cut short, even within a line, is read as far as it goes.
    pub fn read(recording: impl Read) -> Result<Self, RecordingError> {
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(recording);
        let (mut reader, mut line, mut run) =
            (BufReader::new(text).take(MOST_BYTES + 1), Vec::new(), None::<Self>);
        for number in 1.. {
            line.clear();
            let length = reader.by_ref().take(MOST_LINE_BYTES + 1).read_until(b'\n', &mut line)? as u64;
            let damaged = |cause: String| RecordingError::Damaged(number, cause.replace("line 1 ", ""));
            match (&mut run, length) {
                (_, 0) => break,
                (None, _) if length > MOST_LINE_BYTES => return Err(RecordingError::NotARecording),
                _ if length > MOST_LINE_BYTES || reader.limit() == 0 => return Err(RecordingError::TooLarge),
                _ if line.trim_ascii().is_empty() => {}
                (None, _) => {
                    run = Some(Self { header: read_header(line.trim_ascii(), damaged)?, events: Vec::new() })
                }
                (Some(run), _) => match serde_json::from_slice(line.trim_ascii()) {
                    Ok(event) => run.add(event).map_err(damaged)?,
                    Err(_) if !line.ends_with(b"\n") => break,
                    Err(cause) => return Err(damaged(cause.to_string())),
                },
            }
        }
        run.ok_or(RecordingError::NotARecording)
    }

    fn add(&mut self, event: Event) -> Result<(), String> {
        let is_sound =
            |measure: Measure| measure.per_second > 0.0 && (0.0..=f64::MAX).contains(&measure.spread);
        match &event {
            Event::Started(_) => return Err("a second run starts here".into()),
            Event::Point(point) | Event::Finalist(point) => {
                let space = &self.header.workload.space;
                let has_knobs = space.axes.iter().all(|axis| point.candidate.knobs.contains_key(&axis.name));
                if point.candidate.stage >= space.stages.len()
                    || !has_knobs
                    || !point.measure().is_none_or(is_sound)
                {
                    return Err("its stage, knobs or rate do not fit the run".into());
                }
            }
            _ => {}
        }
        self.events.push(event);
        Ok(())
    }

    /// The points of the search.
    pub fn points(&self) -> impl Iterator<Item = &Point> {
        self.events
            .iter()
            .filter_map(|event| if let Event::Point(point) = event { Some(point) } else { None })
    }

    /// The best point of `stage`.
    pub fn best(&self, stage: usize) -> Option<(&Point, Measure)> {
        let timed = self
            .points()
            .filter(|point| point.candidate.stage == stage)
            .filter_map(|point| Some((point, point.measure()?)));
        timed.max_by(|a, b| a.1.merit(self.header.objective).total_cmp(&b.1.merit(self.header.objective)))
    }

    /// How it came out, if it got that far.
    pub fn summary(&self) -> Option<&Summary> {
        self.events
            .iter()
            .rev()
            .find_map(|event| if let Event::Finished(summary) = event { Some(summary) } else { None })
    }

    /// How it stands, for a run that has no summary of its own.
    pub fn summary_so_far(&self) -> Option<Summary> {
        let workload = &self.header.workload;
        let (best, measure) = self.best(Space::WHOLE)?;
        let is_default = |point: &&Point| {
            point.candidate.stage == Space::WHOLE && point.candidate.knobs == workload.space.default
        };
        Some(Summary {
            best: overlaid(&workload.fixed, &best.candidate.knobs),
            per_second: measure.per_second,
            default_per_second: self
                .points()
                .find(is_default)
                .and_then(Point::measure)
                .map(|default| default.per_second),
            joules_per_item: measure.joules_per_item,
            noise: measure.noise_beside(&measure),
            kept_present: best.candidate.knobs == workload.space.present,
            candidates: workload.space.size(),
            measured: self.points().filter_map(Point::measure).count(),
            seconds: self.points().last()?.seconds,
            end: End::Interrupted,
        })
    }
}

/// The version is read alone first, since a later one may differ in everything else.
fn read_header(line: &[u8], damaged: impl Fn(String) -> RecordingError) -> Result<Header, RecordingError> {
    #[derive(Deserialize)]
    struct Opening {
        event: String,
        version: u64,
    }
    let opening = serde_json::from_slice::<Opening>(line).ok().filter(|opening| opening.event == "started");
    let version = opening.ok_or(RecordingError::NotARecording)?.version;
    if version > VERSION.into() {
        return Err(RecordingError::Newer(version));
    }
    let header: Header = serde_json::from_slice(line).map_err(|cause| damaged(cause.to_string()))?;
    header.workload.space.flaw().map_or(Ok(header), |flaw| Err(damaged(flaw)))
}
