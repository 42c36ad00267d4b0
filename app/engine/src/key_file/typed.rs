//! Reading a key file as a key of one known type.

use std::path::Path;

use hashgrove_io::About;

use super::{Key, SchemeName};
use crate::{
    Error, Passphrase, SignatureScheme, SigningKey, StatefulFamily, StatefulVerifyingKey, VerifyingKey,
};

impl SigningKey {
    /// Decodes the contents of a key file: PKCS#8 as PEM or DER, or raw bytes. Raw bytes need `scheme`; any other
    /// key must agree with it, if it is given.
    pub fn decode(contents: &[u8], scheme: Option<SignatureScheme>) -> Result<Self, Error> {
        Key::decode(contents, scheme.map(SchemeName::Stateless))?.into_private()
    }

    /// Reads a key file, as [`decode`](Self::decode) does its contents.
    pub fn read(path: impl AsRef<Path>, scheme: Option<SignatureScheme>) -> Result<Self, Error> {
        let path = path.as_ref();
        let key = Key::read(path, scheme.map(SchemeName::Stateless), None)?;
        key.into_private().map_err(|error| error.about(path.display()))
    }

    /// Reads a key file that may be under `passphrase`, as OpenSSL or [`save_encrypted`](Self::save_encrypted) wrote it.
    pub fn read_encrypted(path: impl AsRef<Path>, passphrase: &Passphrase) -> Result<Self, Error> {
        let path = path.as_ref();
        Key::read(path, None, Some(passphrase))?.into_private().map_err(|error| error.about(path.display()))
    }
}

impl VerifyingKey {
    /// Decodes the contents of a key file: SubjectPublicKeyInfo as PEM or DER, raw bytes, any private key that
    /// [`SigningKey::decode`] takes, or a certificate, whose chain is not checked. Raw bytes need `scheme`; any other key must agree with it, if it is given.
    pub fn decode(contents: &[u8], scheme: Option<SignatureScheme>) -> Result<Self, Error> {
        Key::decode(contents, scheme.map(SchemeName::Stateless))?.public().into_stateless()
    }

    /// Reads a key file, as [`decode`](Self::decode) does its contents.
    pub fn read(path: impl AsRef<Path>, scheme: Option<SignatureScheme>) -> Result<Self, Error> {
        let path = path.as_ref();
        let key = Key::read(path, scheme.map(SchemeName::Stateless), None)?;
        key.public().into_stateless().map_err(|error| error.about(path.display()))
    }
}

impl StatefulVerifyingKey {
    /// Decodes the contents of a key file: SubjectPublicKeyInfo as PEM or DER, raw bytes, a private key, or a
    /// certificate, whose chain is not checked. Raw bytes need `family`; any other key must agree with it, if it is given.
    pub fn decode(contents: &[u8], family: Option<StatefulFamily>) -> Result<Self, Error> {
        Key::decode(contents, family.map(SchemeName::Family))?.public().into_stateful()
    }

    /// Reads a key file, as [`decode`](Self::decode) does its contents.
    pub fn read(path: impl AsRef<Path>, family: Option<StatefulFamily>) -> Result<Self, Error> {
        let path = path.as_ref();
        let key = Key::read(path, family.map(SchemeName::Family), None)?;
        key.public().into_stateful().map_err(|error| error.about(path.display()))
    }
}
