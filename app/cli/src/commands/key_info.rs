//! `hashgrove key info`.

use std::path::PathBuf;

use clap::Args;
use hashgrove::SignatureScheme;
use hashgrove::unstable::{self, Key, input_error};
use serde_json::json;

use crate::args::{Global, SCHEME};
use crate::console::{Console, Stop};

#[derive(Args)]
#[command(after_help = "\
Examples:
  hashgrove key info release.key       # also checks that the private key is whole
  hashgrove key info release.key.pub")]
pub struct Options {
    /// A private or public key file, or - for standard input
    key: PathBuf,
    /// The scheme, for a raw key; `list` shows them
    #[arg(long, value_name = "NAME", value_parser = SCHEME, hide_possible_values = true)]
    scheme: Option<SignatureScheme>,
}

pub fn run(options: &Options, global: &Global, console: &mut Console) -> Result<(), Stop> {
    let key = super::read_key(&options.key, options.scheme)?;
    let engine = global.builder()?.build()?;
    if let Key::Private(key) = &key {
        unstable::check_key(&engine, key).map_err(|error| match error.kind() {
            hashgrove::ErrorKind::Input => input_error(format!("{}: {error}", options.key.display())),
            _ => error,
        })?;
    }
    let kind = if matches!(key, Key::Private(_)) { "private" } else { "public" };
    let public = key.public();
    let (scheme, fingerprint, raw) =
        (public.scheme(), hex::encode(public.fingerprint()), hex::encode(public.to_bytes()));
    let superseded = if scheme.is_superseded() { " (superseded)" } else { "" };
    let text = format!(
        "scheme           {scheme}{superseded}\n\
         kind             {kind} key\n\
         fingerprint      {fingerprint}\n\
         public key       {raw}\n\
         signatures left  no count is kept: the scheme is stateless, and made for 2^64"
    );
    let json = json!({
        "ok": true, "scheme": scheme.to_string(), "superseded": scheme.is_superseded(), "kind": kind,
        "fingerprint": fingerprint, "public_key": raw, "signatures_left": null,
    });
    console.print(|printer| printer.result(text, json))
}
