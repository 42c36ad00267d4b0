//! A run as it stood at some time.

use hashgrove_tuner::{Event, Header, Measure, Objective, Point, Run, Space, Summary};

use crate::catalogue;
use crate::figure::{Chart, Figure};

pub struct Moment<'a> {
    pub header: &'a Header,
    pub points: Vec<&'a Point>,
    pub notes: Vec<&'a str>,
    pub summary: Option<&'a Summary>,
    pub seconds: f64,
    /// The whole run's length in seconds, as far as it is known.
    pub length: f64,
    is_recorded: bool,
}

impl<'a> Moment<'a> {
    pub fn new(run: &'a Run, until: f64, is_recorded: bool) -> Self {
        let (length, mut points, mut notes, mut summary) = (run.seconds(), Vec::new(), Vec::new(), None);
        for event in run.events.iter().take_while(|event| event.seconds().is_none_or(|own| own <= until)) {
            match event {
                Event::Point(point) => points.push(point),
                Event::Note { text } => notes.push(text.as_str()),
                Event::Finished(own) => summary = Some(own),
                Event::Started(_) | Event::Finalist(_) => {}
            }
        }
        Self { header: &run.header, points, notes, summary, seconds: until.min(length), length, is_recorded }
    }

    pub fn timed(&self, stage: usize) -> impl Iterator<Item = (&'a Point, Measure)> {
        let own = self.points.iter().filter(move |point| point.candidate.stage == stage);
        own.filter_map(|&point| Some((point, point.measure()?)))
    }

    /// A part of the job runs faster than the whole, so its name says that it ran alone.
    pub fn stage_name(&self, stage: usize) -> String {
        format!(
            "{}{}",
            self.header.workload.space.stages[stage].name,
            if stage == Space::WHOLE { "" } else { " alone" }
        )
    }

    /// What a rate counts, in the plural.
    pub fn items(&self) -> &'static str {
        catalogue::items_of(&self.header.workload.op)
    }

    /// The unit of what the run optimises.
    pub fn merit_unit(&self) -> String {
        format!(
            "{} a {}",
            self.items(),
            if self.header.objective == Objective::Speed { "second" } else { "joule" }
        )
    }

    pub fn source(&self) -> String {
        let workload = &self.header.workload;
        let recorded = if self.is_recorded { ", from a recording" } else { "" };
        format!(
            "{} {} on {} ({}), check: {}{recorded}",
            catalogue::label_of(&workload.scheme),
            workload.op,
            workload.device,
            workload.backend,
            workload.check
        )
    }

    pub fn figure(&self, title: impl Into<String>, chart: Chart) -> Figure {
        Figure { title: title.into(), source: self.source(), chart }
    }
}
