//! `hashgrove verify`.

use std::io::{self, Read};
use std::path::PathBuf;
use std::time::Instant;

use clap::{Args, ValueHint};
use hashgrove::unstable::{self, PublicKey, files, input_error};
use hashgrove::{Error, ErrorKind, StatefulVerifyRequest, VerifyRequest};
use serde_json::json;

use super::signing::{Common, batches, run_good};
use crate::args::Global;
use crate::console::{Console, Stop, counted, one_line};
use crate::inputs::{self, Input, Signatures, is_dash};

#[derive(Args)]
#[command(after_help = "\
Examples:
  hashgrove verify --key release.key.pub firmware.bin            # reads firmware.bin.sig
  hashgrove verify --key release.key.pub dist/ --sig-dir sigs/   # every file below dist/, as batches
  tar c src | hashgrove verify --key release.key.pub - --sig src.tar.sig")]
pub struct Options {
    #[command(flatten)]
    common: Common,
    /// Read the one signature here, or from - for standard input [default: FILE.sig]
    #[arg(long, short, value_name = "SIG")]
    sig: Option<PathBuf>,
    /// Read the signatures in this folder, as `sign --out-dir` wrote them
    #[arg(long, value_name = "DIR", conflicts_with = "sig", value_hint = ValueHint::DirPath)]
    sig_dir: Option<PathBuf>,
}

pub fn run(options: &Options, global: &Global, console: &mut Console) -> Result<(), Stop> {
    let began = Instant::now();
    let (key, context) = options.common.key_and_context(options.sig.as_deref())?;
    let key = key.public();
    let signatures = match (&options.sig, &options.sig_dir) {
        (Some(path), _) => Signatures::At(path),
        (_, Some(folder)) => Signatures::Under(folder),
        _ => Signatures::Beside,
    };
    let inputs = inputs::collect(&options.common.files, signatures)?;
    let engine = global.engine(console)?;

    console.start_progress("verifying", Some(inputs.len()));
    let (mut valid, mut invalid) = (0, 0);
    for batch in batches(&inputs, key.longest_signature()) {
        let signatures = unstable::in_parallel(&engine, batch.len(), |i| {
            read_signature(&batch[i], key.longest_signature())
        });
        let signed = batch.iter().zip(&signatures).map(|(input, signature)| {
            signature.as_ref().map(|signature| (input.message(), signature)).map_err(Error::clone)
        });
        let verdicts = run_good(signed.collect(), |signed| match &key {
            PublicKey::Stateless(key) => {
                let request = |&(message, signature)| {
                    let request = VerifyRequest::new(key, message, signature);
                    let request = context.iter().fold(request, |request, context| request.context(context));
                    options.common.prehash.into_iter().fold(request, VerifyRequest::prehash)
                };
                engine.verify(&Vec::from_iter(signed.iter().map(request)))
            }
            PublicKey::Stateful(key) => {
                let request = |&(message, signature)| StatefulVerifyRequest::new(key, message, signature);
                engine.verify_stateful(&Vec::from_iter(signed.iter().map(request)))
            }
        });
        valid += verdicts.iter().flatten().count();
        invalid += verdicts
            .iter()
            .filter(|verdict| matches!(verdict, Err(e) if e.kind() == ErrorKind::Invalid))
            .count();
        console.print(|printer| {
            batch.iter().zip(&verdicts).try_for_each(|(Input { file, .. }, verdict)| match verdict {
                Ok(()) => printer.result(
                    one_line(format_args!("{}: valid", file.display())),
                    json!({"file": file.to_string_lossy(), "ok": true, "valid": true}),
                ),
                Err(error) => printer.failure(Some(file), error),
            })
        })?;
    }
    if inputs.len() > 1 {
        let (all, seconds) = (counted(inputs.len(), "file"), began.elapsed().as_secs_f64());
        console.say(match inputs.len() - valid - invalid {
            0 if invalid == 0 => format!("all {all} are valid ({seconds:.2} s)"),
            unchecked => format!(
                "of {all}, {valid} valid, {invalid} INVALID, {unchecked} not checked ({seconds:.2} s)"
            ),
        });
    }
    Ok(())
}

/// No more than shows that a signature is too long.
fn read_signature(input: &Input, length: usize) -> Result<Vec<u8>, Error> {
    let path = input.signature.as_ref().map_err(Error::clone)?;
    if !is_dash(path) {
        // If the file is missing too, that is the likelier mistake.
        let missing_file = || input.file.metadata().err().filter(|_| !is_dash(&input.file));
        let instead = |cause| input_error(format!("cannot read {}: {cause}", input.file.display()));
        return files::read_up_to(path, length).map_err(|error| missing_file().map_or(error, instead));
    }
    let mut bytes = Vec::new();
    let read = io::stdin().take(length as u64 + 1).read_to_end(&mut bytes);
    read.map(|_| bytes).map_err(|cause| input_error(format!("cannot read standard input: {cause}")))
}
