//! The leaves in a file.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::spec::not_below_p;
use crate::LeafFormat;

/// The longest line, and the longest binary leaf.
const MAX_LEAF_BYTES: usize = 64 << 20;
const BUFFER_BYTES: usize = 256 << 10;

/// Why reading ended early.
pub enum Halt {
    Unreadable(io::Error),
    /// This leaf is wrong, and here is why.
    Refused(String),
    /// Something else is.
    Other(crate::Error),
}

impl From<io::Error> for Halt {
    fn from(cause: io::Error) -> Self {
        Self::Unreadable(cause)
    }
}

impl Halt {
    /// A refusal gets its place.
    pub fn at(self, place: std::fmt::Arguments) -> Self {
        if let Self::Refused(cause) = self { Self::Refused(format!("{place}: {cause}")) } else { self }
    }
}

type Take<'a> = &'a mut dyn FnMut(&[u8]) -> Result<(), Halt>;

/// Hands each leaf of `file` to `take`.
pub fn read(file: impl Read, format: LeafFormat, take: Take) -> Result<(), Halt> {
    let parse = match format {
        LeafFormat::Binary(length) => return read_binary(file, length, take),
        LeafFormat::Lines => {
            let without_end = |line: &[u8]| {
                line.strip_suffix(b"\n")
                    .map_or(line.len(), |own| own.strip_suffix(b"\r").unwrap_or(own).len())
            };
            return for_each_line(file, |line, _| take(&line[..without_end(line)]));
        }
        LeafFormat::Hex => parse_hex,
        LeafFormat::Elements => parse_elements,
    };
    let (text, mut leaf) =
        (DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file), Vec::new());
    for_each_line(text, |line, number| {
        let line = str::from_utf8(line)
            .map_err(|_| Halt::Refused("it is not text; is the format binary?".into()))?;
        // Some spreadsheets end a row with CR alone, and all of them fill rows up with empty cells.
        for (index, row) in line.trim_end_matches(['\r', '\n']).split('\r').enumerate() {
            *number += u64::from(index > 0);
            let row = row.trim_end_matches(|c: char| c.is_whitespace() || matches!(c, ',' | ';'));
            if !row.is_empty() {
                leaf.clear();
                parse(row, &mut leaf).map_err(Halt::Refused).and_then(|()| take(&leaf))?;
            }
        }
        Ok(())
    })
}

/// `take` gets each line with its ending, and its number, which it may move on.
fn for_each_line(
    file: impl Read,
    mut take: impl FnMut(&[u8], &mut u64) -> Result<(), Halt>,
) -> Result<(), Halt> {
    let (mut reader, mut line, mut number) = (BufReader::with_capacity(BUFFER_BYTES, file), Vec::new(), 0);
    loop {
        line.clear();
        number += 1;
        let taken = match reader.by_ref().take(MAX_LEAF_BYTES as u64 + 1).read_until(b'\n', &mut line)? {
            0 => return Ok(()),
            1..=MAX_LEAF_BYTES => take(&line, &mut number),
            _ => Err(Halt::Refused("it is over 64 MiB".into())),
        };
        taken.map_err(|halt| halt.at(format_args!("line {number}")))?;
    }
}

fn read_binary(file: impl Read, length: usize, take: Take) -> Result<(), Halt> {
    if !(1..=MAX_LEAF_BYTES).contains(&length) {
        return Err(Halt::Refused(format!("a binary leaf has 1 byte to 64 MiB, not {length}")));
    }
    let (mut file, mut leaves, mut count) = (file, Vec::new(), 0u64);
    loop {
        leaves.clear();
        if file.by_ref().take(BUFFER_BYTES.next_multiple_of(length) as u64).read_to_end(&mut leaves)? == 0 {
            return Ok(());
        }
        for leaf in leaves.chunks(length) {
            let cut = || Err(Halt::Refused(format!("it is cut short, at {} of {length} bytes", leaf.len())));
            let taken = if leaf.len() == length { take(leaf) } else { cut() };
            taken.map_err(|halt| halt.at(format_args!("leaf {count}, at byte {}", count * length as u64)))?;
            count += 1;
        }
    }
}

fn parse_hex(row: &str, leaf: &mut Vec<u8>) -> Result<(), String> {
    let cell = unquoted(row);
    let digits = without_0x(cell).unwrap_or(cell);
    leaf.resize(digits.len() / 2, 0);
    hex::decode_to_slice(digits, leaf).map_err(|_| match digits.chars().find(|c| !c.is_ascii_hexdigit()) {
        Some(other) => format!("{} is not hex: it has {other:?}; {NO_HEADER}", quoted(cell)),
        None => format!("{} has an odd number of hex digits", quoted(cell)),
    })
}

const NO_HEADER: &str = "a leaf file has no header row or other columns";

fn parse_elements(row: &str, leaf: &mut Vec<u8>) -> Result<(), String> {
    for cell in row.split([',', ';', '\t']).map(unquoted) {
        if cell.is_empty() && (!leaf.is_empty() || row.trim_start().starts_with([',', ';'])) {
            return Err(format!("element {} is empty", leaf.len() / 8 + 1));
        }
        for word in cell.split_whitespace() {
            let element =
                without_0x(word).map_or_else(|| word.parse(), |digits| u64::from_str_radix(digits, 16));
            leaf.extend(element.map_err(|cause| match cause.kind() {
                std::num::IntErrorKind::PosOverflow => not_below_p(leaf.len() / 8),
                _ if word.contains(['e', 'E']) && word.parse::<f64>().is_ok() => {
                    format!("{} has been rounded; a spreadsheet keeps all the digits only in a column of text", quoted(word))
                }
                _ => format!("{} is not a whole number, decimal or 0x; {NO_HEADER}", quoted(word)),
            })?.to_le_bytes());
        }
    }
    Ok(())
}

fn unquoted(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(cell, str::trim)
}

fn without_0x(word: &str) -> Option<&str> {
    word.strip_prefix("0x").or_else(|| word.strip_prefix("0X"))
}

/// Enough of `text` to know it by.
fn quoted(text: &str) -> String {
    text.char_indices().nth(24).map_or(format!("{text:?}"), |(end, _)| format!("{:?}…", &text[..end]))
}
