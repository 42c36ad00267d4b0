//! Paths and arguments, as messages may show them.

use std::ffi::OsStr;
use std::path::Path;

use memchr::memmem;

/// A path as text. A byte that is not UTF-8 becomes `\xNN`, so that two such names stay distinct.
pub fn shown(path: &Path) -> String {
    if is_private_pem(path.as_os_str()) {
        return "(the text of a private key, not shown)".into();
    }
    let mut text = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}

/// Whether `text` has a private key in PEM, or is the first word of one.
pub fn is_private_pem(text: &OsStr) -> bool {
    let text = text.as_encoded_bytes();
    text == b"-----BEGIN" || memmem::find(text, b"PRIVATE KEY-----").is_some()
}
