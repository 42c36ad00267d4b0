//! A job with its keys and short inputs loaded, ready for the engine.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use hashgrove_core::job::Job;
use hashgrove_core::slh_dsa::jobs::{Keygen, Sign, Verify};
use hashgrove_io::{Secret, files, fill_randomly, input_error};
use zeroize::Zeroizing;

use super::fields::{Bytes, KeySource, Signed, Work};
use super::file_job::FileJob;
use super::ggm::GgmJob;
use super::in_field;
use super::outcome::Outcome;
use super::stateful::{self, StatefulJob};
use super::trees::TreeJob;
use super::window::Cost;
use crate::unstable::{Key, PublicKey, SchemeName, refuse_options};
use crate::{
    Error, ExpandRequest, Prehash, SignRequest, SignatureScheme, SigningKey, VerifyRequest, VerifyingKey,
};

/// Above any seed, context, key or signature.
const MAX_FIELD_FILE_BYTES: usize = 64 << 10;

pub type Loaded = Zeroizing<Vec<u8>>;

pub enum Task {
    Keygen {
        scheme: SignatureScheme,
        seed: Loaded,
        out: Option<PathBuf>,
    },
    Sign {
        key: SigningKey,
        what: What,
        deterministic: bool,
        randomness: Option<Loaded>,
    },
    Verify {
        key: VerifyingKey,
        what: What,
        signature: Loaded,
    },
    Stateful(StatefulJob),
    Tree(TreeJob<Vec<u8>>),
    Ggm(GgmJob<Loaded>),
    Write(FileJob),
    /// By a worker.
    Answered(Outcome),
}

/// What is signed.
pub struct What {
    message: Bytes,
    context: Option<Loaded>,
    prehash: Option<Prehash>,
    internal: bool,
}

/// The key files that have been read for a window.
#[derive(Default)]
pub struct KeyFiles(HashMap<(PathBuf, Option<SchemeName>), Result<Key, Error>>);

/// Applies a [`What`]'s options to either kind of request.
macro_rules! with_options {
    ($request:expr, $what:expr) => {{
        let request = $what.context.iter().fold($request, |request, context| request.context(context));
        let request = $what.prehash.iter().fold(request, |request, &prehash| request.prehash(prehash));
        if $what.internal { request.internal() } else { request }
    }};
}

impl Task {
    pub fn load(work: Work, key_files: &mut KeyFiles) -> Result<Self, Error> {
        match work {
            Work::Tree(job) => job.load().map(Self::Tree),
            Work::Ggm(job) => job.load().map(|job| match job.out() {
                Some(out) => Self::Write(FileJob::Expand { out: out.into(), job }),
                None => Self::Ggm(job),
            }),
            Work::Keygen { scheme, seed, out } => Self::keygen(scheme, load_optional("seed", seed)?, out),
            Work::Sign { signed, deterministic, randomness } => {
                let (source, what) = What::load(signed)?;
                Self::sign(source, what, deterministic, load_optional("randomness", randomness)?, key_files)
            }
            Work::Verify { signed, signature } => {
                let (source, what) = What::load(signed)?;
                Self::verify(source, what, signature, key_files)
            }
        }
    }

    fn keygen(scheme: SchemeName, seed: Option<Loaded>, out: Option<PathBuf>) -> Result<Self, Error> {
        match (scheme, out) {
            (SchemeName::Stateless(scheme), out) => {
                let seed = seed.map_or_else(|| random_seed(scheme), Ok)?;
                scheme.check_length("seed", &seed, scheme.seed_len())?;
                Ok(Self::Keygen { scheme, seed, out })
            }
            (SchemeName::Stateful(scheme), Some(out)) => {
                Ok(Self::Write(FileJob::StatefulKeygen { scheme, seed, out }))
            }
            (SchemeName::Stateful(_), None) => {
                Err(input_error("a stateful key lives in a file, so it needs `out`"))
            }
            (SchemeName::Family(family), _) => Err(SchemeName::lacks_parameters(family)),
        }
    }

    fn sign(
        source: KeySource,
        what: What,
        deterministic: bool,
        randomness: Option<Loaded>,
        key_files: &mut KeyFiles,
    ) -> Result<Self, Error> {
        let key = match source {
            KeySource::File(path, scheme) => match key_files.read(&path, scheme)? {
                key @ Key::Stateful(_) => {
                    refuse_options(
                        &key,
                        [("`deterministic`", deterministic), ("`randomness`", randomness.is_some())],
                    )?;
                    let (public, message) = (key.public().into_stateful()?, what.into_plain_message(&key)?);
                    return Ok(Self::Stateful(StatefulJob::Sign { path, public, message }));
                }
                key => key.into_private().map_err(in_field("key"))?,
            },
            KeySource::Raw(bytes, SchemeName::Stateless(scheme)) => {
                SigningKey::from_bytes(scheme, &load("private_key", bytes)?)?
            }
            KeySource::Raw(..) => {
                return Err(input_error(
                    "a stateful key signs only from its file: give `key`, not `private_key`",
                ));
            }
        };
        Ok(Self::Sign { key, what, deterministic, randomness })
    }

    fn verify(
        source: KeySource,
        what: What,
        signature: Bytes,
        key_files: &mut KeyFiles,
    ) -> Result<Self, Error> {
        let key = match source {
            KeySource::File(path, scheme) => key_files.read(&path, scheme)?,
            KeySource::Raw(bytes, scheme) => {
                let key = Key::Public(PublicKey::from_bytes(scheme, &load("public_key", bytes)?)?);
                key.check_is_of(scheme).map(|()| key)?
            }
        };
        let public = key.public();
        // An over-long signature is invalid, not an error, and its start is enough to show that.
        let signature = load_start(signature, public.longest_signature()).map_err(in_field("signature"))?;
        Ok(match public {
            PublicKey::Stateless(key) => Self::Verify { key, what, signature },
            PublicKey::Stateful(public) => Self::Stateful(StatefulJob::Verify {
                public,
                message: what.into_plain_message(&key)?,
                signature,
            }),
        })
    }

    /// About what it adds to a window, besides the text of its line.
    pub fn cost(&self) -> Cost {
        let bytes = self.bytes();
        let work = match self {
            Self::Tree(job) => job.work(),
            Self::Ggm(_) => bytes as u64 / 8,
            Self::Stateful(_) => stateful::TYPICAL_WORK,
            Self::Keygen { scheme, .. } => Keygen(scheme.0).hash_calls().work(1),
            Self::Sign { key, .. } => Sign(key.scheme().0).hash_calls().work(1),
            Self::Verify { key, .. } => Verify(key.scheme().0).hash_calls().work(1),
            Self::Write(_) | Self::Answered(_) => 0,
        };
        Cost { bytes, work }
    }

    /// The memory that its signature, leaves or proofs take.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Tree(job) => job.bytes(),
            Self::Ggm(job) => job.bytes(),
            Self::Stateful(job) => job.bytes(),
            Self::Sign { key, .. } => key.scheme().signature_len(),
            Self::Verify { signature, .. } => signature.len(),
            Self::Keygen { .. } | Self::Write(_) | Self::Answered(_) => 0,
        }
    }

    pub fn writes_a_file(&self) -> bool {
        matches!(self, Self::Keygen { out: Some(_), .. } | Self::Write(_))
    }

    pub fn uses_an_index(&self) -> bool {
        matches!(self, Self::Stateful(StatefulJob::Sign { .. }))
    }

    pub fn expand_request(&self) -> Option<ExpandRequest<'_>> {
        if let Self::Ggm(job) = self { job.inline_request() } else { None }
    }

    pub fn sign_request(&self) -> Option<SignRequest<'_>> {
        let Self::Sign { key, what, deterministic, randomness } = self else { return None };
        let request = with_options!(SignRequest::new(key, what.message.as_message()), what);
        Some(match randomness {
            Some(opt_rand) => request.randomness(opt_rand),
            None if *deterministic => request.deterministic(),
            None => request,
        })
    }

    pub fn verify_request(&self) -> Option<VerifyRequest<'_>> {
        let Self::Verify { key, what, signature } = self else { return None };
        Some(with_options!(VerifyRequest::new(key, what.message.as_message(), &**signature), what))
    }
}

impl What {
    fn load(Signed { key, message, context, prehash, internal }: Signed) -> Result<(KeySource, Self), Error> {
        Ok((key, Self { message, context: load_optional("context", context)?, prehash, internal }))
    }

    /// For a stateful `key`, which takes none of the options.
    fn into_plain_message(self, key: &Key) -> Result<Bytes, Error> {
        let Self { message, context, prehash, internal } = self;
        let options =
            [("`context`", context.is_some()), ("`prehash`", prehash.is_some()), ("`internal`", internal)];
        refuse_options(key, options).map(|()| message)
    }
}

impl KeyFiles {
    /// A warning for each private key among them that other users can read.
    pub fn exposures(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter_map(|((path, _), key)| key.as_ref().ok()?.exposure(path))
    }

    pub fn read(&mut self, path: &Path, scheme: Option<SchemeName>) -> Result<Key, Error> {
        self.0
            .entry((path.into(), scheme))
            .or_insert_with_key(|(path, scheme)| Key::read(path, *scheme))
            .clone()
    }
}

fn random_seed(scheme: SignatureScheme) -> Result<Loaded, Error> {
    let mut seed = Zeroizing::new(vec![0; scheme.seed_len()]);
    fill_randomly(&mut seed).map(|()| seed)
}

fn load_start(bytes: Bytes, limit: usize) -> Result<Loaded, Error> {
    match bytes {
        Bytes::Given(bytes) => Ok(bytes),
        Bytes::File(path) => files::read_up_to(&path, limit).map(Zeroizing::new),
    }
}

pub fn load(name: &str, bytes: Bytes) -> Result<Loaded, Error> {
    let is_secret = matches!(name, "seed" | "copath" | "private_key");
    if let Some((path, Err(cause))) = bytes.file().filter(|_| is_secret).map(|path| (path, path.metadata())) {
        return Err(in_field(name)(Secret::Seed.unreadable(path, cause)));
    }
    match load_start(bytes, MAX_FIELD_FILE_BYTES) {
        Ok(bytes) if bytes.len() > MAX_FIELD_FILE_BYTES => {
            Err(input_error("it is over 64 KiB, far too long"))
        }
        loaded => loaded,
    }
    .map_err(in_field(name))
}

fn load_optional(name: &str, bytes: Option<Bytes>) -> Result<Option<Loaded>, Error> {
    bytes.map(|bytes| load(name, bytes)).transpose()
}
