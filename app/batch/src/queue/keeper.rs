//! Keeps a run's queue on the server, whatever happens there, and tells workers of it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_nats::Request;
use async_nats::jetstream::Context;
use async_nats::jetstream::consumer::{AckPolicy, pull};
use async_nats::jetstream::stream::{Config, RetentionPolicy, StorageType};
use hashgrove::{Engine, Error};
use hashgrove_io::{About, device_error};
use tokio::sync::watch;
use tokio::time::sleep;

use super::server::is_connected;
use super::subjects::{CONSUMER, RUNS, Run};
use super::{ACK_WAIT, HEARTBEAT};

const CHECK_INTERVAL: Duration = Duration::from_secs(1);
/// Long enough for a server to restart. After that the run fails, and can be resumed.
const LONGEST_OUTAGE: Duration = Duration::from_secs(60);

/// What is known of a queue. Each chunk that awaits its answer watches this.
#[derive(Clone)]
pub enum Health {
    /// The queue was empty at this moment or later, so a chunk that went in earlier and has no answer was lost.
    EmptySince(Instant),
    Gone(Error),
}

pub struct Keeper {
    pub context: Context,
    pub run: Run,
    pub server: String,
    pub engine: Arc<Engine>,
    pub health: watch::Sender<Health>,
}

impl Keeper {
    /// Makes the queue, in the server's memory. The submitter has every unanswered chunk, so no disk is needed.
    pub async fn make_queue(&self) -> Result<(), Error> {
        let refused = |cause: &dyn std::fmt::Display| {
            device_error(format!("cannot make a queue on {}: {cause}", self.server))
        };
        let stream = Config {
            name: self.run.stream(),
            subjects: vec![self.run.all_chunks()],
            retention: RetentionPolicy::WorkQueue,
            storage: StorageType::Memory,
            ..Config::default()
        };
        let consumer = pull::Config {
            durable_name: Some(CONSUMER.into()),
            ack_policy: AckPolicy::Explicit,
            ack_wait: ACK_WAIT,
            max_ack_pending: -1,
            ..pull::Config::default()
        };
        let stream = self.context.create_stream(stream).await.map_err(|cause| refused(&cause))?;
        stream.create_consumer(consumer).await.map(drop).map_err(|cause| refused(&cause))
    }

    /// Ends only if the server stays away.
    pub async fn keep(self) {
        tokio::select! {
            error = self.check_queue() => drop(self.health.send_replace(Health::Gone(error))),
            () = self.announce() => {}
        }
    }

    async fn check_queue(&self) -> Error {
        let mut last_well = Instant::now();
        loop {
            sleep(CHECK_INTERVAL).await;
            let asked = Instant::now();
            match self.is_empty().await {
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

    /// Makes it again if it is missing.
    async fn is_empty(&self) -> Result<bool, Error> {
        let client = self.context.client();
        let stream =
            if is_connected(&client) { self.context.get_stream(self.run.stream()).await.ok() } else { None };
        match stream.as_ref().map(|stream| &stream.cached_info().state) {
            Some(state) if state.consumer_count > 0 => Ok(state.messages == 0),
            _ if is_connected(&client) => self.make_queue().await.map(|()| true),
            _ => Err(device_error(format!("cannot connect to {}", self.server))),
        }
    }

    async fn announce(&self) {
        const UNANSWERED_BEFORE_SAYING: u32 = 3;
        let mut unanswered = 0u32;
        loop {
            let call = Request::new().payload(self.run.announcement().into()).timeout(Some(CHECK_INTERVAL));
            let is_heard = self.context.client().send_request(RUNS, call).await.is_ok();
            let is_waiting =
                !is_heard && self.health.receiver_count() > 0 && is_connected(&self.context.client());
            unanswered = if is_waiting { unanswered.saturating_add(1) } else { 0 };
            if unanswered == UNANSWERED_BEFORE_SAYING {
                self.engine.runtime().warn(format_args!(
                    "waiting for a worker on {}; start one with `hashgrove worker`",
                    self.server
                ));
            }
            sleep(HEARTBEAT).await;
        }
    }
}
