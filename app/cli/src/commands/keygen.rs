//! `hashgrove keygen`.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use hashgrove::{PublicKey, SchemeName, SignatureScheme, StatefulFamily, StatefulKeyRequest, StatefulScheme};
use hashgrove_batch::{check_takes_passphrase, whole_number};
use hashgrove_io::{files, input_error, secret_hex};
use serde_json::{Value, json};

use crate::args::{Global, SCHEME};
use crate::console::{Console, Stop, one_line};
use crate::inputs::check_stdin_is_read_once;
use crate::passphrase::{PassphraseFile, ask_for_new};
use crate::seeds::read_seed;

#[derive(Args)]
#[command(mut_arg("passphrase_file", |file| file.help("Put the private key under the passphrase on the first line of this file")))]
#[command(after_help = "\
Examples:
  hashgrove keygen slh-dsa-sha2-128f --out release.key   # fast to sign: 17 kB signatures
  hashgrove keygen slh-dsa-sha2-128s --out release.key   # 20 times slower to sign: 8 kB signatures
  hashgrove keygen slh-dsa-sha2-128f --out release.key --encrypt
  hashgrove keygen lms-sha256-m32-h20-w8 --out boot.key  # stateful: 2^20 signatures of 2 kB
  hashgrove keygen slh-dsa-sha2-128-24-ipd --out fw.key  # a draft: 2^24 signatures of 4 kB, best made on a GPU

The -24-ipd sets are from a draft, NIST SP 800-230, and their parameters may change. They have no identifiers,
so their keys are raw bytes.

Ctrl-C ends it, and leaves no file.")]
pub struct Options {
    /// The scheme; `list` shows them
    #[arg(value_parser = SCHEME, hide_possible_values = true)]
    scheme: SchemeName,
    /// Write the private key here and the public key to KEY.pub; - prints the private key alone
    #[arg(long, short, value_name = "KEY")]
    out: PathBuf,
    /// Derive the key from SK.seed, SK.prf and PK.seed, or for LMS and HSS from I and SEED. Other users can see this in the process list
    #[arg(long, value_name = "HEX", value_hint = ValueHint::Other)]
    seed: Option<String>,
    /// Read that hex from a file, or from - for standard input
    #[arg(long, value_name = "FILE", conflicts_with = "seed")]
    seed_file: Option<PathBuf>,
    /// Write a stateful scheme's public key as the standard's raw bytes, not as PEM
    #[arg(long)]
    raw_public_key: bool,
    /// Put the private key under a passphrase, which is asked for
    #[arg(long)]
    encrypt: bool,
    #[command(flatten)]
    passphrase: PassphraseFile,
}

pub fn run(options: &Options, global: &Global, console: &mut Console) -> Result<(), Stop> {
    check_stdin_is_read_once(options.seed_file.iter().chain(&options.passphrase.path))?;
    if options.encrypt || options.passphrase.path.is_some() {
        check_takes_passphrase(options.scheme)?;
    }
    let seed = read_seed(options.seed.as_deref(), options.seed_file.as_deref())?;
    let seed = seed.as_ref().map(|seed| &seed[..]);
    match options.scheme {
        SchemeName::Stateless(scheme) => options.stateless(scheme, seed, global, console),
        name => options.stateful(name.into_stateful()?, seed, global, console),
    }
}

impl Options {
    fn stateless(
        &self,
        scheme: SignatureScheme,
        seed: Option<&[u8]>,
        global: &Global,
        console: &mut Console,
    ) -> Result<(), Stop> {
        if self.raw_public_key {
            return Err(input_error(format!("{scheme} takes no --raw-public-key")).into());
        }
        if !files::is_stdout(&self.out) {
            files::check_key_pair(&self.out)?;
        }
        let passphrase = match self.passphrase.given()? {
            None if self.encrypt => Some(ask_for_new()?),
            given => given,
        };
        let engine = global.engine(console)?;
        console.start_progress("making a key", None);
        let key = match seed {
            Some(seed) => engine.keys_from_seeds(scheme, &[seed])?.swap_remove(0),
            None => engine.generate_key(scheme)?,
        };
        if scheme.is_superseded() {
            console.say(format_args!(
                "{scheme} is superseded by SLH-DSA; its keys are raw bytes, so using one requires --scheme"
            ));
        } else if scheme.is_draft() {
            console.say(format_args!(
                "{scheme} is a draft, and may change; its keys are raw bytes, so using one requires --scheme"
            ));
        }
        let public = PublicKey::Stateless(key.verifying_key());
        match (files::is_stdout(&self.out), console.json, passphrase) {
            (true, _, Some(passphrase)) => {
                let pem = String::from_utf8_lossy(&key.encode_encrypted(&passphrase)?).into_owned();
                let mut json = self.result(&public, None);
                json["encrypted_private_key"] = pem.clone().into();
                console.print(|printer| printer.result(pem.trim_end(), json))
            }
            (true, false, None) => console.write_secret(&[&key.encode()]),
            (true, true, None) => {
                // The secret stays out of the JSON value, which nobody would wipe.
                let (others, secret) = (self.result(&public, None).to_string(), secret_hex(&key.to_bytes()));
                let open_ended = others.strip_suffix('}').expect("it is an object");
                console.write_secret(&[
                    open_ended.as_bytes(),
                    br#","private_key":""#,
                    secret.as_bytes(),
                    b"\"}\n",
                ])
            }
            (false, _, passphrase) => {
                match passphrase {
                    Some(passphrase) => key.save_encrypted(&self.out, &passphrase)?,
                    None => key.save(&self.out)?,
                }
                self.report(&public, None, console)
            }
        }
    }

    fn stateful(
        &self,
        scheme: StatefulScheme,
        seed: Option<&[u8]>,
        global: &Global,
        console: &mut Console,
    ) -> Result<(), Stop> {
        if files::is_stdout(&self.out) {
            return Err(
                input_error("a stateful key lives in a file, and cannot be printed; give --out KEY").into()
            );
        }
        let request =
            seed.into_iter().fold(StatefulKeyRequest::new(scheme, &self.out), StatefulKeyRequest::seed);
        let request = if self.raw_public_key { request.raw_public_key() } else { request };
        let engine = global.engine(console)?;
        console.start_progress("making a key's leaves", Some(request.leaves()));
        let key = engine.create_stateful_key(request)?;

        let (family, capacity) = (scheme.family(), scheme.capacity());
        console.say(format_args!(
            "this key makes {capacity} signatures, and counts them in its file: never copy it to another machine, but use `hashgrove key split`"
        ));
        if self.raw_public_key || family == StatefulFamily::Lms {
            console
                .note(format_args!("its public key is raw bytes, so verifying requires --scheme {family}"));
        }
        self.report(&PublicKey::Stateful(key.verifying_key()), Some(engine.signatures_left(&key)?), console)
    }

    /// `left` is how many signatures a stateful key can make.
    fn report(&self, public: &PublicKey, left: Option<u64>, console: &mut Console) -> Result<(), Stop> {
        let public_path = files::public_key_path(&self.out);
        let mut json = self.result(public, left);
        json["key_file"] = self.out.to_string_lossy().into();
        json["public_key_file"] = public_path.to_string_lossy().into();

        let fingerprint = hex::encode(public.fingerprint());
        let (private, public) = (one_line(self.out.display()), one_line(public_path.display()));
        let text = format!("private key  {private}\npublic key   {public}\nfingerprint  {fingerprint}");
        console.print(|printer| printer.result(text, json))
    }

    /// The public fields of the JSON result.
    fn result(&self, public: &PublicKey, left: Option<u64>) -> Value {
        let mut json = json!({
            "ok": true, "scheme": self.scheme.to_string(), "public_key": hex::encode(public.to_bytes()),
            "fingerprint": hex::encode(public.fingerprint()),
        });
        if let Some(left) = left {
            json["signatures_left"] = whole_number(left);
        }
        json
    }
}
