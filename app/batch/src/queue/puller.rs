//! Taking one run's chunks off its queue, no faster than the link brings them.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use async_nats::StatusCode;
use async_nats::jetstream::Message;
use async_nats::jetstream::consumer::pull::BatchConfig;
use futures_util::StreamExt;
use tokio::sync::{Mutex, MutexGuard};

use super::ACK_WAIT;
use super::link::Link;
use super::pace::Pace;
use super::subjects::Run;

/// A server drops a client for which it holds 64 MB, so it is never asked for nearly that much at once.
const MAX_TAKEN_BYTES: usize = 16 << 20;
/// How long a request for chunks waits on the server, and so how long an idle worker takes to stop.
const PULL_WAIT: Duration = Duration::from_millis(500);

/// What the worker tasks of one run share.
pub struct Puller {
    link: Link,
    run: Run,
    /// One request is under way at a time.
    turn: Mutex<()>,
    pace: Pace,
    is_overdue: AtomicBool,
}

/// Chunks that have been taken.
pub struct Taken<'a> {
    pub chunks: Vec<Message>,
    /// Held if they were so long on their way that the server may have given up on them. Until they are settled, another
    /// request would fetch them again.
    pub turn: Option<MutexGuard<'a, ()>>,
}

impl Puller {
    pub fn new(link: Link, run: Run) -> Self {
        Self {
            link,
            run,
            turn: Mutex::new(()),
            pace: Pace::up_to(MAX_TAKEN_BYTES),
            is_overdue: AtomicBool::new(false),
        }
    }

    /// Whether a chunk seems to be on its way, and so to be holding up all other messages.
    pub fn is_receiving(&self) -> bool {
        self.is_overdue.load(Ordering::Relaxed)
    }

    /// Waits a while for one chunk, and adds up to so many `more` of those that are waiting. `None` if the queue is not there.
    pub async fn take(&self, more: usize) -> Option<Taken<'_>> {
        let (turn, began, mut chunks) = (self.turn.lock().await, Instant::now(), Vec::new());
        let is_there = self
            .pull(BatchConfig { batch: 1, expires: Some(PULL_WAIT), ..BatchConfig::default() }, &mut chunks)
            .await;
        let bytes = |chunks: &[Message]| chunks.iter().map(|chunk| chunk.payload.len()).sum();
        let max_bytes = self.pace.bytes().saturating_sub(bytes(&chunks));
        if more > 0 && !chunks.is_empty() && max_bytes > 0 {
            self.pull(
                BatchConfig { batch: more, no_wait: true, max_bytes, ..BatchConfig::default() },
                &mut chunks,
            )
            .await;
        }
        self.pace.observe(bytes(&chunks), began.elapsed());
        let turn = (began.elapsed() > ACK_WAIT / 2).then_some(turn);
        (is_there || !chunks.is_empty()).then_some(Taken { chunks, turn })
    }

    /// Adds what one request brings to `chunks`, and says whether the server ended it as usual. The library's own
    /// requests give up by the clock, and so drop a chunk that is still on its way.
    async fn pull(&self, request: BatchConfig, chunks: &mut Vec<Message>) -> bool {
        let Link { client, context, .. } = &self.link;
        let exchange = async {
            let inbox = client.new_inbox();
            let mut replies = client.subscribe(inbox.clone()).await.ok()?;
            let payload = serde_json::to_vec(&request).ok()?;
            client.publish_with_reply(self.run.next_chunks(), inbox, payload.into()).await.ok()?;
            for _ in 0..request.batch {
                let message = replies.next().await?;
                match message.status {
                    None => chunks.push(Message { message, context: context.clone() }),
                    Some(status) => return (status == StatusCode::TIMEOUT).then_some(()),
                }
            }
            Some(())
        };
        let watch = async {
            tokio::time::sleep(2 * PULL_WAIT).await;
            self.is_overdue.store(true, Ordering::Relaxed);
            std::future::pending().await
        };
        let ended = tokio::select! {
            ended = self.link.patiently(4 * PULL_WAIT, exchange) => ended,
            never = watch => never,
        };
        self.is_overdue.store(false, Ordering::Relaxed);
        ended.flatten().is_some()
    }
}
