//! What `sign` and `verify` have in common.

use std::path::{Path, PathBuf};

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
use crate::inputs::is_dash;

#[derive(Args)]
pub struct Common {
    /// Files, folders of files, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The key file: PEM, DER, or raw bytes with --scheme
    #[arg(long, short)]
    pub key: PathBuf,
    /// The scheme, for a raw key: one that `list` shows, or lms, hss, xmss or xmssmt
    #[arg(long, value_name = "NAME", value_parser = SCHEME, hide_possible_values = true)]
    scheme: Option<SchemeName>,
    /// A context string of up to 255 bytes, the same for signer and verifier
    #[arg(long, value_name = "TEXT", value_hint = ValueHint::Other)]
    context: Option<String>,
    /// The context, as hex
    #[arg(long, value_name = "HEX", conflicts_with = "context", value_hint = ValueHint::Other)]
    context_hex: Option<String>,
    /// Use HashSLH-DSA with this function, such as SHA2-256 or SHAKE-128
    #[arg(long, value_name = "ALG", hide_possible_values = true)]
    #[arg(value_parser = Named(|| Prehash::all().map(|name| name.to_string()).collect(), str::parse::<Prehash>))]
    pub prehash: Option<Prehash>,
}

impl Common {
    /// The key and the context, once it is known that they suit each other. `signature` may be standard input too.
    pub fn key_and_context(
        &self,
        signature: Option<&Path>,
        console: &Console,
    ) -> Result<(Key, Option<Vec<u8>>), Error> {
        let paths = self.files.iter().chain([&self.key]).map(PathBuf::as_path).chain(signature);
        if paths.filter(|path| is_dash(path)).count() > 1 {
            return Err(input_error("standard input can be read only once, and - is given twice"));
        }
        let context = match &self.context_hex {
            Some(hex) => Some(
                decode_hex(hex).map_err(|error| input_error(format!("--context-hex is {error}")))?.to_vec(),
            ),
            None => self.context.clone().map(String::into_bytes),
        };
        let key = super::read_key(&self.key, self.scheme, console)?;
        let has_prehash = self.prehash.is_some();
        // Every request would fail alike, so it is said once, here.
        match key.public() {
            PublicKey::Stateless(public) => <&Scheme>::from(public.scheme())
                .check_options(context.as_deref(), has_prehash, false)
                .map_err(input_error)?,
            _ => refuse_options(&key, [("context", context.is_some()), ("pre-hash", has_prehash)])?,
        }
        Ok((key, context))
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
pub fn batches<T>(inputs: &[T], signature_len: usize) -> impl Iterator<Item = &[T]> {
    inputs.chunks(signatures_in_a_piece(inputs.len(), signature_len))
}
