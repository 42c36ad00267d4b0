//! Jobs as JSON Lines: an object a line in, a result a line out, in the same order. They run here, or on workers
//! behind a NATS queue.
//!
//! This crate may change in any release; programs use `hashgrove`.

mod error_report;
mod field_bytes;
mod fields;
mod forecast;
mod ggm;
mod guard;
mod journal;
mod json_values;
mod key_files;
mod leaf_format;
mod leaf_list;
mod lines;
mod outcome;
mod pipeline;
pub mod proofs;
mod queue;
mod results;
mod results_file;
pub mod seeds;
mod signatures;
mod summary;
mod task;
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
use std::time::Instant;

use hashgrove::Engine;
use hashgrove_io::files::{FileSet, Unwritten};

pub use self::error_report::ErrorReport;
use self::guard::Guard;
pub use self::leaf_format::leaf_format;
use self::lines::Lines;
use self::queue::Submitter;
pub use self::queue::{Login, Server, serve};
pub use self::results::Destination;
use self::results::Results;
pub use self::signatures::refuse_options;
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
    /// Hears how many jobs have their results so far.
    pub on_progress: Box<dyn Fn(usize) + Send>,
}

/// Runs every job, as many at once as can be without changing any result. What has arrived is started as soon
/// as there is room, so a program can converse through a pair of pipes.
pub fn run(engine: Engine, batch: Batch) -> Result<Summary, Unwritten> {
    let engine = Arc::new(engine);
    let mut lines = Lines::open(batch.jobs, engine.runtime().clone())?;
    threads::run(async {
        let queue = match batch.queue {
            Some(server) => Some(Submitter::open(server, engine.clone()).await?),
            None => None,
        };
        let ran = async {
            let mut guard = Guard::new(batch.other_inputs.clone(), batch.jobs);
            let (results, start) = Results::open(&engine, batch.results, &mut lines, &mut guard)?;
            let (stop, began) = (threads::Stop::on_signal()?, Instant::now());
            let writer = Writer::new(engine.clone(), results, start.summary, stop.clone(), batch.on_progress);
            let mut summary =
                pipeline::run(&engine, queue.clone(), lines, start.seen, guard, writer, &stop).await?;
            summary.elapsed = began.elapsed();
            summary.devices = engine.runtime().describe();
            summary.workers = queue.as_deref().map(Submitter::workers).unwrap_or_default();
            Ok(summary)
        };
        let ran = ran.await;
        if let Some(queue) = queue {
            queue.close().await;
        }
        ran
    })
}
