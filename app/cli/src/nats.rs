//! The options that name a NATS server.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use hashgrove::Error;
use hashgrove_batch::{Login, Server};
use hashgrove_io::Secret;
use zeroize::Zeroizing;

use crate::seeds::read_text;

#[derive(Args)]
#[group(skip)]
#[command(next_help_heading = "The queue")]
pub struct Nats {
    /// A NATS server with JetStream, or those of a cluster: nats://host:4222, or tls://host:4222
    #[arg(long, value_name = "URL", value_hint = ValueHint::Url)]
    nats: Option<String>,
    /// Read the server's token from this file [default: NATS_TOKEN, if it is set]
    #[arg(long, value_name = "FILE", requires = "nats", conflicts_with = "nats_password_file")]
    nats_token_file: Option<PathBuf>,
    /// The user to log in as
    #[arg(long, value_name = "NAME", env = "NATS_USER", hide_env_values = true, value_hint = ValueHint::Other)]
    nats_user: Option<String>,
    /// Read that user's password from this file [default: NATS_PASSWORD, if it is set]
    #[arg(long, value_name = "FILE", requires_all = ["nats", "nats_user"])]
    nats_password_file: Option<PathBuf>,
    /// A credentials file for it
    #[arg(long, value_name = "FILE", env = "NATS_CREDS", hide_env_values = true)]
    nats_creds: Option<PathBuf>,
    /// Use TLS, and trust these certificates (PEM) in place of the system's
    #[arg(long, value_name = "FILE", requires = "nats")]
    nats_ca: Option<PathBuf>,
    /// Use TLS, and show this certificate (PEM)
    #[arg(long, value_name = "FILE", requires_all = ["nats", "nats_key"])]
    nats_cert: Option<PathBuf>,
    /// That certificate's key (PEM)
    #[arg(long, value_name = "FILE", requires = "nats_cert")]
    nats_key: Option<PathBuf>,
}

impl Nats {
    /// The files that these options name.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [
            &self.nats_token_file,
            &self.nats_password_file,
            &self.nats_creds,
            &self.nats_ca,
            &self.nats_cert,
            &self.nats_key,
        ]
        .into_iter()
        .flatten()
    }

    pub fn server(&self) -> Result<Option<Server>, Error> {
        let Some(urls) = &self.nats else { return Ok(None) };
        let mut server = Server::at(urls)?;
        server.login = self.login(server.login.take())?;
        server.credentials = self.nats_creds.clone();
        server.authority = self.nats_ca.clone();
        server.identity = self.nats_cert.clone().zip(self.nats_key.clone());
        Ok(Some(server))
    }

    /// The login from a file, or else as it is `in_url`, or else from the environment.
    fn login(&self, in_url: Option<Login>) -> Result<Option<Login>, Error> {
        let read =
            |path| read_text(path, Secret::Credential).map(|text| Zeroizing::new(text.trim().to_owned()));
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty()).map(Zeroizing::new);
        let as_user = |password| Some(Login::Password { user: self.nats_user.clone()?, password });
        Ok(match (&self.nats_token_file, &self.nats_password_file) {
            (Some(path), _) => Some(Login::Token(read(path)?)),
            (_, Some(path)) => as_user(read(path)?),
            _ => in_url
                .or_else(|| variable("NATS_PASSWORD").and_then(as_user))
                .or_else(|| variable("NATS_TOKEN").map(Login::Token)),
        })
    }
}
