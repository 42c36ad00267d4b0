//! Keys and scheme names of either kind, for the commands and jobs that take both.

use std::fmt;
use std::str::FromStr;

use hashgrove_core::catalogue::{self, Entry};
use hashgrove_core::stateful::UnusableKey;
use hashgrove_io::input_error;

use crate::stateful::KeySummary;
use crate::{
    Error, SignatureScheme, SigningKey, StatefulFamily, StatefulScheme, StatefulVerifyingKey, VerifyingKey,
};

/// The name of a key's scheme, of any family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SchemeName {
    /// SLH-DSA or SPHINCS+.
    Stateless(SignatureScheme),
    /// A stateful scheme with its parameters.
    Stateful(StatefulScheme),
    /// A stateful family without parameters, which its public keys name themselves.
    Family(StatefulFamily),
}

/// What a key file holds, for programs that take a key of any scheme.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Key {
    /// A stateless private key, which includes its public key.
    Private(SigningKey),
    /// A stateful private key. To sign, open its file as a [`StatefulKey`](crate::StatefulKey).
    Stateful(KeySummary),
    /// A public key alone.
    Public(PublicKey),
    /// The public key in a certificate, of which nothing else has been checked.
    Certified(PublicKey),
}

/// A public key of any scheme.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum PublicKey {
    /// A public key of SLH-DSA or SPHINCS+.
    Stateless(VerifyingKey),
    /// A public key of LMS, HSS, XMSS or XMSS^MT.
    Stateful(StatefulVerifyingKey),
}

impl SchemeName {
    /// Every name, but for most of HSS, which are too many to list.
    pub fn all() -> impl Iterator<Item = Self> {
        Entry::all().filter_map(Self::of).chain(StatefulFamily::all().map(Self::Family))
    }

    fn of(entry: Entry) -> Option<Self> {
        match entry {
            Entry::Signature(scheme) => Some(Self::Stateless(SignatureScheme(scheme))),
            Entry::Stateful(scheme) => Some(Self::Stateful(StatefulScheme(scheme))),
            Entry::Tree(_) | Entry::Blake3(_) | Entry::Ggm(_) => None,
        }
    }

    fn family(self) -> Option<StatefulFamily> {
        match self {
            Self::Stateless(_) => None,
            Self::Stateful(scheme) => Some(scheme.family()),
            Self::Family(family) => Some(family),
        }
    }

    /// The stateful scheme that it names. A bare family is an error, since a new key needs all its parameters.
    pub fn into_stateful(self) -> Result<StatefulScheme, Error> {
        let family = match self {
            Self::Stateful(scheme) => return Ok(scheme),
            Self::Stateless(scheme) => {
                return Err(input_error(format!("{scheme} is not a stateful signature scheme")));
            }
            Self::Family(family) => family,
        };
        let is_example = |name: &Self| matches!(name, Self::Stateful(scheme) if scheme.family() == family);
        let example = Self::all().find(is_example).expect("the catalogue has one of each family");
        Err(input_error(format!(
            "{family} is a family, and a new key needs all its parameters, as in {example}"
        )))
    }
}

impl FromStr for SchemeName {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let usual = catalogue::usual_spelling(name);
        if let Some(family) = StatefulFamily::all().find(|family| family.in_core().name() == usual) {
            return Ok(Self::Family(family));
        }
        let entry = catalogue::find(name).map_err(input_error)?;
        Self::of(entry).ok_or_else(|| input_error(format!("{} is not a signature scheme", entry.name())))
    }
}

impl fmt::Display for SchemeName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Stateless(scheme) => scheme.fmt(f),
            Self::Stateful(scheme) => scheme.fmt(f),
            Self::Family(family) => family.fmt(f),
        }
    }
}

impl Key {
    /// The public key, or the public half of the private one.
    pub fn public(&self) -> PublicKey {
        match self {
            Self::Private(key) => PublicKey::Stateless(key.verifying_key()),
            Self::Stateful(key) => PublicKey::Stateful(key.public.clone()),
            Self::Public(key) | Self::Certified(key) => key.clone(),
        }
    }

    /// The stateless private key, if that is what this is.
    pub fn into_private(self) -> Result<SigningKey, Error> {
        match self {
            Self::Private(key) => Ok(key),
            Self::Stateful(_) => Err(input_error("this key is stateful, and signs only as a StatefulKey")),
            Self::Public(_) => Err(input_error("this is a public key, and signing needs the private key")),
            Self::Certified(_) => {
                Err(input_error("this is a certificate, and signing needs the private key"))
            }
        }
    }

    /// The name of the key's scheme, as far as the key tells it.
    pub fn scheme_name(&self) -> String {
        match (self, self.public()) {
            (Self::Stateful(key), _) => key.scheme.to_string(),
            (_, PublicKey::Stateless(key)) => key.scheme().to_string(),
            (_, PublicKey::Stateful(key)) => key.0.scheme_name(),
        }
    }

    /// Fails unless it can be a key of the scheme that a user has `named`.
    pub(crate) fn check_is_of(&self, named: SchemeName) -> Result<(), Error> {
        let agrees = match (self, self.public(), named) {
            (Self::Stateful(key), _, SchemeName::Stateful(scheme)) => key.scheme == scheme,
            (_, PublicKey::Stateless(key), SchemeName::Stateless(scheme)) => key.scheme() == scheme,
            (_, PublicKey::Stateful(key), SchemeName::Stateful(scheme)) => key.0.is_of(scheme.0),
            (_, PublicKey::Stateful(key), SchemeName::Family(family)) => key.family() == family,
            _ => false,
        };
        let cause = match (self.public(), named.family()) {
            _ if agrees => return Ok(()),
            (PublicKey::Stateful(key), Some(family)) => UnusableKey::mix_up(key.0.family, family.in_core()),
            _ => None,
        };
        Err(cause.map_or_else(
            || input_error(format!("the key is for {}, not {named}", self.scheme_name())),
            input_error,
        ))
    }
}

impl PublicKey {
    /// Reads a key from its standard's raw bytes, which must be a key of the scheme that is `named`.
    pub fn from_bytes(named: SchemeName, bytes: &[u8]) -> Result<Self, Error> {
        let family = match named {
            SchemeName::Stateless(scheme) => {
                return VerifyingKey::from_bytes(scheme, bytes).map(Self::Stateless);
            }
            SchemeName::Stateful(scheme) => scheme.family(),
            SchemeName::Family(family) => family,
        };
        let key = Self::Stateful(StatefulVerifyingKey::from_bytes(family, bytes)?);
        Key::Public(key.clone()).check_is_of(named).map(|()| key)
    }

    /// The standard's raw bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        match self {
            Self::Stateless(key) => key.to_bytes(),
            Self::Stateful(key) => key.to_bytes(),
        }
    }

    /// What must be said of its raw bytes for them to be read.
    pub fn scheme_name(&self) -> SchemeName {
        match self {
            Self::Stateless(key) => SchemeName::Stateless(key.scheme()),
            Self::Stateful(key) => SchemeName::Family(key.family()),
        }
    }

    /// The contents of its key file.
    pub fn encode(&self) -> Vec<u8> {
        match self {
            Self::Stateless(key) => key.encode(),
            Self::Stateful(key) => key.encode(),
        }
    }

    /// The SHA-256 of its SubjectPublicKeyInfo as DER or, without an object identifier, of its raw bytes.
    pub fn fingerprint(&self) -> [u8; 32] {
        match self {
            Self::Stateless(key) => key.fingerprint(),
            Self::Stateful(key) => key.fingerprint(),
        }
    }

    /// The bytes of the hashes that its signatures are made of: `n`, or `m` in LMS.
    pub fn hash_len(&self) -> usize {
        match self {
            Self::Stateless(key) => key.scheme().0.params.n,
            Self::Stateful(key) => key.0.top.set.n,
        }
    }

    /// The most bytes that a valid signature has.
    pub fn longest_signature(&self) -> usize {
        match self {
            Self::Stateless(key) => key.scheme().signature_len(),
            Self::Stateful(key) => key.0.longest_signature(),
        }
    }

    /// The key, if it is of SLH-DSA or SPHINCS+.
    pub fn into_stateless(self) -> Result<VerifyingKey, Error> {
        let Self::Stateless(key) = self else {
            return Err(input_error("this key is of a stateful scheme: read it as a StatefulVerifyingKey"));
        };
        Ok(key)
    }

    /// The key, if it is of a stateful scheme.
    pub fn into_stateful(self) -> Result<StatefulVerifyingKey, Error> {
        let Self::Stateful(key) = self else {
            return Err(input_error("this key is of a stateless scheme: read it as a VerifyingKey"));
        };
        Ok(key)
    }
}
