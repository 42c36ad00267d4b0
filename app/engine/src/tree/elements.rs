//! A row of field elements. Commas and spaces also group digits, so a row that could be read two ways is refused.

use std::num::IntErrorKind;

use super::spec::{MAX_LEAF_ELEMENTS, not_below_p};
use super::text::{NO_HEADER, quoted, unquoted, without_0x};

/// A row is split at the first of these that it has.
const SEPARATORS: [char; 4] = [';', ',', '\t', ' '];
/// The hex digits of one element.
const ELEMENT_DIGITS: usize = 16;

const NO_GROUPING: &str = "separate elements by one kind of separator, and do not group their digits";

#[derive(Default)]
pub struct ElementParser {
    /// Whether a row has started with a leading zero. Then `007` is a number of its own, and not the end of `1,007`.
    is_zero_padded: bool,
}

impl ElementParser {
    /// Appends the elements of `row` to `leaf`, each as 8 little-endian bytes.
    pub fn parse(&mut self, row: &str, leaf: &mut Vec<u8>) -> Result<(), String> {
        let row = row.trim_start();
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
            match (unquoted(cell), leaf.len() / 8) {
                ("", _) if separator == ' ' && cell.is_empty() => {}
                ("", at) => return Err(format!("element {} is empty", at + 1)),
                (_, MAX_LEAF_ELEMENTS) => {
                    return Err(format!("a leaf has 1 to {MAX_LEAF_ELEMENTS} elements, and it has more"));
                }
                (word, at) => leaf.extend(element(word, at)?.to_le_bytes()),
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

/// `at` is its place in the row, from 0.
fn element(word: &str, at: usize) -> Result<u64, String> {
    let (digits, radix, longest) = match without_0x(word) {
        Some(digits) => (digits, 16, ELEMENT_DIGITS),
        None => (word, 10, 2 * ELEMENT_DIGITS - 1),
    };
    if digits.len() > longest && digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(format!(
            "{} has {} digits, too many for one element; if it is several in hex, give --format hex",
            quoted(word),
            digits.len()
        ));
    }
    u64::from_str_radix(digits, radix).map_err(|cause| {
        let is_separator = |c: char| c.is_whitespace() || matches!(c, ',' | '"' | '\'' | '’' | '_');
        if *cause.kind() == IntErrorKind::PosOverflow {
            not_below_p(at)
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
    })
}
