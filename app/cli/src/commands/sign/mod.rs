//! `hashgrove sign`.

mod plan;
mod signer;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{Args, ValueHint};
use hashgrove::{Engine, Error};
use hashgrove_batch::whole_number;
use hashgrove_core::job::Executor;
use hashgrove_io::files::{self, Ours, Output};
use hashgrove_io::input_error;
use hashgrove_io::manifest::Algorithm;
use hashgrove_runtime::groups::run_good;
use serde_json::{Value, json};

use self::plan::{Plan, PlannedFile, PlannedManifest};
use self::signer::{Signed, Signer};
use super::signing::{Common, batches};
use crate::args::Global;
use crate::console::{Console, Printer, Stop, counted, one_line, shown};
use crate::inputs::{Input, Selection, Signatures, State, is_dash};

#[derive(Args)]
#[command(after_help = "\
Examples:
  hashgrove sign --key release.key firmware.bin            # writes firmware.bin.sig
  hashgrove sign --key release.key dist/ --context v1.2    # every file below dist/, and a manifest
  hashgrove sign --key release.key dist/ --out-dir sigs/   # the same, with dist/ left as it is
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
    /// For a folder, sign only its manifest, which covers every file
    #[arg(long, conflicts_with = "out")]
    manifest_only: bool,
    /// Replace a FILE.sig that is not a signature of this key's scheme
    #[arg(long)]
    force: bool,
    /// Use no randomness, so that signing again gives the same bytes
    #[arg(long)]
    deterministic: bool,
}

pub fn run(options: &Options, global: &Global, console: &mut Console) -> Result<(), Stop> {
    let began = Instant::now();
    let (key, context) = options.common.key_and_context(None, console)?;
    let algorithm = Algorithm::for_hash_bytes(key.public().hash_len());
    let mut signer = Signer::new(options, key, context)?;
    let selection = options.select(signer.signature_len(), console)?;
    let engine = global.engine(console)?;
    if matches!(options.signatures(), Signatures::At(path) if files::is_stdout(path)) {
        return sign_to_stdout(&selection.inputs[0], &mut signer, &engine, console);
    }

    console.start_progress("reading", None);
    let plan = Plan::new(options, &selection, &mut signer, algorithm, &engine)?;
    console.start_progress("signing", Some(plan.signature_outputs().count()));
    let (mut failed, mut has_failure) = (0, vec![false; selection.folders.len()]);
    for batch in batches(&plan.files, signer.signature_len()) {
        for input in sign_files(batch, &mut signer, &engine, console)? {
            failed += 1;
            input.folder().into_iter().for_each(|folder| has_failure[folder] = true);
        }
    }

    // A manifest comes last, so that it never vouches for a folder that is not all signed.
    let mut manifests = 0;
    for ((folder, planned), has_failure) in selection.folders.iter().zip(&plan.manifests).zip(has_failure) {
        let signed = match planned {
            Ok(_) if has_failure => {
                Err(input_error("no manifest is written, since not every file could be signed"))
            }
            Ok(planned) => sign_manifest(planned, &mut signer, &engine),
            Err(error) => Err(error.clone()),
        };
        manifests += usize::from(signed.is_ok());
        console.print(|printer| match &signed {
            Ok(signed) => print_stored(&folder.manifest, &folder.manifest_signature, signed, printer),
            Err(error) => printer.failure(Some(&folder.roots[0]), error),
        })?;
    }

    if plan.files.len() > 1 {
        let signed = counted(plan.files.len() - failed, "file");
        let manifests =
            if manifests > 0 { format!(", with {}", counted(manifests, "manifest")) } else { String::new() };
        let failed = if failed > 0 { format!("; {failed} failed") } else { String::new() };
        console.say(format_args!(
            "signed {signed} in {:.2} s{manifests}{failed}",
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

    fn select(&self, signature_len: usize, console: &Console) -> Result<Selection<'_>, Error> {
        let mut selection = Selection::find(&self.common.files, self.signatures())?;
        if self.manifest_only && selection.folders.is_empty() {
            return Err(input_error("--manifest-only is for a folder, and none is named"));
        }
        selection.leave_out_manifests();
        // Nothing will replace another tool's signature, so the manifest covers it like any other file.
        let is_foreign = |input: &Input| {
            !matches!(input.state, State::Readable)
                || !Ours::SignatureLength(signature_len).matches(&input.file).unwrap_or(false)
        };
        let earlier = selection.leave_out_signatures(|input| self.manifest_only && is_foreign(input));
        if self.manifest_only && earlier > 0 {
            console.say(format_args!(
                "{} left as before; verify checks those too, so delete any whose file has changed",
                counted(earlier, "signature")
            ));
        }
        Ok(selection)
    }
}

/// Signs, stores and reports one batch, and gives the inputs that failed.
fn sign_files<'a>(
    batch: &[PlannedFile<'a>],
    signer: &mut Signer,
    engine: &Engine,
    console: &mut Console,
) -> Result<Vec<&'a Input>, Stop> {
    let files: Vec<(&Input, Result<&Output, &Error>)> = batch
        .iter()
        .filter_map(|file| Some((file.input, file.output.as_ref().map(Option::as_ref).transpose()?)))
        .collect();
    let messages =
        files.iter().map(|(input, output)| output.map_err(Error::clone).and_then(|_| input.message()));
    let signatures = run_good(messages.collect(), |messages| signer.sign(engine, messages));
    let stored = engine.runtime().workers().map(files.len(), |at| {
        let (signed, output) =
            (signatures[at].as_ref().map_err(Error::clone)?, files[at].1.map_err(Error::clone)?);
        output.write(signed.signature.as_ref()).map(|()| (output.path(), signed))
    });
    console.print(|printer| {
        files.iter().zip(&stored).try_for_each(|((input, _), stored)| match stored {
            Ok((path, signed)) => print_stored(&input.file, path, signed, printer),
            Err(error) => printer.failure(Some(&input.file), error),
        })
    })?;
    Ok(files.iter().zip(&stored).filter(|(_, stored)| stored.is_err()).map(|(file, _)| file.0).collect())
}

fn sign_manifest(planned: &PlannedManifest, signer: &mut Signer, engine: &Engine) -> Result<Signed, Error> {
    let signed = signer.sign(engine, &[(&planned.text).into()]).swap_remove(0)?;
    planned.output.write(&planned.text)?;
    planned.signature.write(signed.signature.as_ref()).map(|()| signed)
}

fn sign_to_stdout(
    input: &Input,
    signer: &mut Signer,
    engine: &Engine,
    console: &mut Console,
) -> Result<(), Stop> {
    if !console.json && io::stdout().is_terminal() {
        return Err(
            input_error("a signature is binary, and standard output is a terminal; give --out SIG").into()
        );
    }
    console.start_progress("signing", Some(1));
    match input.message().and_then(|message| signer.sign(engine, &[message]).swap_remove(0)) {
        Err(error) => console.print(|printer| printer.failure(Some(&input.file), &error)),
        Ok(signed) if console.json => {
            let json = result(&input.file, &signed, "signature", hex::encode(&signed.signature));
            console.print(|printer| printer.result("", json))
        }
        Ok(signed) => console.write_bytes(signed.signature.as_ref()),
    }
}

fn print_stored(file: &Path, signature: &Path, signed: &Signed, printer: &mut Printer) -> Result<(), Stop> {
    printer.result(one_line(shown(signature)), result(file, signed, "signature_file", shown(signature)))
}

/// The JSON for `file`, with the `field` that says where its signature is.
fn result(file: &Path, signed: &Signed, field: &str, value: String) -> Value {
    let mut json = json!({"file": shown(file), "ok": true, field: value});
    if let Some(index) = signed.index {
        json["index"] = whole_number(index);
    }
    json
}
