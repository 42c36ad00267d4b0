//! Signing and verifying with the stateful schemes.

use std::path::PathBuf;

use hashgrove::{
    Engine, Error, PublicKey, StatefulKey, StatefulSignature, StatefulVerifyRequest, StatefulVerifyingKey,
};
use hashgrove_core::job::Operation;
use hashgrove_core::stateful::Set;
use hashgrove_runtime::groups::in_groups;

use crate::field_bytes::{Bytes, verify_each};
use crate::outcome::Outcome;
use crate::task::{Cost, Effect, Runnable, Step, done};

pub struct Sign {
    pub path: PathBuf,
    pub public: StatefulVerifyingKey,
    pub message: Bytes,
}

pub struct Verify {
    pub public: StatefulVerifyingKey,
    pub message: Bytes,
    pub signature: Bytes,
}

impl Runnable for Sign {
    fn cost(&self) -> Cost {
        cost(&self.public, Operation::Sign)
    }

    fn effect(&self) -> Effect {
        Effect::UsesIndex
    }

    /// One key may be given by several paths, and its indices still follow the order of the jobs.
    fn run_all(engine: &Engine, jobs: Vec<Self>) -> Vec<Step> {
        let signed = in_groups(jobs.iter().map(|job| (&job.public, job)), |_, jobs| {
            jobs.chunk_by(|a, b| a.path == b.path).flat_map(|jobs| sign_from_one_file(engine, jobs)).collect()
        });
        done(signed, |signed| Outcome::signed(signed.signature, Some(signed.index)))
    }
}

fn sign_from_one_file(engine: &Engine, jobs: &[&Sign]) -> Vec<Result<StatefulSignature, Error>> {
    match StatefulKey::open(&jobs[0].path) {
        Ok(mut key) => {
            engine.sign_stateful(&mut key, &Vec::from_iter(jobs.iter().map(|job| job.message.as_message())))
        }
        Err(error) => vec![Err(error); jobs.len()],
    }
}

impl Runnable for Verify {
    fn cost(&self) -> Cost {
        cost(&self.public, Operation::Verify)
    }

    fn run_all(engine: &Engine, jobs: Vec<Self>) -> Vec<Step> {
        let verify = |signed: &[(&Self, &[u8])]| {
            let requests = signed.iter().map(|&(job, signature)| {
                StatefulVerifyRequest::new(&job.public, job.message.as_message(), signature)
            });
            engine.verify_stateful(&Vec::from_iter(requests))
        };
        done(
            verify_each(engine, &jobs, |job| (&job.signature, longest_signature(&job.public)), verify),
            |()| Outcome::Valid,
        )
    }
}

fn longest_signature(key: &StatefulVerifyingKey) -> usize {
    PublicKey::Stateful(key.clone()).longest_signature()
}

fn cost(key: &StatefulVerifyingKey, operation: Operation) -> Cost {
    Cost { bytes: longest_signature(key), work: <&Set>::from(key).typical_calls(operation).work(1) }
}
