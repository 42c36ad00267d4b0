//! `hashgrove sign`.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{Args, ValueHint};
use hashgrove::unstable::{self, Key, files, input_error, whole_number};
use hashgrove::{Engine, Error, Message, SignRequest, Signature, SigningKey, StatefulKey};
use serde_json::{Value, json};

use super::signing::{Common, batches, run_good};
use crate::args::Global;
use crate::console::{Console, Stop, counted, one_line};
use crate::inputs::{self, Input, Signatures, is_dash};

#[derive(Args)]
#[command(after_help = "\
Examples:
  hashgrove sign --key release.key firmware.bin            # writes firmware.bin.sig
  hashgrove sign --key release.key dist/ --out-dir sigs/   # every file below dist/, as batches
  tar c src | hashgrove sign --key release.key - --out src.tar.sig")]
pub struct Options {
    #[command(flatten)]
    common: Common,
    /// Write the one signature here, or to - for standard output [default: FILE.sig]
    #[arg(long, short, value_name = "SIG")]
    out: Option<PathBuf>,
    /// Write the signatures in this folder, which then mirrors the folder that is signed
    #[arg(long, value_name = "DIR", conflicts_with = "out", value_hint = ValueHint::DirPath)]
    out_dir: Option<PathBuf>,
    /// Use no randomness, so that signing again gives the same bytes
    #[arg(long)]
    deterministic: bool,
}

enum Signer {
    /// With the context.
    Stateless(SigningKey, Option<Vec<u8>>),
    Stateful(Box<StatefulKey>),
}

struct Signed {
    signature: Signature,
    /// Under a stateful key.
    index: Option<u64>,
}

impl Signed {
    /// The result for `file`, with the field that says where its signature is.
    fn json(&self, file: &Path, field: &str, value: Value) -> Value {
        let mut json = json!({"file": file.to_string_lossy(), "ok": true, field: value});
        if let Some(index) = self.index {
            json["index"] = whole_number(index);
        }
        json
    }
}

pub fn run(options: &Options, global: &Global, console: &mut Console) -> Result<(), Stop> {
    let began = Instant::now();
    let (key, context) = options.common.key_and_context(None)?;
    let signature_len = key.public().longest_signature();
    let mut signer = options.signer(key, context)?;
    let signatures = options.signatures();
    let to_stdout = matches!(signatures, Signatures::At(path) if is_dash(path));
    if to_stdout && !console.json && io::stdout().is_terminal() {
        return Err(
            input_error("a signature is binary, and standard output is a terminal; give --out SIG").into()
        );
    }
    let inputs = inputs::collect(&options.common.files, signatures)?;
    let engine = global.engine(console)?;

    console.start_progress("signing", Some(inputs.len()));
    let mut signed = 0;
    for batch in batches(&inputs, signature_len) {
        let messages = batch.iter().map(|input| input.signature.clone().map(|_| input.message()));
        let results = run_good(messages.collect(), |messages| options.sign(&engine, &mut signer, messages));
        if let (true, [Ok(signed)]) = (to_stdout, &results[..]) {
            return print_signature(&batch[0], signed, console);
        }
        let store = |i: usize| {
            let signed = results[i].as_ref().map_err(Error::clone)?;
            options.store(&batch[i], &signed.signature).map(|path| (path, signed))
        };
        let stored = unstable::in_parallel(&engine, batch.len(), store);
        signed += stored.iter().flatten().count();
        console.print(|printer| {
            batch.iter().zip(&stored).try_for_each(|(Input { file, .. }, stored)| match stored {
                Ok((path, signed)) => printer.result(
                    one_line(path.display()),
                    signed.json(file, "signature_file", path.to_string_lossy().into()),
                ),
                Err(error) => printer.failure(Some(file), error),
            })
        })?;
    }
    if inputs.len() > 1 {
        let failed =
            if signed < inputs.len() { format!("; {} failed", inputs.len() - signed) } else { String::new() };
        console.say(format_args!(
            "signed {} in {:.2} s{failed}",
            counted(signed, "file"),
            began.elapsed().as_secs_f64()
        ));
    }
    Ok(())
}

impl Options {
    fn signer(&self, key: Key, context: Option<Vec<u8>>) -> Result<Signer, Error> {
        let path = &self.common.key;
        if !matches!(key, Key::Stateful(_)) {
            let key =
                key.into_private().map_err(|error| input_error(format!("{}: {error}", path.display())))?;
            return Ok(Signer::Stateless(key, context));
        }
        unstable::refuse_options(&key, [("--deterministic", self.deterministic)])?;
        if is_dash(path) {
            return Err(input_error("a stateful key signs only from its own file, where its state is saved"));
        }
        StatefulKey::open(path).map(|key| Signer::Stateful(key.into()))
    }

    fn sign(&self, engine: &Engine, signer: &mut Signer, messages: &[Message]) -> Vec<Result<Signed, Error>> {
        match signer {
            Signer::Stateless(key, context) => {
                let request = |&message| {
                    let request =
                        context.iter().fold(SignRequest::new(key, message), |own, text| own.context(text));
                    let request = self.common.prehash.into_iter().fold(request, SignRequest::prehash);
                    if self.deterministic { request.deterministic() } else { request }
                };
                let signatures = engine.sign(&Vec::from_iter(messages.iter().map(request))).into_iter();
                signatures.map(|own| own.map(|signature| Signed { signature, index: None })).collect()
            }
            Signer::Stateful(key) => {
                let signed = engine.sign_stateful(key, messages).into_iter();
                signed
                    .map(|own| own.map(|own| Signed { signature: own.signature, index: Some(own.index) }))
                    .collect()
            }
        }
    }

    fn signatures(&self) -> Signatures<'_> {
        match (&self.out, &self.out_dir, &self.common.files[..]) {
            (Some(path), ..) => Signatures::At(path),
            (_, Some(folder), _) => Signatures::Under(folder),
            (_, _, [only]) if is_dash(only) => Signatures::At(only),
            _ => Signatures::Beside,
        }
    }

    fn store<'a>(&self, input: &'a Input, signature: &Signature) -> Result<&'a Path, Error> {
        let path = input.signature.as_ref().map_err(Error::clone)?;
        if let Some(folder) = self.out_dir.as_ref().and(path.parent()).filter(|folder| !folder.is_dir()) {
            fs::create_dir_all(folder)
                .map_err(|cause| input_error(format!("cannot make {}: {cause}", folder.display())))?;
        }
        files::write_whole(path, signature.as_ref()).map(|()| path.as_path())
    }
}

fn print_signature(input: &Input, signed: &Signed, console: &mut Console) -> Result<(), Stop> {
    if !console.json {
        return console.write_bytes(signed.signature.as_ref());
    }
    let json = signed.json(&input.file, "signature", hex::encode(&signed.signature).into());
    console.print(|printer| printer.result("", json))
}
