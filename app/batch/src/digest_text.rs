//! Roots and other digests as people write them: in hex, in Base64, or as a field's elements.

use base64ct::{Base64, Encoding};
use hashgrove::Error;
use hashgrove_core::merkle::TreeKind;
use hashgrove_core::primitive::Field;
use hashgrove_io::{decode_base64, decode_hex, input_error};

/// The digest of that `kind` of tree in `text`. The three notations have different lengths.
pub fn parse(kind: &TreeKind, text: &str) -> Result<Vec<u8>, Error> {
    let (text, length) = (text.trim(), kind.suite.digest_bytes());
    let in_hex = decode_hex(text).map(|bytes| bytes.to_vec());
    let is_decimal = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
    match (in_hex, kind.suite.field()) {
        (Ok(bytes), _) if bytes.len() == length => Ok(bytes),
        (_, Some(field)) if text.contains([',', ' ', '[']) || is_decimal(text) => {
            let words = text.trim_matches(['[', ']']).split([',', ' ']).filter(|word| !word.is_empty());
            let numbers = words.enumerate().map(|(at, word)| element(field, word.trim_matches('"'), at));
            Ok(numbers
                .collect::<Result<Vec<_>, _>>()?
                .into_iter()
                .flat_map(|number| field.bytes_of(number))
                .collect())
        }
        (in_hex, _) => match decode_base64(text).filter(|bytes| bytes.len() == length) {
            Some(bytes) => Ok(bytes),
            None => {
                in_hex.map_err(|error| input_error(format!("{error}; nor is it {length} bytes in Base64")))
            }
        },
    }
}

/// The element that `word` spells, in decimal or after `0x`. `at` is its place in its row, from 0.
pub(crate) fn element(field: &Field, word: &str, at: usize) -> Result<u64, Error> {
    let (digits, radix) = word.strip_prefix("0x").map_or((word, 10), |digits| (digits, 16));
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return Err(input_error(format!("element {} is not a whole number in all its digits", at + 1)));
    }
    let number = u64::from_str_radix(digits, radix).ok().filter(|&number| number < field.modulus);
    number.ok_or_else(|| input_error(field.not_canonical(at)))
}

/// `digest` in Base64, as logs write it.
pub fn in_base64(digest: &[u8]) -> String {
    Base64::encode_string(digest)
}

/// The elements of `digest` in decimal, if it is a field's.
pub fn elements(kind: &TreeKind, digest: &[u8]) -> Option<Vec<String>> {
    Some(kind.suite.field()?.elements(digest).map(|element| element.to_string()).collect())
}
