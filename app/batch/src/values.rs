//! The types that a job's fields have, each read from its JSON.

use std::fmt;
use std::path::PathBuf;

use hashgrove::Error;
use hashgrove_core::text::grouped;
use hashgrove_io::{About, decode_hex, decode_secret_hex, input_error};
use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;
use zeroize::Zeroizing;

use crate::field_bytes::Bytes;
use crate::fields::MAX_NAME_BYTES;

/// Windows's longest, which is more than any other system's.
const MAX_PATH_BYTES: usize = 32 << 10;
/// One more than any tree's path has, which is enough to show that a longer one is invalid.
const MAX_PATH_DIGESTS: usize = 66;

pub fn typed<'a, T: Deserialize<'a>>(value: &'a RawValue, expected: &str) -> Result<T, Error> {
    serde_json::from_str(value.get()).map_err(|_| input_error(format!("expected {expected}")))
}

/// A short string that names something.
pub fn name(value: &RawValue) -> Result<String, Error> {
    match typed::<String>(value, "a string")? {
        name if name.len() > MAX_NAME_BYTES => Err(input_error("it is over 256 bytes, too long for a name")),
        name => Ok(name),
    }
}

pub fn named<T: std::str::FromStr<Err = Error>>(value: &RawValue) -> Result<T, Error> {
    name(value)?.parse()
}

pub fn path(value: &RawValue) -> Result<PathBuf, Error> {
    check_path(typed(value, "a path, as a string")?)
}

pub fn check_path(path: PathBuf) -> Result<PathBuf, Error> {
    if path.as_os_str().len() > MAX_PATH_BYTES {
        Err(input_error("the path is over 32 KiB"))
    } else {
        Ok(path)
    }
}

pub fn flag(value: &RawValue) -> Result<bool, Error> {
    typed(value, "true or false")
}

/// JavaScript rounds a large number, so one may come as a string.
pub fn number(value: &RawValue) -> Result<u64, Error> {
    let digits = value.get().trim_matches('"');
    digits
        .parse()
        .map_err(|_| input_error("expected a whole number from 0 to 2^64 - 1, or its digits as a string"))
}

pub fn bytes(value: &RawValue) -> Result<Bytes, Error> {
    bytes_by(value, decode_hex)
}

/// The bytes of a key or a seed.
pub fn secret_bytes(value: &RawValue) -> Result<Bytes, Error> {
    bytes_by(value, decode_secret_hex)
}

fn bytes_by(value: &RawValue, decode: fn(&str) -> Result<Zeroizing<Vec<u8>>, Error>) -> Result<Bytes, Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Form {
        Text(String),
        File(PathBuf),
    }
    if value.get().starts_with('"') {
        // Hex has no escapes, unless its writer went out of its way. Those are undone in a copy.
        let decoded = decode(&value.get()[1..value.get().len() - 1]);
        let bytes = decoded.or_else(|_| decode(&Zeroizing::new(typed::<String>(value, "a string")?)))?;
        return Ok(Bytes::Given(bytes.into()));
    }
    Ok(match typed(value, r#"a hex string, {"text":"…"} or {"file":"path"}"#)? {
        Form::Text(text) => Bytes::Given(text.into_bytes().into()),
        Form::File(path) => Bytes::File(check_path(path)?),
    })
}

/// A list of at most `max` items.
pub fn list<T>(
    value: &RawValue,
    max: usize,
    read: impl Fn(&RawValue) -> Result<T, Error>,
) -> Result<Vec<T>, Error> {
    let mut items = Vec::new();
    for_each_item(value, |item| {
        if items.len() == max {
            return Err(input_error(format!("the list may have at most {} items", grouped(max))));
        }
        read(item).map(|item| items.push(item))
    })?;
    Ok(items)
}

/// A proof's list of digests, or the start of one that is too long.
pub fn digests<T>(value: &RawValue, read: fn(&RawValue) -> Result<T, Error>) -> Result<Vec<T>, Error> {
    let mut items = Vec::new();
    for_each_item(value, |item| {
        if items.len() < MAX_PATH_DIGESTS {
            items.push(read(item)?);
        }
        Ok(())
    })?;
    Ok(items)
}

/// Hands `take` each item of a list, and holds none of them.
pub fn for_each_item(
    value: &RawValue,
    take: impl FnMut(&RawValue) -> Result<(), Error>,
) -> Result<(), Error> {
    struct Items<'f, F> {
        take: F,
        failure: &'f mut Option<Error>,
    }
    impl<'de, F: FnMut(&RawValue) -> Result<(), Error>> Visitor<'de> for Items<'_, F> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a list")
        }

        fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
            let mut at = 0u64;
            while let (None, Some(item)) = (&self.failure, items.next_element()?) {
                *self.failure = (self.take)(item).err().map(|error| error.about(format_args!("item {at}")));
                at += 1;
            }
            Ok(())
        }
    }
    let mut failure = None;
    let read = serde_json::Deserializer::from_str(value.get())
        .deserialize_seq(Items { take, failure: &mut failure });
    failure.map_or_else(|| read.map_err(|_| input_error("expected a list")), Err)
}
