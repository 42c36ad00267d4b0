//! Why a tree's leaves could not all be read.

use std::io;

pub enum ReadError {
    Unreadable(io::Error),
    /// This leaf is wrong, and here is why.
    Refused(String),
    /// Something other than a leaf is wrong.
    Other(crate::Error),
}

impl From<io::Error> for ReadError {
    fn from(cause: io::Error) -> Self {
        Self::Unreadable(cause)
    }
}

impl ReadError {
    /// Says in a refusal which `place` in the file it is about.
    pub fn at(self, place: std::fmt::Arguments) -> Self {
        if let Self::Refused(cause) = self { Self::Refused(format!("{place}: {cause}")) } else { self }
    }
}

impl From<crate::Error> for ReadError {
    fn from(error: crate::Error) -> Self {
        Self::Other(error)
    }
}
