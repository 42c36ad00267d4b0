//! Signing and verifying with the stateful schemes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::fields::Bytes;
use super::outcome::Outcome;
use super::task::Loaded;
use crate::{Engine, Error, Message, StatefulKey, StatefulVerifyRequest, StatefulVerifyingKey};

/// About the hashes that one of these takes in a batch.
pub const TYPICAL_WORK: u64 = 1 << 14;

pub enum StatefulJob {
    Sign { path: PathBuf, public: StatefulVerifyingKey, message: Bytes },
    Verify { public: StatefulVerifyingKey, message: Bytes, signature: Loaded },
}

impl StatefulJob {
    /// The memory that its signature takes.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Sign { public, .. } => public.0.longest_signature(),
            Self::Verify { signature, .. } => signature.len(),
        }
    }
}

/// An outcome for each of `jobs`.
pub fn run(engine: &Engine, jobs: &[&StatefulJob]) -> Vec<Result<Outcome, Error>> {
    let (mut verified, mut requests) = (Vec::new(), Vec::new());
    let mut by_key: HashMap<_, Vec<(usize, &Path, Message)>> = HashMap::new();
    for (at, job) in jobs.iter().enumerate() {
        match job {
            StatefulJob::Sign { path, public, message } => {
                by_key.entry(public).or_default().push((at, path, message.as_message()));
            }
            StatefulJob::Verify { public, message, signature } => {
                verified.push(at);
                requests.push(StatefulVerifyRequest::new(public, message.as_message(), &**signature));
            }
        }
    }
    let mut outcomes = Vec::from_iter(jobs.iter().map(|_| None));
    for (at, verdict) in verified.into_iter().zip(engine.verify_stateful(&requests)) {
        outcomes[at] = Some(verdict.map(|()| Outcome::Valid));
    }
    // One key may be given by several names, and its indices still follow the order of the jobs.
    for run in by_key.values().flat_map(|own| own.chunk_by(|a, b| a.1 == b.1)) {
        let messages = Vec::from_iter(run.iter().map(|job| job.2));
        let signed = match StatefulKey::open(run[0].1) {
            Ok(mut key) => engine.sign_stateful(&mut key, &messages),
            Err(error) => vec![Err(error); run.len()],
        };
        for (job, signed) in run.iter().zip(signed) {
            outcomes[job.0] =
                Some(signed.map(|signed| Outcome::Signed {
                    signature: signed.signature,
                    index: Some(signed.index),
                }));
        }
    }
    outcomes.into_iter().map(|outcome| outcome.expect(super::ONE_EACH)).collect()
}
