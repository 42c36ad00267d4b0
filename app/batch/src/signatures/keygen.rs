//! Making keys, into a result or into files.

use std::path::{Path, PathBuf};

use hashgrove::{
    Engine, Error, Key, Passphrase, SchemeName, SignatureScheme, SigningKey, StatefulKeyRequest,
    StatefulScheme,
};
use hashgrove_core::Wiped;
use hashgrove_core::job::Job;
use hashgrove_core::slh_dsa::{Scheme, jobs};
use hashgrove_io::files::{self, FileSet, Ours, Output};
use hashgrove_io::{fill_randomly, input_error};
use hashgrove_runtime::groups::{in_groups, result_for_each};

use crate::outcome::Outcome;
use crate::task::{Cost, Effect, FileJob, Runnable, Step, Task};

struct StatelessKeygen {
    scheme: SignatureScheme,
    seed: Wiped,
    out: Option<PathBuf>,
    passphrase: Option<Passphrase>,
}

/// A stateless key that has been made.
struct SaveKey {
    key: SigningKey,
    out: PathBuf,
    passphrase: Option<Passphrase>,
}

struct StatefulKeygen {
    scheme: StatefulScheme,
    seed: Option<Wiped>,
    out: PathBuf,
}

/// A key that goes to a file is put under `passphrase`, if there is one.
pub fn task(
    name: SchemeName,
    seed: Option<Wiped>,
    out: Option<PathBuf>,
    passphrase: Option<Passphrase>,
) -> Result<Task, Error> {
    if passphrase.is_some() && out.is_some() {
        check_takes_passphrase(name)?;
    }
    let SchemeName::Stateless(scheme) = name else {
        let scheme = name.into_stateful()?;
        let out = out.ok_or_else(|| input_error("a stateful key lives in a file, so it needs `out`"))?;
        return Ok(Task::writing(StatefulKeygen { scheme, seed, out }));
    };
    let seed = seed.map_or_else(|| random_seed(scheme), Ok)?;
    <&Scheme>::from(scheme).check_length("seed", &seed, scheme.seed_len()).map_err(input_error)?;
    Ok(Task::new(StatelessKeygen { scheme, seed, out, passphrase }))
}

/// Fails unless the key files of that `scheme` are PKCS#8, the one format that can be encrypted.
pub fn check_takes_passphrase(scheme: SchemeName) -> Result<(), Error> {
    match scheme {
        SchemeName::Stateless(scheme) if <&Scheme>::from(scheme).oid.is_some() => Ok(()),
        _ => Err(input_error(format!(
            "a key of {scheme} cannot be put under a passphrase; only those of FIPS 205's SLH-DSA can"
        ))),
    }
}

fn random_seed(scheme: SignatureScheme) -> Result<Wiped, Error> {
    let mut seed = Wiped::zeros(scheme.seed_len());
    fill_randomly(&mut seed).map(|()| seed)
}

impl Runnable for StatelessKeygen {
    fn cost(&self) -> Cost {
        Cost { bytes: 0, work: jobs::Keygen(self.scheme.into()).hash_calls().work(1) }
    }

    fn effect(&self) -> Effect {
        if self.out.is_some() { Effect::WritesFile } else { Effect::None }
    }

    fn run_all(engine: &Engine, jobs: Vec<Self>) -> Vec<Step> {
        let keys = in_groups(jobs.iter().map(|job| (job.scheme, &job.seed[..])), |scheme, seeds| {
            result_for_each(engine.keys_from_seeds(scheme, &seeds), seeds.len())
        });
        let step = |(key, job): (Result<SigningKey, Error>, Self)| match (key, job.out) {
            (Ok(key), Some(out)) => Step::Write(Box::new(SaveKey { key, out, passphrase: job.passphrase })),
            (Ok(key), None) => Step::Done(Ok(Outcome::Key {
                public_key: key.verifying_key().to_bytes(),
                private_key: Some(key.to_bytes()),
            })),
            (Err(error), _) => Step::Done(Err(error)),
        };
        keys.into_iter().zip(jobs).map(step).collect()
    }
}

impl FileJob for SaveKey {
    fn run(
        &self,
        _: &Engine,
        before_writing: &mut dyn FnMut() -> Result<(), Error>,
    ) -> Result<Outcome, Error> {
        files::check_key_pair(&self.out)?;
        before_writing()?;
        match &self.passphrase {
            Some(passphrase) => self.key.save_encrypted(&self.out, passphrase)?,
            None => self.key.save(&self.out)?,
        }
        Ok(Outcome::Key { public_key: self.key.verifying_key().to_bytes(), private_key: None })
    }

    fn recognise(&self) -> Option<Result<Outcome, Error>> {
        self.out.is_file().then(|| {
            recognise_key(&self.out, SchemeName::Stateless(self.key.scheme()), self.passphrase.as_ref())
        })
    }
}

impl FileJob for StatefulKeygen {
    fn run(
        &self,
        engine: &Engine,
        before_writing: &mut dyn FnMut() -> Result<(), Error>,
    ) -> Result<Outcome, Error> {
        files::check_key_pair(&self.out)?;
        before_writing()?;
        let mut request = StatefulKeyRequest::new(self.scheme, &self.out);
        if let Some(seed) = &self.seed {
            request = request.seed(seed);
        }
        Ok(Outcome::Key {
            public_key: engine.create_stateful_key(request)?.verifying_key().to_bytes(),
            private_key: None,
        })
    }

    fn recognise(&self) -> Option<Result<Outcome, Error>> {
        self.out.is_file().then(|| recognise_key(&self.out, SchemeName::Stateful(self.scheme), None))
    }
}

/// Writes the public key's file too, if the run was cut off before that.
fn recognise_key(path: &Path, scheme: SchemeName, passphrase: Option<&Passphrase>) -> Result<Outcome, Error> {
    let (public, public_path) =
        (Key::read(path, Some(scheme), passphrase)?.public(), files::public_key_path(path));
    if !public_path.exists() {
        Output::derived(&*public_path, Ours::Any, &FileSet::default())?.durable().write(&public.encode())?;
    }
    Ok(Outcome::Key { public_key: public.to_bytes(), private_key: None })
}
