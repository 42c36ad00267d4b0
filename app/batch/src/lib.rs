//! Jobs as JSON Lines: an object a line in, a result a line out, in the same order. They run here, or on workers
//! behind a NATS queue.
//!
//! This crate may change in any release; programs use `hashgrove`.

mod commitments;
pub mod digest_text;
mod error_report;
mod field_bytes;
mod fields;
mod forecast;
mod ggm;
mod guard;
mod journal;
mod json_values;
mod key_files;
pub mod leaf_file;
mod leaf_list;
mod leaf_source;
mod lines;
mod outcome;
mod pipeline;
mod progress;
pub mod proofs;
mod queue;
mod results;
mod results_file;
mod retry;
pub mod seeds;
mod signatures;
mod summary;
pub mod table;
mod task;
mod text_in_order;
mod threads;
mod tree_results;
mod trees;
mod values;
mod whole_number;
mod window;
mod wiped;
mod work;
mod writer;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hashgrove::{Engine, Passphrase};
use hashgrove_io::files::{FileSet, Unwritten};

pub use self::commitments::describe as describe_commitment;
pub use self::error_report::ErrorReport;
use self::forecast::Forecast;
use self::guard::Guard;
use self::key_files::KeyFiles;
use self::lines::Lines;
pub use self::progress::{OnProgress, Progress};
use self::queue::Submitter;
pub use self::queue::{Login, Server, WorkerKeys, serve};
pub use self::results::Destination;
use self::results::Results;
pub use self::signatures::{check_takes_passphrase, refuse_options};
pub use self::summary::Summary;
pub use self::tree_results::describe as describe_tree;
pub use self::whole_number::whole_number;
use self::writer::Writer;

/// A file of jobs to run.
pub struct Batch<'a> {
    /// The file of jobs, or `None` for standard input.
    pub jobs: Option<&'a Path>,
    /// What else the run reads, and so no output may replace.
    pub other_inputs: FileSet,
    /// Where the results go.
    pub results: Destination<'a>,
    /// Where workers take jobs from, if any are to.
    pub queue: Option<&'a Server>,
    /// What opens encrypted keys. If it is given and not asked for, new key files are put under it too.
    pub passphrase: Option<Passphrase>,
    /// Hears how far the run is.
    pub on_progress: OnProgress,
}

/// Runs every job, as many at once as can be without changing any result. What has arrived is started as soon
/// as there is room, so a program can converse through a pair of pipes.
pub fn run(engine: Engine, batch: Batch) -> Result<Summary, Unwritten> {
    let engine = Arc::new(engine);
    let lines = Lines::open(batch.jobs, engine.runtime().clone())?;
    threads::run(async {
        let queue = match batch.queue {
            Some(server) => Some(Submitter::open(server, engine.clone()).await?),
            None => None,
        };
        let ran = batch.run(&engine, queue.clone(), lines).await;
        if let Some(queue) = queue {
            queue.close().await;
        }
        ran
    })
}

impl Batch<'_> {
    /// Goes over the jobs once or, if some run again first, twice.
    async fn run(
        &self,
        engine: &Arc<Engine>,
        queue: Option<Arc<Submitter>>,
        mut lines: Lines,
    ) -> Result<Summary, Unwritten> {
        let (mut destination, mut stop, mut retried, mut elapsed) = (self.results, None, 0, Duration::ZERO);
        loop {
            let mut guard = Guard::new(self.other_inputs.clone(), self.jobs);
            let (results, start) = Results::open(engine, destination, &mut lines, &mut guard)?;
            let stop = &match &stop {
                Some(stop) => stop,
                None => stop.insert(threads::Stop::on_signal()?),
            }
            .for_one_pass();
            let (began, on_progress) = (Instant::now(), &self.on_progress);
            start.retries.into_iter().for_each(|jobs| on_progress(Progress::Expected(jobs)));
            let forecast = Forecast::new(lines.bytes(), start.summary.jobs, on_progress.clone());
            let jobs = pipeline::Jobs {
                lines,
                seen: start.seen,
                guard,
                key_files: KeyFiles::new(self.passphrase.clone()),
                forecast,
            };
            let writer =
                Writer::new(engine.clone(), results, start.summary, stop.clone(), on_progress.clone());
            let mut summary = pipeline::run(engine, queue.clone(), jobs, writer, stop).await?;
            elapsed += began.elapsed();

            if let (Destination::RetryFailed(path), Some(_), None) =
                (destination, start.retries, summary.stopped_by)
            {
                (destination, retried) = (Destination::Resume(path), summary.jobs);
                lines = Lines::open(self.jobs, engine.runtime().clone())?;
                continue;
            }
            summary.earlier -= retried;
            summary.elapsed = elapsed;
            summary.devices = engine.runtime().describe();
            summary.workers = queue.as_deref().map(Submitter::workers).unwrap_or_default();
            return Ok(summary);
        }
    }
}
