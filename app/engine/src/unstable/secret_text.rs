//! Secrets as text. No table is looked up by their characters, no copy is left in freed memory, and no message quotes them.

use std::ffi::OsStr;
use std::io;
use std::path::Path;

use memchr::memmem;
use zeroize::Zeroizing;

use crate::Error;

/// The bytes of a secret in hex, in either case, with or without `0x`.
pub fn decode_secret_hex(text: &str) -> Result<Zeroizing<Vec<u8>>, Error> {
    let text = text.trim().as_bytes();
    let digits = text.strip_prefix(b"0x").or(text.strip_prefix(b"0X")).unwrap_or(text);
    let mut bytes = Zeroizing::new(vec![0; digits.len() / 2]);
    if base16ct::mixed::decode(digits, &mut bytes).is_ok() {
        return Ok(bytes);
    }
    Err(match digits.iter().position(|digit| !digit.is_ascii_hexdigit()) {
        Some(at) => Error::input(format!("not hex: see digit {}", at + 1)),
        None => Error::input("not hex: it has an odd number of characters"),
    })
}

/// A secret in lower-case hex.
pub fn secret_hex(bytes: &[u8]) -> Zeroizing<String> {
    let mut digits = vec![0; 2 * bytes.len()];
    base16ct::lower::encode(bytes, &mut digits).expect("there are two digits for each byte");
    Zeroizing::new(String::from_utf8(digits).expect("hex is ASCII"))
}

/// Whether `text` has a private key in PEM, or is the first word of one.
pub fn is_private_pem(text: &OsStr) -> bool {
    let text = text.as_encoded_bytes();
    text == b"-----BEGIN" || memmem::find(text, b"PRIVATE KEY-----").is_some()
}

/// What a file that the user names should hold.
#[derive(Clone, Copy)]
pub enum Secret {
    /// A key.
    Key,
    /// A seed, or a co-path.
    Seed,
    /// A password or a token, which may look like anything.
    Credential,
}

impl Secret {
    /// Whether `path`, where no file is, looks like the secret itself.
    pub fn may_be(self, path: &Path) -> bool {
        let text = path.as_os_str().as_encoded_bytes();
        let symbols =
            || text.strip_prefix(b"0x").unwrap_or(text).iter().filter(|byte| !byte.is_ascii_whitespace());
        let min_bytes = match self {
            // A key's file may well be named by its fingerprint, which is shorter.
            Self::Key => 40,
            Self::Seed => 16,
            Self::Credential => return true,
        };
        let is_hex = symbols().all(u8::is_ascii_hexdigit);
        let is_base64 = symbols().all(|byte| byte.is_ascii_alphanumeric() || b"+/=-_".contains(byte))
            && [u8::is_ascii_uppercase, u8::is_ascii_lowercase, u8::is_ascii_digit]
                .iter()
                .all(|kind| symbols().any(kind))
            && !path.parent().is_some_and(|folder| folder.components().count() > 1 && folder.is_dir());
        let is_raw = text.len() >= min_bytes && symbols().any(u8::is_ascii_control);
        let length = symbols().count();
        is_private_pem(path.as_os_str())
            || is_raw
            || if is_hex { length >= 2 * min_bytes } else { is_base64 && 3 * length >= 4 * min_bytes }
    }

    /// The error for a file at `path` that cannot be opened. It leaves out a path that may be the secret.
    pub fn unreadable(self, path: &Path, cause: io::Error) -> Error {
        if path.symlink_metadata().is_ok() || !self.may_be(path) {
            return Error::reading(path, cause);
        }
        let noun = match self {
            Self::Key => "key",
            Self::Seed => "seed",
            Self::Credential => "credential",
        };
        Error::input(format!(
            "cannot read the {noun}'s file: {cause}; its name is not shown, since it may be the {noun} itself, and a path is needed"
        ))
    }
}
