//! Borrowing an array through the buffer protocol. pyo3's own wrapper refuses one of no dimensions.

use std::ffi::CStr;

use pyo3::ffi;
use pyo3::prelude::*;

use super::{Array, Layout};
use crate::errors::InputError;

/// Boxed, since its owner may point into it.
struct Loan(Box<ffi::Py_buffer>);

// SAFETY: its fields never change, and it is released under the GIL.
unsafe impl Send for Loan {}
// SAFETY: as above.
unsafe impl Sync for Loan {}

impl Drop for Loan {
    fn drop(&mut self) {
        // SAFETY: it was filled by `PyObject_GetBuffer`, and is released once.
        Python::try_attach(|_| unsafe { ffi::PyBuffer_Release(&mut *self.0) });
    }
}

pub fn borrow(owner: &Bound<PyAny>) -> PyResult<Array> {
    let mut view = Box::new(ffi::Py_buffer::new());
    // SAFETY: both pointers are valid.
    if unsafe { ffi::PyObject_GetBuffer(owner.as_ptr(), &mut *view, ffi::PyBUF_RECORDS_RO) } != 0 {
        return Err(PyErr::fetch(owner.py()));
    }
    let loan = Loan(view);
    let (view, item_bytes) = (&*loan.0, loan.0.itemsize as usize);
    let numbers = |list: *const isize| {
        // SAFETY: a list that is there has a number for each dimension.
        (!list.is_null())
            .then(|| Vec::from_iter((0..view.ndim as usize).map(|axis| unsafe { *list.add(axis) } as i64)))
    };
    // SAFETY: a format that is there ends with NUL.
    let format = if view.format.is_null() { c"B" } else { unsafe { CStr::from_ptr(view.format) } };
    let format = format.to_string_lossy();
    // Every other part between colons is the name of a field.
    if format.split(':').step_by(2).any(|part| part.contains('O')) {
        return Err(InputError::new_err("an array of dtype object holds addresses, not values"));
    }
    Ok(Array {
        dtype: dtype(&format, item_bytes),
        device: None,
        address: view.buf.expose_provenance(),
        layout: Layout::new(
            &numbers(view.shape).unwrap_or_default(),
            numbers(view.strides).as_deref(),
            1,
            item_bytes,
        )?,
        is_read_only: view.readonly != 0,
        _loan: Box::new(loan),
    })
}

/// NumPy's name for a little-endian number of that `format`. Any other is given as it is, in quotes.
fn dtype(format: &str, item_bytes: usize) -> String {
    let orders: &[char] = if item_bytes == 1 { &['@', '=', '<', '>', '!'] } else { &['@', '=', '<'] };
    let kind = match format.trim_start_matches(orders) {
        "?" => return "bool".into(),
        "b" | "h" | "i" | "l" | "q" | "n" => "int",
        "B" | "H" | "I" | "L" | "Q" | "N" | "c" => "uint",
        "e" | "f" | "d" => "float",
        "Zf" | "Zd" => "complex",
        _ => return format!("'{format}'"),
    };
    format!("{kind}{}", 8 * item_bytes)
}
