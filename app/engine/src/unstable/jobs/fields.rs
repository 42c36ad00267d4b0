//! A job's JSON: which fields each operation has, and what types they are.

use std::fmt;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use zeroize::Zeroizing;

use super::ggm::{self, GgmJob};
use super::in_field;
use super::lines::{Line, MAX_LINE_BYTES};
use super::outcome::Tagged;
use super::trees::{self, TreeJob};
use crate::unstable::SchemeName;
use crate::{Error, Message, Prehash};

/// No field but `id` has any use for more than three, and the readers of a result have their own limits.
const MAX_NESTING: usize = 100;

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
    pub fn as_message(&self) -> Message<'_> {
        match self {
            Self::Given(bytes) => Message::from(&**bytes),
            Self::File(path) => Message::file(path),
        }
    }
}

impl Work {
    /// Whether it may.
    pub fn reads_files(&self) -> bool {
        let (signed, other) = match self {
            Self::Keygen { seed, .. } => return matches!(seed, Some(Bytes::File(_))),
            Self::Tree(_) => return true,
            Self::Ggm(job) => return job.reads_files(),
            Self::Sign { signed, randomness, .. } => (signed, randomness.as_ref()),
            Self::Verify { signed, signature } => (signed, Some(signature)),
        };
        let KeySource::Raw(key, _) = &signed.key else { return true };
        [Some(key), Some(&signed.message), signed.context.as_ref(), other]
            .iter()
            .any(|b| matches!(b, Some(Bytes::File(_))))
    }
}

pub fn parse(line: &Line) -> Tagged<Result<Work, Error>> {
    let (id, state) = match Fields::of(&line.text) {
        Ok(fields) if fields.raw("id").is_some_and(nests_too_deeply) => {
            (None, Err(Error::input(format!("`id` is nested more than {MAX_NESTING} deep"))))
        }
        Ok(fields) => (fields.raw("id").map(RawValue::to_owned), fields.work()),
        Err(error) => (None, Err(error)),
    };
    Tagged { line: line.number, id, state }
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
    pub fn of(text: &'a [u8]) -> Result<Self, Error> {
        if text.len() > MAX_LINE_BYTES {
            return Err(Error::input(r#"the line is over 64 MiB; give a long message as {"file":"path"}"#));
        }
        // serde's message for a value of the wrong type quotes it, and it may be a secret.
        if !text.trim_ascii_start().starts_with(b"{") {
            return Err(Error::input("a job is one JSON object, on one line"));
        }
        serde_json::from_slice(text.trim_ascii_end()).map_err(|cause| {
            Error::input(format!("not valid JSON: {}", cause.to_string().replace("line 1 ", "")))
        })
    }

    fn work(&self) -> Result<Work, Error> {
        const SIGNED: &[&str] = &["key", "scheme", "message", "context", "prehash", "internal"];
        match &*self.required("op", text)? {
            "keygen" => {
                self.allow_only("keygen", &["scheme", "seed", "out"])?;
                let (seed, out) = (self.optional("seed", bytes)?, self.optional("out", path)?);
                Ok(Work::Keygen { scheme: self.required("scheme", named)?, seed, out })
            }
            "sign" => {
                self.allow_only("sign", &[SIGNED, &["private_key", "deterministic", "randomness"]].concat())?;
                let deterministic = self.optional("deterministic", flag)?.unwrap_or(false);
                let randomness = self.optional("randomness", bytes)?;
                if deterministic && randomness.is_some() {
                    return Err(Error::input("`deterministic` and `randomness` exclude each other"));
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
            op => Err(Error::input(format!(
                "unknown op {op:?}; the ops are keygen, sign, verify, {}",
                [&trees::OPS[..], &ggm::OPS].concat().join(", ")
            ))),
        }
    }

    fn signed(&self, raw_key: &str) -> Result<Signed, Error> {
        let key = match (self.optional("key", path)?, self.optional(raw_key, bytes)?) {
            (Some(path), None) => KeySource::File(path, self.optional("scheme", named)?),
            (None, Some(bytes)) => KeySource::Raw(bytes, self.required("scheme", named)?),
            _ => return Err(Error::input(format!("give either `key`, or `scheme` and `{raw_key}`"))),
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
        for (index, (name, _)) in self.0.iter().enumerate() {
            if !known.contains(&&**name) && name != "op" && name != "id" {
                return Err(Error::input(format!(
                    "unknown field {name:?}; {op} takes id, {}",
                    known.join(", ")
                )));
            }
            if self.0[..index].iter().any(|(earlier, _)| earlier == name) {
                return Err(Error::input(format!("`{name}` is given twice")));
            }
        }
        Ok(())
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
        self.optional(name, read)?.ok_or_else(|| Error::input(format!("`{name}` is missing")))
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
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Fields)
            }
        }
        deserializer.deserialize_map(Members)
    }
}

pub fn typed<'a, T: Deserialize<'a>>(value: &'a RawValue, expected: &str) -> Result<T, Error> {
    serde_json::from_str(value.get()).map_err(|_| Error::input(format!("expected {expected}")))
}

pub fn text(value: &RawValue) -> Result<String, Error> {
    typed(value, "a string")
}

pub fn path(value: &RawValue) -> Result<PathBuf, Error> {
    typed(value, "a path, as a string")
}

pub fn flag(value: &RawValue) -> Result<bool, Error> {
    typed(value, "true or false")
}

pub fn named<T: std::str::FromStr<Err = Error>>(value: &RawValue) -> Result<T, Error> {
    text(value)?.parse()
}

pub fn bytes(value: &RawValue) -> Result<Bytes, Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Form {
        Text(String),
        File(PathBuf),
    }
    if value.get().starts_with('"') {
        return crate::unstable::decode_hex(&Zeroizing::new(text(value)?)).map(Bytes::Given);
    }
    Ok(match typed(value, r#"a hex string, {"text":"…"} or {"file":"path"}"#)? {
        Form::Text(text) => Bytes::Given(Zeroizing::new(text.into_bytes())),
        Form::File(path) => Bytes::File(path),
    })
}
