//! Connecting to a NATS server, and what both ends do there.

use std::fmt;
use std::fs::File;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use async_nats::jetstream;
use async_nats::{ClientError, ConnectErrorKind, ConnectOptions, Event, ServerAddr, ServerInfo};
use futures_util::StreamExt;
use hashgrove::{Engine, Error};
use hashgrove_io::{Secret, device_error, input_error};
use percent_encoding::percent_decode_str;
use tokio::sync::watch;
use zeroize::Zeroizing;

use super::HEARTBEAT;
use super::link::{ANSWER_WAIT, Link, TRANSIT_WAIT};
use super::subjects::PING;

/// How long each server of the list has to answer, before the next is tried.
const CONNECT_WAIT: Duration = Duration::from_secs(3);
/// A cluster that has lost its leader answers nothing until it has chosen another.
pub const ELECTION_WAIT: Duration = Duration::from_secs(30);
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
        if says_so && anonymous.await.is_err() {
            return Ok(());
        }
        Err(input_error(format!(
            "{self} lets anybody in, and whoever can reach it could sign with this worker's keys. Give it a token or \
             users, as `hashgrove worker --help` shows, or for one machine start it as `nats-server -js -a 127.0.0.1`"
        )))
    }

    /// Connects. A lost connection is retried without limit, and the engine's listener hears of that.
    pub(super) async fn connect(&self, engine: &Arc<Engine>) -> Result<Link, Error> {
        let (reporter, denial, refusal) = Reporter::new(self.to_string(), engine.clone());
        let options = self.options().await?.event_callback(move |event| {
            reporter.hear(event);
            std::future::ready(())
        });
        let client = options.connect(&self.addresses).await.map_err(|cause| match cause.kind() {
            ConnectErrorKind::AuthorizationViolation | ConnectErrorKind::Authentication => self.refusal(),
            ConnectErrorKind::TimedOut => {
                device_error(format!("cannot connect to {self}: it does not answer as a NATS server"))
            }
            _ => device_error(format!("cannot connect to {self}: {cause}")),
        })?;
        let mut context = jetstream::new(client.clone());
        // A link's own patience ends a request, and not the library's clock.
        context.set_timeout(3 * TRANSIT_WAIT);
        let link = Link { context, client, server: self.to_string().into(), denial, refusal };
        tokio::select! {
            biased;
            error = link.denied() => Err(error),
            checked = check_has_jetstream(&link) => checked.map(|()| link.clone()),
        }
    }

    fn refusal(&self) -> Error {
        let cause = match self.login.is_some() || self.credentials.is_some() {
            true => "refuses these credentials",
            false => "demands credentials; give --nats-token-file, --nats-user or --nats-creds",
        };
        input_error(format!("authorization failed: {self} {cause}"))
    }

    /// Connection options with no credential or client certificate.
    fn anonymous_options(&self) -> Result<ConnectOptions, Error> {
        let options = ConnectOptions::new()
            .name("hashgrove")
            .ping_interval(PING_INTERVAL)
            .connection_timeout(CONNECT_WAIT);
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
}

/// The library cannot read what version 2.9 says of an account, so this asks for its streams.
async fn check_has_jetstream(link: &Link) -> Result<(), Error> {
    let (began, is_cluster) = (Instant::now(), link.client.server_info().cluster.is_some());
    loop {
        let cause = match link.patiently(ANSWER_WAIT, link.context.stream_names().next()).await {
            Some(None | Some(Ok(_))) => return Ok(()),
            Some(Some(Err(cause))) => cause.to_string(),
            None => "it does not answer".into(),
        };
        let advice = match (is_cluster, link.client.server_info().jetstream) {
            (true, true) if began.elapsed() < ELECTION_WAIT && !cause.contains("not enabled") => {
                tokio::time::sleep(HEARTBEAT).await;
                continue;
            }
            (_, true) => "it must be enabled for this account, and most nodes of a cluster must be up",
            (_, false) => "start it as `nats-server -js`",
        };
        return Err(device_error(format!("cannot use JetStream on {}: {cause}; {advice}", link.server)));
    }
}

type Verdict = watch::Receiver<Option<Error>>;

/// Tells the user what becomes of a connection, and its [`Link`] what the server forbids.
struct Reporter {
    server: String,
    engine: Arc<Engine>,
    said: Mutex<String>,
    denial: watch::Sender<Option<Error>>,
    refusal: watch::Sender<Option<Error>>,
}

impl Reporter {
    fn new(server: String, engine: Arc<Engine>) -> (Self, Verdict, Verdict) {
        let ((denial, denied), (refusal, refused)) = (watch::channel(None), watch::channel(None));
        (Self { server, engine, said: Mutex::default(), denial, refusal }, denied, refused)
    }

    fn hear(&self, event: Event) {
        let (server, mut said) = (&self.server, self.said.lock().unwrap_or_else(PoisonError::into_inner));
        let news = match event {
            Event::Disconnected => format!("lost {server}; trying again"),
            Event::Connected if !said.is_empty() => {
                self.refusal.send_replace(None);
                format!("reached {server} again")
            }
            Event::ClientError(ClientError::Other(cause)) if cause.contains("authorization") => {
                let news = format!("authorization failed: {server} now refuses these credentials");
                self.refusal.send_replace(Some(input_error(&news)));
                news
            }
            Event::ServerError(error) => {
                let cause = error.to_string().replace("nats: ", "");
                // Without these, a stream is only left behind, or a lost request noticed later.
                let is_optional =
                    ["STREAM.DELETE", ".alive", PING].iter().any(|subject| cause.contains(subject));
                if cause.contains("Permissions Violation") && !is_optional {
                    let needs = "it needs to publish and subscribe to hashgrove.> and _INBOX.>, and to publish to $JS.>";
                    self.denial.send_replace(Some(input_error(format!(
                        "{server} denies this user a permission ({cause}); {needs}"
                    ))));
                    return;
                }
                format!("{server} says: {cause}")
            }
            _ => return,
        };
        if news != *said {
            self.engine.runtime().warn(&news);
            *said = news;
        }
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let places = self.addresses.iter().map(|address| format!("{}:{}", address.host(), address.port()));
        write!(f, "the NATS server at {}", Vec::from_iter(places).join(", "))
    }
}
