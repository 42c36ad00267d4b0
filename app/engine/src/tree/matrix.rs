//! The matrices that a prover commits to.

use hashgrove_core::gpu::Source;
use hashgrove_core::merkle::mixed::{self, Elements, Shape};
use hashgrove_core::merkle::{Spec, Wanted};
use hashgrove_core::primitive::Field;
use hashgrove_core::text::counted;
use hashgrove_io::{device_error, input_error};

use crate::{DeviceBuffer, Engine, Error, Leaves, TreeScheme};

/// A matrix of [field elements](TreeScheme::element_len), to [commit](Engine::commit) to.
#[must_use]
pub struct Matrix<'a> {
    contents: Contents<'a>,
    width: usize,
    is_column_major: bool,
    is_montgomery: bool,
}

type WriteRow<'a> = Box<dyn Fn(usize, &mut [u8]) + Send + Sync + 'a>;

enum Contents<'a> {
    Lent(Source<'a>),
    Owned(Vec<u8>),
    Rows { height: usize, write_row: WriteRow<'a> },
}

impl<'a> Matrix<'a> {
    /// Rows of `width` elements, one after another.
    pub fn new(bytes: &'a [u8], width: usize) -> Self {
        Self::of(Contents::Lent(Source::Host(bytes)), width)
    }

    /// As [`new`](Self::new), in a GPU's memory. That GPU hashes it where it lies.
    pub fn on_device(buffer: &'a DeviceBuffer, width: usize) -> Self {
        Self::of(Contents::Lent(Source::Device(buffer.slice())), width)
    }

    /// The matrix whose rows `write_row` writes, given an index and the room for that row. It is called on many threads,
    /// and perhaps more than once for a row. It should not read that room, which may be a GPU's memory.
    pub fn from_rows(
        height: usize,
        width: usize,
        write_row: impl Fn(usize, &mut [u8]) + Send + Sync + 'a,
    ) -> Self {
        Self::of(Contents::Rows { height, write_row: Box::new(write_row) }, width)
    }

    /// Says that its buffer holds a column after another.
    pub fn column_major(self) -> Self {
        Self { is_column_major: true, ..self }
    }

    /// Says that it holds 2^32 x mod p for each element x, as provers over BabyBear and KoalaBear do.
    pub fn montgomery(self) -> Self {
        Self { is_montgomery: true, ..self }
    }

    fn of(contents: Contents<'a>, width: usize) -> Self {
        Self { contents, width, is_column_major: false, is_montgomery: false }
    }

    /// The matrix over `field`, or why it is none.
    pub(super) fn over(&self, field: &Field) -> Result<mixed::Matrix<'_>, String> {
        let Self { width, is_montgomery, .. } = *self;
        if is_montgomery && !field.has_montgomery_form {
            return Err(format!("the field of {} elements has no Montgomery form", field.modulus_text));
        }
        let source = match &self.contents {
            Contents::Lent(source) => *source,
            Contents::Owned(bytes) => Source::Host(bytes),
            Contents::Rows { .. } if self.is_column_major => {
                return Err("it is given by its rows, so it is not column-major".into());
            }
            Contents::Rows { height, write_row } => {
                return Ok(mixed::Matrix {
                    height: *height,
                    width,
                    elements: Elements::Rows(write_row),
                    is_montgomery,
                });
            }
        };
        let (bytes, row_bytes) = (source.bytes(), width.saturating_mul(field.element_bytes));
        if !bytes.is_multiple_of(row_bytes) {
            return Err(format!(
                "it is ragged: {} are not whole rows of {}",
                counted(bytes, "byte"),
                counted(width, "element")
            ));
        }
        if matches!(source, Source::Device(slice) if !slice.address().is_multiple_of(field.element_bytes as u64))
        {
            return Err(format!("its address is not a multiple of {}", field.element_bytes));
        }
        let elements =
            if self.is_column_major { Elements::ColumnMajor(source) } else { Elements::RowMajor(source) };
        Ok(mixed::Matrix {
            height: bytes.checked_div(row_bytes).unwrap_or(0),
            width,
            elements,
            is_montgomery,
        })
    }
}

impl Engine {
    /// Reads `leaves` into memory, as the rows of a matrix over the field of `scheme`.
    pub fn read_matrix(&self, scheme: TreeScheme, leaves: Leaves) -> Result<Matrix<'static>, Error> {
        Shape::check_count(scheme.0, 1).map_err(input_error)?;
        let (mut bytes, mut row_bytes) = (Vec::new(), 0);
        leaves.read(Spec::new(scheme.0), &Wanted::Only(Vec::new()), true, &self.runtime, &mut |piece| {
            row_bytes = piece.job.row_bytes();
            let append = |rows: &[u8]| bytes.try_reserve(rows.len()).map(|()| bytes.extend_from_slice(rows));
            let appended = piece.bytes.source().on_host(append).map_err(device_error)?;
            appended.map_err(|_| input_error("the matrix is too large for this machine's memory"))
        })?;
        Ok(Matrix::of(Contents::Owned(bytes), row_bytes / scheme.element_len().expect("it is over a field")))
    }
}
