//! Leaves that are the items of a JSON array: a bare one, or that in the answer of a node or a log.

use std::fmt;
use std::io::{BufReader, Read};

use hashgrove::Error;
use hashgrove_core::merkle::{MAX_LEAF_ELEMENTS, Spec};
use hashgrove_io::{About, decode_base64, decode_hex, input_error};
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::digest_text::element;
use crate::fields::Fields;
use crate::values::{self, typed};

/// Where the array is in the answers of `getblock` and `get-entries`, in OpenZeppelin's dump, and in JSON-RPC's wrapper.
const ARRAYS: [&str; 4] = ["tx", "entries", "values", "result"];

type TakeItem<'a> = &'a mut dyn FnMut(&RawValue) -> Result<(), Error>;

/// Walks down to the array, and hands on its items without holding them.
struct Items<'a> {
    take: TakeItem<'a>,
    count: u64,
    failure: Option<Error>,
    is_in_object: bool,
}

/// Hands `take` each item. A log answers in pages, so objects may follow each other.
pub fn for_each_item(text: impl Read, take: TakeItem) -> Result<(), Error> {
    let mut json = serde_json::Deserializer::from_reader(BufReader::with_capacity(1 << 16, text));
    let mut items = Items { take, count: 0, failure: None, is_in_object: false };
    let read = loop {
        match (&mut items).deserialize(&mut json).and_then(|()| json.end()) {
            Err(cause) if items.is_in_object && cause.to_string().starts_with("trailing characters") => {}
            read => break read,
        }
    };
    items.failure.map_or_else(
        || read.map_err(|cause| input_error(format!("not a JSON array of leaves: {cause}"))),
        Err,
    )
}

impl<'de> DeserializeSeed<'de> for &mut Items<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Items<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array, or an object with one in `tx` or `entries`")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element::<Box<RawValue>>()? {
            if let Err(error) = (self.take)(&item) {
                self.failure = Some(error.about(format_args!("item {}", self.count)));
                return Err(de::Error::custom("an item is wrong"));
            }
            self.count += 1;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        let mut has_array = false;
        self.is_in_object = true;
        while let Some(name) = fields.next_key::<String>()? {
            match ARRAYS.contains(&&*name) {
                true if has_array => {
                    return Err(de::Error::custom("the object has two arrays that could be the leaves"));
                }
                true => has_array = fields.next_value_seed(&mut *self).map(|()| true)?,
                false => _ = fields.next_value::<IgnoredAny>()?,
            }
        }
        has_array.then_some(()).ok_or_else(|| de::Error::custom("the object has neither `tx` nor `entries`"))
    }
}

/// Makes `leaf` the one that `item` stands for.
pub fn leaf_of(spec: Spec, item: &RawValue, leaf: &mut Vec<u8>) -> Result<(), Error> {
    leaf.clear();
    match (item.get().as_bytes()[0], spec.kind.suite.field()) {
        (b'"', field) => {
            leaf.extend(&*decode_hex(&typed::<String>(item, "a string")?)?);
            if field.is_some_and(|field| leaf.len() <= field.element_bytes) {
                return Err(input_error(
                    "it may be one number, or its bytes in hex; write a row of elements in brackets",
                ));
            }
        }
        (b'[', Some(field)) => values::for_each_item(item, |cell| {
            let at = leaf.len() / field.element_bytes;
            if at == MAX_LEAF_ELEMENTS {
                return Err(input_error(format!("a leaf has at most {MAX_LEAF_ELEMENTS} elements")));
            }
            element(field, cell.get().trim_matches('"'), at).map(|number| leaf.extend(field.bytes_of(number)))
        })?,
        (b'{', _) => {
            let fields = Fields::of(item.get().as_bytes(), "")?;
            fields.check_given_once(&["txid", "leaf_input"])?;
            let text = |name| fields.optional(name, |value| typed::<String>(value, "a string"));
            match (text("txid")?, text("leaf_input")?) {
                (Some(txid), None) => leaf.extend(&*decode_hex(&txid)?),
                (None, Some(entry)) => {
                    *leaf = decode_base64(&entry).ok_or_else(|| input_error("`leaf_input` is not Base64"))?
                }
                _ => return Err(input_error("an object is a leaf only if it has `txid` or `leaf_input`")),
            }
        }
        (_, Some(_)) => {
            return Err(input_error("expected a row of elements in brackets, or a string of hex"));
        }
        _ => return Err(input_error("expected a string of hex")),
    }
    Ok(())
}
