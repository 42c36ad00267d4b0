//! `hashgrove worker`.

use std::path::PathBuf;

use clap::Args;
use hashgrove_batch::WorkerKeys;

use crate::args::Global;
use crate::console::{Console, Stop, counted};
use crate::nats::Nats;
use crate::passphrase::PassphraseFile;

#[derive(Args)]
#[command(mut_arg("nats", |url| url.required(true)))]
#[command(after_help = r#"Examples:
  # Once. Then copy nats.token to each machine.
  (umask 077; openssl rand -hex 32 >nats.token)
  (umask 077; echo "authorization { token: '$(cat nats.token)' }" >nats.conf)
  # On the machine named queue, on each machine with a GPU, and where the jobs are:
  nats-server -js -c nats.conf
  hashgrove worker --nats nats://queue:4222 --nats-token-file nats.token --keys keys
  hashgrove batch jobs.jsonl --nats nats://queue:4222 --nats-token-file nats.token

Whoever can write to the queue can sign with every key in the folder. So with --keys, the server must
demand authentication, or listen on loopback alone."#)]
pub struct Options {
    /// The folder of the keys that jobs may name [default: none, so it only verifies and builds trees]
    #[arg(long, value_name = "DIR")]
    keys: Option<PathBuf>,
    #[command(flatten)]
    passphrase: PassphraseFile,
    #[command(flatten)]
    nats: Nats,
}

pub fn run(
    Options { keys, passphrase, nats }: &Options,
    global: &Global,
    console: &mut Console,
) -> Result<(), Stop> {
    let server = nats.server()?.expect("clap requires it");
    let passphrase = passphrase.given_or_asked(console)?;
    let keys = keys.clone().map(|folder| WorkerKeys { folder, passphrase });
    let answered = hashgrove_batch::serve(global.engine(console)?, &server, keys, || {
        console.note(format_args!("waiting for jobs on {server}"))
    })?;
    console.note(format_args!("stopped after {}", counted(answered, "job")));
    Ok(())
}
