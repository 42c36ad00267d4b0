//! `hashgrove sign`.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{Args, ValueHint};
use hashgrove::unstable::{self, files, input_error};
use hashgrove::{Error, SignRequest, Signature};
use serde_json::json;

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

pub fn run(options: &Options, global: &Global, console: &mut Console) -> Result<(), Stop> {
    let began = Instant::now();
    let (key, context) = options.common.key_and_context(None)?;
    let key = key
        .into_private()
        .map_err(|error| input_error(format!("{}: {error}", options.common.key.display())))?;
    let signatures = options.signatures();
    let to_stdout = matches!(signatures, Signatures::At(path) if is_dash(path));
    if to_stdout && !console.json && io::stdout().is_terminal() {
        return Err(
            input_error("a signature is binary, and standard output is a terminal; give --out SIG").into()
        );
    }
    let inputs = inputs::collect(&options.common.files, signatures)?;
    let engine = global.engine(console)?;

    let request = |input| {
        let request = context
            .iter()
            .fold(SignRequest::new(&key, Input::message(input)), |r, context| r.context(context));
        let request = options.common.prehash.into_iter().fold(request, SignRequest::prehash);
        input.signature.clone().map(|_| if options.deterministic { request.deterministic() } else { request })
    };
    console.start_progress("signing", Some(inputs.len()));
    let mut signed = 0;
    for batch in batches(&inputs, key.scheme()) {
        let results = run_good(batch.iter().map(request).collect(), |requests| engine.sign(requests));
        if let (true, [Ok(signature)]) = (to_stdout, &results[..]) {
            return print_signature(&batch[0], signature, console);
        }
        let store = |i: usize| options.store(&batch[i], results[i].as_ref().map_err(Error::clone)?);
        let stored = unstable::in_parallel(&engine, batch.len(), store);
        signed += stored.iter().flatten().count();
        console.print(|printer| {
            batch.iter().zip(&stored).try_for_each(|(Input { file, .. }, stored)| match stored {
                Ok(path) => printer.result(
                    one_line(path.display()),
                    json!({"file": file.to_string_lossy(), "ok": true, "signature_file": path.to_string_lossy()}),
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

fn print_signature(input: &Input, signature: &Signature, console: &mut Console) -> Result<(), Stop> {
    if !console.json {
        return console.write_bytes(signature.as_ref());
    }
    let json = json!({"file": input.file.to_string_lossy(), "ok": true, "signature": hex::encode(signature)});
    console.print(|printer| printer.result("", json))
}
