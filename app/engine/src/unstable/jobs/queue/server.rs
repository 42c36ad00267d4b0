//! Connecting to a NATS server, and what both ends do there.

use std::fmt;
use std::fs::File;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use async_nats::jetstream::{self, Context};
use async_nats::{Client, ConnectOptions, Event, Request, RequestErrorKind, ServerAddr};
use futures_util::StreamExt;
use percent_encoding::percent_decode_str;

use super::subjects::Run;
use crate::{Engine, Error};

const CONNECT_WAIT: Duration = Duration::from_secs(10);
/// Two that go unanswered end a connection, which is how a server that has lost power is noticed.
const PING_INTERVAL: Duration = Duration::from_secs(10);

/// A NATS server or cluster, and how to be let in. As text, it shows no password.
pub struct Server {
    addresses: Vec<ServerAddr>,
    /// A `.creds` file.
    pub credentials: Option<PathBuf>,
    /// The certificates that the server's must come from, in place of the system's.
    pub authority: Option<PathBuf>,
    /// This machine's certificate and its key.
    pub identity: Option<(PathBuf, PathBuf)>,
}

impl Server {
    /// From one URL, or those of a cluster with commas between them.
    pub fn at(urls: &str) -> Result<Self, Error> {
        let address = |url: &str| {
            let parsed = url.trim().parse::<ServerAddr>().ok().filter(|address| !address.host().is_empty());
            parsed
                .ok_or_else(|| Error::input("--nats takes a URL such as nats://host:4222 or tls://host:4222"))
        };
        let addresses = urls.split(',').map(address).collect::<Result<_, _>>()?;
        Ok(Self { addresses, credentials: None, authority: None, identity: None })
    }

    /// Once made, the connection is made again for as long as it takes, and the engine's listener hears of that.
    pub(super) async fn connect(&self, engine: &Arc<Engine>) -> Result<Context, Error> {
        let options = self.options().await?.event_callback(self.reporter(engine.clone()));
        let unreachable =
            |cause: &dyn fmt::Display| Error::device(format!("cannot connect to {self}: {cause}"));
        let client = tokio::time::timeout(CONNECT_WAIT, options.connect(&self.addresses))
            .await
            .map_err(|_| unreachable(&"it does not answer as a NATS server"))?
            .map_err(|cause| unreachable(&cause))?;
        let context = jetstream::new(client);
        // The library cannot read what version 2.9 says of an account, so this asks for its streams.
        context.stream_names().next().await.transpose().map_err(|cause| {
            Error::device(format!("cannot use JetStream on {self}: {cause}; start it as `nats-server -js`"))
        })?;
        Ok(context)
    }

    async fn options(&self) -> Result<ConnectOptions, Error> {
        let mut options = ConnectOptions::new().name("hashgrove").ping_interval(PING_INTERVAL);
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        options = match (self.addresses[0].username(), self.addresses[0].password()) {
            (Some(user), Some(password)) => options.user_and_password(decoded(user), decoded(password)),
            (Some(token), None) => options.token(decoded(token)),
            (None, _) => options,
        };
        if let Some(path) = &self.credentials {
            options = options.credentials_file(path).await.map_err(|cause| Error::reading(path, cause))?;
        }
        // The library opens these only as it connects, and then does not say which it could not.
        let readable = |path: &PathBuf| {
            File::open(path).map(|_| path.clone()).map_err(|cause| Error::reading(path, cause))
        };
        if let Some(path) = &self.authority {
            options = options.add_root_certificates(readable(path)?).require_tls(true);
        }
        if let Some((certificate, key)) = &self.identity {
            options =
                options.add_client_certificate(readable(certificate)?, readable(key)?).require_tls(true);
        }
        Ok(options)
    }

    fn reporter(
        &self,
        engine: Arc<Engine>,
    ) -> impl Fn(Event) -> std::future::Ready<()> + Send + Sync + use<> {
        let (server, said) = (self.to_string(), Mutex::new(String::new()));
        move |event| {
            let mut said = said.lock().unwrap_or_else(PoisonError::into_inner);
            let news = match event {
                Event::Disconnected => Some(format!("lost {server}; trying again")),
                Event::Connected if !said.is_empty() => Some(format!("reached {server} again")),
                Event::ServerError(error) => Some(format!("{server} says: {error}")),
                _ => None,
            };
            if let Some(news) = news.filter(|news| *news != *said) {
                engine.dispatcher.warn(&news);
                *said = news;
            }
            std::future::ready(())
        }
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let places = self.addresses.iter().map(|address| format!("{}:{}", address.host(), address.port()));
        write!(f, "the NATS server at {}", Vec::from_iter(places).join(", "))
    }
}

/// While it is not, a request can only time out.
pub fn is_connected(client: &Client) -> bool {
    client.connection_state() == async_nats::connection::State::Connected
}

/// Deletes the streams of submitters that were killed. One that was only cut off makes its own again.
pub async fn sweep(context: Context) {
    let mut names = context.stream_names();
    while let Some(Ok(name)) = names.next().await {
        let Some(run) = Run::of_stream(&name) else { continue };
        let asked =
            context.client().send_request(run.alive(), Request::new().timeout(Some(super::HEARTBEAT))).await;
        if asked.is_err_and(|error| error.kind() == RequestErrorKind::NoResponders) {
            _ = context.delete_stream(name).await;
        }
    }
}
