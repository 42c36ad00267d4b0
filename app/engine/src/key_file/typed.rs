//! Reading a key file as a key of one known type.

use std::path::Path;

use hashgrove_io::About;

use super::{Key, SchemeName};
use crate::{Error, SignatureScheme, SigningKey, StatefulFamily, StatefulVerifyingKey, VerifyingKey};

impl SigningKey {
    /// Decodes the contents of a key file: PKCS#8 as PEM or DER, or raw bytes. Raw bytes need `scheme`; any other
    /// key must agree with it, if it is given.
    pub fn decode(contents: &[u8], scheme: Option<SignatureScheme>) -> Result<Self, Error> {
        Key::decode(contents, scheme.map(SchemeName::Stateless))?.into_private()
    }

    /// Reads a key file, as [`decode`](Self::decode) does its contents.
    pub fn read(path: impl AsRef<Path>, scheme: Option<SignatureScheme>) -> Result<Self, Error> {
        let path = path.as_ref();
        Key::read(path, scheme.map(SchemeName::Stateless))?
            .into_private()
            .map_err(|error| error.about(path.display()))
    }
}

impl VerifyingKey {
    /// Decodes the contents of a key file: SubjectPublicKeyInfo as PEM or DER, raw bytes, or any private key that
    /// [`SigningKey::decode`] takes. Raw bytes need `scheme`; any other key must agree with it, if it is given.
    pub fn decode(contents: &[u8], scheme: Option<SignatureScheme>) -> Result<Self, Error> {
        Key::decode(contents, scheme.map(SchemeName::Stateless))?.public().into_stateless()
    }

    /// Reads a key file, as [`decode`](Self::decode) does its contents.
    pub fn read(path: impl AsRef<Path>, scheme: Option<SignatureScheme>) -> Result<Self, Error> {
        let path = path.as_ref();
        let key = Key::read(path, scheme.map(SchemeName::Stateless))?;
        key.public().into_stateless().map_err(|error| error.about(path.display()))
    }
}

impl StatefulVerifyingKey {
    /// Decodes the contents of a key file: SubjectPublicKeyInfo as PEM or DER, raw bytes, or a private key. Raw bytes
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
}
