//! Text that the command line and the dashboard both show.

use std::fmt::Display;
use std::path::Path;

/// Escapes control characters, so that a file's name cannot forge a line of results or steer the terminal.
pub fn one_line(text: impl Display) -> String {
    let escaped = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    let text = text.to_string();
    if text.contains(char::is_control) { text.chars().map(escaped).collect() } else { text }
}

/// A path as text. A byte that is not UTF-8 becomes `\xNN`, so that two such names stay distinct.
pub fn shown(path: &Path) -> String {
    if super::is_private_pem(path.as_os_str()) {
        return "(the text of a private key, not shown)".into();
    }
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

/// `1 file`, `10,000 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// `10,000`.
pub fn grouped(count: usize) -> String {
    let digits = count.to_string();
    Vec::from_iter(digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy)).join(",")
}

/// Said wherever one of those trees is used.
pub const INSECURE_TREES: &str = "the t3 trees are insecure: their 64-bit digests are only for teaching";
