//! The leaf on each line of a text.

use hashgrove_core::merkle::Spec;

use super::base64::Base64Parser;
use super::block::{Block, Rules};
use super::cells::{NO_HEADER, quoted, unquoted, without_0x};
use super::elements::ElementParser;
use super::read_error::ReadError;
use crate::LeafFormat;

/// The longest line, and the longest binary leaf.
pub const MAX_LEAF_BYTES: usize = 64 << 20;

const EMPTY_ROW: &str =
    "its cells are empty, and skipping the row would move every later leaf; fill it in or delete it";

/// Parses lines in their order, and remembers what they mean for later ones.
#[derive(Clone, Copy)]
pub struct Parser {
    syntax: Syntax,
    rules: Rules,
    /// The number of the line that it is at.
    line: u64,
    leaves: u64,
    /// The first row that has only empty cells, after which there must be no leaf.
    empty_row: Option<u64>,
    /// Whether the first leaf has a CR in it.
    starts_with_cr: bool,
}

#[derive(Clone, Copy)]
enum Syntax {
    Lines { was_utf_16: bool },
    Hex,
    Base64(Base64Parser),
    Elements(ElementParser),
}

impl Parser {
    /// A parser of a `format` that is text, and that the tree takes.
    pub fn new(spec: Spec, format: LeafFormat, was_utf_16: bool) -> Self {
        let syntax = match (format, spec.kind.suite.field()) {
            (LeafFormat::Lines, _) => Syntax::Lines { was_utf_16 },
            (LeafFormat::Elements, Some(field)) => Syntax::Elements(ElementParser::new(field)),
            (LeafFormat::Base64, _) => Syntax::Base64(Base64Parser::default()),
            _ => Syntax::Hex,
        };
        Self { syntax, rules: Rules::new(spec), line: 0, leaves: 0, empty_row: None, starts_with_cr: false }
    }

    /// A parser for lines further on, which counts from their start.
    pub fn for_later_lines(&self) -> Self {
        Self { line: 0, leaves: 0, empty_row: None, starts_with_cr: false, ..*self }
    }

    /// Goes on from the end of the lines that `next` has parsed, unless it would itself have refused one of them.
    pub fn join(&mut self, next: &Self) -> bool {
        let lengths_differ = self.rules.length.is_some_and(|own| next.rules.length != Some(own));
        if next.leaves > 0 && (lengths_differ || self.empty_row.is_some()) {
            return false;
        }
        match (&mut self.syntax, next.syntax) {
            (Syntax::Elements(own), Syntax::Elements(next)) => own.is_zero_padded |= next.is_zero_padded,
            (Syntax::Base64(own), Syntax::Base64(next)) => own.join(next),
            _ => {}
        }
        self.rules.length = self.rules.length.or(next.rules.length);
        self.empty_row = self.empty_row.or(next.empty_row.map(|row| self.line + row));
        self.starts_with_cr |= self.leaves == 0 && next.starts_with_cr;
        (self.line, self.leaves) = (self.line + next.line, self.leaves + next.leaves);
        true
    }

    /// Adds the leaves in `text`, which is whole lines, to `block`.
    pub fn parse(&mut self, mut text: &[u8], block: &mut Block) -> Result<(), ReadError> {
        while !text.is_empty() {
            let line;
            (line, text) = text.split_at(memchr::memchr(b'\n', text).map_or(text.len(), |end| end + 1));
            self.line += 1;
            self.parse_line(line, block)
                .map_err(|cause| ReadError::Refused(format!("line {}: {cause}", self.line)))?;
        }
        Ok(())
    }

    /// Fails for what only shows once every line has been parsed.
    pub fn finish(self) -> Result<(), ReadError> {
        // Among lines that end with LF, a CR is part of its line, as in a log of a progress bar.
        if self.leaves == 1 && self.starts_with_cr {
            return Err(ReadError::Refused(
                "its lines end with CR alone, or it is one leaf; end each line with LF".into(),
            ));
        }
        match self.syntax {
            Syntax::Base64(parser) => parser.check_is_not_wrapped().map_err(ReadError::Refused),
            _ => Ok(()),
        }
    }

    fn parse_line(&mut self, line: &[u8], block: &mut Block) -> Result<(), String> {
        if line.len() > MAX_LEAF_BYTES {
            return Err("it is over 64 MiB".into());
        }
        let bare = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line);
        let is_plain = match &self.syntax {
            &Syntax::Lines { was_utf_16 } => {
                check_line(line, was_utf_16)?;
                self.starts_with_cr |= self.leaves == 0 && bare.contains(&b'\r');
                block.bytes.extend_from_slice(bare);
                true
            }
            Syntax::Hex => {
                !bare.is_empty() && decode_hex(bare.strip_prefix(b"0x").unwrap_or(bare), &mut block.bytes)
            }
            Syntax::Base64(_) => false,
            Syntax::Elements(parser) => parser.parse_plain(bare, &mut block.bytes),
        };
        if is_plain {
            self.check_no_empty_row()?;
            return self.end_leaf(block);
        }
        block.abandon_leaf();
        self.parse_rows(str::from_utf8(line).map_err(|_| "it is not text; is the format binary?")?, block)
    }

    /// Parses a `line` of a table, however a spreadsheet or a person has written it.
    fn parse_rows(&mut self, line: &str, block: &mut Block) -> Result<(), String> {
        // Some spreadsheets end a row with CR alone, and all of them fill rows and tables up with empty cells.
        for (index, row) in line.trim_end_matches(['\r', '\n']).split('\r').enumerate() {
            self.line += u64::from(index > 0);
            let cells = row.trim_end_matches(|c: char| c.is_whitespace() || matches!(c, ',' | ';'));
            // As hex, `""` alone could be a leaf of no bytes, so it is never taken for a table's filling.
            if cells.trim_start() == "\"\"" {
                return Err(format!("{EMPTY_ROW}; in hex, an empty leaf is 0x"));
            }
            if cells.chars().all(|c| c.is_whitespace() || matches!(c, ',' | ';' | '"')) {
                // In Base64 a blank line is also how a leaf of no bytes is written.
                let may_be_leaf = matches!(self.syntax, Syntax::Base64(_)) && self.rules.takes_any_length();
                let has_cells = may_be_leaf || row.contains([',', ';', '\t', '"']);
                self.empty_row = self.empty_row.or(has_cells.then_some(self.line));
                continue;
            }
            self.check_no_empty_row()?;
            match &mut self.syntax {
                Syntax::Elements(parser) => parser.parse(cells, &mut block.bytes),
                Syntax::Base64(parser) => parser.parse(cells, &mut block.bytes),
                _ => parse_hex(cells, &mut block.bytes),
            }?;
            self.end_leaf(block)?;
        }
        Ok(())
    }

    fn check_no_empty_row(&mut self) -> Result<(), String> {
        self.line = self.empty_row.unwrap_or(self.line);
        self.empty_row.map_or(Ok(()), |_| Err(EMPTY_ROW.into()))
    }

    fn end_leaf(&mut self, block: &mut Block) -> Result<(), String> {
        self.leaves += 1;
        block.end_leaf(&mut self.rules)
    }
}

/// Fails if `line`, with its ending, cannot stand for its own bytes.
fn check_line(line: &[u8], was_utf_16: bool) -> Result<(), String> {
    if line.ends_with(b"\r\r\n") {
        return Err("it ends with CR CR LF, as when line ends are converted twice".into());
    }
    // The decoder gives U+FFFD for whatever it cannot read, so different files would have one root.
    if was_utf_16 && memchr::memmem::find(line, "\u{fffd}".as_bytes()).is_some() {
        return Err("it is not valid UTF-16; save the file as UTF-8".into());
    }
    Ok(())
}

/// Appends to `leaves`, and says whether `digits` were all hex.
fn decode_hex(digits: &[u8], leaves: &mut Vec<u8>) -> bool {
    let start = leaves.len();
    leaves.resize(start + digits.len() / 2, 0);
    hex::decode_to_slice(digits, &mut leaves[start..]).is_ok()
}

fn parse_hex(row: &str, leaves: &mut Vec<u8>) -> Result<(), String> {
    let cell = unquoted(row);
    let digits = without_0x(cell).unwrap_or(cell);
    if decode_hex(digits.as_bytes(), leaves) {
        return Ok(());
    }
    Err(match digits.chars().find(|c| !c.is_ascii_hexdigit()) {
        Some(other) => format!("{} is not hex: it has {other:?}; {NO_HEADER}", quoted(cell)),
        None => format!("{} has an odd number of hex digits", quoted(cell)),
    })
}
