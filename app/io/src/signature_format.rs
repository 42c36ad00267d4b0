//! Signature files as other programs write them: raw, in hex or in Base64. A container is named for what it is.

use crate::key_format::is_cms;
use crate::{Error, decode_base64, input_error};

/// How much of a file shows all of a signature of up to `longest` bytes: as pairs of digits with spaces, in UTF-16.
pub fn max_file_bytes(longest: usize) -> usize {
    8 * longest
}

/// The signature that a file's `contents` hold, for a key whose signatures have up to `longest` bytes.
///
/// Anything that is not understood stays as it is, and is then invalid.
pub fn decode(contents: Vec<u8>, longest: usize) -> Result<Vec<u8>, Error> {
    if contents.len() == longest {
        return Ok(contents);
    }
    let is_symbol = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let mut bytes = contents;
    // A raw signature is never all printable.
    if encoding_rs::Encoding::for_bom(&bytes).is_some() || bytes.iter().all(is_symbol) {
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        refuse(text_container(text.trim_start()))?;
        let digits = text.replace(|symbol: char| symbol.is_whitespace() || symbol == ':', "");
        if let Some(decoded) = hex::decode(digits).ok().or_else(|| decode_base64(&text)) {
            bytes = decoded;
        }
    }
    if bytes.len() != longest {
        refuse(binary_container(&bytes))?;
    }
    Ok(bytes)
}

const CMS: &str = "CMS (PKCS#7), which `openssl cms -verify` checks";

fn text_container(text: &str) -> Option<&'static str> {
    let starts_with = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    if starts_with(&["-----BEGIN CMS", "-----BEGIN PKCS7", "MIME-Version:"]) {
        Some(CMS)
    } else if starts_with(&["-----BEGIN"]) {
        Some("PEM text, such as a key, a certificate or a signature of OpenPGP")
    } else if starts_with(&["eyJ"]) && text.contains('.') {
        Some("a JWS")
    } else {
        starts_with(&["{"]).then_some("JSON, such as a JWS or a Sigstore bundle")
    }
}

fn binary_container(bytes: &[u8]) -> Option<&'static str> {
    // The tag of COSE_Sign1 or COSE_Sign, if any, and an array of four that starts with a string (RFC 9052 section 4).
    let untagged = bytes.strip_prefix(&[0xd2]).or(bytes.strip_prefix(&[0xd8, 0x62])).unwrap_or(bytes);
    let is_cose = matches!(
        untagged,
        [0x84, 0x40, ..] | [0x84, 0x41..=0x57, 0xa1..=0xb7, ..] | [0x84, 0x58, _, 0xa1..=0xb7, ..]
    );
    is_cms(bytes).then_some(CMS).or(is_cose.then_some("COSE"))
}

fn refuse(container: Option<&str>) -> Result<(), Error> {
    container.map_or(Ok(()), |name| {
        Err(input_error(format!(
            "the signature is {name}; hashgrove takes bare signatures: raw, in hex or in Base64"
        )))
    })
}
