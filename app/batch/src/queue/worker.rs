//! The end of the queue that has the GPUs: it serves every run that it hears of.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use hashgrove::{Engine, Error, Key};
use hashgrove_io::key_format::{MAX_KEY_FILE_BYTES, is_encrypted_key};
use hashgrove_io::{device_error, files, read_error};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio_util::sync::DropGuard;
use zeroize::Zeroizing;

use super::import::WorkerKeys;
use super::pace::Pace;
use super::puller::Puller;
use super::server::Server;
use super::subjects::{RUNS, Run, random_id};
use super::worker_task::{MAX_PART_BYTES, TASKS_PER_RUN, Worker, WorkerTask};
use crate::threads::{self, Stage, Stop};

/// A run that has not been announced for so long has ended.
const SILENCE: Duration = Duration::from_secs(3);
/// The runs that a worker serves at once. Any others wait for one to end.
const MAX_RUNS: usize = 64;

/// A run that has worker tasks.
struct Served {
    /// When it was last announced.
    heard: Instant,
    puller: Arc<Puller>,
    _tasks: DropGuard,
}

/// Works for any submitter, with the keys in a folder, until a signal comes or a device fails. Gives the number of
/// jobs that it has answered. `on_ready` is called once it listens.
pub fn serve(
    engine: Engine,
    server: &Server,
    keys: Option<WorkerKeys>,
    on_ready: impl FnOnce(),
) -> Result<usize, Error> {
    keys.iter().try_for_each(|keys| look_at_keys(&engine, keys))?;
    let engine = Arc::new(engine);
    threads::run(async {
        let worker = Arc::new(Worker {
            link: server.connect(&engine).await?,
            pace: Pace::up_to(MAX_PART_BYTES),
            id: random_id()?,
            engine,
            keys,
            computing: Semaphore::new(TASKS_PER_RUN),
            threads: Stage::new(TASKS_PER_RUN),
            answered: AtomicUsize::new(0),
            server: server.clone(),
            vetted: Default::default(),
        });
        worker.vet_server().await?;
        let (stop, mut tasks) = (Stop::on_signal()?, JoinSet::new());
        let served = stop.token.run_until_cancelled(follow_runs(&worker, on_ready, &mut tasks)).await;
        let finished = tasks.join_all().await;
        // The last acknowledgements are still on their way.
        _ = tokio::time::timeout(SILENCE, worker.link.client.flush()).await;
        served.map(Err).into_iter().chain(finished).collect::<Result<(), _>>()?;
        Ok(worker.answered.load(Ordering::Relaxed))
    })
}

/// Opens each encrypted key now, while somebody is there to be asked, and warns of each that others can read.
fn look_at_keys(engine: &Engine, WorkerKeys { folder, passphrase }: &WorkerKeys) -> Result<(), Error> {
    let (mut opened, mut locked) = (0, Vec::new());
    for entry in folder.read_dir().map_err(|cause| read_error(folder, cause))?.flatten() {
        let path = entry.path();
        let Ok(contents) = files::read_regular(&path, MAX_KEY_FILE_BYTES).map(Zeroizing::new) else {
            continue;
        };
        let is_encrypted = is_encrypted_key(&contents);
        match Key::read_from(&contents[..], &path, None, passphrase.as_ref()) {
            Ok(key) => {
                opened += usize::from(is_encrypted);
                key.warning(&path).into_iter().for_each(|warning| engine.runtime().warn(warning));
            }
            Err(error) if is_encrypted => locked.push(error),
            Err(_) => {}
        }
    }
    if opened == 0 && passphrase.is_some() && !locked.is_empty() {
        return Err(locked.swap_remove(0));
    }
    locked.into_iter().for_each(|error| engine.runtime().warn(error));
    Ok(())
}

/// Keeps worker tasks going for each run that is announced, until one fails. When this is dropped, they take no more chunks.
async fn follow_runs(
    worker: &Arc<Worker>,
    on_ready: impl FnOnce(),
    tasks: &mut JoinSet<Result<(), Error>>,
) -> Error {
    let (link, client) = (&worker.link, &worker.link.client);
    let mut announcements = match client.subscribe(RUNS).await {
        Ok(announcements) => announcements,
        Err(cause) => return device_error(cause),
    };
    on_ready();
    let (mut runs, mut ticks) = (HashMap::<Run, Served>::new(), tokio::time::interval(SILENCE));
    tokio::spawn(link.clone().sweep());
    loop {
        tokio::select! {
            Some(message) = announcements.next() => {
                let Some(run) = Run::announced(&message.payload) else { continue };
                if !runs.contains_key(&run) && runs.len() == MAX_RUNS {
                    continue;
                }
                let start = || {
                    let puller = Arc::new(Puller::new(link.clone(), run));
                    Served { heard: Instant::now(), _tasks: WorkerTask::start_all(worker, run, &puller, tasks), puller }
                };
                runs.entry(run).or_insert_with(start).heard = Instant::now();
                if let Some(submitter) = message.reply {
                    _ = client.publish(submitter, "".into()).await;
                }
            }
            error = link.denied() => return error,
            Some(ended) = tasks.join_next() => match ended {
                Ok(Ok(())) => {}
                Ok(Err(error)) => return error,
                Err(failure) => std::panic::resume_unwind(failure.into_panic()),
            },
            _ = ticks.tick() => {
                if let Err(error) = worker.vet_server().await {
                    return error;
                }
                if runs.extract_if(|_, run| run.heard.elapsed() > SILENCE && !run.puller.is_receiving()).count() > 0 {
                    tokio::spawn(link.clone().sweep());
                }
            }
        }
    }
}
