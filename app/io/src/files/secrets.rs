//! Recognising the files that cannot be made again: keys and seeds.

use std::fs::File;
use std::io::{self, Read, Seek};

use encoding_rs::{Encoding, UTF_8};
use hashgrove_core::Wiped;
use hashgrove_core::catalogue::{GGM_TREES, SCHEMES};
use memchr::memmem;
use zeroize::Zeroizing;

use super::read::{decoded, read_start};
use crate::key_format::{MAX_KEY_FILE_BYTES, has_raw_key_length, is_encoded_key};

/// The fields of jobs and results that hold a key or what it is made from.
const SECRET_FIELDS: [&[u8]; 2] = [b"\"private_key\"", b"\"seed\""];
/// The shortest seed, in hex.
const MIN_SECRET_DIGITS: usize = 32;
/// I and SEED of LMS, at n = 24 and 32.
const LMS_SEED_BYTES: [usize; 2] = [40, 48];
const SCAN_BYTES: usize = 1 << 20;
/// Enough for a field's name, its colon and the start of its value, which may straddle two reads.
const OVERLAP_BYTES: usize = 128;

/// How sure it must be that a file is a secret.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Evidence {
    /// The file is in a format that holds a secret.
    Format,
    /// The file is in such a format, or has the length of a raw key or of a seed in hex.
    FormatOrLength,
}

/// What `file` holds, if that must not be replaced.
pub(super) fn secret_in(mut file: &File, evidence: Evidence) -> io::Result<Option<&'static str>> {
    let start = Wiped::from(read_start(file, MAX_KEY_FILE_BYTES)?);
    // Decoding each signature that is replaced would take longer than making the new one.
    let decoded = Encoding::for_bom(&start).map(|_| Zeroizing::new(UTF_8.decode(&start).0.into_owned()));
    let text = decoded.as_ref().map_or(&*start, |text| text.as_bytes());
    let goes_by_length = evidence == Evidence::FormatOrLength;
    if is_encoded_key(&start, text) || goes_by_length && has_raw_key_length(&start) {
        return Ok(Some("a key"));
    }
    if goes_by_length && str::from_utf8(text).is_ok_and(is_seed_in_hex) {
        return Ok(Some("what may be a seed"));
    }
    if text.utf8_chunks().next().is_some_and(|first| first.valid().trim_start().starts_with(['{', '['])) {
        file.rewind()?;
        return Ok(has_secret_field(file)?.then_some("a private key or a seed"));
    }
    Ok(None)
}

/// Whether `text` is what `--seed-file` takes. A co-path is not, being lines of one length, and can be made again.
fn is_seed_in_hex(text: &str) -> bool {
    let lines = Vec::from_iter(text.trim().trim_start_matches("0x").split_whitespace());
    let is_copath = lines.len() > 1 && lines.iter().all(|line| line.len() == lines[0].len());
    let digits: usize = lines.iter().map(|line| line.len()).sum();
    let mut seed_lengths = SCHEMES
        .iter()
        .map(|scheme| scheme.params.seed_bytes())
        .chain(GGM_TREES.iter().map(|kind| kind.suite.seed_bytes))
        .chain(LMS_SEED_BYTES);
    !is_copath
        && seed_lengths.any(|bytes| 2 * bytes == digits)
        && lines.iter().all(|line| line.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// Searches all of a JSON file, since one key may be anywhere among gigabytes of results.
fn has_secret_field(file: &File) -> io::Result<bool> {
    let mut text = decoded(file);
    let mut window = Zeroizing::new(Vec::with_capacity(OVERLAP_BYTES + SCAN_BYTES));
    while text.by_ref().take(SCAN_BYTES as u64).read_to_end(&mut window)? > 0 {
        for name in SECRET_FIELDS {
            if memmem::find_iter(&window, name).any(|at| is_long_hex_value(&window[at + name.len()..])) {
                return Ok(true);
            }
        }
        let scanned = window.len().saturating_sub(OVERLAP_BYTES);
        window.drain(..scanned);
    }
    Ok(false)
}

/// Whether the JSON that follows a field's name gives it a string of hex that is long enough for a secret.
fn is_long_hex_value(after_name: &[u8]) -> bool {
    let value = after_name.trim_ascii_start().strip_prefix(b":").map(<[u8]>::trim_ascii_start);
    let Some(string) = value.and_then(|value| value.strip_prefix(b"\"")) else { return false };
    let digits = string.strip_prefix(b"0x").unwrap_or(string);
    digits.get(..MIN_SECRET_DIGITS).is_some_and(|start| start.iter().all(u8::is_ascii_hexdigit))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn secret(contents: &str) -> Option<&'static str> {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(contents.as_bytes()).and_then(|()| file.rewind()).unwrap();
        secret_in(&file, Evidence::FormatOrLength).unwrap()
    }

    #[test]
    fn a_key_is_found_wherever_two_reads_cut_it() {
        let field = format!("\"private_key\": \"{}\"", "ab".repeat(64));
        for before in (SCAN_BYTES - 60..SCAN_BYTES + 2).step_by(7) {
            assert!(secret(&format!("{{{}{field}}}", " ".repeat(before))).is_some(), "{before}");
        }
    }

    #[test]
    fn what_can_be_made_again_is_no_secret() {
        let seed = "ab".repeat(32);
        assert!(secret(&format!("0x{seed}\r\n")).is_some());
        for contents in [&format!("{seed}\n").repeat(3), r#"{"id":{"seed":"7"},"ok":true}"#, "notes\n", ""] {
            assert_eq!(secret(contents), None, "{contents}");
        }
    }
}
