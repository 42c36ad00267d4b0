//! Naming the key files of other programs that cannot be used.

use hashgrove_core::stateful::{Family, SETS};
use hashgrove_io::key_format::{is_cms, is_pkcs12};

pub const FOREIGN_STATE: &str = "this is another program's stateful private key, and cannot be used: only that \
    program can keep it from using an index twice. To verify, give its public key";

/// What `bytes`, which read as `text` and are no key that hashgrove takes, seem to be.
pub fn describe(bytes: &[u8], text: &str) -> Option<&'static str> {
    if is_hash_sigs_private_key(bytes) || is_xmss_private_key(bytes) {
        Some(FOREIGN_STATE)
    } else if is_cms(bytes) {
        Some(
            "this is CMS (PKCS#7), not a key; `openssl pkcs7 -inform DER -print_certs` takes its certificates out",
        )
    } else if is_pkcs12(bytes) {
        Some("this is PKCS#12; `openssl pkcs12 -in FILE -nocerts -out KEY` takes its key out")
    } else if text.trim_start().starts_with('{') && text.contains("\"kty\"") {
        Some("this is a JWK; a key is PEM, DER or raw bytes")
    } else {
        // A CBOR map whose first entry is the key's type (RFC 9052 section 7).
        matches!(bytes, [0xa2..=0xa7, 0x01, 0x01..=0x07, ..])
            .then_some("this is a COSE key; a key is PEM, DER or raw bytes")
    }
}

/// Cisco's hash-sigs has a count of signatures, a byte for each of eight levels, and a seed.
fn is_hash_sigs_private_key(bytes: &[u8]) -> bool {
    const UNUSED: u8 = 0xff;
    let is_level = |level: &u8| (5..=9).contains(&(level >> 4)) && (1..=4).contains(&(level & 15));
    matches!(bytes.len(), 48 | 64)
        && bytes.starts_with(&[0, 0])
        && is_level(&bytes[8])
        && bytes[9..16].iter().all(|level| is_level(level) || *level == UNUSED)
}

/// The reference code, liboqs and Botan all start with the set's code, and have four values and an index at least.
fn is_xmss_private_key(bytes: &[u8]) -> bool {
    let mut sets = SETS.iter().filter(|set| matches!(set.family, Family::Xmss | Family::XmssMt));
    sets.any(|set| {
        bytes.starts_with(&set.type_codes)
            && bytes.len() > 4 + 4 * set.n
            && bytes.len() != set.signature_bytes()
    })
}
