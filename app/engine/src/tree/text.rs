//! The leaves in a file.

use std::io::{BufRead, BufReader, Read};

use hashgrove_core::merkle::TreeKind;
use hashgrove_io::files::decoded;

use super::cells::{NO_HEADER, quoted, unquoted, without_0x};
use super::elements::ElementParser;
use super::read_error::ReadError;
use super::sniff::Sniffed;
use crate::LeafFormat;

/// The longest line, and the longest binary leaf.
const MAX_LEAF_BYTES: usize = 64 << 20;
const BUFFER_BYTES: usize = 256 << 10;

pub type Take<'a> = &'a mut dyn FnMut(&[u8]) -> Result<(), ReadError>;

/// Hands each leaf of `file` to `take`.
pub fn read(
    file: Sniffed<impl Read>,
    format: LeafFormat,
    kind: &TreeKind,
    take: Take,
) -> Result<(), ReadError> {
    let Sniffed { bytes, encoding } = file;
    match format {
        LeafFormat::Binary(length) => read_binary(bytes, length, take),
        LeafFormat::Lines => {
            read_lines(decoded(bytes), encoding.is_some_and(|own| own != encoding_rs::UTF_8), take)
        }
        LeafFormat::Hex => read_rows(decoded(bytes), parse_hex, take),
        LeafFormat::Elements => {
            let field = kind.suite.field().expect("only a field tree takes elements");
            let mut parser = ElementParser::new(field);
            read_rows(decoded(bytes), |row, leaf| parser.parse(row, leaf), take)
        }
    }
}

fn read_lines(text: impl Read, was_utf_16: bool, take: Take) -> Result<(), ReadError> {
    let (mut count, mut has_bare_cr) = (0u64, false);
    for_each_line(text, |line, _| {
        let leaf = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line);
        if line.ends_with(b"\r\r\n") {
            return Err(ReadError::Refused(
                "it ends with CR CR LF, as when line ends are converted twice".into(),
            ));
        }
        // The decoder gives U+FFFD for whatever it cannot read, so different files would have one root.
        if was_utf_16 && memchr::memmem::find(leaf, "\u{fffd}".as_bytes()).is_some() {
            return Err(ReadError::Refused("it is not valid UTF-16; save the file as UTF-8".into()));
        }
        count += 1;
        has_bare_cr = count == 1 && leaf.contains(&b'\r');
        take(leaf)
    })?;
    // Among lines that end with LF, a CR is part of its line, as in a log of a progress bar.
    if has_bare_cr {
        return Err(ReadError::Refused(
            "its lines end with CR alone, or it is one leaf; end each line with LF".into(),
        ));
    }
    Ok(())
}

/// The rows of a table with one leaf in each, which `parse` turns into bytes.
fn read_rows(
    text: impl Read,
    mut parse: impl FnMut(&str, &mut Vec<u8>) -> Result<(), String>,
    take: Take,
) -> Result<(), ReadError> {
    let (mut leaf, mut empty_row) = (Vec::new(), None);
    for_each_line(text, |line, number| {
        let line = str::from_utf8(line)
            .map_err(|_| ReadError::Refused("it is not text; is the format binary?".into()))?;
        // Some spreadsheets end a row with CR alone, and all of them fill rows and tables up with empty cells.
        for (index, row) in line.trim_end_matches(['\r', '\n']).split('\r').enumerate() {
            *number += u64::from(index > 0);
            let cells = row.trim_end_matches(|c: char| c.is_whitespace() || matches!(c, ',' | ';'));
            // As hex, `""` alone could be a leaf of no bytes, so it is never taken for a table's filling.
            if cells.trim_start() == "\"\"" {
                return Err(ReadError::Refused(format!("{EMPTY_ROW}; in hex, an empty leaf is 0x")));
            }
            if cells.chars().all(|c| c.is_whitespace() || matches!(c, ',' | ';' | '"')) {
                let has_cells = row.contains([',', ';', '\t', '"']);
                empty_row = empty_row.or(has_cells.then_some(*number));
                continue;
            }
            if let Some(empty_row) = empty_row {
                *number = empty_row;
                return Err(ReadError::Refused(EMPTY_ROW.into()));
            }
            leaf.clear();
            parse(cells, &mut leaf).map_err(ReadError::Refused).and_then(|()| take(&leaf))?;
        }
        Ok(())
    })
}

const EMPTY_ROW: &str =
    "its cells are empty, and skipping the row would move every later leaf; fill it in or delete it";

/// `take` gets each line with its ending, and its number, which it may move on.
fn for_each_line(
    file: impl Read,
    mut take: impl FnMut(&[u8], &mut u64) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let (mut reader, mut line, mut number) = (BufReader::with_capacity(BUFFER_BYTES, file), Vec::new(), 0);
    loop {
        line.clear();
        number += 1;
        let taken = match reader.by_ref().take(MAX_LEAF_BYTES as u64 + 1).read_until(b'\n', &mut line)? {
            0 => return Ok(()),
            1..=MAX_LEAF_BYTES => take(&line, &mut number),
            _ => Err(ReadError::Refused("it is over 64 MiB".into())),
        };
        taken.map_err(|error| error.at(format_args!("line {number}")))?;
    }
}

fn read_binary(file: impl Read, length: usize, take: Take) -> Result<(), ReadError> {
    if !(1..=MAX_LEAF_BYTES).contains(&length) {
        return Err(ReadError::Refused(format!("a binary leaf has 1 byte to 64 MiB, not {length}")));
    }
    let (mut file, mut leaves, mut count) = (file, Vec::new(), 0u64);
    loop {
        leaves.clear();
        if file.by_ref().take(BUFFER_BYTES.next_multiple_of(length) as u64).read_to_end(&mut leaves)? == 0 {
            return Ok(());
        }
        for leaf in leaves.chunks(length) {
            let cut =
                || Err(ReadError::Refused(format!("it is cut short, at {} of {length} bytes", leaf.len())));
            let taken = if leaf.len() == length { take(leaf) } else { cut() };
            taken
                .map_err(|error| error.at(format_args!("leaf {count}, at byte {}", count * length as u64)))?;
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
