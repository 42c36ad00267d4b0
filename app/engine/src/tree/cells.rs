//! The cells of a table of leaves, as spreadsheets write them.

pub const NO_HEADER: &str = "a leaf file has no header row or other columns";

pub fn unquoted(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(cell, str::trim)
}

pub fn without_0x(word: &str) -> Option<&str> {
    word.strip_prefix("0x").or_else(|| word.strip_prefix("0X"))
}

/// Enough of `text` to know it by.
pub fn quoted(text: &str) -> String {
    text.char_indices().nth(24).map_or(format!("{text:?}"), |(end, _)| format!("{:?}…", &text[..end]))
}
