//! How a file of jobs went.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use hashgrove::{Error, ErrorKind};
use hashgrove_core::text::{counted, grouped};
use hashgrove_io::signals::Signal;

/// How a file of jobs went. As text, it is the line that ends a run.
#[derive(Default)]
pub struct Summary {
    /// How many have a result.
    pub jobs: usize,
    /// How many of those had it before this run.
    pub earlier: usize,
    /// How many failed, or found a signature or proof invalid.
    pub failed: usize,
    /// The ways in which they did.
    pub failures: Vec<ErrorKind>,
    /// The first of them, with its place.
    pub first_failure: Option<Error>,
    /// What ended the run before the jobs did.
    pub stopped_by: Option<Signal>,
    pub(super) elapsed: Duration,
    /// The devices of this machine that ran jobs.
    pub(super) devices: String,
    /// Each one's devices, and how many jobs it answered.
    pub(super) workers: Vec<(String, usize)>,
}

impl Summary {
    pub(super) fn count_failure(&mut self, kind: ErrorKind, explain: impl FnOnce() -> Error) {
        self.failed += 1;
        self.failures.extend(Some(kind).filter(|kind| !self.failures.contains(kind)));
        self.first_failure.get_or_insert_with(explain);
    }

    fn places(&self, ran: usize) -> String {
        let mut alike = BTreeMap::<&str, (usize, usize)>::new();
        for (devices, jobs) in self.workers.iter().filter(|worker| worker.1 > 0) {
            let (workers, answered) = alike.entry(devices).or_default();
            (*workers, *answered) = (*workers + 1, *answered + jobs);
        }
        if alike.is_empty() {
            return self.devices.clone();
        }
        let at_home = ran.saturating_sub(alike.values().map(|group| group.1).sum());
        let groups =
            alike.into_iter().map(|(devices, (workers, jobs))| (counted(workers, "worker"), devices, jobs));
        let all =
            groups.chain([("this machine".into(), &*self.devices, at_home)]).filter(|place| place.2 > 0);
        Vec::from_iter(all.map(|(who, devices, jobs)| format!("{who} with {devices} for {}", grouped(jobs))))
            .join(", ")
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (ran, seconds) = (self.jobs - self.earlier, self.elapsed.as_secs_f64());
        write!(f, "ran {} in {seconds:.2} s", counted(ran, "job"))?;
        if ran > 0 {
            let rate = ran as f64 / seconds;
            let rate = if rate < 10.0 { format!("{rate:.2}") } else { grouped(rate.round() as usize) };
            write!(f, ", {rate} a second, on {}", self.places(ran))?;
        }
        f.write_str(";")?;
        if self.earlier > 0 {
            write!(f, " with {} earlier,", grouped(self.earlier))?;
        }
        write!(f, " {} done, {} failed or invalid", grouped(self.jobs - self.failed), grouped(self.failed))
    }
}
