//! Connecting to a NATS server, and what both ends do there.

use std::fmt;
use std::fs::File;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use async_nats::jetstream::{self, Context};
use async_nats::{Client, ConnectOptions, Event, Request, RequestErrorKind, ServerAddr, ServerInfo};
use futures_util::StreamExt;
use hashgrove::{Engine, Error};
use hashgrove_io::{Secret, device_error, input_error};
use percent_encoding::percent_decode_str;
use zeroize::Zeroizing;

use super::subjects::Run;

const CONNECT_WAIT: Duration = Duration::from_secs(10);
/// Two that go unanswered end a connection, which is how a server that has lost power is noticed.
const PING_INTERVAL: Duration = Duration::from_secs(10);

/// A NATS server or cluster, and how to be let in. As text, it shows no password.
#[derive(Clone)]
pub struct Server {
    addresses: Vec<ServerAddr>,
    /// How to log in. It starts as any login that the URL held.
    pub login: Option<Login>,
    /// A `.creds` file.
    pub credentials: Option<PathBuf>,
    /// The certificates that the server's must come from, in place of the system's.
    pub authority: Option<PathBuf>,
    /// This machine's certificate and its key.
    pub identity: Option<(PathBuf, PathBuf)>,
}

/// A secret that the server knows too.
#[derive(Clone)]
pub enum Login {
    /// One user's.
    Password {
        /// The user's name.
        user: String,
        /// The user's password.
        password: Zeroizing<String>,
    },
    /// Everybody's.
    Token(Zeroizing<String>),
}

/// The library opens its TLS files only as it connects, and then does not say which it could not.
fn readable(path: &Path) -> Result<PathBuf, Error> {
    File::open(path).map(|_| path.into()).map_err(|cause| Secret::Key.unreadable(path, cause))
}

impl Server {
    /// The server at one URL, or a cluster's URLs with commas between them. No error quotes any of the text.
    pub fn at(urls: &str) -> Result<Self, Error> {
        let address = |url: &str| {
            let address =
                url.trim().parse::<ServerAddr>().ok().filter(|address| !address.host().is_empty())?;
            // After a `/`, `?` or `#` in a password, what came before it would be dialled as the host.
            let url = address.clone().into_inner();
            (matches!(url.path(), "" | "/") && url.query().is_none() && url.fragment().is_none())
                .then_some(address)
        };
        let addresses: Option<Vec<_>> = urls.split(',').map(address).collect();
        // So would what came before a comma, and then a later URL has other credentials than the first.
        let agrees = |first: &ServerAddr, own: &ServerAddr| {
            own.username().is_none() && own.password().is_none()
                || (own.username(), own.password()) == (first.username(), first.password())
        };
        let addresses = addresses.filter(|all| all.iter().all(|own| agrees(&all[0], own))).ok_or_else(|| {
            input_error(
                "--nats takes a URL such as nats://host:4222 or tls://host:4222; a password in it must be percent-encoded, \
                 and is better given by --nats-password-file or NATS_PASSWORD",
            )
        })?;
        let decoded = |text| Zeroizing::new(percent_decode_str(text).decode_utf8_lossy().into_owned());
        let login = match (addresses[0].username(), addresses[0].password()) {
            (Some(user), Some(password)) => {
                Some(Login::Password { user: decoded(user).to_string(), password: decoded(password) })
            }
            (Some(token), None) => Some(Login::Token(decoded(token))),
            (None, _) => None,
        };
        Ok(Self { addresses, login, credentials: None, authority: None, identity: None })
    }

    /// Fails unless the server that sent this `info` demands authentication, or only its own machine can reach it.
    pub(super) async fn check_is_closed_to_strangers(&self, info: &ServerInfo) -> Result<(), Error> {
        let is_loopback =
            info.host == "localhost" || info.host.parse().is_ok_and(|host: IpAddr| host.is_loopback());
        if is_loopback && info.cluster.is_none() && info.connect_urls.is_empty() {
            return Ok(());
        }
        // A server may say that it demands authentication, and still have a default user for those who bring none.
        let says_so = info.auth_required || info.tls_required && self.identity.is_some();
        let anonymous = self.anonymous_options()?.connect(&self.addresses);
        if says_so && !matches!(tokio::time::timeout(CONNECT_WAIT, anonymous).await, Ok(Ok(_))) {
            return Ok(());
        }
        Err(input_error(format!(
            "{self} lets anybody in, and whoever can reach it could sign with this worker's keys. Give it a token or \
             users, as `hashgrove worker --help` shows, or for one machine start it as `nats-server -js -a 127.0.0.1`"
        )))
    }

    /// Connects. A lost connection is retried without limit, and the engine's listener hears of that.
    pub(super) async fn connect(&self, engine: &Arc<Engine>) -> Result<Context, Error> {
        let options = self.options().await?.event_callback(self.reporter(engine.clone()));
        let unreachable =
            |cause: &dyn fmt::Display| device_error(format!("cannot connect to {self}: {cause}"));
        let client = tokio::time::timeout(CONNECT_WAIT, options.connect(&self.addresses))
            .await
            .map_err(|_| unreachable(&"it does not answer as a NATS server"))?
            .map_err(|cause| unreachable(&cause))?;
        let context = jetstream::new(client);
        // The library cannot read what version 2.9 says of an account, so this asks for its streams.
        context.stream_names().next().await.transpose().map_err(|cause| {
            device_error(format!("cannot use JetStream on {self}: {cause}; start it as `nats-server -js`"))
        })?;
        Ok(context)
    }

    /// Connection options with no credential or client certificate.
    fn anonymous_options(&self) -> Result<ConnectOptions, Error> {
        let options = ConnectOptions::new().name("hashgrove").ping_interval(PING_INTERVAL);
        Ok(match &self.authority {
            Some(path) => options.add_root_certificates(readable(path)?).require_tls(true),
            None => options,
        })
    }

    async fn options(&self) -> Result<ConnectOptions, Error> {
        let options = self.anonymous_options()?;
        let mut options = match &self.login {
            Some(Login::Password { user, password }) => {
                options.user_and_password(user.clone(), password.to_string())
            }
            Some(Login::Token(token)) => options.token(token.to_string()),
            None => options,
        };
        if let Some(path) = &self.credentials {
            options = options
                .credentials_file(path)
                .await
                .map_err(|cause| Secret::Credential.unreadable(path, cause))?;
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
                engine.runtime().warn(&news);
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
