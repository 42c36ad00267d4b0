//! The one error type.

use std::fmt::Display;
use std::io;
use std::path::Path;
use std::sync::Arc;

use crate::shown::shown;

/// Why a request has no result. Its text names the cause, and never holds a secret.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: Arc<str>,
}

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The signature or proof was checked, and is not valid. That includes one of the wrong length.
    Invalid,
    /// A key, an option or a message is wrong, or a file cannot be read or written.
    Input,
    /// A device is missing, failed, or gave a wrong answer.
    Device,
    /// A stateful key has used all its indices, and will never sign again.
    KeySpent,
    /// The caller asked for the work to stop.
    Cancelled,
}

impl Error {
    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

/// An error of that `kind`. The constructors are functions, so that they stay out of the library's public API.
pub fn error_of_kind(kind: ErrorKind, message: impl Display) -> Error {
    Error { kind, message: message.to_string().into() }
}

/// An error in what the user gave.
pub fn input_error(message: impl Display) -> Error {
    error_of_kind(ErrorKind::Input, message)
}

/// A verdict against something that was understood.
pub fn invalid_error(message: impl Display) -> Error {
    error_of_kind(ErrorKind::Invalid, message)
}

/// An error of a device or a service that is missing or has failed.
pub fn device_error(message: impl Display) -> Error {
    error_of_kind(ErrorKind::Device, message)
}

/// The error for a file that cannot be read.
pub fn read_error(path: &Path, cause: io::Error) -> Error {
    input_error(format!("cannot read {}: {cause}", shown(path)))
}

/// The error for a file that cannot be written.
pub fn write_error(path: &Path, cause: impl Display) -> Error {
    input_error(format!("cannot write {}: {cause}", shown(path)))
}

/// Adds context to an [`Error`].
pub trait About {
    /// The same error, with `subject` in front of its message.
    fn about(self, subject: impl Display) -> Self;
}

impl About for Error {
    fn about(self, subject: impl Display) -> Self {
        error_of_kind(self.kind, format!("{subject}: {self}"))
    }
}
