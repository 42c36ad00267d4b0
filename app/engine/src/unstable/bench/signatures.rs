//! Measuring keys and signatures.

use hashgrove_core::catalogue::Operation;
use hashgrove_core::job::Job;
use hashgrove_core::slh_dsa::jobs::{Keygen, Sign, SignFors, ToSign, Verify};
use hashgrove_core::slh_dsa::{SignBelow, TopLayers};

use super::{Bench, Measurement, Workload, time};
use crate::engine::run_in_groups;
use crate::{Error, SignRequest, SignatureScheme, SigningKey, VerifyRequest};

/// For `sign-one-key`, the key has the layers that one batch of so many times the size would have left it.
const EARLIER_BATCHES: usize = 16;

impl Bench {
    pub(super) fn keygen(
        &self,
        scheme: SignatureScheme,
        workload: &Workload,
        measurement: &mut Measurement,
    ) -> Result<(), Error> {
        let seeds = distinct_rows(measurement.size, scheme.seed_len());
        let keys = time(measurement, || self.engine.keys_from_seeds(scheme, &seeds), |keys| keys)?;
        let items: Vec<_> = keys.iter().map(|key| &*key.key).collect();
        self.time_resident(&Keygen(scheme.0), &items, workload, measurement).map(drop)
    }

    pub(super) fn sign(
        &self,
        scheme: SignatureScheme,
        workload: &Workload,
        measurement: &mut Measurement,
    ) -> Result<(), Error> {
        let (engine, size) = (&self.engine, measurement.size);
        let keys = self.keys(scheme, if workload.operation == Operation::SignOneKey { 1 } else { size })?;
        let messages = distinct_rows(size, workload.message_bytes);
        let requests: Vec<_> =
            keys.iter().cycle().zip(&messages).map(|(key, text)| SignRequest::new(key, text)).collect();
        let items = all_good(engine.read_to_sign(&requests))?;
        let items = Vec::from_iter(&items);

        if workload.operation == Operation::Fors {
            let run = |(), items: &[&ToSign]| engine.dispatcher.run(&SignFors(scheme.0), items);
            let workers = &engine.dispatcher.workers;
            let sign_fors = || {
                run_in_groups(workers, &engine.read_to_sign(&requests), |_| (), run, |_, signed| Ok(signed))
            };
            time(measurement, sign_fors, all_good)?;
            return self.time_resident(&SignFors(scheme.0), &items, workload, measurement).map(drop);
        }
        let top = &match workload.operation {
            Operation::SignOneKey => {
                engine.key_cache.layers_for(&keys[0], EARLIER_BATCHES * size, &engine.dispatcher)?
            }
            _ => TopLayers::default(),
        };
        time(measurement, || engine.sign(&requests), all_good)?;
        let below = SignBelow { scheme: scheme.0, key: &keys[0].key, top };
        match top.depth() {
            0 => self.time_resident(&Sign(scheme.0), &items, workload, measurement).map(drop),
            _ => self.time_resident(&below, &items, workload, measurement).map(drop),
        }
    }

    /// Signing can be a thousand times slower than verifying. So a second's worth of signatures is made, each
    /// under its own key, and copied until the batch is full; the engine treats a copy as it does any other.
    pub(super) fn verify(
        &mut self,
        scheme: SignatureScheme,
        workload: &Workload,
        measurement: &mut Measurement,
    ) -> Result<(), Error> {
        let size = measurement.size;
        let distinct = size.min(self.ceiling(&Sign(scheme.0).hash_calls())?.ceil() as usize);
        let (keys, messages) =
            (self.keys(scheme, distinct)?, distinct_rows(distinct, workload.message_bytes));
        let requests: Vec<_> =
            keys.iter().zip(&messages).map(|(key, text)| SignRequest::new(key, text)).collect();
        let signatures = all_good(self.engine.sign(&requests))?;

        let copy = |i: usize| {
            (
                keys[i % distinct].verifying_key(),
                messages[i % distinct].clone(),
                signatures[i % distinct].as_ref().to_vec(),
            )
        };
        let signed = self.engine.dispatcher.workers.map(size, copy);
        drop(signatures);
        let requests: Vec<_> =
            signed.iter().map(|(key, text, signature)| VerifyRequest::new(key, text, signature)).collect();
        time(measurement, || self.engine.verify(&requests), all_good)?;
        self.time_resident(
            &Verify(scheme.0),
            &Vec::from_iter(&all_good(self.engine.read_to_verify(&requests))?),
            workload,
            measurement,
        )
        .map(drop)
    }

    fn keys(&self, scheme: SignatureScheme, count: usize) -> Result<Vec<SigningKey>, Error> {
        self.engine.keys_from_seeds(scheme, &distinct_rows(count, scheme.seed_len()))
    }
}

pub(super) fn all_good<T>(results: Vec<Result<T, Error>>) -> Result<Vec<T>, Error> {
    results.into_iter().collect()
}

/// `count` byte strings that differ from each other, if they are long enough to.
pub(super) fn distinct_rows(count: usize, length: usize) -> Vec<Vec<u8>> {
    (0..count as u64).map(|row| row.to_le_bytes().into_iter().cycle().take(length).collect()).collect()
}
