//! `hashgrove key info` and `hashgrove key public`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::Args;
use hashgrove::{Error, Key, PublicKey, SchemeName};
use hashgrove_batch::whole_number;
use hashgrove_io::input_error;
use serde_json::json;

use crate::args::{Global, SCHEME};
use crate::console::{Console, Stop};
use crate::inputs::check_stdin_is_read_once;
use crate::passphrase::PassphraseFile;

#[derive(Args)]
#[command(after_help = "\
Examples:
  hashgrove key info release.key       # also checks that the private key is intact
  hashgrove key info release.key.pub")]
pub struct Options {
    /// A private key, a public key or a certificate, or - for standard input
    key: PathBuf,
    /// The scheme, for a raw key; `list` shows them
    #[arg(long, value_name = "NAME", value_parser = SCHEME, hide_possible_values = true)]
    scheme: Option<SchemeName>,
    #[command(flatten)]
    passphrase: PassphraseFile,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  hashgrove key public release.key >release.key.pub
  hashgrove key public signer.crt --raw >signer.bin    # for a boot ROM")]
pub struct Public {
    #[command(flatten)]
    source: Options,
    /// Print the standard's raw bytes, not PEM
    #[arg(long)]
    raw: bool,
}

impl Options {
    fn read(&self, console: &Console) -> Result<Key, Error> {
        check_stdin_is_read_once(self.passphrase.path.iter().chain([&self.key]))?;
        super::read_key(&self.key, self.scheme, self.passphrase.given_or_asked(console)?.as_ref(), console)
    }
}

pub fn public(Public { source, raw }: &Public, console: &mut Console) -> Result<(), Stop> {
    let key = source.read(console)?;
    let public = key.public();
    if console.json {
        let (fingerprint, raw) = (hex::encode(public.fingerprint()), hex::encode(public.to_bytes()));
        let json =
            json!({"ok": true, "scheme": key.scheme_name(), "fingerprint": fingerprint, "public_key": raw});
        return console.print(|printer| printer.result("", json));
    }
    let contents = if *raw { public.to_bytes() } else { public.encode() };
    if !contents.is_ascii() && io::stdout().is_terminal() {
        return Err(input_error(
            "a raw key is binary, and standard output is a terminal; redirect it, or add --json",
        )
        .into());
    }
    console.write_bytes(&contents)
}

pub fn run(options: &Options, global: &Global, console: &mut Console) -> Result<(), Stop> {
    let key = options.read(console)?;
    let is_draft = matches!(key.public(), PublicKey::Stateless(key) if key.scheme().is_draft());
    // Without its cache, checking such a key takes as long as making it.
    let engine = if is_draft { global.engine(console) } else { global.quiet_engine() }?;
    if let Key::Private(key) = &key {
        console.start_progress("checking the key", None);
        engine.check_key(key).map_err(|error| match error.kind() {
            hashgrove::ErrorKind::Input => input_error(format!("{}: {error}", options.key.display())),
            _ => error,
        })?;
    }
    let kind = if matches!(key, Key::Public(_) | Key::Certified(_)) { "public" } else { "private" };
    let (scheme, public) = (key.scheme_name(), key.public());
    let (fingerprint, raw) = (hex::encode(public.fingerprint()), hex::encode(public.to_bytes()));
    let is_superseded = matches!(&public, PublicKey::Stateless(key) if key.scheme().is_superseded());
    let caution = if is_superseded {
        " (superseded)"
    } else if is_draft {
        " (draft)"
    } else {
        ""
    };
    let made = if let PublicKey::Stateless(key) = &public {
        engine.signatures_made(key)?.zip(key.scheme().capacity())
    } else {
        None
    };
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
        _ if let Some((made, capacity)) = made => (
            format!("{} of {capacity}; it has made {made} on this machine", capacity - made),
            Some(capacity - made),
        ),
        _ => ("no count is kept: the scheme is stateless, and made for 2^64".into(), None),
    };
    let prehash = if let PublicKey::Stateless(key) = &public { key.prehash() } else { None };
    let only = prehash.map_or(String::new(), |prehash| format!(", only for HashSLH-DSA with {prehash}"));
    let text = format!(
        "scheme           {scheme}{caution}{only}\n\
         kind             {kind} key\n\
         fingerprint      {fingerprint}\n\
         public key       {raw}\n\
         signatures left  {left}"
    );
    let mut json = json!({
        "ok": true, "scheme": scheme, "superseded": is_superseded, "kind": kind,
        "fingerprint": fingerprint, "public_key": raw, "signatures_left": count.map(whole_number),
    });
    if let Some((made, _)) = made {
        (json["draft"], json["signatures_made"]) = (is_draft.into(), made.into());
    }
    if let Some(prehash) = prehash {
        json["prehash"] = prehash.to_string().into();
    }
    console.print(|printer| printer.result(text, json))
}
