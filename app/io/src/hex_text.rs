//! Hex and Base64. For secrets, no table is looked up by their characters, and no copy is left in freed memory.

use base64ct::{Base64Unpadded, Encoding};
use zeroize::Zeroizing;

use crate::{Error, input_error};

/// Hex that is no key or seed, in either case, with or without `0x`. The error does not quote the text.
pub fn decode_hex(text: &str) -> Result<Zeroizing<Vec<u8>>, Error> {
    hex::decode(text.trim()).map(Zeroizing::new).map_err(|cause| match cause {
        hex::FromHexError::InvalidHexCharacter { index, .. } => {
            input_error(format!("not hex: see digit {}", index + 1))
        }
        _ => input_error("not hex: it has an odd number of characters"),
    })
}

/// The bytes of a secret in hex, in either case, with or without `0x`.
pub fn decode_secret_hex(text: &str) -> Result<Zeroizing<Vec<u8>>, Error> {
    let text = text.trim().as_bytes();
    let digits = text.strip_prefix(b"0x").or(text.strip_prefix(b"0X")).unwrap_or(text);
    let mut bytes = Zeroizing::new(vec![0; digits.len() / 2]);
    if base16ct::mixed::decode(digits, &mut bytes).is_ok() {
        return Ok(bytes);
    }
    Err(match digits.iter().position(|digit| !digit.is_ascii_hexdigit()) {
        Some(at) => input_error(format!("not hex: see digit {}", at + 1)),
        None => input_error("not hex: it has an odd number of characters"),
    })
}

/// A secret in lower-case hex.
pub fn secret_hex(bytes: &[u8]) -> Zeroizing<String> {
    let mut digits = vec![0; 2 * bytes.len()];
    base16ct::lower::encode(bytes, &mut digits).expect("there are two digits for each byte");
    Zeroizing::new(String::from_utf8(digits).expect("hex is ASCII"))
}

/// Base64 that is no secret: in either alphabet of RFC 4648, padded or not, and with any white space.
pub fn decode_base64(text: &str) -> Option<Vec<u8>> {
    let symbols = text.replace(char::is_whitespace, "").replace('-', "+").replace('_', "/");
    Base64Unpadded::decode_vec(symbols.trim_end_matches('=')).ok()
}
