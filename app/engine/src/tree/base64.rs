//! A line of Base64. Tools wrap long values, so lines that could be the pieces of one are refused.

use hashgrove_io::decode_base64;

use super::cells::{NO_HEADER, quoted, unquoted};

/// The widths at which OpenSSL and coreutils wrap.
const WRAPPING_WIDTHS: [usize; 2] = [64, 76];

#[derive(Clone, Copy, Default)]
pub struct Base64Parser {
    /// The length of the longest line so far, and whether a line of that length has no padding.
    longest: (usize, bool),
    shortest: Option<usize>,
}

impl Base64Parser {
    /// Appends the bytes of `row` to `leaves`.
    pub fn parse(&mut self, row: &str, leaves: &mut Vec<u8>) -> Result<(), String> {
        let cell = unquoted(row);
        let bytes = Some(cell).filter(|cell| !cell.contains(char::is_whitespace)).and_then(decode_base64);
        leaves.extend(bytes.ok_or_else(|| format!("{} is not Base64; {NO_HEADER}", quoted(cell)))?);
        self.join(Self { longest: (cell.len(), !cell.ends_with('=')), shortest: Some(cell.len()) });
        Ok(())
    }

    /// Takes account of the lines that `other` has parsed.
    pub fn join(&mut self, other: Self) {
        self.longest = self.longest.max(other.longest);
        self.shortest = self.shortest.into_iter().chain(other.shortest).min();
    }

    /// Fails if the lines look wrapped: none passes such a width, some fill it, and some fall short.
    pub fn check_is_not_wrapped(self) -> Result<(), String> {
        match self.longest {
            (width, true) if WRAPPING_WIDTHS.contains(&width) && self.shortest < Some(width) => Err(format!(
                "its lines may be long values wrapped at {width} characters; write each on one line, as `base64 -w0` \
                 does, or if they are, give them as hex"
            )),
            _ => Ok(()),
        }
    }
}
