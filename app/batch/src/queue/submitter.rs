//! The end of the queue that has the jobs: it sends each chunk until one answer has come whole.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Once, PoisonError};
use std::time::Instant;

use async_nats::jetstream::Context;
use async_nats::{Client, Subscriber};
use bytes::Bytes;
use futures_util::StreamExt;
use hashgrove::{Engine, Error};
use hashgrove_io::{device_error, input_error, invalid_error};
use tokio::sync::{Semaphore, watch};
use tokio::task::JoinHandle;

use super::claims::{self, Claim};
use super::export::{self, Chunk, Export};
use super::keeper::{Health, Keeper};
use super::server::{Server, is_connected, sweep};
use super::subjects::Run;
use super::wire::{Answer, ENOUGH, GO_ON, Note, PART_OVERHEAD, Reply};
use super::{CHUNK, HEARTBEAT};
use crate::key_files::KeyFiles;
use crate::outcome::Outcome;
use crate::task::Task;
use crate::threads::Stage;
use crate::window::Window;
use crate::work::Work;

/// How often a chunk is retried after its first delivery, which it shares with chunks that may be to blame.
const MAX_RETRIES: u32 = 3;
/// Far above what a chunk's jobs can give.
const MAX_ANSWER_BYTES: usize = 256 << 20;
/// More would only wait in the connection, and time out there.
const PUBLISHING: usize = 8;
/// Fewer are usual when a server restarts.
const TRIES_BEFORE_SAYING: u64 = 10;

pub struct Submitter {
    context: Context,
    client: Client,
    run: Run,
    engine: Arc<Engine>,
    health: watch::Sender<Health>,
    keeper: JoinHandle<()>,
    /// While it exists, nobody sweeps the queue away.
    _alive: Subscriber,
    next_chunk: AtomicU64,
    publishing: Semaphore,
    verifiers: Stage,
    /// Each one's devices, and how many jobs it has answered.
    workers: Mutex<BTreeMap<u64, (String, usize)>>,
    told_refusal: Once,
    told_fallback: Once,
    told_forgery: Once,
}

/// How the wait for a chunk's answer ends.
enum Ending {
    Answered(Vec<Reply>),
    /// Every worker that took the chunk has died or failed.
    Deadly,
}

impl Submitter {
    pub async fn open(server: &Server, engine: Arc<Engine>) -> Result<Arc<Self>, Error> {
        let (context, run) = (server.connect(&engine).await?, Run::new()?);
        let client = context.client();
        let alive = client.subscribe(run.alive()).await.map_err(device_error)?;
        let health = watch::Sender::new(Health::EmptySince(Instant::now()));
        let (server, shared) = (server.to_string(), health.clone());
        let keeper = Keeper { context: context.clone(), run, server, engine: engine.clone(), health: shared };
        tokio::spawn(sweep(context.clone()));
        keeper.make_queue().await?;
        Ok(Arc::new(Self {
            context,
            client,
            run,
            engine,
            health,
            keeper: tokio::spawn(keeper.keep()),
            _alive: alive,
            next_chunk: AtomicU64::new(0),
            publishing: Semaphore::new(PUBLISHING),
            verifiers: Stage::new(2),
            workers: Mutex::default(),
            told_refusal: Once::new(),
            told_fallback: Once::new(),
            told_forgery: Once::new(),
        }))
    }

    /// Deletes the queue. If the server does not hear, the next to sweep it does.
    pub async fn close(&self) {
        self.keeper.abort();
        if is_connected(&self.client) {
            _ = self.context.delete_stream(self.run.stream()).await;
        }
    }

    pub fn workers(&self) -> Vec<(String, usize)> {
        self.workers.lock().unwrap_or_else(PoisonError::into_inner).values().cloned().collect()
    }

    /// The job as it would run here, and as it goes to a worker if it does.
    pub fn load(&self, work: Work, key_files: &mut KeyFiles) -> (Result<Task, Error>, Option<Export>) {
        export::load(
            work,
            key_files,
            self.client.max_payload().saturating_sub(PART_OVERHEAD).min(CHUNK.bytes),
        )
    }

    /// Puts a worker's results in place of those tasks of the `window` that are in the `chunk`. A job that fails
    /// there is left to run here, if it can, so that even its error is that of a local run.
    pub async fn answer(
        &self,
        Chunk { payload, places, claims }: Chunk,
        window: &mut Window,
    ) -> Result<(), Error> {
        if places.is_empty() {
            return Ok(());
        }
        let replies = match self.exchange(payload.into()).await? {
            Ending::Answered(replies) if replies.len() == places.len() => replies,
            Ending::Answered(_) => {
                Vec::from_iter(places.iter().map(|_| Reply::Failed("no worker can read it".into())))
            }
            Ending::Deadly => {
                let cause =
                    format!("its chunk went to {} workers in turn, and each died or failed", MAX_RETRIES + 1);
                places.iter().for_each(|&place| window.tasks[place].state = Err(device_error(&cause)));
                return Ok(());
            }
        };
        let forgeries = self.forgeries(claims, &replies).await;
        for ((place, reply), forgery) in places.into_iter().zip(replies).zip(forgeries) {
            let task = &mut window.tasks[place];
            if let Some(cause) = forgery {
                let cause = format!(
                    "a worker's answer is not a valid signature ({cause}): its GPU is faulty, or it is no worker of yours"
                );
                if task.state.is_err() {
                    task.state = Err(device_error(cause));
                } else {
                    self.told_forgery.call_once(|| {
                        self.engine.runtime().warn(format_args!("{cause}; such jobs run here"))
                    });
                }
                continue;
            }
            task.state = match reply {
                Reply::Signature(bytes) => Ok(Outcome::Signed { signature: bytes, index: None }),
                Reply::Fields(json) => serde_json::from_str(&json).map(Outcome::Fields).map_err(device_error),
                Reply::Valid => Ok(Outcome::Valid),
                Reply::Invalid(reason) => Err(invalid_error(reason)),
                Reply::Failed(cause) if task.state.is_err() => Err(input_error(cause)),
                Reply::Failed(cause) => {
                    let news =
                        format!("jobs that a worker fails at run here, as line {} does: {cause}", task.line);
                    self.told_fallback.call_once(|| self.engine.runtime().warn(news));
                    continue;
                }
            }
            .map(Task::new);
        }
        Ok(())
    }

    /// For each reply, why it is not the valid signature that its claim calls for, if it is not.
    async fn forgeries(&self, claims: Vec<Option<Claim>>, replies: &[Reply]) -> Vec<Option<Error>> {
        let (mut places, mut signed) = (Vec::new(), Vec::new());
        for (place, (claim, reply)) in claims.into_iter().zip(replies).enumerate() {
            let signature = match reply {
                Reply::Failed(_) => continue,
                Reply::Signature(signature) => signature.clone(),
                // Another kind of reply could pass for a signature in the results.
                _ => Bytes::new(),
            };
            if let Some(claim) = claim {
                places.push(place);
                signed.push((claim, signature));
            }
        }
        let mut forgeries = vec![None; replies.len()];
        if !signed.is_empty() {
            let engine = self.engine.clone();
            let verdicts = self.verifiers.run(move || claims::verify(&engine, &signed)).await;
            places.into_iter().zip(verdicts).for_each(|(place, verdict)| forgeries[place] = verdict.err());
        }
        forgeries
    }

    async fn exchange(&self, payload: Bytes) -> Result<Ending, Error> {
        let number = self.next_chunk.fetch_add(1, Ordering::Relaxed);
        let notes = self.client.subscribe(self.run.result(number)).await.map_err(device_error)?;
        tokio::select! {
            ending = self.hear(notes) => ending,
            ending = self.keep_queued(number, payload) => ending,
        }
    }

    /// Ends only if the chunk cannot be queued any more.
    async fn keep_queued(&self, number: u64, payload: Bytes) -> Result<Ending, Error> {
        let mut health = self.health.subscribe();
        loop {
            // It keeps its turn while the server does not take it, so that chunks keep their order.
            let turn = self.publishing.acquire().await;
            for tries in 1u64.. {
                if let Health::Gone(error) = &*health.borrow() {
                    return Err(error.clone());
                } else if payload.len() > self.client.max_payload() {
                    // The server has come back with a lower limit.
                    return Ok(Ending::Answered(Vec::new()));
                }
                let sent =
                    async { self.context.publish(self.run.chunk(number), payload.clone()).await?.await };
                let Err(cause) = sent.await else { break };
                if tries >= TRIES_BEFORE_SAYING && is_connected(&self.client) {
                    let news = format!("waiting for the queue to take a chunk: {cause}");
                    self.told_refusal.call_once(|| self.engine.runtime().warn(news));
                }
                tokio::time::sleep(HEARTBEAT).await;
            }
            drop(turn);
            let queued = Instant::now();
            _ = health.wait_for(|health| !matches!(health, Health::EmptySince(when) if *when < queued)).await;
        }
    }

    /// Takes the notes of any workers that have the chunk, until one has said all.
    async fn hear(&self, mut notes: Subscriber) -> Result<Ending, Error> {
        let (mut retries, mut answers) = (0, HashMap::<u64, Vec<u8>>::new());
        while let Some(message) = notes.next().await {
            let (Some(worker), Ok(note)) = (message.reply, postcard::from_bytes(&message.payload)) else {
                continue;
            };
            let ending = match note {
                Note::Retry => {
                    retries += 1;
                    (retries > MAX_RETRIES).then_some(Ending::Deadly)
                }
                Note::Part { delivery, offset, total, bytes } => {
                    let answer = answers.entry(delivery).or_default();
                    if offset != answer.len() || total > MAX_ANSWER_BYTES {
                        continue;
                    }
                    answer.reserve_exact(total.saturating_sub(offset));
                    answer.extend_from_slice(&bytes);
                    (answer.len() >= total).then(|| Ending::Answered(self.replies(answer)))
                }
            };
            let word = if ending.is_some() { ENOUGH } else { GO_ON };
            _ = self.client.publish(worker, word.into()).await;
            if let Some(ending) = ending {
                return Ok(ending);
            }
        }
        Err(device_error("the connection to the queue has closed"))
    }

    fn replies(&self, answer: &[u8]) -> Vec<Reply> {
        let Ok(Answer { worker, devices, replies }) = postcard::from_bytes(answer) else { return Vec::new() };
        let answered = replies.iter().filter(|reply| !matches!(reply, Reply::Failed(_))).count();
        let mut workers = self.workers.lock().unwrap_or_else(PoisonError::into_inner);
        let own = workers.entry(worker).or_default();
        *own = (devices, own.1 + answered);
        replies
    }
}
