//! Telling a key file by its format. The library decodes keys with this, and no output replaces what it recognises.

use hashgrove_core::catalogue::SCHEMES;
use hashgrove_core::stateful::{Family, PublicKey};
use memchr::memmem;
use pkcs8::der::asn1::{AnyRef, OctetStringRef};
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

/// The one DER value that `contents` are, but for any white space that an editor or `echo` has added.
pub fn der_value(contents: &[u8]) -> Option<&[u8]> {
    let (_, rest) = AnyRef::from_der_partial(contents).ok()?;
    rest.trim_ascii().is_empty().then(|| &contents[..contents.len() - rest.len()])
}

/// Whether `contents` are a private key under a passphrase, in PEM or DER.
pub fn is_encrypted_key(contents: &[u8]) -> bool {
    matches!(der_value(contents).and_then(DerKey::parse), Some(DerKey::Encrypted))
        || memmem::find(contents, b"BEGIN ENCRYPTED PRIVATE KEY").is_some()
}

/// How PKCS#7's content types start, under 1.2.840.113549.1.7.
const PKCS7_CONTENT_TYPE: &[u8] = &[0x06, 0x09, 0x2a, 0x86, 0x48, 0x86, 0xf7, 0x0d, 0x01, 0x07];

/// What follows the header of the SEQUENCE that `bytes` start with, whose length may be BER's indefinite one.
fn inside_sequence(bytes: &[u8]) -> Option<&[u8]> {
    let [0x30, length, rest @ ..] = bytes else { return None };
    rest.get(length.saturating_sub(0x80).into()..)
}

/// Whether `bytes` start as CMS does (RFC 5652 section 3).
pub fn is_cms(bytes: &[u8]) -> bool {
    inside_sequence(bytes).is_some_and(|fields| fields.starts_with(PKCS7_CONTENT_TYPE))
}

/// Whether `bytes` start as PKCS#12 does: with its version, 3, and then CMS (RFC 7292 section 4).
pub fn is_pkcs12(bytes: &[u8]) -> bool {
    inside_sequence(bytes).and_then(|fields| fields.strip_prefix(&[0x02, 0x01, 0x03])).is_some_and(is_cms)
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
pub(crate) fn is_encoded_key(contents: &[u8], text: &[u8]) -> bool {
    let has = |text: &[u8], word: &str| memmem::find(text, word.as_bytes()).is_some();
    let begins_key = |line: &[u8]| has(line, "-----BEGIN") && has(line, "KEY") && !line.starts_with(b"{");
    is_stateful_key(contents)
        || has(text, "-----BEGIN") && text.split(|&byte| byte == b'\n').any(begins_key)
        || der_value(contents).and_then(DerKey::parse).is_some()
}

/// Whether `contents` could be a raw key of some scheme.
pub(crate) fn has_raw_key_length(contents: &[u8]) -> bool {
    let mut lengths = SCHEMES
        .iter()
        .flat_map(|scheme| [scheme.params.private_key_bytes(), scheme.params.public_key_bytes()]);
    raw_key_family(contents).is_some()
        || lengths.any(|length| length == contents.len()) && str::from_utf8(contents).is_err()
}
