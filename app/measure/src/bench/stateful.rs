//! Measuring the stateful schemes, with real key files in a temporary folder.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};

use hashgrove::{Engine, Error, Message, StatefulKey, StatefulKeyRequest, StatefulVerifyRequest};
use hashgrove_core::job::{Executor, Operation, RunOptions};
use hashgrove_core::stateful::jobs::Verify;
use hashgrove_core::stateful::{PrivateKey, Scheme, Subtrees};
use hashgrove_core::tall_tree::{TallTrees, TreeBuilder};
use hashgrove_io::files::TemporaryFolder;
use hashgrove_io::{read_error, write_error};
use hashgrove_protocol::Measurement;

use super::signatures::{all_good, distinct_rows};
use super::{Bench, Workload};

/// The folder, beside the keys, that stands in for the user's ledger.
const LEDGER: &str = "ledger";
/// The signatures that are made to be verified. They are copied to fill the batch.
const DISTINCT_SIGNATURES: usize = 256;

impl Bench {
    pub(super) fn stateful(
        &self,
        scheme: Scheme,
        workload: &Workload,
        measurement: &mut Measurement,
    ) -> Result<(), Error> {
        let folder = TemporaryFolder::create().map_err(|cause| write_error(&std::env::temp_dir(), cause))?;
        let (operation, size) = (workload.operation, measurement.size);
        match operation {
            Operation::Root => self.stateful_root(scheme, measurement),
            Operation::Keygen => self.stateful_keygen(scheme, folder.path(), measurement),
            Operation::Verify => self.stateful_verify(scheme, folder.path(), workload, measurement),
            _ => self.stateful_sign(scheme, folder.path(), workload, measurement),
        }?;

        // The kernels that do most of the work stand for it all, by their share of its hash calls.
        let calls = workload.scheme.unit_calls(operation);
        let items = |leaves: usize| leaves.div_ceil(1 << Subtrees::HEIGHT);
        let (top, bottom) = (scheme.set(0), scheme.bottom());
        let ran = match operation {
            Operation::Verify => self.time_resident(&Verify(bottom), size, workload, measurement),
            Operation::Root => self.time_resident(&top.job(), items(size), workload, measurement),
            Operation::Keygen => {
                self.time_resident(&top.job(), items(1 << top.height), workload, measurement)
            }
            _ => self.time_resident(
                &Subtrees { set: bottom, gives_leaves: true },
                items(size),
                workload,
                measurement,
            ),
        }?;
        let timed_calls = measurement.hash_calls.replace(calls.total());
        if let (Some(_), Some(timed_calls)) = (ran, timed_calls) {
            measurement.resident_per_second *= timed_calls / calls.total();
        }
        Ok(())
    }

    /// The first leaves of the top tree, as a key's are built.
    fn stateful_root(&self, scheme: Scheme, measurement: &mut Measurement) -> Result<(), Error> {
        let key = PrivateKey::new(scheme, &vec![0; scheme.seed_bytes()]).expect("the seed is of that length");
        let (tree, set) = (key.tree(0, 0), scheme.set(0));
        measurement.size = measurement.size.next_multiple_of(1 << set.cut_level());
        let subtrees =
            Vec::from_iter((0..(measurement.size >> set.cut_level()) as u32).map(|index| (&tree, index)));
        let builder = TreeBuilder::new(&**self.engine.runtime(), RunOptions::REQUESTED);
        self.time(measurement, || builder.subtree_roots(set, &subtrees), |roots| roots).map(drop)
    }

    fn stateful_keygen(
        &self,
        scheme: Scheme,
        folder: &Path,
        measurement: &mut Measurement,
    ) -> Result<(), Error> {
        let (made, size) = (Cell::new(0), measurement.size);
        let create =
            |_| self.create(scheme, &folder.join(made.replace(made.get() + 1).to_string())).map(drop);
        self.time(measurement, || (0..size).try_for_each(create), |done| done)
    }

    /// Between runs the key is put back as it was new, which only a key that signs nothing real may be.
    fn stateful_sign(
        &self,
        scheme: Scheme,
        folder: &Path,
        workload: &Workload,
        measurement: &mut Measurement,
    ) -> Result<(), Error> {
        let path = folder.join("key");
        self.create(scheme, &path)?;
        let as_new = snapshot(folder).map_err(|cause| read_error(folder, cause))?;
        let texts = distinct_rows(measurement.size, workload.message_bytes);
        let messages = Vec::from_iter(texts.iter().map(Message::from));
        let (engine, ledger) = (self.scratch_engine(folder), folder.join(LEDGER));
        let sign = || StatefulKey::open(&path).map(|mut key| engine.sign_stateful(&mut key, &messages));
        self.time(measurement, sign, |signed| {
            all_good(signed?)?;
            fs::remove_dir_all(&ledger).map_err(|cause| write_error(&ledger, cause))?;
            as_new.iter().try_for_each(|(path, bytes)| {
                fs::write(path, bytes).map_err(|cause| write_error(path, cause))
            })
        })
    }

    fn stateful_verify(
        &self,
        scheme: Scheme,
        folder: &Path,
        workload: &Workload,
        measurement: &mut Measurement,
    ) -> Result<(), Error> {
        let (mut key, size) = (self.create(scheme, &folder.join("key"))?, measurement.size);
        let distinct = scheme.capacity().min(size.min(DISTINCT_SIGNATURES) as u64) as usize;
        let texts = distinct_rows(distinct, workload.message_bytes);
        let signed = all_good(
            self.scratch_engine(folder)
                .sign_stateful(&mut key, &Vec::from_iter(texts.iter().map(Message::from))),
        )?;

        let copy =
            |at: usize| (texts[at % distinct].clone(), signed[at % distinct].signature.as_ref().to_vec());
        let (copies, public) = (self.engine.runtime().workers().map(size, copy), key.verifying_key());
        let requests =
            copies.iter().map(|(text, signature)| StatefulVerifyRequest::new(&public, text, signature));
        let requests = Vec::from_iter(requests);
        self.time(measurement, || self.engine.verify_stateful(&requests), all_good).map(drop)
    }

    fn create(&self, scheme: Scheme, path: &Path) -> Result<StatefulKey, Error> {
        self.engine.create_stateful_key(StatefulKeyRequest::new(scheme.to_string().parse()?, path))
    }

    /// An engine on the same devices, whose signatures stay out of the user's ledger.
    pub(super) fn scratch_engine(&self, folder: &Path) -> Engine {
        Engine::with_runtime(self.engine.runtime().clone(), Some(folder.join(LEDGER)))
    }
}

/// Each file in `folder`, with its contents.
fn snapshot(folder: &Path) -> std::io::Result<Vec<(PathBuf, Vec<u8>)>> {
    fs::read_dir(folder)?
        .map(|entry| entry.and_then(|entry| Ok((entry.path(), fs::read(entry.path())?))))
        .collect()
}
