//! Files that should hold a secret, and whose names may be the secret itself by mistake.

use std::io;
use std::path::Path;

use crate::{Error, input_error, is_private_pem, read_error};

/// What a file that the user names should hold.
#[derive(Clone, Copy)]
pub enum Secret {
    /// A key.
    Key,
    /// A seed, or a co-path.
    Seed,
    /// A password, a passphrase or a token, which may look like anything.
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
            return read_error(path, cause);
        }
        let noun = match self {
            Self::Key => "key",
            Self::Seed => "seed",
            Self::Credential => "credential",
        };
        input_error(format!(
            "cannot read the {noun}'s file: {cause}; its name is not shown, since it may be the {noun} itself, and a path is needed"
        ))
    }
}
