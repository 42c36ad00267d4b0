//! A run's events gathered.

use std::io::Read;

use crate::{
    Config, End, Event, Events, Header, Measure, Outcome, Point, RecordingError, Space, Summary, overlaid,
};

/// All that is known of a run so far.
#[derive(Clone, Debug)]
pub struct Run {
    /// What it is of.
    pub header: Header,
    /// What came after that, in order.
    pub events: Vec<Event>,
}

impl Run {
    /// Reads all of a recording's [`Events`].
    pub fn read(recording: impl Read) -> Result<Self, RecordingError> {
        let mut events = Events::new(recording);
        let Some(Event::Started(header)) = events.next().transpose()? else {
            return Err(RecordingError::NotARecording);
        };
        Ok(Self { header: *header, events: events.collect::<Result<_, _>>()? })
    }

    /// The points of the search.
    pub fn points(&self) -> impl Iterator<Item = &Point> {
        self.events
            .iter()
            .filter_map(|event| if let Event::Point(point) = event { Some(point) } else { None })
    }

    /// The point of `stage` with these knobs or, if that runs just as another does, the other. It is as the finals or
    /// the last timing left it.
    pub fn point(&self, stage: usize, knobs: &Config) -> Option<&Point> {
        let timings = self.events.iter().filter_map(|event| match event {
            Event::Point(point) | Event::Finalist(point) => Some(point),
            _ => None,
        });
        latest(timings, stage, knobs)
    }

    /// How long it has gone on.
    pub fn seconds(&self) -> f64 {
        self.events.iter().rev().find_map(Event::seconds).unwrap_or_default().max(0.0)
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
        let rate_of = |knobs: &Config| Some(self.point(Space::WHOLE, knobs)?.measure()?.per_second);
        Some(Summary {
            best: overlaid(&workload.fixed, &best.candidate.knobs),
            per_second: measure.per_second,
            default_per_second: rate_of(&workload.space.default),
            naive_per_second: workload.space.naive().and_then(rate_of),
            joules_per_item: measure.joules_per_item,
            noise: None,
            kept_present: best.candidate.knobs == workload.space.present,
            candidates: workload.space.size(),
            measured: self.points().filter_map(Point::measure).count(),
            seconds: self.points().last()?.seconds,
            end: End::Interrupted,
        })
    }
}

/// The last of `points` that is of `stage` and has these `knobs` or, if that runs just as another does, the other.
pub fn latest<'a>(
    points: impl DoubleEndedIterator<Item = &'a Point> + Clone,
    stage: usize,
    knobs: &Config,
) -> Option<&'a Point> {
    let find = |knobs: &Config| {
        let own = || {
            points.clone().rev().filter(|own| own.candidate.stage == stage && own.candidate.knobs == *knobs)
        };
        // A later search may prune what was timed by hand.
        own().find(|own| !matches!(own.outcome, Outcome::Pruned { .. })).or_else(|| own().next())
    };
    match find(knobs)? {
        Point { outcome: Outcome::Same { same_as }, .. } => find(same_as),
        point => Some(point),
    }
}
