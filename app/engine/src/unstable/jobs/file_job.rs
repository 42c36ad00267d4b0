//! The jobs that write a file. They are done one at a time, in their turn among the results.

use std::path::{Path, PathBuf};

use hashgrove_io::files::{self, FileSet, Ours, Output};

use super::ggm::GgmJob;
use super::outcome::Outcome;
use super::task::Loaded;
use crate::unstable::{Key, SchemeName};
use crate::{Engine, Error, SigningKey, StatefulKeyRequest, StatefulScheme};

pub enum FileJob {
    SaveKey { key: SigningKey, out: PathBuf },
    StatefulKeygen { scheme: StatefulScheme, seed: Option<Loaded>, out: PathBuf },
    Expand { job: GgmJob<Loaded>, out: PathBuf },
}

impl FileJob {
    /// Writes its file, and syncs it. `before_writing` is called once the rule for outputs has allowed that.
    pub fn run(
        &self,
        engine: &Engine,
        before_writing: impl FnOnce() -> Result<(), Error>,
    ) -> Result<Outcome, Error> {
        let public_key = match self {
            Self::SaveKey { key, out } => {
                files::check_key_pair(out).and_then(|()| before_writing())?;
                key.save(out).map(|()| key.verifying_key().to_bytes())?
            }
            Self::StatefulKeygen { scheme, seed, out } => {
                files::check_key_pair(out).and_then(|()| before_writing())?;
                let request = seed
                    .iter()
                    .fold(StatefulKeyRequest::new(*scheme, out), |request, seed| request.seed(seed));
                engine.create_stateful_key(request)?.verifying_key().to_bytes()
            }
            Self::Expand { job, out } => {
                // The guard has compared it with the run's inputs.
                let output = Output::named(out, &FileSet::default())?.private().durable();
                before_writing()?;
                return job.write(engine, &output).map(|()| Outcome::Written);
            }
        };
        Ok(Outcome::Key { public_key, private_key: None })
    }

    /// The result that a run which was cut off would have given, if that run left a key. Unlike leaves, a key cannot
    /// be written a second time.
    pub fn recognise(&self) -> Option<Result<Outcome, Error>> {
        let (path, scheme) = match self {
            Self::SaveKey { key, out } => (out, SchemeName::Stateless(key.scheme())),
            Self::StatefulKeygen { scheme, out, .. } => (out, SchemeName::Stateful(*scheme)),
            Self::Expand { .. } => return None,
        };
        path.is_file().then(|| recognise_key(path, scheme))
    }
}

/// Writes the public key's file too, if the run was cut off before that.
fn recognise_key(path: &Path, scheme: SchemeName) -> Result<Outcome, Error> {
    let (public, public_path) = (Key::read(path, Some(scheme))?.public(), files::public_key_path(path));
    if !public_path.exists() {
        Output::derived(&public_path, Ours::Any, &FileSet::default())?.durable().write(&public.encode())?;
    }
    Ok(Outcome::Key { public_key: public.to_bytes(), private_key: None })
}
