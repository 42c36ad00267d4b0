//! The fields of a JSON object, each parsed only when it is asked for.

use std::fmt;

use hashgrove::Error;
use hashgrove_io::{About, input_error};
use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// Above the name of any op, field or scheme.
pub const MAX_NAME_BYTES: usize = 256;
/// Far above any job, and any proof with fields of its own.
const MAX_FIELDS: usize = 1000;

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

    pub fn raw(&self, name: &str) -> Option<&'a RawValue> {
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

/// Says which field an error is about.
pub fn in_field(name: &str) -> impl Fn(Error) -> Error {
    move |error| error.about(format_args!("`{name}`"))
}
