//! A job's JSON: which fields each operation has, and what types they are.

use std::fmt;
use std::path::{Path, PathBuf};

use hashgrove_io::input_error;
use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use zeroize::Zeroizing;

use super::ggm::{self, GgmJob};
use super::in_field;
use super::lines::{Line, MAX_LINE_BYTES};
use super::outcome::Tagged;
use super::trees::{self, TreeJob};
use super::values::{MAX_NAME_BYTES, bytes, flag, name, named, path, secret_bytes};
use crate::unstable::SchemeName;
use crate::{Error, Message, Prehash};

/// No field but `id` has any use for more than three, and the readers of a result have their own limits.
const MAX_NESTING: usize = 100;
/// Far above any job, and any proof with fields of its own.
const MAX_FIELDS: usize = 1000;

/// A job as it was written. No file has been opened yet.
pub enum Work {
    Keygen { scheme: SchemeName, seed: Option<Bytes>, out: Option<PathBuf> },
    Sign { signed: Signed, deterministic: bool, randomness: Option<Bytes> },
    Verify { signed: Signed, signature: Bytes },
    Tree(TreeJob<Bytes>),
    Ggm(GgmJob<Vec<Bytes>>),
}

/// What signing and verifying have in common.
pub struct Signed {
    pub key: KeySource,
    pub message: Bytes,
    pub context: Option<Bytes>,
    pub prehash: Option<Prehash>,
    pub internal: bool,
}

pub enum KeySource {
    File(PathBuf, Option<SchemeName>),
    Raw(Bytes, SchemeName),
}

pub enum Bytes {
    Given(Zeroizing<Vec<u8>>),
    File(PathBuf),
}

impl Bytes {
    pub fn file(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    pub fn as_message(&self) -> Message<'_> {
        match self {
            Self::Given(bytes) => Message::from(&**bytes),
            Self::File(path) => Message::file(path),
        }
    }
}

impl Work {
    /// Every file that it reads.
    pub fn files_read(&self) -> Box<dyn Iterator<Item = &Path> + '_> {
        let (signed, other) = match self {
            Self::Keygen { seed, .. } => return Box::new(seed.iter().filter_map(Bytes::file)),
            Self::Tree(job) => return job.files_read(),
            Self::Ggm(job) => return Box::new(job.files_read()),
            Self::Sign { signed, randomness, .. } => (signed, randomness.as_ref()),
            Self::Verify { signed, signature } => (signed, Some(signature)),
        };
        let key = match &signed.key {
            KeySource::File(path, _) => Some(&**path),
            KeySource::Raw(bytes, _) => bytes.file(),
        };
        let others = [Some(&signed.message), signed.context.as_ref(), other];
        Box::new(key.into_iter().chain(others.into_iter().flatten().filter_map(Bytes::file)))
    }

    /// The file that it may write over. A new key replaces none.
    pub fn file_replaced(&self) -> Option<&Path> {
        if let Self::Ggm(job) = self { job.out() } else { None }
    }
}

pub fn parse(line: &Line) -> Tagged<Result<Work, Error>> {
    let (id, state) = match job_fields(line) {
        Ok(fields) if fields.raw("id").is_some_and(nests_too_deeply) => {
            (None, Err(input_error(format!("`id` is nested more than {MAX_NESTING} deep"))))
        }
        Ok(fields) => (fields.raw("id").map(RawValue::to_owned), fields.work()),
        Err(error) => (None, Err(error)),
    };
    Tagged { line: line.number, id, state }
}

fn job_fields(line: &Line) -> Result<Fields<'_>, Error> {
    if line.text.len() > MAX_LINE_BYTES {
        return Err(input_error(r#"the line is over 64 MiB; give a long message as {"file":"path"}"#));
    }
    Fields::of(&line.text, "a job is one JSON object, on one line")
}

/// serde_json counts the depth only of a value that it builds, which may take 32 times the memory of its text.
fn nests_too_deeply(value: &RawValue) -> bool {
    let (mut depth, mut is_in_string, mut bytes) = (0, false, value.get().bytes());
    while let Some(byte) = bytes.next().filter(|_| depth <= MAX_NESTING) {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => _ = bytes.next(),
            b'[' | b'{' if !is_in_string => depth += 1,
            b']' | b'}' if !is_in_string => depth -= 1,
            _ => {}
        }
    }
    depth > MAX_NESTING
}

/// An object's members in their order, repeated ones included.
pub struct Fields<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Fields<'a> {
    /// `unless_object` is the error for any other text.
    pub fn of(text: &'a [u8], unless_object: &str) -> Result<Self, Error> {
        // serde's message for a value of the wrong type quotes it, and it may be a secret.
        if !text.trim_ascii_start().starts_with(b"{") {
            return Err(input_error(unless_object));
        }
        serde_json::from_slice(text.trim_ascii_end()).map_err(|cause| {
            let kind = if cause.is_data() { "too large" } else { "not valid JSON" };
            input_error(format!("{kind}: {}", cause.to_string().replace("line 1 ", "")))
        })
    }

    fn work(&self) -> Result<Work, Error> {
        const SIGNED: &[&str] = &["key", "scheme", "message", "context", "prehash", "internal"];
        match &*self.required("op", name)? {
            "keygen" => {
                self.allow_only("keygen", &["scheme", "seed", "out"])?;
                let (seed, out) = (self.optional("seed", secret_bytes)?, self.optional("out", path)?);
                Ok(Work::Keygen { scheme: self.required("scheme", named)?, seed, out })
            }
            "sign" => {
                self.allow_only("sign", &[SIGNED, &["private_key", "deterministic", "randomness"]].concat())?;
                let deterministic = self.optional("deterministic", flag)?.unwrap_or(false);
                let randomness = self.optional("randomness", secret_bytes)?;
                if deterministic && randomness.is_some() {
                    return Err(input_error("`deterministic` and `randomness` exclude each other"));
                }
                Ok(Work::Sign { signed: self.signed("private_key")?, deterministic, randomness })
            }
            "verify" => {
                self.allow_only("verify", &[SIGNED, &["public_key", "signature"]].concat())?;
                Ok(Work::Verify {
                    signed: self.signed("public_key")?,
                    signature: self.required("signature", bytes)?,
                })
            }
            op if trees::OPS.contains(&op) => TreeJob::parse(op, self).map(Work::Tree),
            op if ggm::OPS.contains(&op) => GgmJob::parse(op, self).map(Work::Ggm),
            op => Err(input_error(format!(
                "unknown op {op:?}; the ops are keygen, sign, verify, {}",
                [&trees::OPS[..], &ggm::OPS].concat().join(", ")
            ))),
        }
    }

    fn signed(&self, raw_key: &str) -> Result<Signed, Error> {
        let key = match (self.optional("key", path)?, self.optional(raw_key, secret_bytes)?) {
            (Some(path), None) => KeySource::File(path, self.optional("scheme", named)?),
            (None, Some(bytes)) => KeySource::Raw(bytes, self.required("scheme", named)?),
            _ => return Err(input_error(format!("give either `key`, or `scheme` and `{raw_key}`"))),
        };
        Ok(Signed {
            key,
            message: self.required("message", bytes)?,
            context: self.optional("context", bytes)?,
            prehash: self.optional("prehash", named)?,
            internal: self.optional("internal", flag)?.unwrap_or(false),
        })
    }

    pub fn allow_only(&self, op: &str, known: &[&str]) -> Result<(), Error> {
        let is_unknown = |name: &&String| !known.contains(&name.as_str()) && *name != "op" && *name != "id";
        match self.0.iter().map(|field| &field.0).find(is_unknown) {
            Some(name) => {
                Err(input_error(format!("unknown field {name:?}; {op} takes id, {}", known.join(", "))))
            }
            None => self.check_given_once(&[known, &["op", "id"]].concat()),
        }
    }

    /// Fails if any of these is repeated, since readers disagree on which value counts.
    pub fn check_given_once(&self, names: &[&str]) -> Result<(), Error> {
        let repeated = names.iter().find(|&&name| self.0.iter().filter(|field| field.0 == name).count() > 1);
        repeated.map_or(Ok(()), |name| Err(input_error(format!("`{name}` is given twice"))))
    }

    fn raw(&self, name: &str) -> Option<&'a RawValue> {
        self.0.iter().find(|field| field.0 == name).map(|field| field.1)
    }

    /// `null` is as good as absent.
    pub fn optional<T>(
        &self,
        name: &str,
        read: impl FnOnce(&RawValue) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        self.raw(name).filter(|value| value.get() != "null").map(read).transpose().map_err(in_field(name))
    }

    pub fn required<T>(
        &self,
        name: &str,
        read: impl FnOnce(&RawValue) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.optional(name, read)?.ok_or_else(|| input_error(format!("`{name}` is missing")))
    }
}

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Members;
        impl<'de> Visitor<'de> for Members {
            type Value = Fields<'de>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Fields<'de>, A::Error> {
                let mut fields = Vec::new();
                while let Some((name, value)) = map.next_entry::<String, _>()? {
                    if fields.len() == MAX_FIELDS || name.len() > MAX_NAME_BYTES {
                        return Err(de::Error::custom(
                            "an object has at most 1,000 fields, named in 256 bytes,",
                        ));
                    }
                    fields.push((name, value));
                }
                Ok(Fields(fields))
            }
        }
        deserializer.deserialize_map(Members)
    }
}
