//! Errors in JSON.

use hashgrove::{Error, ErrorKind};
use hashgrove_io::error_of_kind;

/// An error as JSON results give it.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct ErrorReport {
    kind: ReportedKind,
    message: String,
}

#[derive(serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
enum ReportedKind {
    Input,
    KeySpent,
    Device,
}

impl From<&Error> for ErrorReport {
    fn from(error: &Error) -> Self {
        let kind = match error.kind() {
            ErrorKind::Device => ReportedKind::Device,
            ErrorKind::KeySpent => ReportedKind::KeySpent,
            _ => ReportedKind::Input,
        };
        Self { kind, message: error.to_string() }
    }
}

impl ErrorReport {
    /// The error that was reported.
    pub fn into_error(self) -> Error {
        let kind = match self.kind {
            ReportedKind::Device => ErrorKind::Device,
            ReportedKind::KeySpent => ErrorKind::KeySpent,
            ReportedKind::Input => ErrorKind::Input,
        };
        error_of_kind(kind, self.message)
    }
}
