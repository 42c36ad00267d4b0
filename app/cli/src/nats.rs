//! The options that name a NATS server.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use hashgrove::Error;
use hashgrove::unstable::jobs::Server;

#[derive(Args)]
#[group(skip)]
#[command(next_help_heading = "The queue")]
pub struct Nats {
    /// A NATS server with JetStream, or those of a cluster: nats://host:4222, or tls://host:4222
    #[arg(long, value_name = "URL", value_hint = ValueHint::Url)]
    nats: Option<String>,
    /// A credentials file for it
    #[arg(long, value_name = "FILE", requires = "nats")]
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
        [&self.nats_creds, &self.nats_ca, &self.nats_cert, &self.nats_key].into_iter().flatten()
    }

    pub fn server(&self) -> Result<Option<Server>, Error> {
        let Some(urls) = &self.nats else { return Ok(None) };
        let mut server = Server::at(urls)?;
        server.credentials = self.nats_creds.clone();
        server.authority = self.nats_ca.clone();
        server.identity = self.nats_cert.clone().zip(self.nats_key.clone());
        Ok(Some(server))
    }
}
