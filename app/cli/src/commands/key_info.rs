//! `hashgrove key info`.

use std::path::PathBuf;

use clap::Args;
use hashgrove::{Key, PublicKey, SchemeName};
use hashgrove_batch::whole_number;
use hashgrove_io::input_error;
use serde_json::json;

use crate::args::{Global, SCHEME};
use crate::console::{Console, Stop};

#[derive(Args)]
#[command(after_help = "\
Examples:
  hashgrove key info release.key       # also checks that the private key is intact
  hashgrove key info release.key.pub")]
pub struct Options {
    /// A private or public key file, or - for standard input
    key: PathBuf,
    /// The scheme, for a raw key; `list` shows them
    #[arg(long, value_name = "NAME", value_parser = SCHEME, hide_possible_values = true)]
    scheme: Option<SchemeName>,
}

pub fn run(options: &Options, global: &Global, console: &mut Console) -> Result<(), Stop> {
    let key = super::read_key(&options.key, options.scheme, console)?;
    let engine = global.quiet_engine()?;
    if let Key::Private(key) = &key {
        engine.check_key(key).map_err(|error| match error.kind() {
            hashgrove::ErrorKind::Input => input_error(format!("{}: {error}", options.key.display())),
            _ => error,
        })?;
    }
    let kind = if matches!(key, Key::Public(_)) { "public" } else { "private" };
    let (scheme, public) = (key.scheme_name(), key.public());
    let (fingerprint, raw) = (hex::encode(public.fingerprint()), hex::encode(public.to_bytes()));
    let is_superseded = matches!(&public, PublicKey::Stateless(key) if key.scheme().is_superseded());
    let superseded = if is_superseded { " (superseded)" } else { "" };
    let (left, count) = match (&key, &public) {
        (Key::Stateful(key), _) => {
            let left = key
                .signatures_left(&engine)
                .map_err(|error| input_error(format!("{}: {error}", options.key.display())))?;
            let (own, capacity) = (key.indices(), key.scheme.capacity());
            let part = match own.end - own.start {
                0 => "; this file has given all its indices away".into(),
                count if count < capacity => {
                    format!("; this file has indices {} to {} of {capacity}", own.start, own.end - 1)
                }
                _ => String::new(),
            };
            (format!("{left} of {}{part}", own.end - own.start), Some(left))
        }
        (_, PublicKey::Stateful(_)) => ("only the private key knows".into(), None),
        _ => ("no count is kept: the scheme is stateless, and made for 2^64".into(), None),
    };
    let text = format!(
        "scheme           {scheme}{superseded}\n\
         kind             {kind} key\n\
         fingerprint      {fingerprint}\n\
         public key       {raw}\n\
         signatures left  {left}"
    );
    let json = json!({
        "ok": true, "scheme": scheme, "superseded": is_superseded, "kind": kind,
        "fingerprint": fingerprint, "public_key": raw, "signatures_left": count.map(whole_number),
    });
    console.print(|printer| printer.result(text, json))
}
