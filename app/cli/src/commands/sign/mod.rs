//! `hashgrove sign`.

mod files;
mod plan;
mod signer;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{Args, ValueHint};
use hashgrove::{Engine, Error, Message};
use hashgrove_batch::whole_number;
use hashgrove_core::job::{Executor, Operation};
use hashgrove_io::files::{Ours, Output, is_stdout};
use hashgrove_io::input_error;
use hashgrove_io::manifest::Algorithm;
use serde_json::{Value, json};

use self::files::sign_files;
use self::plan::{Plan, PlannedManifest};
use self::signer::{Signed, Signer};
use super::signing::{Common, expect_work};
use crate::args::Global;
use crate::console::{Console, Printer, Stop, counted, shown};
use crate::inputs::{Input, Selection, Signatures, State, file_set, is_dash, unless_stdout};

#[derive(Args)]
#[command(after_help = "\
Examples:
  hashgrove sign --key release.key firmware.bin            # writes firmware.bin.sig
  hashgrove sign --key release.key dist/ --context v1.2    # every file below dist/, and a manifest
  hashgrove sign --key release.key dist/ --out-dir sigs/   # the same, with dist/ left as it is
  tar c src | hashgrove sign --key release.key - --out src.tar.sig
  hashgrove sign --key release.key --prehash SHA2-256 --digest 9f86…0a08 --out image.sig")]
pub struct Options {
    /// The private key: PEM, DER, or raw bytes with --scheme
    #[arg(long, short)]
    key: PathBuf,
    #[command(flatten)]
    common: Common,
    /// Write the one signature here, or to - for standard output [default: FILE.sig]
    #[arg(long, short, value_name = "SIG")]
    out: Option<PathBuf>,
    /// Write the signatures in this folder, which then mirrors the folder that is signed
    #[arg(long, value_name = "DIR", conflicts_with_all = ["out", "digest"], value_hint = ValueHint::DirPath)]
    out_dir: Option<PathBuf>,
    /// For a folder, sign only its manifest, which covers every file
    #[arg(long, conflicts_with_all = ["out", "digest"])]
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
    let (mut keys, mode) = options.common.keys_and_mode(std::slice::from_ref(&options.key), None, console)?;
    let (key, digest) = (keys.remove(0), mode.digest.clone());
    let public = key.public();
    let algorithm = Algorithm::for_hash_bytes(public.hash_len());
    let mut signer = Signer::new(options, key, mode)?;
    let engine = global.engine(console)?;
    if let Some(digest) = digest {
        return options.sign_digest(&digest, &mut signer, &engine, console);
    }
    let on_found =
        |count| expect_work(&engine, &public, Operation::Sign, if options.manifest_only { 0 } else { count });
    let mut selection =
        Selection::find(&options.common.files, options.signatures(), engine.runtime().workers(), on_found)?;
    options.narrow(&mut selection, signer.signature_len(), console)?;
    if matches!(options.signatures(), Signatures::At(path) if is_stdout(path)) {
        let input = &selection.inputs[0];
        return sign_to_stdout(&input.file, input.message(), &mut signer, &engine, console);
    }

    let _preparing = match &signer {
        Signer::Stateless(own) if !options.manifest_only => {
            engine.prepare_to_sign(&own.key, selection.inputs.len())
        }
        _ => None,
    };
    console.start_progress("reading", None);
    let plan = Plan::new(options, &selection, &mut signer, algorithm, &engine)?;
    console.start_progress("signing", Some(plan.signature_outputs().count()));
    let (mut failed, mut has_failure) = (0, vec![false; selection.folders.len()]);
    sign_files(&plan.files, &mut signer, &engine, |stored| {
        console.print(|printer| {
            stored.into_iter().try_for_each(|(input, stored)| match stored {
                Ok((path, index)) => print_stored(&input.file, path, index, printer),
                Err(error) => {
                    failed += 1;
                    input.folder().into_iter().for_each(|folder| has_failure[folder] = true);
                    printer.failure(Some(&input.file), &error)
                }
            })
        })
    })?;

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
            Ok(signed) => print_stored(&folder.manifest, &folder.manifest_signature, signed.index, printer),
            Err(error) => printer.failure(Some(&folder.roots[0]), error),
        })?;
    }

    if plan.files.len() > 1 {
        let signed = counted(plan.files.len() - failed, "file");
        let manifests =
            if manifests > 0 { format!(", with {}", counted(manifests, "manifest")) } else { String::new() };
        let failed = if failed > 0 { format!("; {failed} failed") } else { String::new() };
        console.note(format_args!(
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

    /// The files besides the messages that it reads, and so no output may replace.
    fn secrets(&self) -> impl Iterator<Item = &PathBuf> {
        self.common.passphrase.path.iter().chain([&self.key])
    }

    fn sign_digest(
        &self,
        digest: &[u8],
        signer: &mut Signer,
        engine: &Engine,
        console: &mut Console,
    ) -> Result<(), Stop> {
        let name = PathBuf::from(hex::encode(digest));
        let Some(out) = self.out.as_deref().and_then(unless_stdout) else {
            return sign_to_stdout(&name, Ok(digest.into()), signer, engine, console);
        };
        let output = Output::named(out, &file_set(self.secrets()))?;
        output.write(signer.sign(engine, &[digest.into()]).swap_remove(0)?.signature.as_ref())?;
        console.print(|printer| print_stored(&name, out, None, printer))
    }

    /// Leaves the manifests and signatures of an earlier run out of `selection`.
    fn narrow(
        &self,
        selection: &mut Selection,
        signature_len: usize,
        console: &Console,
    ) -> Result<(), Error> {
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
        Ok(())
    }
}

fn sign_manifest(planned: &PlannedManifest, signer: &mut Signer, engine: &Engine) -> Result<Signed, Error> {
    let signed = signer.sign(engine, &[(&planned.text).into()]).swap_remove(0)?;
    planned.output.write(&planned.text)?;
    planned.signature.write(signed.signature.as_ref()).map(|()| signed)
}

fn sign_to_stdout(
    file: &Path,
    message: Result<Message, Error>,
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
    match message.and_then(|message| signer.sign(engine, &[message]).swap_remove(0)) {
        Err(error) => console.print(|printer| printer.failure(Some(file), &error)),
        Ok(signed) if console.json => {
            let json = result(file, signed.index, "signature", hex::encode(&signed.signature));
            console.print(|printer| printer.result("", json))
        }
        Ok(signed) => console.write_bytes(signed.signature.as_ref()),
    }
}

fn print_stored(
    file: &Path,
    signature: &Path,
    index: Option<u64>,
    printer: &mut Printer,
) -> Result<(), Stop> {
    printer.one_of_many(|| shown(signature), || result(file, index, "signature_file", shown(signature)))
}

/// The JSON for `file`, with the `field` that says where its signature is.
fn result(file: &Path, index: Option<u64>, field: &str, value: String) -> Value {
    let mut json = json!({"file": shown(file), "ok": true, field: value});
    if let Some(index) = index {
        json["index"] = whole_number(index);
    }
    json
}
