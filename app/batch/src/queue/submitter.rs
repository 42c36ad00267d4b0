//! The end of the queue that has the jobs: it sends each chunk until one answer has come whole.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Once, PoisonError};
use std::time::{Duration, Instant};

use async_nats::Subscriber;
use async_nats::jetstream::context::PublishErrorKind;
use async_nats::jetstream::message::PublishMessage;
use bytes::Bytes;
use futures_util::StreamExt;
use hashgrove::{Engine, Error};
use hashgrove_io::{device_error, input_error, invalid_error};
use tokio::sync::watch;
use tokio::task::JoinHandle;

use super::claims::{self, Claim};
use super::export::{self, Chunk, Export};
use super::keeper::{Health, Keeper};
use super::link::{ANSWER_WAIT, Link};
use super::pace::{Pace, Room};
use super::server::Server;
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
/// More would only wait in the connection.
const MAX_UNACKNOWLEDGED_BYTES: usize = 8 << 20;
/// Above what the server stores with a chunk: its subject, its id and a header of its own.
const STORED_OVERHEAD: usize = 256;
/// Fewer are usual when a server restarts.
const TRIES_BEFORE_SAYING: u64 = 10;
/// A server that takes no chunk for so long, though the queue is empty, has given the room to something else.
const LONGEST_REFUSAL: Duration = Duration::from_secs(5);

pub struct Submitter {
    link: Link,
    run: Run,
    engine: Arc<Engine>,
    health: watch::Sender<Health>,
    keeper: JoinHandle<()>,
    /// While it exists, nobody sweeps the queue away.
    _alive: Subscriber,
    next_chunk: AtomicU64,
    /// The most bytes that the queue holds, and their shares among the chunks that await an answer.
    quota: Arc<AtomicUsize>,
    queued: Room,
    /// The most bytes that may be on their way to the server, and their shares.
    pace: Pace,
    unacknowledged: Room,
    last_accepted: Mutex<Instant>,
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
    /// The server will not take the chunk.
    Refused(String),
}

impl Submitter {
    pub async fn open(server: &Server, engine: Arc<Engine>) -> Result<Arc<Self>, Error> {
        let (link, run) = (server.connect(&engine).await?, Run::new()?);
        let alive = link.client.subscribe(run.alive()).await.map_err(device_error)?;
        let (health, quota) =
            (watch::Sender::new(Health::EmptySince(Instant::now())), Arc::<AtomicUsize>::default());
        let keeper = Keeper {
            link: link.clone(),
            run,
            engine: engine.clone(),
            health: health.clone(),
            quota: quota.clone(),
        };
        // A dead run's stream may hold all the room that the account has.
        _ = tokio::time::timeout(HEARTBEAT, tokio::spawn(link.clone().sweep())).await;
        tokio::select! {
            biased;
            error = link.denied() => return Err(error),
            opened = keeper.open() => opened?,
        }
        Ok(Arc::new(Self {
            link,
            run,
            engine,
            health,
            keeper: tokio::spawn(keeper.keep()),
            _alive: alive,
            next_chunk: AtomicU64::new(0),
            quota,
            queued: Room::new(),
            pace: Pace::up_to(MAX_UNACKNOWLEDGED_BYTES),
            unacknowledged: Room::new(),
            last_accepted: Mutex::new(Instant::now()),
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
        if self.link.is_connected() {
            _ = tokio::time::timeout(ANSWER_WAIT, self.link.context.delete_stream(self.run.stream())).await;
        }
    }

    pub fn workers(&self) -> Vec<(String, usize)> {
        self.workers.lock().unwrap_or_else(PoisonError::into_inner).values().cloned().collect()
    }

    /// The job as it would run here, and as it goes to a worker if it does.
    pub fn load(&self, work: Work, key_files: &mut KeyFiles) -> (Result<Task, Error>, Option<Export>) {
        export::load(work, key_files, self.chunk_room())
    }

    /// The most bytes that a chunk may have. Two fit in the queue, so that one can wait while another is computed.
    fn chunk_room(&self) -> usize {
        let in_queue = (self.quota.load(Ordering::Relaxed) / 2).saturating_sub(STORED_OVERHEAD);
        self.link.client.max_payload().saturating_sub(PART_OVERHEAD).min(CHUNK.bytes).min(in_queue)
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
            Ending::Refused(cause) => Vec::from_iter(
                places.iter().map(|_| Reply::Failed(format!("the queue does not take it: {cause}"))),
            ),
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
        let notes = self.link.client.subscribe(self.run.result(number)).await.map_err(device_error)?;
        tokio::select! {
            ending = self.hear(notes) => ending,
            ending = self.keep_queued(number, payload) => Ok(ending),
            error = self.gone() => Err(error),
        }
    }

    /// Ends when there will be no queue any more.
    async fn gone(&self) -> Error {
        let mut health = self.health.subscribe();
        loop {
            if let Health::Gone(error) = &*health.borrow_and_update() {
                return error.clone();
            }
            health.changed().await.expect("the submitter holds the sender");
        }
    }

    /// Sends the chunk, and again whenever the queue has lost it. Ends only if the server will not take it.
    async fn keep_queued(&self, number: u64, payload: Bytes) -> Ending {
        let _place =
            self.queued.take(payload.len() + STORED_OVERHEAD, self.quota.load(Ordering::Relaxed)).await;
        let (mut health, mut losses) = (self.health.subscribe(), 0u32);
        loop {
            if let Err(cause) = self.publish(number, losses, &payload).await {
                return Ending::Refused(cause);
            }
            let queued = Instant::now();
            _ = health.wait_for(|health| matches!(health, Health::EmptySince(when) if *when >= queued)).await;
            losses += 1;
        }
    }

    /// Tries until the server has the chunk. The tries share an id, so it stores only one.
    async fn publish(&self, number: u64, losses: u32, payload: &Bytes) -> Result<(), String> {
        // It keeps its turn while the server does not take it, so that chunks keep their order.
        let _turn = self.unacknowledged.take(payload.len() + STORED_OVERHEAD, self.pace.bytes()).await;
        let (began, last_accepted) =
            (Instant::now(), || self.last_accepted.lock().unwrap_or_else(PoisonError::into_inner));
        let mut tries = 0;
        loop {
            if payload.len() > self.chunk_room() {
                return Err("the server has come back with lower limits".into());
            }
            let message =
                PublishMessage::build().payload(payload.clone()).message_id(format!("{number}.{losses}"));
            let sent = async { self.link.context.send_publish(self.run.chunk(number), message).await?.await };
            let (tried, is_connected) = (Instant::now(), self.link.is_connected());
            match if is_connected { self.link.patiently(ANSWER_WAIT, sent).await } else { None } {
                Some(Ok(_)) => {
                    self.pace.observe(payload.len(), tried.elapsed());
                    *last_accepted() = Instant::now();
                    return Ok(());
                }
                Some(Err(cause)) if cause.kind() == PublishErrorKind::Other => {
                    let stuck = began.max(*last_accepted()) + LONGEST_REFUSAL;
                    if matches!(*self.health.borrow(), Health::EmptySince(when) if when > stuck) {
                        return Err(cause.to_string());
                    }
                    tries += 1;
                    if tries == TRIES_BEFORE_SAYING {
                        let news = format!("waiting for the queue to take a chunk: {cause}");
                        self.told_refusal.call_once(|| self.engine.runtime().warn(news));
                    }
                }
                _ => {}
            }
            tokio::time::sleep(HEARTBEAT).await;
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
            _ = self.link.client.publish(worker, word.into()).await;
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
