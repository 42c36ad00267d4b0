//! What goes wrong with a device.

use std::fmt::Display;

/// A device is missing, failed, or gave a wrong answer.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct DeviceError {
    /// What it says about the device.
    pub kind: DeviceErrorKind,
    message: String,
}

/// What a [`DeviceError`] says about its device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceErrorKind {
    /// The hardware may be faulty.
    Fault,
    /// The device has too little free memory now. Less work, or the same work later, may fit.
    OutOfMemory,
    /// Another process has it to itself.
    Reserved,
    /// This API cannot compile or launch the work for the device. Another may.
    Unsupported,
}

impl DeviceError {
    /// A [fault](DeviceErrorKind::Fault).
    pub fn new(message: impl Display) -> Self {
        Self { kind: DeviceErrorKind::Fault, message: message.to_string() }
    }

    /// The same error, of another `kind`.
    pub fn of_kind(self, kind: DeviceErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// The same error, said of `subject`.
    pub fn about(self, subject: impl Display) -> Self {
        Self { message: format!("{subject}: {self}"), ..self }
    }
}
