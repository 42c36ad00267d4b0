//! Reading key files: PEM, DER or raw bytes. What is not a usable key is named for what it is.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use pkcs8::der::asn1::OctetStringRef;
use pkcs8::der::{Decode, Reader, SliceReader};
use pkcs8::{AlgorithmIdentifierRef, PrivateKeyInfoRef, SubjectPublicKeyInfoRef};
use zeroize::Zeroizing;

use super::encode::algorithm;
use crate::{Error, SignatureScheme, SigningKey, VerifyingKey};

/// Far above a key with a chain of certificates around it.
pub const MAX_KEY_FILE_BYTES: usize = 1 << 20;

const ENCRYPTED: &str = "the key is encrypted; decrypt it first, as with `openssl pkey -in KEY -out PLAIN`";

/// What a key file holds.
#[derive(Clone, Debug)]
pub enum Key {
    /// A private key, which includes its public key.
    Private(SigningKey),
    /// A public key alone.
    Public(VerifyingKey),
}

impl Key {
    /// Reads the file at `path`. Raw bytes need `scheme`; any other key must agree with it, if it is given.
    pub fn read(path: &Path, scheme: Option<SignatureScheme>) -> Result<Self, Error> {
        Self::read_from(File::open(path).map_err(|cause| Error::reading(path, cause))?, path, scheme)
    }

    /// As [`read`](Self::read), from something that is open already and that errors call `name`.
    pub fn read_from(reader: impl Read, name: &Path, scheme: Option<SignatureScheme>) -> Result<Self, Error> {
        // With room for any real key, so that growing leaves no copy behind.
        let mut contents = Zeroizing::new(Vec::with_capacity(4096));
        reader
            .take(MAX_KEY_FILE_BYTES as u64 + 1)
            .read_to_end(&mut contents)
            .map_err(|cause| Error::reading(name, cause))?;
        Self::decode(&contents, scheme).map_err(|error| error.about(name.display()))
    }

    pub(crate) fn decode(contents: &[u8], scheme: Option<SignatureScheme>) -> Result<Self, Error> {
        if contents.len() > MAX_KEY_FILE_BYTES {
            return Err(Error::input("it is over 1 MiB, too large for a key file"));
        }
        let text = as_text(contents);
        let key = if text.contains("-----BEGIN") {
            from_pem(&text)?
        } else {
            from_der(contents).unwrap_or_else(|| from_raw(contents, &text, scheme))?
        };
        match (key.public().scheme(), scheme) {
            (own, Some(named)) if own != named => {
                Err(Error::input(format!("the key is for {own}, not {named}")))
            }
            _ => Ok(key),
        }
    }

    /// The public key, or the public half of the private one.
    pub fn public(&self) -> VerifyingKey {
        match self {
            Self::Private(key) => key.verifying_key(),
            Self::Public(key) => key.clone(),
        }
    }

    /// The private key, if that is what this is.
    pub fn into_private(self) -> Result<SigningKey, Error> {
        match self {
            Self::Private(key) => Ok(key),
            Self::Public(_) => Err(Error::input("this is a public key, and signing needs the private key")),
        }
    }
}

/// Whether `contents` may be a key of any kind, ours or not, whole or damaged.
pub fn may_be_key(contents: &[u8]) -> bool {
    let text = as_text(contents);
    let has_raw_length =
        SignatureScheme::all().any(|s| [s.private_key_len(), s.public_key_len()].contains(&contents.len()));
    text.lines().any(|line| line.contains("-----BEGIN") && line.contains("KEY") && !line.starts_with('{'))
        || from_der(contents).is_some()
        || has_raw_length && str::from_utf8(contents).is_err()
}

fn as_text(contents: &[u8]) -> Zeroizing<String> {
    Zeroizing::new(encoding_rs::UTF_8.decode(contents).0.into_owned())
}

fn from_pem(text: &str) -> Result<Key, Error> {
    let damaged = |cause: &dyn std::fmt::Display| Error::input(format!("the key is damaged: {cause}"));
    let blocks = pem::parse_many(text)
        .map_err(|_| damaged(&"its PEM text is not valid Base64 between matching lines"))?;
    let other = blocks.first().map(|block| block.tag().to_owned());

    let mut keys = Vec::new();
    for block in blocks {
        if block.tag().contains("ENCRYPTED") || block.headers().get("Proc-Type").is_some() {
            return Err(Error::input(ENCRYPTED));
        }
        if matches!(block.tag(), "PRIVATE KEY" | "PUBLIC KEY") {
            let der = Zeroizing::new(block.into_contents());
            keys.push(
                from_der(&der).ok_or_else(|| damaged(&"it is neither PKCS#8 nor SubjectPublicKeyInfo"))??,
            );
        }
    }
    if keys.windows(2).any(|pair| pair[0].public() != pair[1].public()) {
        return Err(Error::input("the file holds several different keys"));
    }
    keys.into_iter().min_by_key(|key| matches!(key, Key::Public(_))).ok_or_else(|| match other.as_deref() {
        None => damaged(&"its PEM text has no END line"),
        Some("CERTIFICATE") => {
            Error::input("this is a certificate; take its key out with `openssl x509 -pubkey -noout`")
        }
        Some(label) => Error::input(format!("this is {label:?}, not an SLH-DSA key")),
    })
}

/// `None` if `der` has the structure of no kind of key.
fn from_der(der: &[u8]) -> Option<Result<Key, Error>> {
    if let Ok(info) = PrivateKeyInfoRef::from_der(der) {
        let key = scheme_of(&info.algorithm)
            .and_then(|scheme| SigningKey::from_bytes(scheme, info.private_key.as_bytes()));
        return Some(key.map(Key::Private));
    }
    if let Ok(info) = SubjectPublicKeyInfoRef::from_der(der) {
        let key = scheme_of(&info.algorithm)
            .and_then(|s| VerifyingKey::from_bytes(s, info.subject_public_key.raw_bytes()));
        return Some(key.map(Key::Public));
    }
    // RFC 5958 section 3.
    let encrypted = SliceReader::new(der).ok()?.sequence(|fields| {
        fields.decode::<AlgorithmIdentifierRef>()?;
        fields.decode::<&OctetStringRef>().map(drop)
    });
    encrypted.ok().map(|()| Err(Error::input(ENCRYPTED)))
}

fn scheme_of(given: &AlgorithmIdentifierRef) -> Result<SignatureScheme, Error> {
    SignatureScheme::all()
        .find(|&scheme| algorithm(scheme).is_some_and(|known| known.oid == given.oid))
        .ok_or_else(|| {
            Error::input(format!(
                "the key's algorithm, {}, is not one of the twelve of pure SLH-DSA",
                given.oid
            ))
        })
}

fn from_raw(bytes: &[u8], text: &str, scheme: Option<SignatureScheme>) -> Result<Key, Error> {
    // Random bytes are never all printable, and a public key in hex is as long as a raw private one.
    let is_text = text.chars().all(|c| c.is_ascii_graphic() || c.is_ascii_whitespace());
    let cause = match scheme {
        _ if bytes.is_empty() => "the key file is empty".into(),
        _ if is_text => {
            "this is text without a PEM BEGIN line; a key is PEM, DER or raw bytes, not hex or bare Base64"
                .into()
        }
        None => format!(
            "these {} bytes are neither PEM nor whole DER; if they are a raw key, name its scheme",
            bytes.len()
        ),
        Some(scheme) if bytes.len() == scheme.private_key_len() => {
            return SigningKey::from_bytes(scheme, bytes).map(Key::Private);
        }
        Some(scheme) if bytes.len() == scheme.public_key_len() => {
            return VerifyingKey::from_bytes(scheme, bytes).map(Key::Public);
        }
        Some(scheme) => format!(
            "these {} bytes are neither PEM nor whole DER, and a raw {scheme} key is {} (private) or {} (public)",
            bytes.len(),
            scheme.private_key_len(),
            scheme.public_key_len()
        ),
    };
    Err(Error::input(cause))
}
