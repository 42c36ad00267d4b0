//! `hashgrove verify`.

mod copies;
mod folders;
mod verifier;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{Args, ValueHint};
use hashgrove::{Error, ErrorKind, Key, PublicKey};
use hashgrove_batch::whole_number;
use hashgrove_core::job::{Executor, Operation};
use hashgrove_io::manifest::Change;
use hashgrove_io::{files, input_error, read_error};
use hashgrove_runtime::groups::run_good;
use hashgrove_runtime::overlap::stream;
use serde_json::json;

use self::copies::Copies;
use self::folders::Comparison;
use self::verifier::{Signer, Verifier};
use super::signing::{Common, batches, expect_work};
use crate::args::Global;
use crate::console::{Console, Printer, Stop, counted, shown};
use crate::inputs::{Input, Selection, Signatures, is_dash};

#[derive(Args)]
#[command(after_help = "\
Examples:
  hashgrove verify --key release.key.pub firmware.bin            # reads firmware.bin.sig
  hashgrove verify --key release.key.pub dist/ --context v1.2    # nothing changed, missing or added
  hashgrove verify --key release.key.pub dist/ --sig-dir sigs/
  hashgrove verify --key new.pub --key old.pub dist/             # under either key
  tar c src | hashgrove verify --key release.key.pub - --sig src.tar.sig")]
pub struct Options {
    /// The key: PEM, DER, a certificate, or raw bytes with --scheme. Repeat it to take any of several
    #[arg(long, short, required = true)]
    key: Vec<PathBuf>,
    #[command(flatten)]
    common: Common,
    /// Read the one signature here, raw or in hex or Base64, or from - for standard input [default: FILE.sig]
    #[arg(long, short, value_name = "SIG")]
    sig: Option<PathBuf>,
    /// Read the signatures in this folder, as `sign --out-dir` wrote them
    #[arg(long, value_name = "DIR", conflicts_with_all = ["sig", "digest"], value_hint = ValueHint::DirPath)]
    sig_dir: Option<PathBuf>,
    /// Check each file of a folder alone, which misses any that was removed, renamed or rolled back
    #[arg(long)]
    no_manifest: bool,
}

/// Who signed a file that is valid, unless only its folder's manifest vouches for it.
type Verdict = Result<Option<Signer>, Error>;

/// How many files had each verdict.
#[derive(Default)]
struct Tally {
    valid: usize,
    invalid: usize,
    unchecked: usize,
}

pub fn run(options: &Options, global: &Global, console: &mut Console) -> Result<(), Stop> {
    let began = Instant::now();
    let (keys, mode) = options.common.keys_and_mode(&options.key, options.sig.as_ref(), console)?;
    let signatures = match (&options.sig, &options.sig_dir) {
        (Some(path), _) => Signatures::At(path),
        (_, Some(folder)) => Signatures::Under(folder),
        _ => Signatures::Beside,
    };
    let engine = global.engine(console)?;
    let verifier = Verifier { engine: &engine, keys: keys.iter().map(Key::public).collect(), mode };
    if let Some(digest) = &verifier.mode.digest {
        return options.verify_digest(digest, &verifier, console);
    }

    // Half of what is found may be the other half's signatures.
    let found_for_each = if matches!(signatures, Signatures::Beside) { 2 } else { 1 };
    let on_found = |count| expect_work(&engine, &verifier.keys[0], Operation::Verify, count / found_for_each);
    let mut selection =
        Selection::find(&options.common.files, signatures, engine.runtime().workers(), on_found)?;

    let _preparing = match &verifier.keys[0] {
        PublicKey::Stateless(key) => {
            engine.prepare_to_verify(key.scheme(), selection.inputs.len() / found_for_each)
        }
        _ => None,
    };

    console.start_progress("reading", None);
    let (comparison, folder_failures) = if options.no_manifest {
        (Comparison::default(), select_without_manifests(&mut selection))
    } else {
        let comparison = Comparison::new(&mut selection, &verifier);
        let folders = selection.folders.iter().zip(&comparison.folders);
        let failures =
            folders.filter_map(|(folder, own)| Some((folder.manifest.clone(), own.as_ref().err()?.clone())));
        let failures = failures.collect();
        (comparison, failures)
    };
    let mut tally = Tally::default();
    for (path, error) in folder_failures {
        tally.add(Err(&error));
        console.print(|printer| printer.failure(Some(&path), &error))?;
    }

    console.start_progress("verifying", Some(selection.inputs.len()));
    let copies = if keys.len() > 1 { Copies::of_pipes(&selection.inputs)? } else { Copies::default() };
    let batches = batches(Operation::Verify, &selection.inputs, verifier.longest_signature());
    stream(
        batches,
        |batch| (batch, options.verify(batch, &copies, &comparison, &verifier)),
        |(batch, verdicts)| {
            verdicts.iter().for_each(|verdict| tally.add(verdict.as_ref().map(drop)));
            console.print(|printer| {
                let mut results = batch.iter().zip(&verdicts);
                results.try_for_each(|(input, verdict)| {
                    options.print(&input.file, verdict, comparison.change(input), printer)
                })
            })
        },
    )?;
    let Tally { valid, invalid, unchecked } = tally;
    if valid + invalid + unchecked > 1 {
        let (all, seconds) = (counted(valid + invalid + unchecked, "file"), began.elapsed().as_secs_f64());
        console.note(match (invalid, unchecked) {
            (0, 0) => format!("all {all} are valid ({seconds:.2} s)"),
            _ => format!(
                "of {all}, {valid} valid, {invalid} INVALID, {unchecked} not checked ({seconds:.2} s)"
            ),
        });
    }
    Ok(())
}

/// Leaves the files that have signatures of their own, and gives an error for each folder that has none.
fn select_without_manifests(selection: &mut Selection) -> Vec<(PathBuf, Error)> {
    selection.leave_out_signatures(|_| false);
    selection.inputs.retain(|input| input.listing.is_none() || input.signature.is_some());
    let empty = selection.folders_with_emptiness().filter(|&(_, is_empty)| is_empty);
    empty.map(|(folder, _)| (folder.roots[0].clone(), folder.holds_no_files())).collect()
}

impl Options {
    /// A verdict for each of `inputs`: its manifest's if that is against it, or else its own signature's.
    fn verify(
        &self,
        inputs: &[Input],
        copies: &Copies,
        comparison: &Comparison,
        verifier: &Verifier,
    ) -> Vec<Verdict> {
        let signatures = verifier.engine.runtime().workers().map(inputs.len(), |at| {
            let input = &inputs[at];
            comparison.change(input).map_or(Ok(()), |change| Err(change.to_error()))?;
            input.message()?;
            // A folder at that place is walked like any other.
            let is_there =
                |path: &Path| path.symlink_metadata().is_ok_and(|about| about.is_file() || !path.is_dir());
            match self.signature_of(input, verifier) {
                Err(_) if comparison.covers(input) && !input.signature.as_deref().is_some_and(is_there) => {
                    Ok(None)
                }
                signature => signature.map(Some),
            }
        });
        let signed = inputs.iter().zip(&signatures).filter_map(|(input, signature)| {
            let signature = signature.as_ref().map(Option::as_deref).map_err(Error::clone).transpose()?;
            Some(signature.and_then(|signature| Ok((copies.message(input)?, signature))))
        });
        let mut verdicts = run_good(signed.collect(), |signed| verifier.verify(signed)).into_iter();
        let verdict = |signature: &Result<Option<_>, _>| match signature {
            Ok(None) => Ok(None),
            _ => verdicts.next().expect("a verdict for each signature").map(Some),
        };
        signatures.iter().map(verdict).collect()
    }

    fn verify_digest(&self, digest: &[u8], verifier: &Verifier, console: &mut Console) -> Result<(), Stop> {
        let path = self
            .sig
            .as_ref()
            .ok_or_else(|| input_error("a digest has no name, so give its signature in --sig"))?;
        let signature = verifier.read_signature(|limit| self.read_start(path, limit))?;
        let verdict = verifier.verify(&[(digest.into(), &signature)]).swap_remove(0).map(Some);
        console.print(|printer| self.print(hex::encode(digest).as_ref(), &verdict, None, printer))
    }

    fn signature_of(&self, input: &Input, verifier: &Verifier) -> Result<Vec<u8>, Error> {
        let Some(path) = &input.signature else {
            return Err(input_error("the place of its signature belongs to a manifest or to a signed file"));
        };
        // If the file is missing too, that is the likelier mistake.
        let missing_file = || input.file.metadata().err().filter(|_| !is_dash(&input.file));
        verifier
            .read_signature(|limit| self.read_start(path, limit))
            .map_err(|error| missing_file().map_or(error, |cause| read_error(&input.file, cause)))
    }

    /// No more of a signature's file than shows that it is longer than `limit`.
    fn read_start(&self, path: &Path, limit: usize) -> Result<Vec<u8>, Error> {
        if is_dash(path) {
            let mut bytes = Vec::new();
            let read = io::stdin().take(limit as u64 + 1).read_to_end(&mut bytes);
            return read.map(|_| bytes).map_err(|cause| read_error("standard input".as_ref(), cause));
        }
        match self.sig {
            Some(_) => files::read_up_to(path, limit),
            None => files::read_regular(path, limit).map_err(|cause| read_error(path, cause)),
        }
    }

    fn print(
        &self,
        path: &Path,
        verdict: &Verdict,
        change: Option<&Change>,
        printer: &mut Printer,
    ) -> Result<(), Stop> {
        let file = shown(path);
        let signer = match (verdict, change) {
            (Ok(signer), _) => signer,
            (Err(reason), Some(change)) => {
                return printer.invalid(&file, reason, json!({"file": file, "change": change.kind()}));
            }
            (Err(error), None) => return printer.failure(Some(path), error),
        };
        let key = signer.filter(|_| self.key.len() > 1).map(|signer| shown(&self.key[signer.key]));
        let text = || match &key {
            Some(key) => format!("{file}: valid, under {key}"),
            None => format!("{file}: valid"),
        };
        printer.one_of_many(text, || {
            let mut json = json!({"file": file, "ok": true, "valid": true});
            if let Some(key) = &key {
                json["key"] = key.as_str().into();
            }
            if let Some(index) = signer.and_then(|signer| signer.index) {
                json["index"] = whole_number(index);
            }
            json
        })
    }
}

impl Tally {
    fn add(&mut self, verdict: Result<(), &Error>) {
        match verdict {
            Ok(()) => self.valid += 1,
            Err(error) if error.kind() == ErrorKind::Invalid => self.invalid += 1,
            Err(_) => self.unchecked += 1,
        }
    }
}
