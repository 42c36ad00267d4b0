//! A run as it stood at some time.

use hashgrove_model::Model;
use hashgrove_tuner::{Config, Event, Header, Measure, Objective, Point, Run, Space, Summary, latest};

use crate::catalogue;
use crate::figure::{Chart, Figure};

pub struct Moment<'a> {
    pub header: &'a Header,
    pub points: Vec<&'a Point>,
    /// The points, and the finalists that were timed again, in order.
    timings: Vec<&'a Point>,
    pub notes: Vec<&'a str>,
    /// The job's model, unless this release does not know the job.
    pub model: Option<Model>,
    pub summary: Option<&'a Summary>,
    pub seconds: f64,
    /// The whole run's length in seconds, as far as it is known.
    pub length: f64,
    is_recorded: bool,
}

impl<'a> Moment<'a> {
    pub fn new(run: &'a Run, until: f64, is_recorded: bool) -> Self {
        let (length, mut points, mut notes, mut summary) = (run.seconds(), Vec::new(), Vec::new(), None);
        let mut timings = Vec::new();
        for event in run.events.iter().take_while(|event| event.seconds().is_none_or(|own| own <= until)) {
            match event {
                Event::Point(point) => {
                    points.push(point);
                    timings.push(point);
                }
                Event::Finalist(point) => timings.push(point),
                Event::Note { text } => notes.push(text.as_str()),
                Event::Finished(own) => summary = Some(own),
                Event::Started(_) => {}
            }
        }
        let (header, model) = (&run.header, Model::of(&run.header.workload));
        Self {
            header,
            points,
            timings,
            notes,
            model,
            summary,
            seconds: until.min(length),
            length,
            is_recorded,
        }
    }

    pub fn space(&self) -> &'a Space {
        &self.header.workload.space
    }

    /// The outcome, if the finals have confirmed it.
    pub fn winner(&self) -> Option<&'a Summary> {
        self.summary.filter(|summary| summary.noise.is_some())
    }

    /// The knobs of the winner, or else of the best so far.
    pub fn best_knobs(&self) -> Option<Config> {
        match self.summary {
            Some(summary) => Some(self.space().varying(&summary.best)),
            None => self.peak(Space::WHOLE).map(|point| point.candidate.knobs.clone()),
        }
    }

    /// The best point of `stage`.
    pub fn peak(&self, stage: usize) -> Option<&'a Point> {
        let merit = |own: &(&Point, Measure)| own.1.merit(self.header.objective);
        self.timed(stage).max_by(|a, b| merit(a).total_cmp(&merit(b))).map(|own| own.0)
    }

    /// The latest timing of just these `knobs` in `stage`.
    pub fn timing(&self, stage: usize, knobs: &Config) -> Option<&'a Point> {
        latest(self.timings.iter().copied(), stage, knobs).filter(|point| point.measure().is_some())
    }

    /// That timing, or else one in which the stage's own knobs are the same.
    pub fn timing_like(&self, stage: usize, knobs: &Config) -> Option<&'a Point> {
        let is_alike = |own: &&&Point| {
            own.candidate.stage == stage && self.space().agree_in(stage, &own.candidate.knobs, knobs)
        };
        let mut alike = self.points.iter().filter(is_alike);
        self.timing(stage, knobs).or_else(|| alike.find_map(|own| self.timing(stage, &own.candidate.knobs)))
    }

    /// The whole job's rate with these `knobs`.
    pub fn rate_with(&self, knobs: &Config) -> Option<f64> {
        Some(self.timing(Space::WHOLE, knobs)?.measure()?.per_second)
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
