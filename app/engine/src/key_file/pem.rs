//! The blocks of a PEM file, as people save them: indented, with any line ends and lengths, among other text.
//!
//! The PEM crates are either strict about all that, or decode by table and leave copies behind.

use base64ct::{Base64, Encoding};
use zeroize::Zeroizing;

const BEGIN: &str = "-----BEGIN ";
const DASHES: &str = "-----";

pub struct Block<'a> {
    pub label: &'a str,
    /// Between its first line and its last, with any headers.
    body: &'a str,
}

/// Every block of `text`. `None` if one lacks its END line.
pub fn blocks(text: &str) -> Option<Vec<Block<'_>>> {
    text.split(BEGIN).skip(1).map(block).collect()
}

fn block(after_begin: &str) -> Option<Block<'_>> {
    let (label, rest) = after_begin.split_once(DASHES).filter(|(label, _)| !label.contains('\n'))?;
    let (body, _) = rest.split_once(&format!("{DASHES}END {label}{DASHES}"))?;
    Some(Block { label, body })
}

impl Block<'_> {
    /// Whether the block has the header of the encryption that OpenSSL used before PKCS#8.
    pub fn has_legacy_encryption(&self) -> bool {
        self.body.trim_start().starts_with("Proc-Type:")
    }

    /// The block's bytes, or `None` if its text is not Base64.
    pub fn decode(&self) -> Option<Zeroizing<Vec<u8>>> {
        let mut bytes = Zeroizing::new(Vec::with_capacity(self.body.len()));
        bytes.extend(self.body.bytes().filter(|byte| !byte.is_ascii_whitespace()));
        let mut decoded = Zeroizing::new(vec![0; bytes.len()]);
        let length = Base64::decode(&*bytes, &mut decoded).ok()?.len();
        decoded.truncate(length);
        Some(decoded)
    }
}
