//! Signing the files of a plan. Reading, signing, writing and reporting overlap, a batch at a time.

use std::path::Path;

use hashgrove::{Engine, Error, Message};
use hashgrove_core::job::{Executor, Operation};
use hashgrove_core::workers::Workers;
use hashgrove_io::device_error;
use hashgrove_io::files::Output;
use hashgrove_runtime::groups::run_good;
use hashgrove_runtime::overlap::stream;

use super::plan::PlannedFile;
use super::signer::{Signed, Signer};
use crate::commands::signing::batches;
use crate::console::Stop;
use crate::inputs::Input;

/// Names enter a folder one at a time, so more threads would only wait. They are not the engine's, which feed the GPU.
const MAX_WRITERS: usize = 8;

/// An input with what has become of it so far.
type Each<'a, T> = Vec<(&'a Input, Result<T, Error>)>;

/// Signs and stores `files`. `report` gets them in order, each with its signature's path and any index that it used.
pub fn sign_files<'a>(
    files: &'a [PlannedFile],
    signer: &mut Signer,
    engine: &Engine,
    mut report: impl FnMut(Each<'a, (&'a Path, Option<u64>)>) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let batches = batches(Operation::Sign, files, signer.signature_len());
    let threads = engine.runtime().workers().threads().min(files.len()).clamp(1, MAX_WRITERS);
    let writers =
        &Workers::new(threads).map_err(|cause| device_error(format!("cannot start threads: {cause}")))?;
    match signer {
        Signer::Stateless(key) => {
            let sign = |batch| sign(batch, |messages| key.sign(engine, messages));
            stream(batches, sign, |signed| report(store(signed, writers)))
        }
        // Its indices follow the order of the files.
        Signer::Stateful(_) => {
            let signed = batches.map(|batch| sign(batch, |messages| signer.sign(engine, messages)));
            stream(signed, |signed| store(signed, writers), report)
        }
    }
}

/// Signs those of `batch` that are to have a signature of their own.
fn sign<'a>(
    batch: &'a [PlannedFile],
    sign: impl FnMut(&[Message<'a>]) -> Vec<Result<Signed, Error>>,
) -> Each<'a, (&'a Output, Signed)> {
    let output_of =
        |file: &'a PlannedFile| file.output.as_ref().map(Option::as_ref).map_err(Error::clone).transpose();
    let files = Vec::from_iter(batch.iter().filter_map(|file| Some((file.input, output_of(file)?))));
    let messages = files.iter().map(|(input, output)| output.clone().and_then(|_| input.message()));
    let signatures = run_good(messages.collect(), sign);
    files
        .into_iter()
        .zip(signatures)
        .map(|((input, output), signed)| (input, signed.and_then(|signed| Ok((output?, signed)))))
        .collect()
}

fn store<'a>(signed: Each<'a, (&'a Output, Signed)>, writers: &Workers) -> Each<'a, (&'a Path, Option<u64>)> {
    let write = |(output, signed): (&'a Output, Signed)| {
        output.write(signed.signature.as_ref()).map(|()| (output.path(), signed.index))
    };
    writers.map_owned(signed, 1, |_, (input, signed)| (input, signed.and_then(write)))
}
