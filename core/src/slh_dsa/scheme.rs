//! A parameter set with its name.

use std::hash::{Hash, Hasher};

use super::prehash::{MAX_CONTEXT_BYTES, PREHASHES, Prehash};
use super::{HashFamily, Params};

/// A named instance of a signature scheme.
#[derive(Debug, Eq)]
pub struct Scheme {
    /// The name that users give, in its usual spelling.
    pub name: &'static str,
    /// The parameter set.
    pub params: Params,
    /// The object identifier in its key files (RFC 9909). Without one, key files are raw bytes.
    pub oid: Option<&'static str>,
}

/// Each exists once, in the catalogue, and a batch compares the scheme of every request.
impl PartialEq for Scheme {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Hash for Scheme {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl Scheme {
    /// Whether a later standard has replaced it.
    pub fn is_superseded(&self) -> bool {
        self.params.family == HashFamily::SphincsSha256
    }

    /// Whether its standard is still a draft.
    pub fn is_draft(&self) -> bool {
        self.params.is_tall()
    }

    /// The object identifier of its keys for HashSLH-DSA, and the pre-hash function that it fixes (RFC 9909 section 3).
    pub fn hash_identifier(&self) -> Option<(String, &'static Prehash)> {
        // The twelve follow the pure ones, in the same order, after three that are ML-DSA's.
        const DISTANCE: u32 = 15;
        let (parent, arc) = self.oid?.rsplit_once('.')?;
        let name = match (self.params.family, self.params.n) {
            (HashFamily::Shake, 16) => "SHAKE-128",
            (HashFamily::Shake, _) => "SHAKE-256",
            (_, 16) => "SHA2-256",
            _ => "SHA2-512",
        };
        let prehash = PREHASHES.iter().find(|prehash| prehash.name == name)?;
        Some((format!("{parent}.{}", arc.parse::<u32>().ok()? + DISTANCE), prehash))
    }

    /// Fails unless a signature can have this `context` and a pre-hash, in the internal interface or the external one.
    pub fn check_options(
        &self,
        context: Option<&[u8]>,
        has_prehash: bool,
        is_internal: bool,
    ) -> Result<(), String> {
        let option = match (context, has_prehash) {
            (Some(_), _) => "context",
            (None, true) => "pre-hash",
            (None, false) => return Ok(()),
        };
        let length = context.map_or(0, <[u8]>::len);
        if !self.params.has_contexts() {
            Err(format!("{} takes no {option}", self.name))
        } else if is_internal {
            Err(format!("the internal interface takes no {option}"))
        } else if length > MAX_CONTEXT_BYTES {
            Err(format!("the context is {length} bytes, and the most is {MAX_CONTEXT_BYTES}"))
        } else {
            Ok(())
        }
    }

    /// Fails unless `bytes`, which are the scheme's `what`, are `expected` long.
    pub fn check_length(&self, what: &str, bytes: &[u8], expected: usize) -> Result<(), String> {
        if bytes.len() == expected {
            return Ok(());
        }
        Err(format!("the {what} is {} bytes, and {} needs {expected}", bytes.len(), self.name))
    }
}
