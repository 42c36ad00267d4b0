//! Reading key files: PEM, DER or raw bytes. What is not a usable key is named for what it is.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use hashgrove_io::key_format::{DerKey, MAX_KEY_FILE_BYTES, is_stateful_key, raw_key_family};
use hashgrove_io::{About, Secret, files, input_error, read_error, shown};
use pkcs8::AlgorithmIdentifierRef;
use zeroize::Zeroizing;

use super::any::{Key, PublicKey, SchemeName};
use super::pem;
use crate::stateful::{KeySummary, MIN_KEY_FILE_BYTES};
use crate::{Error, SignatureScheme, SigningKey, StatefulFamily, VerifyingKey};

const ENCRYPTED: &str = "the key is encrypted; decrypt it first, as with `openssl pkey -in KEY -out PLAIN`";
const FOREIGN_STATE: &str = "this is another program's stateful private key, which only that program can keep from using an index twice";

impl Key {
    /// Reads the file at `path`. Raw bytes need `scheme`; any other key must agree with it, if it is given.
    pub fn read(path: &Path, scheme: Option<SchemeName>) -> Result<Self, Error> {
        let file = File::open(path).map_err(|cause| Secret::Key.unreadable(path, cause))?;
        // A stateful key may be locked by a signer. Windows then refuses to read it, and Unix may show half a state.
        if file.metadata().is_ok_and(|about| about.is_file() && about.len() >= MIN_KEY_FILE_BYTES) {
            _ = file.lock_shared();
        }
        Self::read_from(file, path, scheme)
    }

    /// As [`read`](Self::read), from standard input.
    pub fn read_stdin(scheme: Option<SchemeName>) -> Result<Self, Error> {
        let name = Path::new("standard input");
        Self::read_from(files::stdin().map_err(|cause| read_error(name, cause))?, name, scheme)
    }

    /// A warning, if this is a private key and other users can read its file at `path`.
    pub fn exposure(&self, path: &Path) -> Option<String> {
        let is_exposed = !matches!(self, Self::Public(_)) && files::is_readable_by_others(path);
        is_exposed.then(|| {
            format!("other users can read the private key {}; make it private with `chmod 600`", shown(path))
        })
    }

    /// As [`read`](Self::read), from something that is open already and that errors call `name`.
    pub fn read_from(reader: impl Read, name: &Path, scheme: Option<SchemeName>) -> Result<Self, Error> {
        // With room for any real key, so that growing leaves no copy behind.
        let mut contents = Zeroizing::new(Vec::with_capacity(256 << 10));
        reader
            .take(MAX_KEY_FILE_BYTES as u64 + 1)
            .read_to_end(&mut contents)
            .map_err(|cause| read_error(name, cause))?;
        Self::decode(&contents, scheme).map_err(|error| error.about(name.display()))
    }

    pub(crate) fn decode(contents: &[u8], scheme: Option<SchemeName>) -> Result<Self, Error> {
        if contents.len() > MAX_KEY_FILE_BYTES {
            return Err(input_error("it is over 1 MiB, too large for a key file"));
        }
        let key = if is_stateful_key(contents) {
            Self::Stateful(KeySummary::decode(contents)?)
        } else {
            from_standard_form(contents, scheme)?
        };
        scheme.map_or(Ok(()), |named| key.check_is_of(named)).map(|()| key)
    }
}

fn from_standard_form(contents: &[u8], scheme: Option<SchemeName>) -> Result<Key, Error> {
    // Searching or decoding raw bytes as text would branch on them, so a raw private key is known by its length.
    if let Some(SchemeName::Stateless(scheme)) = scheme
        && contents.len() == scheme.private_key_len()
        && !is_text(contents)
    {
        return SigningKey::from_bytes(scheme, contents).map(Key::Private);
    }
    if let Some(key) = from_der(contents) {
        return key;
    }
    let text = as_text(contents);
    if text.contains("-----BEGIN") { from_pem(&text) } else { from_raw(contents, &text, scheme) }
}

/// Random bytes are never all printable. It looks at every byte, whatever it finds.
fn is_text(bytes: &[u8]) -> bool {
    bytes.iter().fold(true, |all, byte| all & (byte.is_ascii_graphic() | byte.is_ascii_whitespace()))
}

fn as_text(contents: &[u8]) -> Zeroizing<String> {
    Zeroizing::new(encoding_rs::UTF_8.decode(contents).0.into_owned())
}

fn from_pem(text: &str) -> Result<Key, Error> {
    let corrupt = |cause: &dyn std::fmt::Display| input_error(format!("the key is corrupt: {cause}"));
    let blocks = pem::blocks(text).ok_or_else(|| corrupt(&"its PEM text has no END line to match"))?;
    let other = blocks.first().map(|block| block.label);

    let mut best: Option<Key> = None;
    for block in blocks {
        if block.is_encrypted() {
            return Err(input_error(ENCRYPTED));
        }
        if matches!(block.label, "PRIVATE KEY" | "PUBLIC KEY") {
            let der = block.decode().ok_or_else(|| corrupt(&"its PEM text is not valid Base64"))?;
            let key =
                from_der(&der).ok_or_else(|| corrupt(&"it is neither PKCS#8 nor SubjectPublicKeyInfo"))??;
            best = match best {
                Some(earlier) if earlier.public() != key.public() => {
                    return Err(input_error("the file holds several different keys"));
                }
                None | Some(Key::Public(_)) => Some(key),
                private => private,
            };
        }
    }
    best.ok_or_else(|| match other {
        None => corrupt(&"its PEM text has no complete BEGIN line"),
        Some("CERTIFICATE") => {
            input_error("this is a certificate; take its key out with `openssl x509 -pubkey -noout`")
        }
        Some(label) => input_error(format!("this is {label:?}, not a key of a hash-based scheme")),
    })
}

/// `None` if `der` has the structure of no kind of key.
fn from_der(der: &[u8]) -> Option<Result<Key, Error>> {
    Some(match DerKey::parse(der)? {
        DerKey::Private(info) => scheme_of(&info.algorithm).and_then(|scheme| match scheme {
            SchemeName::Stateless(scheme) => {
                SigningKey::from_bytes(scheme, info.private_key.as_bytes()).map(Key::Private)
            }
            _ => Err(input_error(FOREIGN_STATE)),
        }),
        DerKey::Public(info) => scheme_of(&info.algorithm)
            .and_then(|scheme| PublicKey::from_bytes(scheme, info.subject_public_key.raw_bytes()))
            .map(Key::Public),
        DerKey::Encrypted => Err(input_error(ENCRYPTED)),
    })
}

fn scheme_of(given: &AlgorithmIdentifierRef) -> Result<SchemeName, Error> {
    let oid = given.oid.to_string();
    let stateless = SignatureScheme::all().map(|scheme| (scheme.0.oid, SchemeName::Stateless(scheme)));
    let stateful = StatefulFamily::all().map(|family| (family.in_core().oid(), SchemeName::Family(family)));
    let found = stateless.chain(stateful).find(|(own, _)| *own == Some(&oid));
    found.map(|(_, name)| name).ok_or_else(|| {
        input_error(format!("the key's algorithm, {}, is not pure SLH-DSA, HSS, XMSS or XMSS^MT", given.oid))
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
