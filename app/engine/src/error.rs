//! The one error type.

use std::fmt::Display;
use std::io;
use std::path::Path;
use std::sync::Arc;

use hashgrove_core::gpu::DeviceError;

use crate::unstable::shown;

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

    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string().into() }
    }

    pub(crate) fn input(message: impl Display) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub(crate) fn invalid(message: impl Display) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn device(message: impl Display) -> Self {
        Self::new(ErrorKind::Device, message)
    }

    pub(crate) fn reading(path: &Path, cause: io::Error) -> Self {
        Self::input(format!("cannot read {}: {cause}", shown(path)))
    }

    pub(crate) fn writing(path: &Path, cause: impl Display) -> Self {
        Self::input(format!("cannot write {}: {cause}", shown(path)))
    }

    /// The same error, said of `subject`.
    pub(crate) fn about(self, subject: impl Display) -> Self {
        Self::new(self.kind, format!("{subject}: {self}"))
    }

    pub(crate) fn from_device(error: DeviceError) -> Self {
        Self::device(error)
    }
}
