//! All that `sign` can find out before it signs, so that a stateful key spends no index on a run that is bound to fail.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;

use hashgrove::{Engine, Error, ErrorKind, StatefulKey};
use hashgrove_core::job::Executor;
use hashgrove_core::text::{counted, grouped};
use hashgrove_core::workers::SMALL_VALUES_GRAIN;
use hashgrove_io::files::{self, FileSet, Ours, Output};
use hashgrove_io::manifest::{self, Algorithm, Manifest};
use hashgrove_io::{error_of_kind, input_error, shown};

use super::Options;
use super::signer::Signer;
use crate::inputs::{Folder, Input, Selection, Signatures, file_set, is_dash};

pub struct Plan<'a> {
    pub files: Vec<PlannedFile<'a>>,
    /// The manifest of each of the selection's folders.
    pub manifests: Vec<Result<PlannedManifest, Error>>,
}

pub struct PlannedFile<'a> {
    pub input: &'a Input,
    /// Where its signature goes. `None` if only a manifest covers it.
    pub output: Result<Option<Output>, Error>,
}

pub struct PlannedManifest {
    pub text: Vec<u8>,
    pub output: Output,
    pub signature: Output,
}

/// What decides whether an output may be written.
struct Rule<'a> {
    options: &'a Options,
    inputs: FileSet,
    signature: Ours,
}

impl<'a> Plan<'a> {
    pub fn new(
        options: &Options,
        selection: &'a Selection,
        signer: &mut Signer,
        algorithm: Algorithm,
        engine: &Engine,
    ) -> Result<Self, Error> {
        let (inputs, signature_len) = (&selection.inputs, signer.signature_len());
        let (workers, shares) =
            (engine.runtime().workers(), Vec::from_iter(inputs.chunks(SMALL_VALUES_GRAIN)));
        let sets = workers.map_owned(shares, 1, |_, share| file_set(share.iter().map(|input| &input.file)));
        let messages = sets.into_iter().fold(FileSet::default(), FileSet::union);
        match signer {
            Signer::Stateful(key) => check_is_in_no_folder(&key.files(), "changes", inputs, &messages)?,
            Signer::Stateless(own) if own.key.scheme().is_draft() => {
                check_is_in_no_folder(&[&options.key], "has a cache that may change", inputs, &messages)?
            }
            Signer::Stateless(_) => {}
        }
        let rule = Rule {
            options,
            inputs: messages.union(file_set(options.secrets())),
            signature: if options.force { Ours::Any } else { Ours::SignatureLength(signature_len) },
        };
        let checked = workers.map(inputs.len(), |at| {
            let input = &inputs[at];
            input.message()?;
            let digest = match input.listing {
                Some(_) => Some(algorithm.digest(&input.file)?),
                None if is_dash(&input.file) => None,
                None => files::check_opens(&input.file).map(|()| None)?,
            };
            Ok((rule.output(input)?, digest))
        });

        let (mut files, mut listings) = (Vec::new(), vec![Vec::new(); selection.folders.len()]);
        for (input, checked) in inputs.iter().zip(checked) {
            let output = checked.map(|(output, digest)| {
                if let Some(((folder, name), digest)) = input.listing.as_ref().zip(digest) {
                    listings[*folder].push((name.clone(), digest));
                }
                output
            });
            files.push(PlannedFile { input, output });
        }
        let manifest = |(folder, listing): (&Folder, Vec<_>)| match listing.is_empty() {
            true => Err(folder.holds_no_files()),
            false => rule.manifest(folder, &Manifest::from_iter(listing)),
        };
        let mut plan =
            Self { files, manifests: selection.folders.iter().zip(listings).map(manifest).collect() };

        if let Signer::Stateful(key) = signer {
            plan.skip_failing_folders();
            check_signatures_left(engine, key, plan.signature_outputs().count())?;
        }
        plan.prepare_folders(options)?;
        if let Signer::Stateful(_) = signer {
            plan.skip_failing_folders();
            let bytes = plan.signature_outputs().count() as u128 * signature_len as u128;
            plan.signature_outputs().next().map_or(Ok(()), |output| output.check_room(bytes))?;
        }
        Ok(plan)
    }

    /// Where each signature that is to be made goes.
    pub fn signature_outputs(&self) -> impl Iterator<Item = &Output> {
        let of_files = self.files.iter().flat_map(|file| file.output.iter().flatten());
        of_files.chain(self.manifests.iter().flatten().map(|manifest| &manifest.signature))
    }

    /// A folder that cannot get its manifest will have to be signed again, so nothing in it is signed now.
    fn skip_failing_folders(&mut self) {
        for file in self.files.iter().filter(|file| file.output.is_err()) {
            if let Some(folder) = file.input.folder() {
                self.manifests[folder] =
                    Err(input_error("nothing in the folder is signed, so that no index is wasted"));
            }
        }
        let is_skipped =
            |file: &PlannedFile| file.input.folder().is_some_and(|folder| self.manifests[folder].is_err());
        self.files.retain(|file| file.output.is_err() || !is_skipped(file));
    }

    /// Makes the folders below `--out-dir`, and fails each output whose folder cannot be written.
    fn prepare_folders(&mut self, options: &Options) -> Result<(), Error> {
        let top = options.out_dir.as_deref().filter(|_| self.signature_outputs().next().is_some());
        top.map_or(Ok(()), |top| files::create_folder_below(top, Path::new("")))?;
        let mut prepared = HashMap::<OsString, Result<(), Error>>::new();
        let mut prepare = |output: &Output| {
            let folder = output.path().parent().unwrap_or(Path::new(""));
            let first_time = || match top.and_then(|top| Some((top, folder.strip_prefix(top).ok()?))) {
                Some((top, relative)) => files::create_folder_below(top, relative),
                None => output.check_folder(),
            };
            prepared.entry(folder.into()).or_insert_with(first_time).clone()
        };
        for file in &mut self.files {
            if let Ok(Some(Err(error))) = file.output.as_ref().map(|output| output.as_ref().map(&mut prepare))
            {
                file.output = Err(error);
            }
        }
        for manifest in &mut self.manifests {
            if let Ok(Err(error)) = manifest.as_ref().map(|manifest| prepare(&manifest.output)) {
                *manifest = Err(error);
            }
        }
        Ok(())
    }
}

impl Rule<'_> {
    fn output(&self, input: &Input) -> Result<Option<Output>, Error> {
        let is_listed = input.listing.is_some();
        match (&input.signature, self.options.signatures()) {
            _ if is_listed && self.options.manifest_only => Ok(None),
            (None, _) if is_listed => Ok(None),
            (None, _) => {
                Err(input_error("the place of its signature belongs to a manifest or to a signed file"))
            }
            (Some(path), Signatures::At(_)) => Output::named(path, &self.inputs).map(Some),
            (Some(path), _) => Output::derived(path.clone(), self.signature, &self.inputs).map(Some),
        }
    }

    fn manifest(&self, folder: &Folder, manifest: &Manifest) -> Result<PlannedManifest, Error> {
        Ok(PlannedManifest {
            text: manifest.encode()?,
            output: Output::derived(&*folder.manifest, Ours::Header(manifest::HEADER), &self.inputs)?,
            signature: Output::derived(&*folder.manifest_signature, self.signature, &self.inputs)?,
        })
    }
}

/// Signing changes some keys' `files`, as `how` says, so their manifest would be false at once. `messages` are the files of `inputs`.
fn check_is_in_no_folder(
    files: &[&Path],
    how: &str,
    inputs: &[Input],
    messages: &FileSet,
) -> Result<(), Error> {
    // Looking at an input takes a system call, which an empty set saves.
    let own = FileSet::from_iter(files.iter().copied().filter(|file| messages.contains(file)));
    match inputs.iter().find(|input| input.listing.is_some() && own.contains(&input.file)) {
        Some(input) => Err(input_error(format!(
            "{} {how} as the key signs, so it cannot be signed itself; move the key out of the folder",
            shown(&input.file)
        ))),
        None => Ok(()),
    }
}

/// Fails, with no index used, unless `key` can make so many more signatures.
fn check_signatures_left(engine: &Engine, key: &StatefulKey, needed: usize) -> Result<(), Error> {
    let cause = match engine.signatures_left(key)? {
        left if left >= needed as u64 => return Ok(()),
        0 => "the key is exhausted: it has no signatures left; make a new key".into(),
        left => format!(
            "the key has {} left, and this needs {}; nothing was signed",
            counted(left as usize, "signature"),
            grouped(needed)
        ),
    };
    Err(error_of_kind(ErrorKind::KeySpent, format!("{}: {cause}", shown(key.files()[0]))))
}
