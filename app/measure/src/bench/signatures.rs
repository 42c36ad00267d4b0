//! Measuring keys and signatures.

use hashgrove::{Error, SignRequest, SignatureScheme, SigningKey, VerifyRequest};
use hashgrove_core::job::{Executor, Job, Operation};
use hashgrove_core::slh_dsa::jobs::{Sign, SignFors};
use hashgrove_core::slh_dsa::{PrivateKey, Scheme, SignBelow, ToSign, TopLayerCache, TopLayers};
use hashgrove_io::fill_randomly;
use hashgrove_protocol::Measurement;
use hashgrove_runtime::groups::run_in_groups;

use super::{Bench, Workload};

/// For `sign-one-key`, the key has the layers that one batch of so many times the size would have left it.
const EARLIER_BATCHES: usize = 16;

impl Bench {
    pub(super) fn stateless(
        &mut self,
        scheme: &'static Scheme,
        workload: &Workload,
        measurement: &mut Measurement,
    ) -> Result<(), Error> {
        match workload.operation {
            Operation::Keygen => self.keygen(scheme.name.parse()?, measurement)?,
            Operation::Verify => self.verify(scheme.name.parse()?, workload, measurement)?,
            Operation::Fors => self.sign_fors(scheme, workload, measurement)?,
            _ => return self.sign(scheme, workload, measurement),
        }
        self.time_resident_job(workload, measurement)
    }

    fn keygen(&self, scheme: SignatureScheme, measurement: &mut Measurement) -> Result<(), Error> {
        let seeds = distinct_rows(measurement.size, scheme.seed_len());
        self.time(measurement, || self.engine.keys_from_seeds(scheme, &seeds), |keys| keys).map(drop)
    }

    fn sign(
        &self,
        scheme: &'static Scheme,
        workload: &Workload,
        measurement: &mut Measurement,
    ) -> Result<(), Error> {
        let (runtime, size) = (&**self.engine.runtime(), measurement.size);
        let is_one_key = workload.operation == Operation::SignOneKey;
        let keys = self.keys(scheme.name.parse()?, if is_one_key { 1 } else { size })?;
        let key = &PrivateKey::from_bytes(&keys[0].to_bytes());
        let top = &match is_one_key {
            true => {
                runtime.state::<TopLayerCache>().layers_for(scheme, key, EARLIER_BATCHES * size, runtime)?
            }
            false => TopLayers::default(),
        };
        let messages = distinct_rows(size, workload.message_bytes);
        let requests =
            Vec::from_iter(keys.iter().cycle().zip(&messages).map(|(key, text)| SignRequest::new(key, text)));
        self.time(measurement, || self.engine.sign(&requests), all_good)?;
        match top.depth() {
            0 => self.time_resident_job(workload, measurement),
            _ => self.time_resident(&SignBelow { scheme, key, top }, size, workload, measurement).map(drop),
        }
    }

    /// The library has no call for FORS alone, so this reads the messages as signing does.
    fn sign_fors(
        &self,
        scheme: &'static Scheme,
        workload: &Workload,
        measurement: &mut Measurement,
    ) -> Result<(), Error> {
        let (runtime, size) = (self.engine.runtime(), measurement.size);
        let keys = Vec::from_iter(
            self.keys(scheme.name.parse()?, size)?.iter().map(|key| PrivateKey::from_bytes(&key.to_bytes())),
        );
        let messages = distinct_rows(size, workload.message_bytes);
        let read = |i: usize| {
            let opt_rand = &mut [0; 32][..scheme.params.n];
            fill_randomly(opt_rand).map(|()| ToSign::new(&scheme.params, &keys[i], opt_rand, &messages[i]))
        };
        let sign = || {
            let items = runtime.workers().map(size, read);
            run_in_groups(
                runtime.workers(),
                &items,
                |_| (),
                |(), items| runtime.run(&SignFors(scheme), items),
                |_, signed| Ok(signed),
            )
        };
        self.time(measurement, sign, all_good).map(drop)
    }

    /// Signing can be a thousand times slower than verifying. So a second's worth of signatures is made, each
    /// under its own key, and copied until the batch is full; the engine treats a copy as it does any other.
    fn verify(
        &mut self,
        scheme: SignatureScheme,
        workload: &Workload,
        measurement: &mut Measurement,
    ) -> Result<(), Error> {
        let size = measurement.size;
        let distinct = size.min(self.ceiling(&Sign(scheme.into()).hash_calls())?.ceil() as usize);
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
        let signed = self.engine.runtime().workers().map(size, copy);
        drop(signatures);
        let requests: Vec<_> =
            signed.iter().map(|(key, text, signature)| VerifyRequest::new(key, text, signature)).collect();
        self.time(measurement, || self.engine.verify(&requests), all_good).map(drop)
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
