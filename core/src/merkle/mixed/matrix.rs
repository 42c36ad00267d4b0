//! A matrix of field elements, wherever and however it lies.

use std::ops::Range;

use super::Dimensions;
use crate::gpu::{DeviceError, Source};
use crate::primitive::Field;

/// A matrix. Its elements fill it exactly, and have not been looked at.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    /// The number of rows.
    pub height: usize,
    /// The elements in a row.
    pub width: usize,
    /// Where they are.
    pub elements: Elements<'a>,
    /// Whether they are in Montgomery form.
    pub is_montgomery: bool,
}

/// The elements of a matrix.
#[derive(Clone, Copy)]
pub enum Elements<'a> {
    /// A row after another.
    RowMajor(Source<'a>),
    /// A column after another.
    ColumnMajor(Source<'a>),
    /// A function that writes the row with an index.
    Rows(&'a (dyn Fn(usize, &mut [u8]) + Sync)),
}

impl Matrix<'_> {
    /// Its height and width.
    pub fn dimensions(&self) -> Dimensions {
        Dimensions { height: self.height, width: self.width }
    }

    /// The device whose memory it is in, if any.
    pub fn device(&self) -> Option<(&'static str, usize)> {
        match self.elements {
            Elements::RowMajor(Source::Device(slice)) | Elements::ColumnMajor(Source::Device(slice)) => {
                Some(slice.device())
            }
            _ => None,
        }
    }

    /// These `rows` one after another, in the form that the matrix has.
    pub fn read(&self, field: &Field, rows: Range<usize>) -> Result<Vec<u8>, DeviceError> {
        let (element_bytes, row_bytes) = (field.element_bytes, self.width * field.element_bytes);
        let mut bytes = vec![0; rows.len() * row_bytes];
        match self.elements {
            _ if bytes.is_empty() => {}
            Elements::RowMajor(all) => {
                all.part(rows.start * row_bytes..rows.end * row_bytes).copy_to(&mut bytes)?
            }
            Elements::Rows(write_row) => {
                bytes.chunks_mut(row_bytes).zip(rows).for_each(|(to, row)| write_row(row, to))
            }
            Elements::ColumnMajor(all) => {
                let (mut columns, run) = (vec![0; bytes.len()], rows.len() * element_bytes);
                let from_first_row = all.part(rows.start * element_bytes..all.bytes());
                from_first_row.copy_runs_to(run, self.height * element_bytes, &mut columns)?;
                for (column, from) in columns.chunks(run).enumerate() {
                    for (row, element) in bytes.chunks_mut(row_bytes).zip(field.elements(from)) {
                        field.write(element, &mut row[column * element_bytes..][..element_bytes]);
                    }
                }
            }
        }
        Ok(bytes)
    }

    /// As [`read`](Self::read), but out of any Montgomery form. `None` if an element is not below p.
    pub fn read_canonical(&self, field: &Field, rows: Range<usize>) -> Result<Option<Vec<u8>>, DeviceError> {
        let mut bytes = self.read(field, rows)?;
        if field.check_canonical(&bytes).is_err() {
            return Ok(None);
        }
        if self.is_montgomery {
            field.leave_montgomery_form(&mut bytes);
        }
        Ok(Some(bytes))
    }
}
