//! The work in a whole file of jobs, going by those that have been read.

use hashgrove::Engine;
use hashgrove_core::cost::HashCalls;
use hashgrove_core::job::Executor;
use hashgrove_core::primitive::sha256;
use hashgrove_runtime::Runtime;

use crate::progress::{OnProgress, Progress};
use crate::signatures::only_key;
use crate::window::Window;

pub struct Forecast {
    on_progress: OnProgress,
    /// The jobs that were answered before this run.
    earlier: usize,
    jobs: usize,
    /// The length of the file, if it is known.
    file_bytes: Option<u64>,
    text_bytes: u64,
    /// In SHA-256 compressions.
    work: u64,
    has_announced_key: bool,
}

impl Forecast {
    pub fn new(file_bytes: Option<u64>, earlier: usize, on_progress: OnProgress) -> Self {
        Self { on_progress, earlier, jobs: 0, file_bytes, text_bytes: 0, work: 0, has_announced_key: false }
    }

    /// Counts one more job.
    pub fn add(&mut self, text_bytes: usize, work: u64) {
        self.jobs += 1;
        self.text_bytes += text_bytes as u64;
        self.work = self.work.saturating_add(work);
    }

    /// Says how many jobs there seem to be. If they run on a `runtime`, lets that start a GPU if they look worth one.
    pub fn announce(&self, runtime: Option<&Runtime>) {
        let Some(scale) = self.scale() else { return };
        let jobs = (self.jobs as f64 * scale).round() as usize;
        (self.on_progress)(Progress::Expected(jobs.max(self.earlier + self.jobs)));
        if let Some(runtime) = runtime {
            runtime.expect_work(&HashCalls::of(&sha256::COMPRESSION, 1), (self.work as f64 * scale) as usize);
        }
    }

    /// If one key signs all of a full `window`, tells `engine` to expect it for the rest of the file. It does that only
    /// once, so that a file that is sorted by key has at most one key's top layers built in vain.
    pub fn announce_key(&mut self, window: &Window, engine: &Engine) {
        let tasks = window.tasks.iter().flat_map(|task| &task.state);
        if !self.has_announced_key
            && let Some(scale) = self.scale()
            && let Some(key) = only_key(tasks)
        {
            let unread = (self.jobs as f64 * (scale - 1.0)) as usize;
            engine.expect_signatures(key, window.tasks.len().saturating_add(unread));
            self.has_announced_key = true;
        }
    }

    /// How many times longer the file is than what has been read.
    fn scale(&self) -> Option<f64> {
        self.file_bytes.filter(|_| self.text_bytes > 0).map(|bytes| bytes as f64 / self.text_bytes as f64)
    }

    /// Says how many there are, once all have been read.
    pub fn announce_end(&self) {
        (self.on_progress)(Progress::Expected(self.earlier + self.jobs));
    }
}
