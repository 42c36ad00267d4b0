//! The public keys of the stateful schemes.

use std::fmt;
use std::path::Path;

use hashgrove_core::stateful::PublicKey;
use hashgrove_io::{About, input_error};

use super::StatefulFamily;
use crate::Error;
use crate::keys::any::{Key, SchemeName};
use crate::keys::encode;

/// A public key of LMS, HSS, XMSS or XMSS^MT. Verifying needs no state.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct StatefulVerifyingKey(pub(crate) PublicKey);

impl StatefulVerifyingKey {
    /// From the standard's raw bytes.
    pub fn from_bytes(family: StatefulFamily, bytes: &[u8]) -> Result<Self, Error> {
        PublicKey::from_bytes(family.in_core(), bytes).map(Self).map_err(input_error)
    }

    /// From the contents of a key file: SubjectPublicKeyInfo as PEM or DER, raw bytes, or a private key. Raw bytes
    /// need `family`; any other key must agree with it, if it is given.
    pub fn decode(contents: &[u8], family: Option<StatefulFamily>) -> Result<Self, Error> {
        Key::decode(contents, family.map(SchemeName::Family))?.public().into_stateful()
    }

    /// Reads a key file, as [`decode`](Self::decode) does its contents.
    pub fn read(path: impl AsRef<Path>, family: Option<StatefulFamily>) -> Result<Self, Error> {
        let path = path.as_ref();
        let key = Key::read(path, family.map(SchemeName::Family))?;
        key.public().into_stateful().map_err(|error| error.about(path.display()))
    }

    /// The standard's raw bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    /// The contents of its key file: SubjectPublicKeyInfo as PEM (RFC 9802), or for bare LMS the raw bytes.
    pub fn encode(&self) -> Vec<u8> {
        encode::public_file(encode::stateful_algorithm(self.family()), self.to_bytes())
    }

    /// Its family.
    pub fn family(&self) -> StatefulFamily {
        StatefulFamily::of(self.0.family)
    }

    /// The SHA-256 of its SubjectPublicKeyInfo as DER, or for bare LMS of its raw bytes.
    pub fn fingerprint(&self) -> [u8; 32] {
        encode::fingerprint(encode::stateful_algorithm(self.family()), self.to_bytes())
    }
}

impl fmt::Debug for StatefulVerifyingKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "StatefulVerifyingKey({}, {})", self.family(), hex::encode(self.to_bytes()))
    }
}
