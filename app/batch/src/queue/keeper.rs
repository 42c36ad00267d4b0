//! Keeps a run's queue on the server, whatever happens there, and tells workers of it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use async_nats::jetstream::ErrorCode;
use async_nats::jetstream::consumer::{AckPolicy, pull};
use async_nats::jetstream::context::{CreateStreamErrorKind, GetStreamErrorKind};
use async_nats::jetstream::stream::{Config, DiscardPolicy, RetentionPolicy, StorageType, Stream};
use async_nats::{Request, RequestErrorKind};
use hashgrove::{Engine, Error};
use hashgrove_io::{About, device_error};
use tokio::sync::watch;
use tokio::time::sleep;

use super::link::{ANSWER_WAIT, Link};
use super::server::ELECTION_WAIT;
use super::subjects::{CONSUMER, RUNS, Run};
use super::{ACK_WAIT, HEARTBEAT};

const CHECK_INTERVAL: Duration = Duration::from_secs(1);
/// Long enough for a server to restart. After that the run fails, and can be resumed.
const LONGEST_OUTAGE: Duration = Duration::from_secs(60);
/// A stream that is silent for longer than an election takes is on a node that is gone, and is made anew.
const LONGEST_SILENCE: Duration = Duration::from_secs(20);
/// The sizes to ask for, in turn. The server reserves what it grants.
const AMPLE_BYTES: [usize; 4] = [1 << 30, 256 << 20, 64 << 20, 16 << 20];
const SCANT_BYTES: [usize; 6] = [4 << 20, 1 << 20, 256 << 10, 64 << 10, 16 << 10, 4 << 10];

/// What is known of a queue. Each chunk that awaits its answer watches this.
#[derive(Clone)]
pub enum Health {
    /// The queue was empty at this moment or later, so a chunk that went in earlier and has no answer was lost.
    EmptySince(Instant),
    Gone(Error),
}

pub struct Keeper {
    pub link: Link,
    pub run: Run,
    pub engine: Arc<Engine>,
    pub health: watch::Sender<Health>,
    /// The most bytes that the queue holds.
    pub quota: Arc<AtomicUsize>,
}

/// Why no queue was made.
enum Unmade {
    Refused(String),
    Unanswered,
}

impl Keeper {
    /// Makes the first queue, and waits for a cluster that is choosing a leader.
    pub async fn open(&self) -> Result<(), Error> {
        let began = Instant::now();
        loop {
            match self.make_queue().await {
                Err(Unmade::Unanswered) if began.elapsed() < ELECTION_WAIT => sleep(HEARTBEAT).await,
                made => return made.map_err(|cause| self.unmade(cause)),
            }
        }
    }

    fn unmade(&self, cause: Unmade) -> Error {
        let cause = if let Unmade::Refused(cause) = &cause { cause } else { "it does not answer" };
        device_error(format!("cannot make a queue on {}: {cause}", self.link.server))
    }

    /// Makes the best queue that the account allows. The submitter has every unanswered chunk, so memory will do. Three
    /// replicas outlive one node of a cluster.
    async fn make_queue(&self) -> Result<(), Unmade> {
        let replicas: &[usize] =
            if self.link.client.server_info().cluster.is_some() { &[3, 1] } else { &[1] };
        let mut refusal = String::new();
        for sizes in [&AMPLE_BYTES[..], &SCANT_BYTES] {
            for &num_replicas in replicas {
                for storage in [StorageType::Memory, StorageType::File] {
                    for &bytes in sizes {
                        match self.make_stream(num_replicas, storage, bytes).await {
                            Ok(stream) => return self.make_consumer(&stream).await,
                            Err(Unmade::Refused(cause)) => refusal = cause,
                            Err(Unmade::Unanswered) => return Err(Unmade::Unanswered),
                        }
                    }
                }
            }
        }
        Err(Unmade::Refused(refusal))
    }

    async fn make_stream(
        &self,
        num_replicas: usize,
        storage: StorageType,
        bytes: usize,
    ) -> Result<Stream, Unmade> {
        let config = Config {
            name: self.run.stream(),
            subjects: vec![self.run.all_chunks()],
            retention: RetentionPolicy::WorkQueue,
            storage,
            num_replicas,
            max_bytes: bytes as i64,
            discard: DiscardPolicy::New,
            ..Config::default()
        };
        let made = self.link.patiently(ANSWER_WAIT, self.link.context.create_stream(config)).await;
        made.ok_or(Unmade::Unanswered)?.map_err(|cause| match cause.kind() {
            CreateStreamErrorKind::JetStream(error)
                if error.error_code() != ErrorCode::CLUSTER_NOT_AVAILABLE =>
            {
                Unmade::Refused(error.to_string())
            }
            _ => Unmade::Unanswered,
        })
    }

    async fn make_consumer(&self, stream: &Stream) -> Result<(), Unmade> {
        self.quota.store(stream.cached_info().config.max_bytes as usize, Ordering::Relaxed);
        let config = pull::Config {
            durable_name: Some(CONSUMER.into()),
            ack_policy: AckPolicy::Explicit,
            ack_wait: ACK_WAIT,
            max_ack_pending: -1,
            ..pull::Config::default()
        };
        let made = self.link.patiently(ANSWER_WAIT, stream.create_consumer(config)).await;
        made.ok_or(Unmade::Unanswered)?.map(drop).map_err(|cause| Unmade::Refused(cause.to_string()))
    }

    /// Ends only if the server stays away.
    pub async fn keep(self) {
        tokio::select! {
            error = self.check_queue() => drop(self.health.send_replace(Health::Gone(error))),
            error = self.link.denied() => drop(self.health.send_replace(Health::Gone(error))),
            () = self.announce() => {}
        }
    }

    async fn check_queue(&self) -> Error {
        let (mut last_well, mut last_heard) = (Instant::now(), Instant::now());
        loop {
            sleep(CHECK_INTERVAL).await;
            let asked = Instant::now();
            if let Some(refusal) = &*self.link.refusal.borrow() {
                return refusal.clone();
            }
            let state = match self.link.is_connected() {
                true => self.is_empty().await.map_err(|cause| self.unmade(cause)),
                false => Err(device_error(format!("cannot connect to {}", self.link.server))),
            };
            if state.is_ok() || !self.link.is_connected() {
                last_heard = Instant::now();
            } else if last_heard.elapsed() > LONGEST_SILENCE {
                self.link.patiently(CHECK_INTERVAL, self.link.context.delete_stream(self.run.stream())).await;
                last_heard = Instant::now();
            }
            match state {
                Ok(is_empty) => {
                    last_well = Instant::now();
                    if is_empty {
                        self.health.send_replace(Health::EmptySince(asked));
                    }
                }
                Err(error) if asked - last_well > LONGEST_OUTAGE => {
                    return error.about(format_args!("no queue for {} s", LONGEST_OUTAGE.as_secs()));
                }
                Err(_) => {}
            }
        }
    }

    /// Makes it again if it is missing. Silence is never taken for that, or every chunk would be sent twice.
    async fn is_empty(&self) -> Result<bool, Unmade> {
        let found = self.link.patiently(ANSWER_WAIT, self.link.context.get_stream(self.run.stream())).await;
        match found.ok_or(Unmade::Unanswered)?.map_err(|cause| cause.kind()) {
            Ok(stream) if stream.cached_info().state.consumer_count > 0 => {
                Ok(stream.cached_info().state.messages == 0)
            }
            Ok(stream) => self.make_consumer(&stream).await.map(|()| false),
            Err(GetStreamErrorKind::JetStream(error))
                if error.error_code() == ErrorCode::STREAM_NOT_FOUND =>
            {
                self.make_queue().await.map(|()| true)
            }
            Err(_) => Err(Unmade::Unanswered),
        }
    }

    async fn announce(&self) {
        const UNANSWERED_BEFORE_SAYING: u32 = 3;
        let mut unanswered = 0u32;
        loop {
            let call = Request::new().payload(self.run.announcement().into()).timeout(Some(CHECK_INTERVAL));
            let heard = self.link.client.send_request(RUNS, call).await;
            let is_waiting = heard.is_err_and(|cause| cause.kind() == RequestErrorKind::NoResponders)
                && self.health.receiver_count() > 0;
            unanswered = if is_waiting { unanswered.saturating_add(1) } else { 0 };
            if unanswered == UNANSWERED_BEFORE_SAYING {
                self.engine.runtime().warn(format_args!(
                    "waiting for a worker on {}; start one with `hashgrove worker`",
                    self.link.server
                ));
            }
            sleep(HEARTBEAT).await;
        }
    }
}
