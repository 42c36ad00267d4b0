//! One Solidity value, from a cell or from JSON.
//!
//! alloy's own parser would read `1.23457E+18` and `1.5 ether` as numbers, and take any address's checksum.

use alloy_dyn_abi::{DynSolType, DynSolValue};
use alloy_primitives::{Address, B256, I256, Sign, U256};
use hashgrove::Error;
use hashgrove_core::text::counted;
use hashgrove_io::input_error;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::values::{for_each_item, typed};

/// The value in a cell of CSV. An array or a tuple is written as JSON.
pub fn of_cell(column: &DynSolType, cell: &str) -> Result<DynSolValue, Error> {
    match column {
        DynSolType::String if cell.trim() != cell => Err(refusal(
            cell,
            "has spaces around it, which may or may not be part of it; remove them, or give the rows as JSON",
        )),
        DynSolType::String => Ok(DynSolValue::String(cell.into())),
        _ if is_nested(column) => {
            of_json(column, serde_json::from_str(cell).map_err(|_| refusal(cell, "is not a JSON array"))?)
        }
        _ => scalar(column, bare(cell)),
    }
}

pub fn is_nested(column: &DynSolType) -> bool {
    matches!(column, DynSolType::Array(_) | DynSolType::FixedArray(..) | DynSolType::Tuple(_))
}

/// `cell` without its spaces, and without what keeps a spreadsheet from taking it for a number: `'1` or `="1"`.
pub fn bare(cell: &str) -> &str {
    let cell = cell.trim();
    let quoted =
        cell.strip_prefix('=').unwrap_or(cell).strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    quoted.or(cell.strip_prefix('\'')).unwrap_or(cell).trim()
}

pub fn of_json(column: &DynSolType, json: &RawValue) -> Result<DynSolValue, Error> {
    /// Any whole number up to this is exact as a double, and so in JavaScript.
    const MAX_SAFE_INTEGER: f64 = ((1u64 << 53) - 1) as f64;
    match column {
        DynSolType::String => typed(json, "a string").map(DynSolValue::String),
        DynSolType::Array(each) => {
            of_json_array(std::iter::repeat(&**each), None, json).map(DynSolValue::Array)
        }
        DynSolType::FixedArray(each, length) => {
            of_json_array(std::iter::repeat(&**each), Some(*length), json).map(DynSolValue::FixedArray)
        }
        DynSolType::Tuple(parts) => {
            of_json_array(parts.iter(), Some(parts.len()), json).map(DynSolValue::Tuple)
        }
        _ if json.get().starts_with('"') => scalar(column, &typed::<String>(json, "a string")?),
        _ if json.get().parse::<f64>().is_ok_and(|number| number.abs() > MAX_SAFE_INTEGER) => Err(refusal(
            json.get(),
            "may have been rounded, as JavaScript rounds a number so large; write it as a string",
        )),
        _ => scalar(column, json.get()),
    }
}

/// The items of `json`, which has so many if a `length` is given.
pub fn of_json_array<'a>(
    mut types: impl Iterator<Item = &'a DynSolType>,
    length: Option<usize>,
    json: &RawValue,
) -> Result<Vec<DynSolValue>, Error> {
    let (mut values, mut count) = (Vec::new(), 0);
    for_each_item(json, |item| {
        count += 1;
        values.extend(types.next().map(|own| of_json(own, item)).transpose()?);
        Ok(())
    })?;
    match length.filter(|&length| length != count) {
        Some(length) => {
            Err(input_error(format!("it has {}, and its type has {length}", counted(count, "value"))))
        }
        None => Ok(values),
    }
}

fn scalar(column: &DynSolType, text: &str) -> Result<DynSolValue, Error> {
    let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text);
    let bytes = || hex::decode(digits).ok().filter(|_| !text.is_empty() && !digits.starts_with("0x"));
    let value = match *column {
        DynSolType::Address => address(text, digits)?.map(DynSolValue::Address),
        DynSolType::Bool => match &*text.to_ascii_lowercase() {
            "true" | "1" => Some(DynSolValue::Bool(true)),
            "false" | "0" => Some(DynSolValue::Bool(false)),
            _ => None,
        },
        DynSolType::Uint(bits) => magnitude(text)
            .filter(|number| number.bit_len() <= bits)
            .map(|number| DynSolValue::Uint(number, bits)),
        DynSolType::Int(bits) => {
            let (sign, rest) =
                text.strip_prefix('-').map_or((Sign::Positive, text), |rest| (Sign::Negative, rest));
            let number = magnitude(rest).and_then(|number| {
                I256::checked_from_sign_and_abs(sign, number).or(number.is_zero().then_some(I256::ZERO))
            });
            number
                .filter(|number| number.bits() as usize <= bits)
                .map(|number| DynSolValue::Int(number, bits))
        }
        DynSolType::FixedBytes(length) => bytes()
            .filter(|bytes| bytes.len() == length)
            .map(|bytes| DynSolValue::FixedBytes(B256::right_padding_from(&bytes), length)),
        _ => bytes().map(DynSolValue::Bytes),
    };
    value.ok_or_else(|| why_not(column, text))
}

/// `None` if the `digits` of `text` are not those of an address. A checksum is in their case, if that is mixed (EIP-55).
fn address(text: &str, digits: &str) -> Result<Option<Address>, Error> {
    let Some(address) = hex::decode_to_array(digits).ok().filter(|_| digits.len() == 40).map(Address::new)
    else {
        return Ok(None);
    };
    let has = |is_kind: fn(&u8) -> bool| digits.as_bytes().iter().any(is_kind);
    if has(u8::is_ascii_uppercase)
        && has(u8::is_ascii_lowercase)
        && address.to_checksum_buffer(None).as_str()[2..] != *digits
    {
        return Err(refusal(text, "has a wrong checksum, so one of its characters is probably mistyped"));
    }
    Ok(Some(address))
}

fn magnitude(text: &str) -> Option<U256> {
    let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
    let is_plain = !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
    is_plain.then(|| U256::from_str_radix(digits, radix.into()).ok()).flatten()
}

fn why_not(column: &DynSolType, text: &str) -> Error {
    let is_number = matches!(column, DynSolType::Uint(_) | DynSolType::Int(_));
    if text.is_empty() {
        input_error("it is empty")
    } else if text.contains(['e', 'E'])
        && text.contains(['+', '.', ','])
        && text.replace(',', ".").parse::<f64>().is_ok()
    {
        refusal(text, "has been rounded; a spreadsheet keeps all the digits only in a column of text")
    } else if is_number && text.contains(|symbol: char| symbol.is_whitespace() || ".,'’_eE".contains(symbol))
    {
        refusal(text, "is not a whole number in plain digits; an amount counts the token's smallest unit")
    } else {
        refusal(text, &format!("is no {column}"))
    }
}

fn refusal(text: &str, cause: &str) -> Error {
    input_error(format!("{:?} {cause}", String::from_iter(text.chars().take(80))))
}

/// Numbers are strings, which JavaScript does not round.
pub fn to_json(value: &DynSolValue) -> Value {
    match value {
        DynSolValue::Bool(flag) => (*flag).into(),
        DynSolValue::Int(number, _) => number.to_string().into(),
        DynSolValue::Uint(number, _) => number.to_string().into(),
        DynSolValue::Address(address) => address.to_checksum(None).into(),
        DynSolValue::FixedBytes(word, length) => hex::encode_prefixed(&word[..*length]).into(),
        DynSolValue::Bytes(bytes) => hex::encode_prefixed(bytes).into(),
        DynSolValue::String(text) => text.as_str().into(),
        _ => value.as_array().or(value.as_fixed_seq()).into_iter().flatten().map(to_json).collect(),
    }
}
