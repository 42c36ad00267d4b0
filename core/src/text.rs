//! Text that the command line and the dashboard both show.

use std::fmt::Display;

/// Escapes control characters, so that a file's name cannot forge a line of results or steer the terminal.
pub fn one_line(text: impl Display) -> String {
    let escaped = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    let text = text.to_string();
    if text.contains(char::is_control) { text.chars().map(escaped).collect() } else { text }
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
