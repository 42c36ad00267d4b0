//! A worker's loop over the chunks of one run: take some, compute them, send their answers.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use async_nats::jetstream::{AckKind, Message};
use async_nats::{Request, RequestErrorKind};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use hashgrove::{Engine, Error};
use hashgrove_core::job::Executor;
use tokio::sync::{Mutex, Semaphore};
use tokio::task::JoinSet;
use tokio::time::sleep;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::link::{ANSWER_WAIT, Link};
use super::pace::Pace;
use super::puller::{Puller, Taken};
use super::server::Server;
use super::subjects::{PING, Run, random_id};
use super::wire::{self, Answer, GO_ON, Note, PART_OVERHEAD, Reply};
use super::{ACK_WAIT, CHUNK, HEARTBEAT, import};
use crate::threads::Stage;

/// One computes while the other takes or sends.
pub const TASKS_PER_RUN: usize = 2;
const MAX_CHUNKS: u64 = 32;
pub const MAX_PART_BYTES: usize = 512 << 10;
const SENDING: usize = 4;

/// What all the worker tasks of a process share.
pub struct Worker {
    pub link: Link,
    /// The length of an answer's parts.
    pub pace: Pace,
    pub id: u64,
    pub engine: Arc<Engine>,
    pub keys: Option<import::WorkerKeys>,
    pub computing: Semaphore,
    pub threads: Stage,
    pub answered: AtomicUsize,
    pub server: Server,
    /// The id of the server that was last found to keep strangers out. A server that restarts gets a new one.
    pub vetted: Mutex<Option<String>>,
}

impl Worker {
    /// If the worker holds keys, fails unless the server that it is now connected to keeps strangers out.
    pub async fn vet_server(&self) -> Result<(), Error> {
        let (mut vetted, info) = (self.vetted.lock().await, self.link.client.server_info());
        if self.keys.is_some() && vetted.as_ref() != Some(&info.server_id) {
            self.server.check_is_closed_to_strangers(&info).await?;
            *vetted = Some(info.server_id);
        }
        Ok(())
    }
}

pub struct WorkerTask {
    worker: Arc<Worker>,
    run: Run,
    puller: Arc<Puller>,
}

/// What comes of a note to the submitter.
#[derive(PartialEq)]
enum Heard {
    GoOn,
    /// The submitter has an answer, has given the chunk up, or is gone.
    Enough,
    Nothing,
}

impl WorkerTask {
    /// Starts the tasks for `run`. When the guard is dropped, they finish the chunks that they hold, and end.
    pub fn start_all(
        worker: &Arc<Worker>,
        run: Run,
        puller: &Arc<Puller>,
        tasks: &mut JoinSet<Result<(), Error>>,
    ) -> DropGuard {
        let over = CancellationToken::new();
        for _ in 0..TASKS_PER_RUN {
            tasks.spawn(Self { worker: worker.clone(), run, puller: puller.clone() }.work(over.clone()));
        }
        over.drop_guard()
    }

    async fn work(self, over: CancellationToken) -> Result<(), Error> {
        let Worker { link, engine, .. } = &*self.worker;
        while !over.is_cancelled() {
            // As many as fill the devices.
            let more = (engine.runtime().brief_work() / CHUNK.work).clamp(1, MAX_CHUNKS) - 1;
            let taken = if link.is_connected() { self.puller.take(more as usize).await } else { None };
            let Some(Taken { chunks, turn }) = taken else {
                sleep(HEARTBEAT).await;
                continue;
            };
            tokio::select! {
                answered = self.answer_all(&chunks) => answered?,
                () = keep_claiming(&chunks) => {}
            }
            if turn.is_some() {
                // The server hears that they are settled before it is asked for more.
                link.patiently(ANSWER_WAIT, link.client.request(PING, Bytes::new())).await;
            }
        }
        Ok(())
    }

    /// A chunk that has been delivered before may be what killed a worker. It runs with nothing beside it, so that
    /// only its own tries are counted against it.
    async fn answer_all(&self, chunks: &[Message]) -> Result<(), Error> {
        let is_fresh = |chunk: &&Message| chunk.info().is_ok_and(|info| info.delivered == 1);
        let (fresh, suspects): (Vec<_>, Vec<_>) = chunks.iter().partition(is_fresh);
        for suspect in suspects {
            let _alone = self.worker.computing.acquire_many(TASKS_PER_RUN as u32).await;
            match self.tell(suspect, &Note::Retry).await {
                Heard::GoOn => self.send_all(&[suspect], self.compute(&[suspect]).await?).await?,
                heard => settle(suspect, heard).await,
            }
        }
        if fresh.is_empty() {
            return Ok(());
        }
        let turn = self.worker.computing.acquire().await;
        let replies = self.compute(&fresh).await?;
        drop(turn);
        self.send_all(&fresh, replies).await
    }

    async fn compute(&self, chunks: &[&Message]) -> Result<Vec<Vec<Reply>>, Error> {
        self.worker.vet_server().await?;
        let (worker, payloads) =
            (self.worker.clone(), Vec::from_iter(chunks.iter().map(|chunk| chunk.payload.clone())));
        let replies = self
            .worker
            .threads
            .run(move || import::run(&worker.engine, worker.keys.as_ref(), &payloads))
            .await;
        if replies.is_err() {
            for chunk in chunks {
                settle(chunk, Heard::Nothing).await;
            }
        }
        replies
    }

    async fn send_all(&self, chunks: &[&Message], replies: Vec<Vec<Reply>>) -> Result<(), Error> {
        let delivery = random_id()?;
        let sends = Vec::from_iter(
            chunks.iter().zip(replies).map(|(chunk, replies)| self.send(chunk, replies, delivery)),
        );
        stream::iter(sends).buffer_unordered(SENDING).count().await;
        Ok(())
    }

    /// Each part waits for the last to be confirmed, so no worker floods the submitter.
    async fn send(&self, chunk: &Message, replies: Vec<Reply>, delivery: u64) {
        let Worker { link, pace, id, engine, answered, .. } = &*self.worker;
        answered.fetch_add(replies.len(), Ordering::Relaxed);
        let answer =
            Bytes::from(wire::encode(&Answer { worker: *id, devices: engine.runtime().describe(), replies }));
        let room = link.client.max_payload().saturating_sub(PART_OVERHEAD).max(1);
        let (total, mut offset, mut heard) = (answer.len(), 0, Heard::GoOn);
        while offset < total && heard == Heard::GoOn {
            let (bytes, began) =
                (answer.slice(offset..total.min(offset + room.min(pace.bytes()))), Instant::now());
            let length = bytes.len();
            heard = self.tell(chunk, &Note::Part { delivery, offset, total, bytes }).await;
            pace.observe(length, began.elapsed());
            offset += length;
        }
        settle(chunk, heard).await;
    }

    async fn tell(&self, chunk: &Message, note: &Note) -> Heard {
        let Some(number) = Run::chunk_number(&chunk.subject) else { return Heard::Enough };
        let (link, request) =
            (&self.worker.link, Request::new().payload(wire::encode(note).into()).timeout(None));
        // The submitter's own link may be slow too.
        match link
            .patiently(2 * ANSWER_WAIT, link.client.send_request(self.run.result(number), request))
            .await
        {
            Some(Ok(word)) if word.payload == GO_ON => Heard::GoOn,
            Some(Ok(_)) => Heard::Enough,
            Some(Err(error)) if error.kind() == RequestErrorKind::NoResponders => Heard::Enough,
            _ => Heard::Nothing,
        }
    }
}

/// Takes the chunk off the queue, or hands it back.
async fn settle(chunk: &Message, heard: Heard) {
    _ = chunk.ack_with(if heard == Heard::Enough { AckKind::Ack } else { AckKind::Nak(None) }).await;
}

/// Never ends. The server ignores a claim to a chunk that has been settled.
async fn keep_claiming(chunks: &[Message]) {
    loop {
        sleep(ACK_WAIT / 5).await;
        for chunk in chunks {
            _ = chunk.ack_with(AckKind::Progress).await;
        }
    }
}
