//! Signing and verifying with SLH-DSA and SPHINCS+.

use hashgrove::{Engine, Prehash, SignRequest, SigningKey, VerifyRequest, VerifyingKey};
use hashgrove_core::Wiped;
use hashgrove_core::job::{Executor, Job};
use hashgrove_core::slh_dsa::jobs;

use crate::field_bytes::{Bytes, verify_each};
use crate::outcome::Outcome;
use crate::task::{Cost, Runnable, Step, Task, done};

/// What is signed.
pub struct What {
    pub message: Bytes,
    pub is_digest: bool,
    pub context: Option<Wiped>,
    pub prehash: Option<Prehash>,
    pub internal: bool,
}

pub struct Sign {
    pub key: SigningKey,
    pub what: What,
    pub deterministic: bool,
    pub randomness: Option<Wiped>,
}

pub struct Verify {
    pub key: VerifyingKey,
    pub what: What,
    pub signature: Bytes,
}

/// Applies a [`What`]'s options to either kind of request.
macro_rules! with_options {
    ($request:expr, $what:expr) => {{
        let mut request = $request;
        if let Some(context) = &$what.context {
            request = request.context(context);
        }
        if let Some(prehash) = $what.prehash {
            request = request.prehash(prehash);
        }
        if $what.is_digest {
            request = request.already_hashed();
        }
        if $what.internal { request.internal() } else { request }
    }};
}

/// The key that all of `tasks` sign with, if there is one.
pub fn only_key<'a>(tasks: impl Iterator<Item = &'a Task>) -> Option<&'a SigningKey> {
    let mut keys = tasks.map(|task| task.job::<Sign>().map(|job| &job.key));
    let first = keys.next()??;
    let public = first.verifying_key();
    keys.all(|key| key.is_some_and(|key| key.verifying_key() == public)).then_some(first)
}

impl Runnable for Sign {
    fn cost(&self) -> Cost {
        let scheme = self.key.scheme();
        Cost { bytes: scheme.signature_len(), work: jobs::Sign(scheme.into()).hash_calls().work(1) }
    }

    fn run_all(engine: &Engine, jobs: Vec<Self>) -> Vec<Step> {
        let requests = jobs.iter().map(|Self { key, what, deterministic, randomness }| {
            let request = with_options!(SignRequest::new(key, what.message.as_message()), what);
            match randomness {
                Some(opt_rand) => request.randomness(opt_rand),
                None if *deterministic => request.deterministic(),
                None => request,
            }
        });
        done(engine.sign(&Vec::from_iter(requests)), |signature| Outcome::signed(signature, None))
    }
}

impl Runnable for Verify {
    fn cost(&self) -> Cost {
        Cost {
            bytes: self.key.scheme().signature_len(),
            work: jobs::Verify(self.key.scheme().into()).hash_calls().work(1),
        }
    }

    fn run_all(engine: &Engine, jobs: Vec<Self>) -> Vec<Step> {
        let verify = |signed: &[(&Self, &[u8])]| {
            let requests = signed.iter().map(|&(Self { key, what, .. }, signature)| {
                with_options!(VerifyRequest::new(key, what.message.as_message(), signature), what)
            });
            engine.verify(&Vec::from_iter(requests))
        };
        let verdicts =
            verify_each(engine, &jobs, |job| (&job.signature, job.key.scheme().signature_len()), verify);
        // Wiping their signatures would take this thread as long as a GPU took to verify them.
        engine.runtime().workers().map_owned(jobs, 64, |_, job| drop(job));
        done(verdicts, |()| Outcome::Valid)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_signatures_under_one_key_have_an_only_key() {
        let scheme = "slh-dsa-sha2-128f".parse().unwrap();
        let [first, second] = [1, 2].map(|byte| SigningKey::from_bytes(scheme, &[byte; 64]).unwrap());
        let signing = |key: &SigningKey| {
            let message = Bytes::File("message".into());
            let what = What { message, is_digest: false, context: None, prehash: None, internal: false };
            Task::new(Sign { key: key.clone(), what, deterministic: false, randomness: None })
        };
        let key_of = |tasks: &[Task]| only_key(tasks.iter()).map(SigningKey::verifying_key);
        assert_eq!(key_of(&[signing(&first), signing(&first)]), Some(first.verifying_key()));
        assert_eq!(key_of(&[signing(&first), signing(&second)]), None);
        assert_eq!(key_of(&[signing(&first), Task::new(Outcome::Valid)]), None);
        assert_eq!(key_of(&[]), None);
    }
}
