//! `hashgrove keygen`.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use hashgrove::SignatureScheme;
use hashgrove::unstable::files;
use serde_json::json;

use crate::args::{Global, SCHEME};
use crate::console::{Console, Stop, one_line};
use crate::inputs::is_dash;
use crate::seeds::read_seed;

#[derive(Args)]
#[command(after_help = "\
Examples:
  hashgrove keygen slh-dsa-sha2-128f --out release.key   # fast to sign: 17 kB signatures
  hashgrove keygen slh-dsa-sha2-128s --out release.key   # 20 times slower to sign: 8 kB signatures")]
pub struct Options {
    /// The scheme; `list` shows them
    #[arg(value_parser = SCHEME, hide_possible_values = true)]
    scheme: SignatureScheme,
    /// Write the private key here and the public key to KEY.pub; - prints the private key alone
    #[arg(long, short, value_name = "KEY")]
    out: PathBuf,
    /// Derive the key from SK.seed, SK.prf and PK.seed. Other users can see this in the process list
    #[arg(long, value_name = "HEX", value_hint = ValueHint::Other)]
    seed: Option<String>,
    /// Read that hex from a file, or from - for standard input
    #[arg(long, value_name = "FILE", conflicts_with = "seed")]
    seed_file: Option<PathBuf>,
}

pub fn run(options: &Options, global: &Global, console: &mut Console) -> Result<(), Stop> {
    let Options { scheme, out, .. } = options;
    let seed = read_seed(options.seed.as_deref(), options.seed_file.as_deref())?;

    let engine = global.engine(console)?;
    console.start_progress("making a key", None);
    let key = match seed {
        Some(seed) => engine.keys_from_seeds(*scheme, &[seed])?.swap_remove(0),
        None => engine.generate_key(*scheme)?,
    };
    if scheme.is_superseded() {
        console.say(format_args!(
            "{scheme} is superseded by SLH-DSA; its keys are raw bytes, so using one takes --scheme"
        ));
    }
    if is_dash(out) && !console.json {
        return console.write_bytes(&key.encode());
    }

    let public = key.verifying_key();
    let fingerprint = hex::encode(public.fingerprint());
    let mut json = json!({
        "ok": true, "scheme": scheme.to_string(), "public_key": hex::encode(public.to_bytes()),
        "fingerprint": fingerprint,
    });
    let public_path = files::public_key_path(out);
    if is_dash(out) {
        json["private_key"] = hex::encode(key.to_bytes()).into();
    } else {
        key.save(out)?;
        json["key_file"] = out.to_string_lossy().into();
        json["public_key_file"] = public_path.to_string_lossy().into();
    }
    let (private, public) = (one_line(out.display()), one_line(public_path.display()));
    console.print(|printer| {
        printer.result(
            format!("private key  {private}\npublic key   {public}\nfingerprint  {fingerprint}"),
            json,
        )
    })
}
