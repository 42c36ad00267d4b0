//! The jobs of the signature schemes: `keygen`, `sign` and `verify`.

mod keygen;
mod stateful;
mod stateless;

use std::path::{Path, PathBuf};

use hashgrove::{Error, Key, Prehash, PublicKey, SchemeName, SigningKey};
use hashgrove_core::Wiped;
use hashgrove_io::input_error;

pub use self::keygen::check_takes_passphrase;
use self::stateless::What;
pub use self::stateless::only_key;
use crate::field_bytes::{Bytes, load, load_optional};
use crate::fields::{Fields, in_field};
use crate::key_files::KeyFiles;
use crate::task::Task;
use crate::values::{bytes, flag, named, path, secret_bytes};

pub const OPS: [&str; 3] = ["keygen", "sign", "verify"];

pub enum SignatureJob {
    Keygen { scheme: SchemeName, seed: Option<Bytes>, out: Option<PathBuf> },
    Sign { signed: Signed, deterministic: bool, randomness: Option<Bytes> },
    Verify { signed: Signed, signature: Bytes },
}

/// What signing and verifying have in common.
pub struct Signed {
    pub key: KeySource,
    pub message: Bytes,
    /// Whether `message` is the pre-hash of the real one.
    pub is_digest: bool,
    pub context: Option<Bytes>,
    pub prehash: Option<Prehash>,
    pub internal: bool,
}

pub enum KeySource {
    File(PathBuf, Option<SchemeName>),
    Raw(Bytes, SchemeName),
    /// A worker's own.
    Loaded(Box<Key>),
}

impl SignatureJob {
    /// `op` is one of [`OPS`].
    pub fn parse(op: &str, fields: &Fields) -> Result<Self, Error> {
        const SIGNED: &[&str] = &["key", "scheme", "message", "digest", "context", "prehash", "internal"];
        match op {
            "keygen" => {
                fields.allow_only(op, &["scheme", "seed", "out"])?;
                let (seed, out) = (fields.optional("seed", secret_bytes)?, fields.optional("out", path)?);
                Ok(Self::Keygen { scheme: fields.required("scheme", named)?, seed, out })
            }
            "sign" => {
                fields.allow_only(op, &[SIGNED, &["private_key", "deterministic", "randomness"]].concat())?;
                let deterministic = fields.optional("deterministic", flag)?.unwrap_or(false);
                let randomness = fields.optional("randomness", secret_bytes)?;
                if deterministic && randomness.is_some() {
                    return Err(input_error("`deterministic` and `randomness` exclude each other"));
                }
                Ok(Self::Sign { signed: Signed::parse(fields, "private_key")?, deterministic, randomness })
            }
            _ => {
                fields.allow_only(op, &[SIGNED, &["public_key", "signature"]].concat())?;
                Ok(Self::Verify {
                    signed: Signed::parse(fields, "public_key")?,
                    signature: match fields.take_decoded_signature() {
                        Some(decoded) => Bytes::Given(decoded.into()),
                        None => fields.required("signature", bytes)?,
                    },
                })
            }
        }
    }

    pub fn files_read(&self) -> Box<dyn Iterator<Item = &Path> + '_> {
        let (signed, other) = match self {
            Self::Keygen { seed, .. } => return Box::new(seed.iter().filter_map(Bytes::file)),
            Self::Sign { signed, randomness, .. } => (signed, randomness.as_ref()),
            Self::Verify { signed, signature } => (signed, Some(signature)),
        };
        let key = match &signed.key {
            KeySource::File(path, _) => Some(&**path),
            KeySource::Raw(bytes, _) => bytes.file(),
            KeySource::Loaded(_) => None,
        };
        let others = [Some(&signed.message), signed.context.as_ref(), other];
        Box::new(key.into_iter().chain(others.into_iter().flatten().filter_map(Bytes::file)))
    }

    pub fn load(self, key_files: &mut KeyFiles) -> Result<Task, Error> {
        match self {
            Self::Keygen { scheme, seed, out } => {
                keygen::task(scheme, load_optional("seed", seed)?, out, key_files.passphrase_for_new_keys())
            }
            Self::Sign { signed, deterministic, randomness } => {
                let (source, what) = signed.load()?;
                sign_task(source, what, deterministic, load_optional("randomness", randomness)?, key_files)
            }
            Self::Verify { signed, signature } => {
                let (source, what) = signed.load()?;
                verify_task(source, what, signature, key_files)
            }
        }
    }
}

impl Signed {
    /// `raw_key` is the field that holds a key's bytes.
    fn parse(fields: &Fields, raw_key: &str) -> Result<Self, Error> {
        let key = match (fields.optional("key", path)?, fields.optional(raw_key, secret_bytes)?) {
            (Some(path), None) => KeySource::File(path, fields.optional("scheme", named)?),
            (None, Some(bytes)) => KeySource::Raw(bytes, fields.required("scheme", named)?),
            _ => return Err(input_error(format!("give either `key`, or `scheme` and `{raw_key}`"))),
        };
        let (message, is_digest) =
            match (fields.optional("message", bytes)?, fields.optional("digest", bytes)?) {
                (Some(message), None) => (message, false),
                (None, Some(digest)) => (digest, true),
                (None, None) => return Err(input_error("`message` is missing")),
                (Some(_), Some(_)) => return Err(input_error("`message` and `digest` exclude each other")),
            };
        Ok(Self {
            key,
            message,
            is_digest,
            context: fields.optional("context", bytes)?,
            prehash: fields.optional("prehash", named)?,
            internal: fields.optional("internal", flag)?.unwrap_or(false),
        })
    }

    fn load(self) -> Result<(KeySource, What), Error> {
        let Self { key, message, is_digest, context, prehash, internal } = self;
        Ok((key, What { message, is_digest, context: load_optional("context", context)?, prehash, internal }))
    }
}

fn sign_task(
    source: KeySource,
    what: What,
    deterministic: bool,
    randomness: Option<Wiped>,
    key_files: &mut KeyFiles,
) -> Result<Task, Error> {
    let key = match source {
        KeySource::File(path, scheme) => match key_files.read(&path, scheme)? {
            key @ Key::Stateful(_) => {
                refuse_options(
                    &key,
                    [("`deterministic`", deterministic), ("`randomness`", randomness.is_some())],
                )?;
                let (public, message) = (key.public().into_stateful()?, plain_message(what, &key)?);
                return Ok(Task::new(stateful::Sign { path, public, message }));
            }
            key => key.into_private().map_err(in_field("key"))?,
        },
        KeySource::Loaded(key) => key.into_private()?,
        KeySource::Raw(bytes, SchemeName::Stateless(scheme)) => {
            SigningKey::from_bytes(scheme, &load("private_key", bytes)?)?
        }
        KeySource::Raw(..) => {
            return Err(input_error(
                "a stateful key signs only from its file: give `key`, not `private_key`",
            ));
        }
    };
    Ok(Task::new(stateless::Sign { key, what, deterministic, randomness }))
}

fn verify_task(
    source: KeySource,
    what: What,
    signature: Bytes,
    key_files: &mut KeyFiles,
) -> Result<Task, Error> {
    let key = match source {
        KeySource::File(path, scheme) => key_files.read(&path, scheme)?,
        KeySource::Loaded(key) => *key,
        KeySource::Raw(bytes, scheme) => {
            Key::Public(PublicKey::from_bytes(scheme, &load("public_key", bytes)?)?)
        }
    };
    let public = key.public();
    Ok(match public {
        PublicKey::Stateless(key) => Task::new(stateless::Verify { key, what, signature }),
        public => Task::new(stateful::Verify {
            public: public.into_stateful()?,
            message: plain_message(what, &key)?,
            signature,
        }),
    })
}

/// The message for a stateful `key`, which takes none of the options.
fn plain_message(
    What { message, is_digest, context, prehash, internal }: What,
    key: &Key,
) -> Result<Bytes, Error> {
    refuse_options(
        key,
        [
            ("`context`", context.is_some()),
            ("`prehash`", prehash.is_some()),
            ("`digest`", is_digest),
            ("`internal`", internal),
        ],
    )?;
    Ok(message)
}

/// Fails if any of these `options`, which `key` lacks, was given.
pub fn refuse_options(
    key: &Key,
    options: impl IntoIterator<Item = (&'static str, bool)>,
) -> Result<(), Error> {
    let given = options.into_iter().find(|option| option.1);
    given.map_or(Ok(()), |(name, _)| Err(input_error(format!("{} takes no {name}", key.scheme_name()))))
}
