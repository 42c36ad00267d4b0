//! A row of field elements. Commas and spaces also group digits, so a row that could be read two ways is refused.

use std::num::IntErrorKind;

use hashgrove_core::merkle::MAX_LEAF_ELEMENTS;
use hashgrove_core::primitive::Field;

use super::cells::{NO_HEADER, quoted, unquoted, without_0x};

/// A row is split at the first of these that it has.
const SEPARATORS: [char; 4] = [';', ',', '\t', ' '];
const NO_GROUPING: &str = "separate elements by one kind of separator, and do not group their digits";

#[derive(Clone, Copy)]
pub struct ElementParser {
    field: &'static Field,
    /// Whether a row has started with a leading zero. Then `007` is a number of its own, and not the end of `1,007`.
    pub is_zero_padded: bool,
}

impl ElementParser {
    pub fn new(field: &'static Field) -> Self {
        Self { field, is_zero_padded: false }
    }

    /// As [`parse`](Self::parse) but faster, and says whether `row` was plain: decimal elements without leading zeros,
    /// between one kind of separator and nothing else.
    pub fn parse_plain(&self, mut row: &[u8], leaves: &mut Vec<u8>) -> bool {
        let mut separator = None;
        for _ in 0..MAX_LEAF_ELEMENTS {
            let Ok((number, digits)) = atoi_simd::parse_prefix_pos::<u64, false>(row) else { return false };
            if number >= self.field.modulus || digits > 1 && row[0] == b'0' {
                return false;
            }
            let end = leaves.len() + self.field.element_bytes;
            leaves.extend_from_slice(&number.to_le_bytes());
            leaves.truncate(end);
            match &row[digits..] {
                [] => return true,
                [next, rest @ ..]
                    if *separator.get_or_insert(next) == next && SEPARATORS.contains(&char::from(*next)) =>
                {
                    row = rest
                }
                _ => return false,
            }
        }
        false
    }

    /// Appends the elements of `row` to `leaves`.
    pub fn parse(&mut self, row: &str, leaves: &mut Vec<u8>) -> Result<(), String> {
        let bracketed = unquoted(row).strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let (row, start) = (bracketed.map_or(row.trim_start(), str::trim), leaves.len());
        if row.contains(['[', ']', '{']) {
            return Err(
                "its brackets are not those of one row; if the file is JSON, give --format json".into()
            );
        }
        let separator = SEPARATORS.into_iter().find(|&separator| row.contains(separator)).unwrap_or(' ');
        self.is_zero_padded |= matches!(row.as_bytes(), [b'0', b'0'..=b'9', ..]);
        // In `1,234, 5,678` the commas with a space after them are the separators.
        let has_spaced_commas = separator == ',' && (row.contains(", ") || row.contains(",\t"));

        let mut previous = "";
        for cell in row.split(separator) {
            let may_be_group = matches!(separator, ',' | ' ') && is_digit_group(previous.trim_start(), cell);
            if may_be_group && (has_spaced_commas || cell.starts_with('0') && !self.is_zero_padded) {
                let number = format!("{}{separator}{cell}", previous.trim_start());
                return Err(format!("{number:?} may be one number or two; {NO_GROUPING}"));
            }
            previous = cell;
            match (unquoted(cell), (leaves.len() - start) / self.field.element_bytes) {
                ("", _) if separator == ' ' && cell.is_empty() => {}
                ("", at) => return Err(format!("element {} is empty", at + 1)),
                (_, MAX_LEAF_ELEMENTS) => {
                    return Err(format!("a leaf has 1 to {MAX_LEAF_ELEMENTS} elements, and it has more"));
                }
                (word, at) => leaves.extend(self.field.bytes_of(element(self.field, word, at)?)),
            }
        }
        Ok(())
    }
}

/// Whether `cell` could be the next three digits of a number whose last group was `previous`.
fn is_digit_group(previous: &str, cell: &str) -> bool {
    cell.len() == 3
        && (1..=3).contains(&previous.len())
        && previous.bytes().chain(cell.bytes()).all(|byte| byte.is_ascii_digit())
}

/// The element that `word` spells. `at` is its place in the row, from 0.
fn element(field: &Field, word: &str, at: usize) -> Result<u64, String> {
    let (digits, radix, longest) = match without_0x(word) {
        Some(digits) => (digits, 16, 2 * field.element_bytes),
        None => (word, 10, 4 * field.element_bytes - 1),
    };
    if digits.len() > longest && digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(format!(
            "{} has {} digits, too many for one element; if it is several in hex, give --format hex",
            quoted(word),
            digits.len()
        ));
    }
    let number = u64::from_str_radix(digits, radix).map_err(|cause| {
        let is_separator = |c: char| c.is_whitespace() || matches!(c, ',' | '"' | '\'' | '’' | '_');
        if *cause.kind() == IntErrorKind::PosOverflow {
            field.not_canonical(at)
        } else if word.contains(['e', 'E']) && word.parse::<f64>().is_ok() {
            format!(
                "{} has been rounded; a spreadsheet keeps all the digits only in a column of text",
                quoted(word)
            )
        } else if word
            .split(is_separator)
            .all(|part| part.is_empty() || part.starts_with(|c: char| c.is_ascii_digit()))
            && word.contains(is_separator)
        {
            format!("{} is not one whole number; {NO_GROUPING}", quoted(word))
        } else {
            format!("{} is not a whole number, decimal or 0x; {NO_HEADER}", quoted(word))
        }
    })?;
    if number < field.modulus { Ok(number) } else { Err(field.not_canonical(at)) }
}
