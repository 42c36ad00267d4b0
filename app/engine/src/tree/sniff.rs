//! What the start of a file of leaves says about it, where reading on would give a wrong root without a word.

use std::io::{Chain, Cursor, Read};

use encoding_rs::Encoding;

use super::read_error::ReadError;
use crate::LeafFormat;

const START_BYTES: u64 = 4096;
const NPY_MAGIC: &[u8] = b"\x93NUMPY";
const UTF_32_BOMS: [&[u8]; 2] = [b"\xff\xfe\0\0", b"\0\0\xfe\xff"];

/// A file whose start has been looked at.
pub struct Sniffed<R> {
    /// The whole stream, the inspected start included.
    pub bytes: Chain<Cursor<Vec<u8>>, R>,
    /// What its byte-order mark says, if it has one.
    pub encoding: Option<&'static Encoding>,
}

impl<R: Read> Sniffed<R> {
    pub fn new(mut file: R, format: LeafFormat) -> Result<Self, ReadError> {
        let mut start = Vec::new();
        file.by_ref().take(START_BYTES).read_to_end(&mut start)?;
        let encoding = Encoding::for_bom(&start).map(|(encoding, _)| encoding);
        let is_text = !matches!(format, LeafFormat::Binary(_));

        let cause = if start.starts_with(NPY_MAGIC) {
            "it is a NumPy .npy file, whose header would be hashed as leaves; give --format npy"
        } else if matches!(format, LeafFormat::Hex | LeafFormat::Base64) && looks_like_json(&start) {
            "it looks like JSON; give --format json"
        } else if is_text && UTF_32_BOMS.iter().any(|mark| start.starts_with(mark)) {
            "it is UTF-32; save it as UTF-8"
        } else if is_text && encoding.is_none() && looks_like_utf_16(&start) {
            "it looks like UTF-16 without a byte-order mark; save it as UTF-8, or give binary leaves as hex"
        } else {
            return Ok(Self { bytes: Cursor::new(start).chain(file), encoding });
        };
        Err(ReadError::Refused(cause.into()))
    }
}

fn looks_like_json(start: &[u8]) -> bool {
    encoding_rs::UTF_8.decode(start).0.trim_start().starts_with(['{', '['])
}

/// Whether it has a CRLF in UTF-16, or is mostly ASCII in UTF-16 of either byte order.
fn looks_like_utf_16(start: &[u8]) -> bool {
    let (units, _) = start.as_chunks::<2>();
    let is_ascii =
        |unit: u16| u8::try_from(unit).is_ok_and(|c| c.is_ascii_graphic() || c.is_ascii_whitespace());
    [u16::from_le_bytes, u16::from_be_bytes].into_iter().any(|decode| {
        let text = Vec::from_iter(units.iter().copied().map(decode));
        let ascii = text.iter().filter(|&&unit| is_ascii(unit)).count();
        text.windows(2).any(|pair| pair == [0x0d, 0x0a]) || ascii >= 2 && 2 * ascii > text.len()
    })
}
