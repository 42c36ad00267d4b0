//! The end of the queue that has the GPUs: it serves every run that it hears of.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use hashgrove::{Engine, Error, Key};
use hashgrove_io::{device_error, files, read_error};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio_util::sync::DropGuard;

use super::server::{Server, sweep};
use super::subjects::{RUNS, Run, random_id};
use super::worker_task::{TASKS_PER_RUN, Worker, WorkerTask};
use crate::threads::{self, Stage, Stop};

/// A run that has not been announced for so long has ended.
const SILENCE: Duration = Duration::from_secs(3);
/// The runs that a worker serves at once. Any others wait for one to end.
const MAX_RUNS: usize = 64;

/// Works for any submitter, with the keys in a folder, until a signal comes or a device fails. Gives the number of
/// jobs that it has answered.
pub fn serve(engine: Engine, server: &Server, keys: Option<&Path>) -> Result<usize, Error> {
    if let Some(folder) = keys {
        for entry in folder.read_dir().map_err(|cause| read_error(folder, cause))?.flatten() {
            let path = entry.path();
            let key = files::is_readable_by_others(&path).then(|| Key::read(&path, None).ok()).flatten();
            key.and_then(|key| key.exposure(&path))
                .into_iter()
                .for_each(|warning| engine.runtime().warn(warning));
        }
    }
    let engine = Arc::new(engine);
    threads::run(async {
        let worker = Arc::new(Worker {
            context: server.connect(&engine).await?,
            id: random_id()?,
            engine,
            keys: keys.map(Into::into),
            computing: Semaphore::new(TASKS_PER_RUN),
            threads: Stage::new(TASKS_PER_RUN),
            answered: AtomicUsize::new(0),
            server: server.clone(),
            vetted: Default::default(),
        });
        worker.vet_server().await?;
        let (stop, mut tasks) = (Stop::on_signal()?, JoinSet::new());
        let served = stop.token.run_until_cancelled(follow_runs(&worker, server, &mut tasks)).await;
        let finished = tasks.join_all().await;
        // The last acknowledgements are still on their way.
        _ = tokio::time::timeout(SILENCE, worker.context.client().flush()).await;
        served.map(Err).into_iter().chain(finished).collect::<Result<(), _>>()?;
        Ok(worker.answered.load(Ordering::Relaxed))
    })
}

/// Keeps worker tasks going for each run that is announced, until one fails. When this is dropped, they take no more chunks.
async fn follow_runs(worker: &Arc<Worker>, server: &Server, tasks: &mut JoinSet<Result<(), Error>>) -> Error {
    let client = worker.context.client();
    let mut announcements = match client.subscribe(RUNS).await {
        Ok(announcements) => announcements,
        Err(cause) => return device_error(cause),
    };
    worker.engine.runtime().warn(format_args!("waiting for jobs on {server}"));
    let (mut runs, mut ticks) = (HashMap::<Run, (Instant, DropGuard)>::new(), tokio::time::interval(SILENCE));
    tokio::spawn(sweep(worker.context.clone()));
    loop {
        tokio::select! {
            Some(message) = announcements.next() => {
                let Some(run) = Run::announced(&message.payload) else { continue };
                if !runs.contains_key(&run) && runs.len() == MAX_RUNS {
                    continue;
                }
                runs.entry(run).or_insert_with(|| (Instant::now(), WorkerTask::start_all(worker, run, tasks))).0 =
                    Instant::now();
                if let Some(submitter) = message.reply {
                    _ = client.publish(submitter, "".into()).await;
                }
            }
            Some(ended) = tasks.join_next() => match ended {
                Ok(Ok(())) => {}
                Ok(Err(error)) => return error,
                Err(failure) => std::panic::resume_unwind(failure.into_panic()),
            },
            _ = ticks.tick() => {
                if let Err(error) = worker.vet_server().await {
                    return error;
                }
                if runs.extract_if(|_, (heard, _)| heard.elapsed() > SILENCE).count() > 0 {
                    tokio::spawn(sweep(worker.context.clone()));
                }
            }
        }
    }
}
