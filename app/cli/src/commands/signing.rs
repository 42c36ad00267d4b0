//! What `sign` and `verify` have in common.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use hashgrove::{Engine, Error, Key, Prehash, PublicKey, SchemeName};
use hashgrove_batch::refuse_options;
use hashgrove_core::catalogue::Entry;
use hashgrove_core::job::{Executor, Operation};
use hashgrove_core::slh_dsa::Scheme;
use hashgrove_core::stateful::Set;
use hashgrove_io::{decode_hex, input_error};
use hashgrove_runtime::overlap::signatures_in_a_piece;

use crate::args::{Named, SCHEME};
use crate::console::Console;
use crate::inputs::check_stdin_is_read_once;
use crate::passphrase::PassphraseFile;

#[derive(Args)]
pub struct Common {
    /// Files, folders of files, or - for standard input
    #[arg(required_unless_present = "digest", value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The scheme, for a raw key: one that `list` shows, or lms, hss, xmss or xmssmt
    #[arg(long, value_name = "NAME", value_parser = SCHEME, hide_possible_values = true)]
    scheme: Option<SchemeName>,
    #[command(flatten)]
    pub passphrase: PassphraseFile,
    /// A context string of up to 255 bytes, the same for signer and verifier
    #[arg(long, value_name = "TEXT", value_hint = ValueHint::Other)]
    context: Option<String>,
    /// The context, as hex
    #[arg(long, value_name = "HEX", conflicts_with = "context", value_hint = ValueHint::Other)]
    context_hex: Option<String>,
    /// Use HashSLH-DSA with this function, such as SHA2-256 or SHAKE-128
    #[arg(long, value_name = "ALG", hide_possible_values = true)]
    #[arg(value_parser = Named(|| Prehash::all().map(|name| name.to_string()).collect(), str::parse::<Prehash>))]
    prehash: Option<Prehash>,
    /// In place of a file, its digest under the --prehash function
    #[arg(long, value_name = "HEX", conflicts_with = "files", value_hint = ValueHint::Other)]
    digest: Option<String>,
}

/// What signer and verifier must agree on.
pub struct Mode {
    pub context: Option<Vec<u8>>,
    pub prehash: Option<Prehash>,
    /// The one message, if it is given as its digest.
    pub digest: Option<Vec<u8>>,
}

/// Applies a [`Mode`] to either kind of request.
macro_rules! in_mode {
    ($request:expr, $mode:expr) => {{
        let mut request = $request;
        if let Some(context) = &$mode.context {
            request = request.context(context);
        }
        if let Some(prehash) = $mode.prehash {
            request = request.prehash(prehash);
        }
        if $mode.digest.is_some() { request.already_hashed() } else { request }
    }};
}
pub(super) use in_mode;

impl Common {
    /// The keys at `paths` and the mode, once it is known that they suit each other. `signature` may be standard input too.
    pub fn keys_and_mode(
        &self,
        paths: &[PathBuf],
        signature: Option<&PathBuf>,
        console: &Console,
    ) -> Result<(Vec<Key>, Mode), Error> {
        check_stdin_is_read_once(
            self.files.iter().chain(paths).chain(signature).chain(&self.passphrase.path),
        )?;
        let bytes = |flag: &str, hex: &Option<String>| {
            let decoded = hex.as_deref().map(decode_hex).transpose();
            decoded
                .map(|bytes| bytes.map(|bytes| bytes.to_vec()))
                .map_err(|error| input_error(format!("{flag} is {error}")))
        };
        let context =
            bytes("--context-hex", &self.context_hex)?.or(self.context.clone().map(String::into_bytes));
        let mode = Mode { context, prehash: self.prehash, digest: bytes("--digest", &self.digest)? };
        let passphrase = self.passphrase.given_or_asked(console)?;
        let read = |path: &PathBuf| {
            // Of several keys, the scheme is for those that do not name their own.
            let read = |scheme| super::read_key(path, scheme, passphrase.as_ref(), console);
            let key = match paths.len() > 1 && path.is_file() {
                true => read(self.scheme).or_else(|error| read(None).map_err(|_| error))?,
                false => read(self.scheme)?,
            };
            mode.check_suits(&key).map(|()| key)
        };
        Ok((paths.iter().map(read).collect::<Result<_, _>>()?, mode))
    }
}

impl Mode {
    /// Every request would fail alike, so it is said once, here.
    fn check_suits(&self, key: &Key) -> Result<(), Error> {
        let has_prehash = self.prehash.is_some() || self.digest.is_some();
        let PublicKey::Stateless(public) = key.public() else {
            return refuse_options(key, [("context", self.context.is_some()), ("pre-hash", has_prehash)]);
        };
        <&Scheme>::from(public.scheme())
            .check_options(self.context.as_deref(), has_prehash, false)
            .map_err(input_error)?;
        match (public.prehash(), self.prehash) {
            (Some(fixed), Some(given)) if fixed != given => {
                Err(input_error(format!("the key is only for HashSLH-DSA with {fixed}, not {given}")))
            }
            (None, None) if has_prehash => {
                Err(input_error("--digest needs the function that made it, as in --prehash SHA2-256"))
            }
            _ => Ok(()),
        }
    }
}

/// Announces so many signatures to make or to verify, so that a GPU starts while their files are looked at.
pub fn expect_work(engine: &Engine, key: &PublicKey, operation: Operation, count: usize) {
    let calls = match key {
        PublicKey::Stateless(key) => Entry::Signature(key.scheme().into()).unit_calls(operation),
        PublicKey::Stateful(key) => <&Set>::from(key).typical_calls(operation),
        _ => return,
    };
    engine.runtime().expect_work(&calls, count);
}

/// Cuts `inputs` into the batches that go to the engine.
pub fn batches<T>(operation: Operation, inputs: &[T], signature_len: usize) -> impl Iterator<Item = &[T]> {
    inputs.chunks(signatures_in_a_piece(operation, inputs.len(), signature_len))
}
