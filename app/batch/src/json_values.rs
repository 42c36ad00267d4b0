//! Cuts a stream into JSON values, whether they follow each other or are the items of an array.
//!
//! It only finds where each value ends, so that threads can parse them, an array need not fit in memory, and a bad
//! value has a line number and does not hide those after it.

use std::io::{self, BufRead};

/// A leaf of 64 MiB in hex, and room for the rest of its proof.
const MAX_VALUE_BYTES: usize = 130 << 20;

/// The text of an object. Where something else was found, it is a little of that.
pub struct ValueText {
    /// The line on which the value starts, counted from 1.
    pub line: usize,
    pub text: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Outside,
    ArrayStart,
    AfterItem,
    AfterComma,
}

pub struct JsonValues<R> {
    reader: R,
    line: usize,
    place: Place,
}

impl<R: BufRead> JsonValues<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, line: 1, place: Place::Outside }
    }

    /// The next value, or `None` at the end.
    pub fn read(&mut self) -> io::Result<Option<ValueText>> {
        use Place::{AfterComma, AfterItem, ArrayStart, Outside};
        while let Some(&byte) = self.reader.fill_buf()?.first() {
            let line = self.line;
            match (byte, self.place) {
                (b'\n', _) => self.line += 1,
                (b' ' | b'\t' | b'\r', _) => {}
                (b'[', Outside) => self.place = ArrayStart,
                (b',', AfterItem) => self.place = AfterComma,
                (b']', ArrayStart | AfterItem) => self.place = Outside,
                (b'{', Outside) => return Ok(Some(ValueText { line, text: self.read_object()? })),
                (b'{', ArrayStart | AfterComma) => {
                    self.place = AfterItem;
                    return Ok(Some(ValueText { line, text: self.read_object()? }));
                }
                (_, Outside) => {
                    self.reader.skip_until(b'\n')?;
                    self.line += 1;
                    return Ok(Some(ValueText { line, text: vec![byte] }));
                }
                _ => return Err(self.malformed("the array is not one of objects with commas between them")),
            }
            self.reader.consume(1);
        }
        if self.place == Outside { Ok(None) } else { Err(self.malformed("the array is cut short")) }
    }

    /// Up to the matching brace. A string cannot span lines, so an object that is cut short in one ends with its line.
    fn read_object(&mut self) -> io::Result<Vec<u8>> {
        let (mut text, mut depth, mut is_in_string, mut is_escaped) = (Vec::new(), 0usize, false, false);
        loop {
            let buffer = self.reader.fill_buf()?;
            let end = buffer.iter().position(|&byte| {
                match (byte, is_in_string, std::mem::take(&mut is_escaped)) {
                    (b'\n', ..) => {
                        self.line += 1;
                        return is_in_string;
                    }
                    (b'\\', true, false) => is_escaped = true,
                    (b'"', _, false) => is_in_string = !is_in_string,
                    (b'{', false, _) => depth += 1,
                    (b'}', false, _) => depth -= 1,
                    _ => {}
                }
                depth == 0
            });
            let length = end.map_or(buffer.len(), |end| end + 1);
            text.extend_from_slice(&buffer[..length]);
            self.reader.consume(length);
            if text.len() > MAX_VALUE_BYTES {
                return Err(self.malformed("a value is over 130 MiB"));
            } else if end.is_some() || length == 0 {
                return Ok(text);
            }
        }
    }

    fn malformed(&self, cause: &str) -> io::Error {
        io::Error::new(io::ErrorKind::InvalidData, format!("line {}: {cause}", self.line))
    }
}
