//! Holding folders against their signed manifests.

use std::collections::{BTreeMap, HashSet};
use std::io::ErrorKind;
use std::path::Path;

use hashgrove::Error;
use hashgrove_core::job::Executor;
use hashgrove_io::manifest::{self, Algorithm, Change, Manifest, Name};
use hashgrove_io::{files, input_error, invalid_error, shown};

use super::verifier::Verifier;
use crate::inputs::{Folder, Input, Selection, State};

/// What the manifests say of the selected files.
#[derive(Default)]
pub struct Comparison {
    /// For each folder, its changed files, or why its manifest vouches for nothing.
    pub folders: Vec<Result<BTreeMap<Name, Change>, Error>>,
}

/// A manifest whose signature is valid.
struct Signed {
    files: Manifest,
    /// The one that goes with the key that signed it.
    algorithm: Algorithm,
}

impl Comparison {
    /// Leaves in `selection` the files that need a verdict, those that are missing included.
    pub fn new(selection: &mut Selection, verifier: &Verifier) -> Self {
        selection.leave_out_manifests();
        let manifests = read_manifests(selection, verifier);
        let signed_digest = |input: &Input| {
            let (folder, name) = input.listing.as_ref()?;
            manifests[*folder].as_ref().ok()?.files.digest(name)
        };
        selection.leave_out_signatures(|input| signed_digest(input).is_some());
        selection.inputs.retain(|input| input.folder().is_none_or(|folder| manifests[folder].is_ok()));
        leave_out_unseen(&mut selection.inputs);

        let (inputs, workers) = (&selection.inputs, verifier.engine.runtime().workers());
        let digests = workers.map(inputs.len(), |at| match &inputs[at] {
            Input { listing: Some((folder, _)), state: State::Readable, file, .. } => {
                Some(manifests[*folder].as_ref().ok()?.algorithm.digest(file))
            }
            _ => None,
        });
        let mut present = vec![Vec::new(); manifests.len()];
        for (input, digest) in selection.inputs.iter_mut().zip(digests) {
            let digest = match (digest, &input.state) {
                (Some(Ok(digest)), _) => digest,
                (Some(Err(error)), _) => {
                    input.state = State::Unreadable(error);
                    Vec::new()
                }
                (None, State::Missing) => continue,
                // No file has this digest.
                (None, _) => Vec::new(),
            };
            if let Some((folder, name)) = &input.listing {
                present[*folder].push((name.clone(), digest));
            }
        }
        let compare = |(signed, present): (Result<Signed, Error>, Vec<_>)| {
            signed.map(|signed| signed.files.changes_in(&Manifest::from_iter(present)))
        };
        let comparison = Self { folders: manifests.into_iter().zip(present).map(compare).collect() };
        // The old name of a renamed file is in the verdict on its new one.
        selection
            .inputs
            .retain(|input| !matches!(input.state, State::Missing) || comparison.change(input).is_some());
        comparison
    }

    /// How `input` differs from what was signed, if it is known to.
    pub fn change(&self, input: &Input) -> Option<&Change> {
        let (folder, name) =
            input.listing.as_ref().filter(|_| !matches!(input.state, State::Unreadable(_)))?;
        self.folders.get(*folder)?.as_ref().ok()?.get(name)
    }

    /// Whether a manifest has spoken on `input`, so that it needs no signature of its own.
    pub fn covers(&self, input: &Input) -> bool {
        input.folder().is_some_and(|folder| folder < self.folders.len())
    }
}

/// Each folder's manifest. The files that one lists and that were not found join `selection`.
fn read_manifests(selection: &mut Selection, verifier: &Verifier) -> Vec<Result<Signed, Error>> {
    let workers = verifier.engine.runtime().workers();
    let listings = selection.inputs.iter().flat_map(|input| &input.listing);
    let read = |(folder, is_empty)| read_manifest(folder, is_empty, verifier);
    let (found, manifests) = workers.beside(
        || HashSet::<_>::from_iter(listings.map(|(folder, name)| (*folder, name))),
        || Vec::from_iter(selection.folders_with_emptiness().map(read)),
    );

    // A missing file's signature may still be there, and is no addition.
    let listed = Vec::from_iter(manifests.iter().enumerate().flat_map(|(folder, own)| {
        own.iter().flat_map(|own| own.files.names()).map(move |name| (folder, name))
    }));
    for at in workers.indices_where(listed.len(), |at| !found.contains(&listed[at])) {
        selection.add_missing(listed[at].0, listed[at].1);
    }
    manifests
}

/// A file below a folder that cannot be read is not known to be missing.
fn leave_out_unseen(inputs: &mut Vec<Input>) {
    let unreadable = inputs.iter().filter(|input| matches!(input.state, State::Unreadable(_)));
    let unreadable: HashSet<_> = unreadable.map(|input| input.file.clone()).collect();
    inputs.retain(|input| {
        !matches!(input.state, State::Missing)
            || !input.file.ancestors().any(|folder| unreadable.contains(folder))
    });
}

/// The folder's manifest, once its signature is known to be valid.
fn read_manifest(folder: &Folder, is_empty: bool, verifier: &Verifier) -> Result<Signed, Error> {
    let read = |path: &Path, limit, if_absent: Error| match files::read_regular(path, limit) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Err(if_absent),
        read => read.map_err(|cause| input_error(format!("cannot read {}: {cause}", shown(path)))),
    };
    let absent = match is_empty {
        true => folder.holds_no_files(),
        false => invalid_error(
            "missing: without a manifest nothing shows that the folder is intact; --no-manifest checks each file alone",
        ),
    };
    let text = read(&folder.manifest, manifest::MAX_BYTES, absent)?;
    if text.len() > manifest::MAX_BYTES {
        return Err(input_error("it is over 1 GiB, too large for a manifest"));
    }
    let unsigned = invalid_error(format!("its signature, {}, is missing", shown(&folder.manifest_signature)));
    let signature = verifier.read_signature(|limit| read(&folder.manifest_signature, limit, unsigned))?;
    let signer = verifier.verify(&[((&text).into(), &signature)]).swap_remove(0)?;
    let algorithm = Algorithm::for_hash_bytes(verifier.keys[signer.key].hash_len());
    Ok(Signed { files: Manifest::decode(&text, algorithm)?, algorithm })
}
