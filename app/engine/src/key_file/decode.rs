//! Reading key files: PEM, DER or raw bytes. What is not a usable key is named for what it is.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use hashgrove_io::key_format::{MAX_KEY_FILE_BYTES, der_value, is_stateful_key, raw_key_family};
use hashgrove_io::{About, Secret, files, input_error, read_error, shown};
use zeroize::Zeroizing;

use super::any::{Key, PublicKey, SchemeName};
use super::der::{self, Unlock};
use super::{foreign, pem};
use crate::stateful::{KeySummary, MIN_KEY_FILE_BYTES};
use crate::{Error, Passphrase, SigningKey, StatefulFamily, VerifyingKey};

impl Key {
    /// Reads the file at `path`. Raw bytes need `scheme`; any other key must agree with it, if it is given. An
    /// encrypted key needs `passphrase`.
    pub fn read(
        path: &Path,
        scheme: Option<SchemeName>,
        passphrase: Option<&Passphrase>,
    ) -> Result<Self, Error> {
        let file = File::open(path).map_err(|cause| Secret::Key.unreadable(path, cause))?;
        // A stateful key may be locked by a signer. Windows then refuses to read it, and Unix may show half a state.
        if file.metadata().is_ok_and(|about| about.is_file() && about.len() >= MIN_KEY_FILE_BYTES) {
            _ = file.lock_shared();
        }
        let mut key = Self::read_from(file, path, scheme, passphrase)?;
        if let Self::Private(key) = &mut key {
            key.note_file(path);
        }
        Ok(key)
    }

    /// What its user should know of the key, which was read from `path`: that others can read it, or that nothing has
    /// checked its certificate.
    pub fn warning(&self, path: &Path) -> Option<String> {
        match self {
            Self::Public(_) => None,
            Self::Certified(_) => Some(format!(
                "{} is a certificate, and only its key is used: its chain, dates and key usage are not checked",
                shown(path)
            )),
            _ => files::is_readable_by_others(path).then(|| {
                format!(
                    "other users can read the private key {}; make it private with `chmod 600`",
                    shown(path)
                )
            }),
        }
    }

    /// As [`read`](Self::read), from something that is open already and that errors call `name`.
    pub fn read_from(
        reader: impl Read,
        name: &Path,
        scheme: Option<SchemeName>,
        passphrase: Option<&Passphrase>,
    ) -> Result<Self, Error> {
        // With room for any real key, so that growing leaves no copy behind.
        let mut contents = Zeroizing::new(Vec::with_capacity(256 << 10));
        reader
            .take(MAX_KEY_FILE_BYTES as u64 + 1)
            .read_to_end(&mut contents)
            .map_err(|cause| read_error(name, cause))?;
        let unlock = Unlock { passphrase, name: &shown(name) };
        Self::unlock(&contents, scheme, unlock).map_err(|error| error.about(name.display()))
    }

    pub(crate) fn decode(contents: &[u8], scheme: Option<SchemeName>) -> Result<Self, Error> {
        Self::unlock(contents, scheme, Unlock { passphrase: None, name: "" })
    }

    fn unlock(contents: &[u8], scheme: Option<SchemeName>, unlock: Unlock) -> Result<Self, Error> {
        if contents.len() > MAX_KEY_FILE_BYTES {
            return Err(input_error("it is over 1 MiB, too large for a key file"));
        }
        let key = if is_stateful_key(contents) {
            Self::Stateful(KeySummary::decode(contents)?)
        } else {
            from_standard_form(contents, scheme, unlock)?
        };
        scheme.map_or(Ok(()), |named| key.check_is_of(named)).map(|()| key)
    }
}

fn from_standard_form(contents: &[u8], scheme: Option<SchemeName>, unlock: Unlock) -> Result<Key, Error> {
    // Searching or decoding raw bytes as text would branch on them, so a raw private key is known by its length.
    if let Some(SchemeName::Stateless(scheme)) = scheme
        && contents.len() == scheme.private_key_len()
        && !is_text(contents)
    {
        return SigningKey::from_bytes(scheme, contents).map(Key::Private);
    }
    if let Some(key) = der_value(contents).and_then(|der| der::decode(der, unlock)) {
        return key;
    }
    let text = as_text(contents);
    if text.contains("-----BEGIN") {
        return from_pem(&text, unlock);
    }
    from_raw(contents, &text, scheme)
        .map_err(|error| foreign::describe(contents, &text).map_or(error, input_error))
}

/// Random bytes are never all printable. It looks at every byte, whatever it finds.
fn is_text(bytes: &[u8]) -> bool {
    bytes.iter().fold(true, |all, byte| all & (byte.is_ascii_graphic() | byte.is_ascii_whitespace()))
}

fn as_text(contents: &[u8]) -> Zeroizing<String> {
    Zeroizing::new(encoding_rs::UTF_8.decode(contents).0.into_owned())
}

fn from_pem(text: &str, unlock: Unlock) -> Result<Key, Error> {
    let corrupt = |cause: &str| input_error(format!("the key is corrupt: {cause}"));
    let blocks = pem::blocks(text).ok_or_else(|| corrupt("its PEM text has no END line to match"))?;
    let bytes_of =
        |block: &pem::Block| block.decode().ok_or_else(|| corrupt("its PEM text is not valid Base64"));

    let mut best: Option<Key> = None;
    for block in &blocks {
        if block.has_legacy_encryption() {
            return Err(input_error(
                "the key is encrypted in OpenSSL's old format, which no hash-based key has",
            ));
        }
        if matches!(block.label, "PRIVATE KEY" | "ENCRYPTED PRIVATE KEY" | "PUBLIC KEY") {
            let key = der::decode(&bytes_of(block)?, unlock)
                .ok_or_else(|| corrupt("it is neither PKCS#8 nor SubjectPublicKeyInfo"))??;
            best = match best {
                Some(earlier) if earlier.public() != key.public() => {
                    return Err(input_error("the file holds several different keys"));
                }
                None | Some(Key::Public(_)) => Some(key),
                private => private,
            };
        }
    }
    if let Some(key) = best {
        return Ok(key);
    }
    // A chain starts with the signer's own.
    if let Some(first) = blocks.iter().find(|block| block.label.ends_with("CERTIFICATE")) {
        return der::certified_key(&bytes_of(first)?)
            .ok_or_else(|| corrupt("its certificate is not X.509"))?;
    }
    Err(match blocks.first() {
        None => corrupt("its PEM text has no complete BEGIN line"),
        Some(block) => input_error(format!("this is {:?}, not a key of a hash-based scheme", block.label)),
    })
}

fn from_raw(bytes: &[u8], text: &str, scheme: Option<SchemeName>) -> Result<Key, Error> {
    let cause = match scheme {
        _ if bytes.is_empty() => "the key file is empty".into(),
        _ if is_text(text.as_bytes()) => {
            "this is text without a PEM BEGIN line; a key is PEM, DER or raw bytes, not hex or bare Base64"
                .into()
        }
        None => format!(
            "these {} bytes are neither PEM nor complete DER; if they are a raw key, name its scheme{}",
            bytes.len(),
            match raw_key_family(bytes).map(StatefulFamily::of) {
                Some(StatefulFamily::Xmss) => ", perhaps xmss or xmssmt".into(),
                Some(family) => format!(", perhaps {family}"),
                None => String::new(),
            }
        ),
        Some(named @ (SchemeName::Stateful(_) | SchemeName::Family(_))) => {
            return PublicKey::from_bytes(named, bytes).map(Key::Public);
        }
        Some(SchemeName::Stateless(scheme)) if bytes.len() == scheme.public_key_len() => {
            return VerifyingKey::from_bytes(scheme, bytes).map(|key| Key::Public(PublicKey::Stateless(key)));
        }
        Some(SchemeName::Stateless(scheme)) => format!(
            "these {} bytes are neither PEM nor complete DER, and a raw {scheme} key is {} (private) or {} (public)",
            bytes.len(),
            scheme.private_key_len(),
            scheme.public_key_len()
        ),
    };
    Err(input_error(cause))
}
