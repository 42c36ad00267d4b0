//! Measuring the stateful schemes, with real key files in a temporary folder.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};

use hashgrove_core::catalogue::Operation;
use hashgrove_core::ceiling::HashCalls;
use hashgrove_core::job::Job;
use hashgrove_core::stateful::jobs::{SignOnce, Subtrees, Verify};
use hashgrove_core::stateful::{PrivateKey, Scheme, Set};
use hashgrove_io::files::TemporaryFolder;
use hashgrove_io::{input_error, read_error, write_error};

use super::signatures::{all_good, distinct_rows};
use super::{Bench, Measurement, Workload, time};
use crate::stateful::{Grower, crown_level};
use crate::{Error, Message, StatefulKey, StatefulKeyRequest, StatefulScheme, StatefulVerifyRequest};

/// Keys are made one after another, so more would show nothing new.
const USUAL_KEYS: usize = 16;
/// The signatures that are made to be verified. They are copied to fill the batch.
const DISTINCT_SIGNATURES: usize = 256;

fn leaf_calls(set: &'static Set) -> HashCalls {
    let job = Subtrees::usual(set);
    job.hash_calls() * (job.units_per_item() as f64).recip()
}

/// Without the checks: a lower tree is counted once, and a new signature is not verified.
pub(super) fn calls_for_an_item(scheme: Scheme, operation: Operation) -> HashCalls {
    let sum = |calls: &dyn Fn(&'static Set) -> HashCalls| {
        (0..scheme.levels()).fold(HashCalls::default(), |sum, level| sum + calls(scheme.set(level)))
    };
    match operation {
        Operation::Root => leaf_calls(scheme.set(0)),
        Operation::Keygen => sum(&|set| leaf_calls(set) * f64::from(1 << set.height)),
        Operation::Verify => sum(&|set| Verify(set).hash_calls() * f64::from(set.layers).recip()),
        _ => leaf_calls(scheme.bottom()) + SignOnce(scheme.bottom()).hash_calls(),
    }
}

/// The size that was asked for, or else the `usual` one, as far as one key goes.
pub(super) fn batch_size(scheme: Scheme, workload: &Workload, usual: usize) -> Result<usize, Error> {
    let (most, what) = match workload.operation {
        Operation::Keygen => return Ok(workload.size.unwrap_or(usual.min(USUAL_KEYS))),
        Operation::Verify => return Ok(workload.size.unwrap_or(usual)),
        Operation::Root => (1 << scheme.set(0).height, "leaves in its top tree"),
        _ => (scheme.capacity().try_into().unwrap_or(usize::MAX), "signatures"),
    };
    match workload.size {
        Some(size) if size > most => Err(input_error(format!("{scheme} has {most} {what}, not {size}"))),
        size => Ok(size.unwrap_or(usual.min(most))),
    }
}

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
        let calls = calls_for_an_item(scheme, operation);
        let ran = match operation {
            Operation::Verify => self.time_probes(&Verify(scheme.bottom()), size, workload, measurement),
            Operation::Root => self.time_probes(&Subtrees::usual(scheme.set(0)), size, workload, measurement),
            Operation::Keygen => {
                let top = scheme.set(0);
                self.time_probes(&Subtrees::usual(top), 1 << top.height, workload, measurement)
            }
            _ => self.time_probes(
                &Subtrees { set: scheme.bottom(), gives_leaves: true },
                size,
                workload,
                measurement,
            ),
        }?;
        let timed_calls = measurement.hash_calls.replace(calls.total());
        if let (true, Some(timed_calls)) = (ran, timed_calls) {
            measurement.resident_per_second *= timed_calls / calls.total();
        }
        Ok(())
    }

    /// Whether `job` ran on a GPU.
    fn time_probes<J: Job>(
        &self,
        job: &J,
        units: usize,
        workload: &Workload,
        measurement: &mut Measurement,
    ) -> Result<bool, Error> {
        job.with_probes(DISTINCT_SIGNATURES, |probes| {
            let items =
                Vec::from_iter(probes.iter().copied().cycle().take(units.div_ceil(job.units_per_item())));
            self.time_resident(job, &items, workload, measurement).map(|ran| ran.is_some())
        })
    }

    /// The first leaves of the top tree, as a key's are built.
    fn stateful_root(&self, scheme: Scheme, measurement: &mut Measurement) -> Result<(), Error> {
        let key = PrivateKey::new(scheme, &vec![0; scheme.seed_bytes()]).expect("the seed is of that length");
        let (tree, set) = (key.tree(0, 0), scheme.set(0));
        measurement.size = measurement.size.next_multiple_of(1 << crown_level(set));
        let boughs =
            Vec::from_iter((0..(measurement.size >> crown_level(set)) as u32).map(|index| (&tree, index)));
        let grower = Grower::new(&self.engine.dispatcher, true);
        time(measurement, || grower.build(Subtrees::usual(set), &boughs, |bough| bough.root()), |roots| roots)
            .map(drop)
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
        time(measurement, || (0..size).try_for_each(create), |done| done)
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
        let sign = || {
            StatefulKey::open(&path)
                .map(|key| as_scratch(key, &path))
                .map(|mut key| self.engine.sign_stateful(&mut key, &messages))
        };
        time(measurement, sign, |signed| {
            all_good(signed?)?;
            fs::remove_dir_all(ledger_of(&path)).map_err(|cause| write_error(&ledger_of(&path), cause))?;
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
        let signed =
            all_good(self.engine.sign_stateful(&mut key, &Vec::from_iter(texts.iter().map(Message::from))))?;

        let copy =
            |at: usize| (texts[at % distinct].clone(), signed[at % distinct].signature.as_ref().to_vec());
        let (copies, public) = (self.engine.dispatcher.workers.map(size, copy), key.verifying_key());
        let requests =
            copies.iter().map(|(text, signature)| StatefulVerifyRequest::new(&public, text, signature));
        let requests = Vec::from_iter(requests);
        time(measurement, || self.engine.verify_stateful(&requests), all_good).map(drop)
    }

    fn create(&self, scheme: Scheme, path: &Path) -> Result<StatefulKey, Error> {
        self.engine
            .create_stateful_key(StatefulKeyRequest::new(StatefulScheme(scheme), path))
            .map(|key| as_scratch(key, path))
    }
}

/// A key that signs nothing real stays out of the user's ledger.
fn as_scratch(mut key: StatefulKey, path: &Path) -> StatefulKey {
    key.own_ledger = Some(ledger_of(path));
    key
}

fn ledger_of(key: &Path) -> PathBuf {
    key.with_added_extension("ledger")
}

/// Each file in `folder`, with its contents.
fn snapshot(folder: &Path) -> std::io::Result<Vec<(PathBuf, Vec<u8>)>> {
    fs::read_dir(folder)?
        .map(|entry| entry.and_then(|entry| Ok((entry.path(), fs::read(entry.path())?))))
        .collect()
}
