//! The pruned search beside the exhaustive one, on the figures that the exhaustive one recorded.

use std::sync::atomic::AtomicBool;

use web_time::Instant;

use crate::{Config, Event, Header, Point, Replay, Run, Strategy, TuneError, tune};

/// What each search timed, in its order: knobs, and items a second.
pub struct Race {
    /// Every point.
    pub exhaustive: Vec<(Config, f64)>,
    /// A few.
    pub pruned: Vec<(Config, f64)>,
}

impl Race {
    /// On an exhaustive `run`. Its default is near the peak already, so the pruned search is kept from knowing it.
    pub fn new(run: &Run) -> Result<Self, TuneError> {
        let mut header = Header { strategy: Strategy::Pruned, replayed: true, ..run.header.clone() };
        let space = &mut header.workload.space;
        (space.present, space.default) = (space.start.clone(), space.start.clone());
        let timed = |point: &Point| Some((point.candidate.knobs.clone(), point.measure()?.per_second));
        let mut pruned = Vec::new();
        tune(&header, &mut Replay::new(run), (Instant::now(), &AtomicBool::new(false)), &mut |event| {
            if let Event::Point(point) = event {
                pruned.extend(timed(&point));
            }
        })?;
        Ok(Self { exhaustive: run.points().filter_map(timed).collect(), pruned })
    }

    /// The best of `points`, as a share of the best that there is.
    pub fn share_of_peak<'a>(&self, points: impl IntoIterator<Item = &'a (Config, f64)>) -> f64 {
        let peak = self.exhaustive.iter().map(|point| point.1).fold(0.0, f64::max);
        points.into_iter().map(|point| point.1 / peak).fold(0.0, f64::max)
    }
}
