//! The fields of a JSON object, each parsed only when it is asked for.

use std::cell::Cell;
use std::fmt;

use hashgrove::Error;
use hashgrove_io::{About, input_error};
use serde::de::{self, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// Above the name of any op, field or scheme.
pub const MAX_NAME_BYTES: usize = 256;
/// Far above any job, and any proof with fields of its own.
const MAX_FIELDS: usize = 1000;

/// An object's members in their order, repeated ones included.
pub struct Fields<'a> {
    members: Vec<(String, &'a RawValue)>,
    /// A `signature` that has been decoded on the way. Its member is then `null`.
    signature: Cell<Option<Vec<u8>>>,
}

impl<'a> Fields<'a> {
    /// `unless_object` is the error for any other text.
    pub fn of(text: &'a [u8], unless_object: &str) -> Result<Self, Error> {
        // serde's message for a value of the wrong type quotes it, and it may be a secret.
        if !text.trim_ascii_start().starts_with(b"{") {
            return Err(input_error(unless_object));
        }
        let read = |decodes_signature| {
            let mut json = serde_json::Deserializer::from_slice(text.trim_ascii_end());
            json.deserialize_map(Members { decodes_signature }).and_then(|fields| json.end().map(|()| fields))
        };
        read(true).or_else(|_| read(false)).map_err(|cause| {
            let kind = if cause.is_data() { "too large" } else { "not valid JSON" };
            input_error(format!("{kind}: {}", cause.to_string().replace("line 1 ", "")))
        })
    }

    /// The bytes of `signature`, once, if they were given as plain hex. Any other form is read as a field.
    pub fn take_decoded_signature(&self) -> Option<Vec<u8>> {
        self.signature.take()
    }

    pub fn allow_only(&self, op: &str, known: &[&str]) -> Result<(), Error> {
        let is_unknown = |name: &&String| !known.contains(&name.as_str()) && *name != "op" && *name != "id";
        match self.members.iter().map(|field| &field.0).find(is_unknown) {
            Some(name) => {
                Err(input_error(format!("unknown field {name:?}; {op} takes id, {}", known.join(", "))))
            }
            None => self.check_given_once(&[known, &["op", "id"]].concat()),
        }
    }

    /// Fails if any of these is repeated, since readers disagree on which value counts.
    pub fn check_given_once(&self, names: &[&str]) -> Result<(), Error> {
        let repeated =
            names.iter().find(|&&name| self.members.iter().filter(|field| field.0 == name).count() > 1);
        repeated.map_or(Ok(()), |name| Err(input_error(format!("`{name}` is given twice"))))
    }

    pub fn raw(&self, name: &str) -> Option<&'a RawValue> {
        self.members.iter().find(|field| field.0 == name).map(|field| field.1)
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

struct Members {
    /// Whether to fail unless any `signature` is plain hex. serde_json finds the end of bytes several times faster
    /// than that of a raw value, and a job that verifies is little else.
    decodes_signature: bool,
}

impl<'de> Visitor<'de> for Members {
    type Value = Fields<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Fields<'de>, A::Error> {
        let (mut members, mut signature) = (Vec::new(), None);
        while let Some(name) = map.next_key::<String>()? {
            let value = if self.decodes_signature && name == "signature" {
                signature = Some(hex::decode(map.next_value::<&[u8]>()?).map_err(de::Error::custom)?);
                RawValue::NULL
            } else {
                map.next_value()?
            };
            if members.len() == MAX_FIELDS || name.len() > MAX_NAME_BYTES {
                return Err(de::Error::custom("an object has at most 1,000 fields, named in 256 bytes,"));
            }
            members.push((name, value));
        }
        Ok(Fields { members, signature: signature.into() })
    }
}

/// Says which field an error is about.
pub fn in_field(name: &str) -> impl Fn(Error) -> Error {
    move |error| error.about(format_args!("`{name}`"))
}
