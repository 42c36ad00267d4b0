//! Telling a key file by its format. The library decodes keys with this, and no output replaces what it recognises.

use hashgrove_core::catalogue::SCHEMES;
use hashgrove_core::stateful::{Family, PublicKey};
use pkcs8::der::asn1::OctetStringRef;
use pkcs8::der::{Decode, Reader, SliceReader};
use pkcs8::{AlgorithmIdentifierRef, PrivateKeyInfoRef, SubjectPublicKeyInfoRef};

/// The limit on a key file, far above a key with a chain of certificates around it.
pub const MAX_KEY_FILE_BYTES: usize = 1 << 20;
/// How the private key file of a stateful scheme starts.
pub const STATEFUL_KEY_MAGIC: &[u8; 24] = b"hashgrove stateful key\r\n";

/// A key in DER, of any algorithm.
pub enum DerKey<'a> {
    /// PKCS#8.
    Private(PrivateKeyInfoRef<'a>),
    /// SubjectPublicKeyInfo.
    Public(SubjectPublicKeyInfoRef<'a>),
    /// Encrypted PKCS#8 (RFC 5958 section 3).
    Encrypted,
}

impl<'a> DerKey<'a> {
    /// `None` if `der` has the structure of no kind of key.
    pub fn parse(der: &'a [u8]) -> Option<Self> {
        if let Ok(info) = PrivateKeyInfoRef::from_der(der) {
            return Some(Self::Private(info));
        }
        if let Ok(info) = SubjectPublicKeyInfoRef::from_der(der) {
            return Some(Self::Public(info));
        }
        let encrypted = SliceReader::new(der).ok()?.sequence(|fields| {
            fields.decode::<AlgorithmIdentifierRef>()?;
            fields.decode::<&OctetStringRef>().map(drop)
        });
        encrypted.ok().map(|()| Self::Encrypted)
    }
}

/// Whether `contents` start as a stateful key's file does, even one whose line ends a transfer has changed.
pub fn is_stateful_key(contents: &[u8]) -> bool {
    contents.starts_with(STATEFUL_KEY_MAGIC.trim_ascii_end())
}

/// The first stateful family of which `bytes` could be a raw public key.
pub fn raw_key_family(bytes: &[u8]) -> Option<Family> {
    Family::ALL.into_iter().find(|&family| PublicKey::from_bytes(family, bytes).is_ok())
}

/// Whether its format shows `contents`, which read as `text`, to be a key: ours or not, intact or corrupt.
pub(crate) fn is_encoded_key(contents: &[u8], text: &str) -> bool {
    let begins_key =
        |line: &str| line.contains("-----BEGIN") && line.contains("KEY") && !line.starts_with('{');
    is_stateful_key(contents) || text.lines().any(begins_key) || DerKey::parse(contents).is_some()
}

/// Whether `contents` could be a raw key of some scheme.
pub(crate) fn has_raw_key_length(contents: &[u8]) -> bool {
    let mut lengths = SCHEMES
        .iter()
        .flat_map(|scheme| [scheme.params.private_key_bytes(), scheme.params.public_key_bytes()]);
    raw_key_family(contents).is_some()
        || lengths.any(|length| length == contents.len()) && str::from_utf8(contents).is_err()
}
