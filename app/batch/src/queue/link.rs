//! A connection to the queue's server, and waiting on it however slow it is.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use async_nats::connection::State;
use async_nats::jetstream::Context;
use async_nats::{Client, Request, RequestErrorKind};
use futures_util::StreamExt;
use hashgrove::Error;
use tokio::sync::watch;
use tokio::time::sleep;

use super::HEARTBEAT;
use super::subjects::{PING, Run};

/// How long the server, or whoever is behind it, may take over a request once that has got there.
pub const ANSWER_WAIT: Duration = Duration::from_secs(5);
/// The longest that a message may be on its way: a megabyte at 140 kbit/s.
pub const TRANSIT_WAIT: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct Link {
    pub context: Context,
    pub client: Client,
    /// The server, as messages name it.
    pub server: Arc<str>,
    /// A permission that the work needs, once the server has denied it.
    pub denial: watch::Receiver<Option<Error>>,
    /// Why the server will not have this client back, while that is so.
    pub refusal: watch::Receiver<Option<Error>>,
}

impl Link {
    /// While it is not, a request can only time out.
    pub fn is_connected(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    /// Ends when the server denies something without which no work can be done.
    pub async fn denied(&self) -> Error {
        let denial =
            self.denial.clone().wait_for(Option::is_some).await.ok().and_then(|denial| denial.clone());
        match denial {
            Some(error) => error,
            None => std::future::pending().await,
        }
    }

    /// What `reply` gives, unless the connection is lost or the reply is over `wait` late. Time on the link does not
    /// count: it keeps messages in order, so a round trip ends only when all that was sent before it has arrived.
    pub async fn patiently<T>(&self, wait: Duration, reply: impl IntoFuture<Output = T>) -> Option<T> {
        let overdue = async {
            for _ in 0..2 {
                sleep(wait / 2).await;
                _ = self.client.send_request(PING, Request::new().timeout(Some(TRANSIT_WAIT))).await;
            }
        };
        let connections = || self.client.statistics().connects.load(Ordering::Relaxed);
        let first = connections();
        let lost = async {
            sleep(HEARTBEAT).await;
            while self.is_connected() && connections() == first {
                sleep(HEARTBEAT).await;
            }
        };
        tokio::select! {
            biased;
            reply = reply.into_future() => Some(reply),
            () = overdue => None,
            () = lost => None,
        }
    }

    /// Deletes the streams of submitters that were killed. One that was only cut off makes its own again.
    pub async fn sweep(self) {
        let mut names = self.context.stream_names();
        while let Some(Ok(name)) = names.next().await {
            let Some(run) = Run::of_stream(&name) else { continue };
            let asked = self.client.send_request(run.alive(), Request::new().timeout(Some(HEARTBEAT))).await;
            if asked.is_err_and(|error| error.kind() == RequestErrorKind::NoResponders) {
                _ = self.context.delete_stream(name).await;
            }
        }
    }
}
