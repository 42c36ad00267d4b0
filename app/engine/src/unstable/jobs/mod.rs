//! Jobs as JSON Lines: an object a line in, a result a line out, in the same order.

mod fields;
mod file_job;
mod ggm;
mod guard;
mod journal;
mod json_values;
mod leaf_list;
mod lines;
mod outcome;
mod pipeline;
pub mod proofs;
mod queue;
mod results;
mod results_file;
mod runtime;
mod stateful;
mod summary;
mod task;
mod trees;
mod values;
mod window;
mod wiped;
mod writer;

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use hashgrove_io::About;
use hashgrove_io::files::{FileSet, Unwritten};

use self::guard::Guard;
use self::lines::Lines;
use self::queue::Submitter;
pub use self::queue::{Login, Server, serve};
pub use self::results::Destination;
use self::results::Results;
pub use self::summary::Summary;
pub use self::trees::describe as describe_tree;
use self::writer::Writer;
use crate::{Engine, Error};

/// A file of jobs to run.
pub struct Batch<'a> {
    /// Without one, standard input.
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
    let mut lines = Lines::open(batch.jobs)?;
    runtime::run(async {
        let queue = match batch.queue {
            Some(server) => Some(Submitter::open(server, engine.clone()).await?),
            None => None,
        };
        let ran = async {
            let mut guard = Guard::new(batch.other_inputs.clone(), batch.jobs);
            let (results, start) = Results::open(&engine, batch.results, &mut lines, &mut guard)?;
            let (stop, began) = (runtime::Stop::on_signal()?, Instant::now());
            let writer = Writer::new(engine.clone(), results, start.summary, stop.clone(), batch.on_progress);
            let mut summary =
                pipeline::run(&engine, queue.clone(), lines, start.seen, guard, writer, &stop).await?;
            summary.elapsed = began.elapsed();
            summary.devices = engine.dispatcher.describe();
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

/// Says which field an error is about.
fn in_field(name: &str) -> impl Fn(Error) -> Error {
    move |error| error.about(format_args!("`{name}`"))
}

const ONE_EACH: &str = "a batch gives a result for each request";
