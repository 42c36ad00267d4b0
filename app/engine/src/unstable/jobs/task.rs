//! A job with its keys and short inputs loaded, ready for the engine.

use std::collections::HashMap;
use std::path::PathBuf;

use zeroize::Zeroizing;

use super::fields::{Bytes, KeySource, Signed, Work};
use super::ggm::GgmJob;
use super::in_field;
use super::trees::TreeJob;
use crate::unstable::{Key, files};
use crate::{
    Error, ExpandRequest, Message, Prehash, SignRequest, SignatureScheme, SigningKey, VerifyRequest,
    VerifyingKey,
};

/// Above any seed, context, key or signature.
const MAX_FIELD_FILE_BYTES: usize = 64 << 10;

pub type Loaded = Zeroizing<Vec<u8>>;

pub enum Task {
    Keygen { scheme: SignatureScheme, seed: Loaded, out: Option<PathBuf> },
    Sign { key: SigningKey, what: What, deterministic: bool, randomness: Option<Loaded> },
    Verify { key: VerifyingKey, what: What, signature: Loaded },
    Tree(TreeJob<Vec<u8>>),
    Ggm(GgmJob<Loaded>),
}

/// What is signed.
pub struct What {
    message: Bytes,
    context: Option<Loaded>,
    prehash: Option<Prehash>,
    internal: bool,
}

/// The key files that have been read since a job last wrote one.
#[derive(Default)]
pub struct KeyFiles(HashMap<(PathBuf, Option<SignatureScheme>), Result<Key, Error>>);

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
            Work::Ggm(job) => job.load().map(Self::Ggm),
            Work::Keygen { scheme, seed, out } => {
                let seed = load_optional("seed", seed)?.map_or_else(|| random_seed(scheme), Ok)?;
                scheme.check_length("seed", &seed, scheme.seed_len())?;
                Ok(Self::Keygen { scheme, seed, out })
            }
            Work::Sign { signed, deterministic, randomness } => {
                let (key, what) = What::load(signed)?;
                let key = match key {
                    KeySource::File(path, scheme) => {
                        key_files.read(path, scheme)?.into_private().map_err(in_field("key"))
                    }
                    KeySource::Raw(bytes, scheme) => {
                        SigningKey::from_bytes(scheme, &load("private_key", bytes)?)
                    }
                }?;
                Ok(Self::Sign {
                    key,
                    what,
                    deterministic,
                    randomness: load_optional("randomness", randomness)?,
                })
            }
            Work::Verify { signed, signature } => {
                let (key, what) = What::load(signed)?;
                let key = match key {
                    KeySource::File(path, scheme) => key_files.read(path, scheme)?.public(),
                    KeySource::Raw(bytes, scheme) => {
                        VerifyingKey::from_bytes(scheme, &load("public_key", bytes)?)?
                    }
                };
                // An over-long signature is invalid, not an error, and its start is enough to show that.
                let signature =
                    load_start(signature, key.scheme().signature_len()).map_err(in_field("signature"))?;
                Ok(Self::Verify { key, what, signature })
            }
        }
    }

    /// The memory that its signature, leaves or proofs take.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Tree(job) => job.bytes(),
            Self::Ggm(job) => job.bytes(),
            Self::Keygen { .. } => 0,
            Self::Sign { key, .. } => key.scheme().signature_len(),
            Self::Verify { signature, .. } => signature.len(),
        }
    }

    pub fn writes_a_file(&self) -> bool {
        matches!(self, Self::Keygen { out: Some(_), .. })
            || matches!(self, Self::Ggm(job) if job.writes_a_file())
    }

    pub fn expand_request(&self) -> Option<ExpandRequest<'_>> {
        if let Self::Ggm(job) = self { job.inline_request() } else { None }
    }

    pub fn sign_request(&self) -> Option<SignRequest<'_>> {
        let Self::Sign { key, what, deterministic, randomness } = self else { return None };
        let request = with_options!(SignRequest::new(key, what.message()), what);
        Some(match randomness {
            Some(opt_rand) => request.randomness(opt_rand),
            None if *deterministic => request.deterministic(),
            None => request,
        })
    }

    pub fn verify_request(&self) -> Option<VerifyRequest<'_>> {
        let Self::Verify { key, what, signature } = self else { return None };
        Some(with_options!(VerifyRequest::new(key, what.message(), &**signature), what))
    }
}

impl What {
    fn load(Signed { key, message, context, prehash, internal }: Signed) -> Result<(KeySource, Self), Error> {
        Ok((key, Self { message, context: load_optional("context", context)?, prehash, internal }))
    }

    fn message(&self) -> Message<'_> {
        match &self.message {
            Bytes::Given(bytes) => Message::from(&**bytes),
            Bytes::File(path) => Message::file(path),
        }
    }
}

impl KeyFiles {
    fn read(&mut self, path: PathBuf, scheme: Option<SignatureScheme>) -> Result<Key, Error> {
        self.0.entry((path, scheme)).or_insert_with_key(|(path, scheme)| Key::read(path, *scheme)).clone()
    }
}

fn random_seed(scheme: SignatureScheme) -> Result<Loaded, Error> {
    let mut seed = Zeroizing::new(vec![0; scheme.seed_len()]);
    crate::keys::fill_randomly(&mut seed).map(|()| seed)
}

fn load_start(bytes: Bytes, limit: usize) -> Result<Loaded, Error> {
    match bytes {
        Bytes::Given(bytes) => Ok(bytes),
        Bytes::File(path) => files::read_up_to(&path, limit).map(Zeroizing::new),
    }
}

pub fn load(name: &str, bytes: Bytes) -> Result<Loaded, Error> {
    match load_start(bytes, MAX_FIELD_FILE_BYTES) {
        Ok(bytes) if bytes.len() > MAX_FIELD_FILE_BYTES => {
            Err(Error::input("it is over 64 KiB, far too long"))
        }
        loaded => loaded,
    }
    .map_err(in_field(name))
}

fn load_optional(name: &str, bytes: Option<Bytes>) -> Result<Option<Loaded>, Error> {
    bytes.map(|bytes| load(name, bytes)).transpose()
}
