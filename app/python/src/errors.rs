//! The library's errors as Python's exceptions.

use hashgrove::{Error, ErrorKind};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::{PyErr, PyResult, import_exception};

import_exception!(hashgrove._errors, DeviceError);
import_exception!(hashgrove._errors, ForkError);
import_exception!(hashgrove._errors, InputError);
import_exception!(hashgrove._errors, InvalidError);
import_exception!(hashgrove._errors, KeySpentError);

pub fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error.kind() {
        ErrorKind::Invalid => InvalidError::new_err(message),
        ErrorKind::Input => InputError::new_err(message),
        ErrorKind::KeySpent => KeySpentError::new_err(message),
        ErrorKind::Cancelled => PyKeyboardInterrupt::new_err(()),
        _ => DeviceError::new_err(message),
    }
}

/// For each verdict, why it is invalid, if it is. What could not be checked at all is an error.
pub fn objections(verdicts: Vec<Result<(), Error>>) -> Result<Vec<Option<String>>, Error> {
    let objection = |verdict: Result<(), Error>| match verdict {
        Err(error) if error.kind() == ErrorKind::Invalid => Ok(Some(error.to_string())),
        other => other.map(|()| None),
    };
    verdicts.into_iter().map(objection).collect()
}

/// A value that only the process which made it may use. A child of `fork` lacks its threads, and shares its file locks.
pub struct Unforked<T> {
    value: Option<T>,
    process: u32,
}

impl<T> Unforked<T> {
    pub fn new(value: T) -> Self {
        Self { value: Some(value), process: std::process::id() }
    }

    /// The value, which is an engine or `what` else.
    pub fn get(&self, what: &str) -> PyResult<&T> {
        self.value.as_ref().filter(|_| self.process == std::process::id()).ok_or_else(|| {
            ForkError::new_err(format!(
                "this {what} belongs to the process that this one was forked from; open a new one here, or start \
                 processes with multiprocessing's \"spawn\" method"
            ))
        })
    }
}

impl<T> Drop for Unforked<T> {
    fn drop(&mut self) {
        if self.process != std::process::id() {
            std::mem::forget(self.value.take());
        }
    }
}
