//! The names by which users choose a parameter set and a pre-hash function.

use std::fmt;
use std::str::FromStr;

use hashgrove_core::catalogue::{self, DRAFT_SCHEMES, Entry, SCHEMES};
use hashgrove_core::slh_dsa::Scheme;
use hashgrove_core::slh_dsa::prehash::{self, PREHASHES};
use hashgrove_io::input_error;

use crate::Error;

/// A stateless signature scheme with all its parameters, such as `slh-dsa-sha2-128f`.
///
/// ```
/// let scheme: hashgrove::SignatureScheme = "SLH_DSA_SHA2_128f".parse()?;
/// assert_eq!(scheme.to_string(), "slh-dsa-sha2-128f");
/// assert_eq!(scheme.signature_len(), 17_088);
/// # Ok::<(), hashgrove::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SignatureScheme(pub(crate) &'static Scheme);

impl SignatureScheme {
    /// Every scheme in the catalogue, but for the [`drafts`](Self::drafts).
    pub fn all() -> impl Iterator<Item = Self> {
        SCHEMES.iter().map(Self)
    }

    /// Every scheme that [is a draft](Self::is_draft).
    pub fn drafts() -> impl Iterator<Item = Self> {
        DRAFT_SCHEMES.iter().map(Self)
    }

    /// The bytes of a seed: SK.seed, SK.prf and PK.seed.
    pub fn seed_len(self) -> usize {
        self.0.params.seed_bytes()
    }

    /// The bytes of a raw private key.
    pub fn private_key_len(self) -> usize {
        self.0.params.private_key_bytes()
    }

    /// The bytes of a raw public key.
    pub fn public_key_len(self) -> usize {
        self.0.params.public_key_bytes()
    }

    /// The bytes of a signature.
    pub fn signature_len(self) -> usize {
        self.0.params.signature_bytes()
    }

    /// Whether a later standard has replaced it, as FIPS 205 has SPHINCS+ v3.0.
    pub fn is_superseded(self) -> bool {
        self.0.is_superseded()
    }

    /// Whether it is one of the draft NIST SP 800-230, whose parameters may change. Its keys are raw bytes, and a key or a
    /// signature takes a CPU seconds or minutes.
    pub fn is_draft(self) -> bool {
        self.0.is_draft()
    }

    /// The signatures that a key is secure for, if a signer could reach that many. The engine
    /// [counts](crate::Engine::signatures_made) them, and refuses any more.
    pub fn capacity(self) -> Option<u64> {
        self.0.params.capacity()
    }

    /// Fails unless `bytes`, which are the scheme's `what`, are `expected` long.
    pub(crate) fn check_length(self, what: &str, bytes: &[u8], expected: usize) -> Result<(), Error> {
        self.0.check_length(what, bytes, expected).map_err(input_error)
    }
}

impl From<&'static Scheme> for SignatureScheme {
    fn from(scheme: &'static Scheme) -> Self {
        Self(scheme)
    }
}

impl From<SignatureScheme> for &'static Scheme {
    fn from(scheme: SignatureScheme) -> Self {
        scheme.0
    }
}

impl FromStr for SignatureScheme {
    type Err = Error;

    /// Ignores letter case, and takes `_` and `/` for `-`. The error suggests the nearest names.
    fn from_str(name: &str) -> Result<Self, Error> {
        match catalogue::find(name).map_err(input_error)? {
            Entry::Signature(scheme) => Ok(Self(scheme)),
            Entry::Stateful(scheme) => {
                Err(input_error(format!("{scheme} is stateful: it is a StatefulScheme")))
            }
            other => Err(input_error(format!("{} is not a signature scheme", other.name()))),
        }
    }
}

impl fmt::Display for SignatureScheme {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.0.name)
    }
}

impl fmt::Debug for SignatureScheme {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.0.name)
    }
}

/// The hash function of a HashSLH-DSA signature, by its ACVP name: `SHA2-256`, `SHA3-512`, `SHAKE-128`, ...
#[derive(Clone, Copy, PartialEq)]
pub struct Prehash(pub(crate) &'static prehash::Prehash);

impl Prehash {
    /// All twelve pre-hash functions.
    pub fn all() -> impl Iterator<Item = Self> {
        PREHASHES.iter().map(Self)
    }
}

impl FromStr for Prehash {
    type Err = Error;

    /// Ignores letter case.
    fn from_str(name: &str) -> Result<Self, Error> {
        Self::all().find(|known| known.0.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = Self::all().map(|known| known.0.name).collect();
            input_error(format!("unknown pre-hash function {name:?}; the names are {}", names.join(", ")))
        })
    }
}

impl fmt::Display for Prehash {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.0.name)
    }
}

impl fmt::Debug for Prehash {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.0.name)
    }
}
