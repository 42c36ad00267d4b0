//! The jobs that write a file. They are done one at a time, in their turn among the results.

use std::path::{Path, PathBuf};

use super::ggm::GgmJob;
use super::outcome::Outcome;
use super::task::Loaded;
use crate::unstable::{Key, SchemeName, files};
use crate::{Engine, Error, SigningKey, StatefulKeyRequest, StatefulScheme};

pub enum FileJob {
    SaveKey { key: SigningKey, out: PathBuf },
    StatefulKeygen { scheme: StatefulScheme, seed: Option<Loaded>, out: PathBuf },
    Expand(GgmJob<Loaded>),
}

impl FileJob {
    /// Where it makes a key. Unlike leaves, a key cannot be written a second time.
    pub fn new_key(&self) -> Option<(&Path, SchemeName)> {
        match self {
            Self::SaveKey { key, out } => Some((out, SchemeName::Stateless(key.scheme()))),
            Self::StatefulKeygen { scheme, out, .. } => Some((out, SchemeName::Stateful(*scheme))),
            Self::Expand(_) => None,
        }
    }

    pub fn run(&self, engine: &Engine) -> Result<Outcome, Error> {
        let public_key = match self {
            Self::SaveKey { key, out } => key.save(out).map(|()| key.verifying_key().to_bytes())?,
            Self::StatefulKeygen { scheme, seed, out } => {
                let request = seed
                    .iter()
                    .fold(StatefulKeyRequest::new(*scheme, out), |request, seed| request.seed(seed));
                engine.create_stateful_key(request)?.verifying_key().to_bytes()
            }
            Self::Expand(job) => return job.write(engine).map(|()| Outcome::Written),
        };
        Ok(Outcome::Key { public_key, private_key: None })
    }
}

/// The result of the job that made the key at `path` before its run was cut off, perhaps before the public key's file.
pub fn recognise_key(path: &Path, scheme: SchemeName) -> Result<Outcome, Error> {
    let (public, public_path) = (Key::read(path, Some(scheme))?.public(), files::public_key_path(path));
    if !public_path.exists() {
        files::write_whole(&public_path, &public.encode())?;
    }
    Ok(Outcome::Key { public_key: public.to_bytes(), private_key: None })
}
