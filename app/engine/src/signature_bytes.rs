//! A signature of any scheme.

use std::fmt;

use bytes::Bytes;

/// A signature, as the standard's raw bytes.
///
/// Neighbours in a batch may share two mebibytes of memory, which is freed with the last of them. To keep a few
/// of a large batch for long, convert them to `Vec<u8>`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Signature(pub(crate) Bytes);

impl fmt::Debug for Signature {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Signature({} bytes, {}…)", self.0.len(), hex::encode(&self.0[..self.0.len().min(16)]))
    }
}

impl AsRef<[u8]> for Signature {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl From<&[u8]> for Signature {
    /// Takes any bytes. Those of the wrong length are invalid when verified.
    fn from(bytes: &[u8]) -> Self {
        Self(Bytes::copy_from_slice(bytes))
    }
}

impl From<Signature> for Vec<u8> {
    fn from(signature: Signature) -> Self {
        signature.0.to_vec()
    }
}
