//! Leaves that are the rows of a NumPy array.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use hashgrove::{Error, LeafFormat, Leaves};
use hashgrove_core::merkle::Spec;
use hashgrove_core::primitive::Field;
use hashgrove_io::{About, input_error};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::Contents;

/// Far above the header of an array of plain numbers.
const MAX_HEADER_BYTES: u64 = 4096;
const MAX_ROW_BYTES: u64 = 64 << 20;

/// What a header says.
#[derive(Clone, Copy)]
struct Array {
    rows: u64,
    row_bytes: usize,
    value_bytes: usize,
    is_signed: bool,
    is_big_endian: bool,
    /// Whether it is stored a column at a time, as `numpy.save` stores a transposed one.
    is_by_column: bool,
}

pub fn leaves(spec: Spec, contents: Contents<'_>) -> Result<Leaves<'_>, Error> {
    let (mut reader, mut start) = (contents.open()?, Vec::new());
    let about = move |error: Error| error.about(contents.name());
    reader.by_ref().take(MAX_HEADER_BYTES).read_to_end(&mut start).map_err(input_error).map_err(about)?;
    let (array, header_bytes) = Array::read(spec, &start).map_err(about)?;

    let field = spec.kind.suite.field();
    let is_as_stored = !array.is_by_column
        && field.is_none_or(|field| {
            !array.is_signed && !array.is_big_endian && array.value_bytes == field.element_bytes
        });
    if let (Contents::File(path), true) = (contents, is_as_stored)
        && path.metadata().is_ok_and(|about| about.is_file() && about.len() == header_bytes + array.bytes())
    {
        let file =
            File::open(path).and_then(|mut file| file.seek(SeekFrom::Start(header_bytes)).map(|_| file));
        return Ok(Leaves::rest_of(
            file.map_err(input_error).map_err(about)?,
            LeafFormat::Binary(array.row_bytes),
        ));
    }
    let values = BufReader::with_capacity(
        1 << 20,
        io::Cursor::new(start.split_off(header_bytes as usize)).chain(reader),
    );
    Ok(Leaves::fed_by(move |take| {
        let (mut leaf, mut number) = (Vec::new(), 0u64);
        let take_row = |row: &[u8]| {
            leaf.clear();
            match field {
                Some(field) => array
                    .elements(field, row, &mut leaf)
                    .map_err(|error| error.about(format_args!("row {number}")))?,
                // As in a binary file.
                None if spec.kind.suite.is_displayed_reversed() => leaf.extend(row.iter().rev()),
                None => leaf.extend(row),
            }
            number += 1;
            take(&leaf)
        };
        array.for_each_row(values, take_row).map_err(about)
    }))
}

impl Array {
    /// Also gives the length of the header, which `start` starts with.
    fn read(spec: Spec, start: &[u8]) -> Result<(Self, u64), Error> {
        if !start.starts_with(b"\x93NUMPY") {
            return Err(input_error("it is not a .npy file; of an .npz, save the one array with numpy.save"));
        }
        let is_structured = input_error("its values are not plain numbers or bytes");
        // The header's parser takes time that grows steeply with nesting.
        let text = start.iter().skip(12).take_while(|&&byte| byte != b'}');
        if text.filter(|byte| b"([{".contains(byte)).count() > 1 {
            return Err(is_structured);
        }
        let mut rest = start;
        let header = NpyHeader::from_reader(&mut rest)
            .map_err(|_| input_error("its .npy header is corrupt, or over 4 KiB"))?;
        let DType::Plain(values) = header.dtype() else { return Err(is_structured) };
        let value_bytes = values.num_bytes().ok_or(is_structured)?;
        let is_big_endian = values.endianness() == Endianness::Big && value_bytes > 1;
        match (values.type_char(), spec.kind.suite.field()) {
            (TypeChar::Uint | TypeChar::Int, Some(_)) => {}
            (_, Some(_)) => {
                return Err(input_error(format!(
                    "its values are {values}, and elements are integers; floats are rounded"
                )));
            }
            (TypeChar::UnicodeStr, None) => {
                return Err(input_error("its values are text; write them as lines"));
            }
            (TypeChar::ByteStr, None) if spec.takes_any_length() => {
                return Err(input_error(
                    "NumPy fills its strings up with zeros, which may or may not be part of a leaf; save them as uint8",
                ));
            }
            _ if is_big_endian => {
                return Err(input_error("its values are big-endian; save their bytes as uint8"));
            }
            _ => {}
        }

        let (&rows, others) =
            header.shape().split_first().ok_or_else(|| input_error("it is one value, and has no rows"))?;
        let row_bytes =
            others.iter().try_fold(value_bytes as u64, |bytes, &length| bytes.checked_mul(length));
        let row_bytes = row_bytes
            .filter(|&bytes| {
                (1..=MAX_ROW_BYTES).contains(&bytes)
                    && bytes.checked_mul(rows).is_some_and(|all| all >> 62 == 0)
            })
            .ok_or_else(|| input_error("a row has 1 byte to 64 MiB"))?;
        let is_by_column = header.order() == Order::Fortran && !others.is_empty();
        if is_by_column && others.len() > 1 {
            return Err(input_error("it is in Fortran order; save it through numpy.ascontiguousarray"));
        }
        let is_signed = values.type_char() == TypeChar::Int;
        let array =
            Self { rows, row_bytes: row_bytes as usize, value_bytes, is_signed, is_big_endian, is_by_column };
        Ok((array, (start.len() - rest.len()) as u64))
    }

    fn bytes(self) -> u64 {
        self.rows * self.row_bytes as u64
    }

    fn for_each_row(
        self,
        mut values: impl Read,
        mut take: impl FnMut(&[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let wrong_length =
            || input_error(format!("its length is not that of the {} rows in its header", self.rows));
        let failed = |cause: io::Error| {
            if cause.kind() == io::ErrorKind::UnexpectedEof { wrong_length() } else { input_error(cause) }
        };
        let (mut row, mut columns) = (vec![0; self.row_bytes], Vec::new());
        if self.is_by_column
            && values.by_ref().take(self.bytes()).read_to_end(&mut columns).map_err(failed)? as u64
                != self.bytes()
        {
            return Err(wrong_length());
        }
        for number in 0..self.rows as usize {
            if self.is_by_column {
                for (value, column) in row
                    .chunks_mut(self.value_bytes)
                    .zip(columns.chunks(self.rows as usize * self.value_bytes))
                {
                    value.copy_from_slice(&column[number * self.value_bytes..][..self.value_bytes]);
                }
            } else {
                values.read_exact(&mut row).map_err(failed)?;
            }
            take(&row)?;
        }
        if values.read(&mut [0]).map_err(failed)? == 0 { Ok(()) } else { Err(wrong_length()) }
    }

    /// Appends the integers of `row` to `leaf`.
    fn elements(self, field: &Field, row: &[u8], leaf: &mut Vec<u8>) -> Result<(), Error> {
        let push_byte = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        for (at, value) in row.chunks(self.value_bytes).enumerate() {
            let number = if self.is_big_endian {
                value.iter().fold(0, push_byte)
            } else {
                value.iter().rev().fold(0, push_byte)
            };
            if self.is_signed && number >> (8 * self.value_bytes - 1) == 1 {
                return Err(input_error(format!(
                    "element {} is negative; if the array has wrapped around, view it as unsigned",
                    at + 1
                )));
            } else if number >= field.modulus {
                return Err(input_error(field.not_canonical(at)));
            }
            leaf.extend(field.bytes_of(number));
        }
        Ok(())
    }
}
