//! The formats of a file of leaves.

/// How a file holds its leaves. Nothing is guessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LeafFormat {
    /// A line of hex each, in either case, with or without `0x`. Blank lines are skipped.
    Hex,
    /// A line of field elements each, decimal or `0x`, between one kind of separator: commas, semicolons, tabs or spaces.
    /// They may be in square brackets.
    Elements,
    /// A line's own bytes, without its LF or CRLF. A byte-order mark is left out, and UTF-16 is read as UTF-8.
    Lines,
    /// Raw leaves of this many bytes each. A Bitcoin txid is in wire order here, and only here.
    Binary(usize),
    /// A line of Base64 each, in either alphabet, padded or not.
    Base64,
}
