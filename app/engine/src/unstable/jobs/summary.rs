//! How a file of jobs went.

use std::fmt;
use std::time::Duration;

use super::Signal;
use crate::unstable::counted;
use crate::{Error, ErrorKind};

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
    /// This machine's.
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
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (ran, seconds) = (self.jobs - self.earlier, self.elapsed.as_secs_f64());
        write!(f, "ran {} in {seconds:.2} s", counted(ran, "job"))?;
        if ran > 0 {
            let rate = ran as f64 / seconds;
            write!(f, ", {rate:.*} a second, on ", if rate < 10.0 { 2 } else { 0 })?;
            let at_home = ran.saturating_sub(self.workers.iter().map(|worker| worker.1).sum());
            let mut places = Vec::from_iter(
                self.workers.iter().map(|(devices, jobs)| format!("a worker's {devices} for {jobs}")),
            );
            if places.is_empty() {
                places.push(self.devices.clone());
            } else if at_home > 0 {
                places.push(format!("this machine's {} for {at_home}", self.devices));
            }
            f.write_str(&places.join(", "))?;
        }
        let earlier =
            if self.earlier > 0 { format!(" with {} earlier,", self.earlier) } else { String::new() };
        write!(f, ";{earlier} {} done, {} failed or invalid", self.jobs - self.failed, self.failed)
    }
}
