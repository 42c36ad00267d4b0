//! The jobs of the stateful schemes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::fields::Bytes;
use super::task::Loaded;
use super::window::Outcome;
use crate::unstable::whole_number;
use crate::{
    Engine, Error, Message, StatefulKey, StatefulKeyRequest, StatefulScheme, StatefulVerifyRequest,
    StatefulVerifyingKey,
};

pub enum StatefulJob {
    Keygen { scheme: StatefulScheme, seed: Option<Loaded>, out: PathBuf },
    Sign { path: PathBuf, public: StatefulVerifyingKey, message: Bytes },
    Verify { public: StatefulVerifyingKey, message: Bytes, signature: Loaded },
}

impl StatefulJob {
    /// The memory that its signature takes.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Keygen { .. } => 0,
            Self::Sign { public, .. } => public.0.longest_signature(),
            Self::Verify { signature, .. } => signature.len(),
        }
    }

    /// Its outcome, which is what [`run`] gave unless it makes a key. Files are written in the order of their jobs.
    pub fn finish(self, engine: &Engine, ran: Option<Result<Outcome, Error>>) -> Result<Outcome, Error> {
        let Self::Keygen { scheme, seed, out } = self else { return ran.expect("the others have run") };
        let request =
            seed.iter().fold(StatefulKeyRequest::new(scheme, &out), |request, seed| request.seed(seed));
        let public_key = hex::encode(engine.create_stateful_key(request)?.verifying_key().to_bytes());
        Ok(Outcome::Key { public_key, private_key: None })
    }
}

/// An outcome for each of `jobs` that signs or verifies.
pub fn run(engine: &Engine, jobs: &[&StatefulJob]) -> Vec<Option<Result<Outcome, Error>>> {
    let (mut verified, mut requests) = (Vec::new(), Vec::new());
    let mut by_key: HashMap<_, Vec<(usize, &Path, Message)>> = HashMap::new();
    for (at, job) in jobs.iter().enumerate() {
        match job {
            StatefulJob::Keygen { .. } => {}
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
        outcomes[at] = Some(verdict.map(|()| Outcome::Verdict { valid: true, reason: None }));
    }
    // One key may be given by several names, and its indices still follow the order of the jobs.
    for run in by_key.values().flat_map(|own| own.chunk_by(|a, b| a.1 == b.1)) {
        let messages = Vec::from_iter(run.iter().map(|job| job.2));
        let signed = match StatefulKey::open(run[0].1) {
            Ok(mut key) => engine.sign_stateful(&mut key, &messages),
            Err(error) => vec![Err(error); run.len()],
        };
        for (job, signed) in run.iter().zip(signed) {
            outcomes[job.0] = Some(signed.map(|signed| Outcome::Signed {
                signature: hex::encode(signed.signature),
                index: Some(whole_number(signed.index)),
            }));
        }
    }
    outcomes
}
