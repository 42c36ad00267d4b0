//! The public keys of the stateful schemes.

use std::fmt;

use hashgrove_core::stateful::{Claim, PublicKey, Set};
use hashgrove_io::input_error;

use super::StatefulFamily;
use crate::{Error, key_encoding};

/// A public key of LMS, HSS, XMSS or XMSS^MT. Verifying needs no state.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct StatefulVerifyingKey(pub(crate) PublicKey);

impl StatefulVerifyingKey {
    /// Reads a key from the raw bytes that its standard defines.
    pub fn from_bytes(family: StatefulFamily, bytes: &[u8]) -> Result<Self, Error> {
        PublicKey::from_bytes(family.in_core(), bytes).map(Self).map_err(input_error)
    }

    /// The standard's raw bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    /// The contents of its key file: SubjectPublicKeyInfo as PEM (RFC 9802), or for bare LMS the raw bytes.
    pub fn encode(&self) -> Vec<u8> {
        key_encoding::public_file(self.0.family.oid(), self.to_bytes())
    }

    /// The standard that the key belongs to.
    pub fn family(&self) -> StatefulFamily {
        StatefulFamily::of(self.0.family)
    }

    /// The index of the one-time key that `signature` claims to be made with. It says nothing of its validity.
    pub fn index_of(&self, signature: impl AsRef<[u8]>) -> Option<u64> {
        Claim::new(&self.0, signature.as_ref()).ok()?.index()
    }

    /// The SHA-256 of its SubjectPublicKeyInfo as DER, or for bare LMS of its raw bytes.
    pub fn fingerprint(&self) -> [u8; 32] {
        key_encoding::fingerprint(self.0.family.oid(), self.to_bytes())
    }
}

impl fmt::Debug for StatefulVerifyingKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "StatefulVerifyingKey({}, {})", self.family(), hex::encode(self.to_bytes()))
    }
}

/// The parameters of its top tree.
impl From<&StatefulVerifyingKey> for &'static Set {
    fn from(key: &StatefulVerifyingKey) -> Self {
        key.0.top.set
    }
}
