//! Several hashes at once on one core, with whatever instructions the CPU turns out to have.
//!
//! The reference uses none of this, and is what it is tested against.

mod chain;

pub use self::chain::{Chains, walk_chains};
use crate::primitive::keccak::Shake256Simd;
use crate::primitive::sha256::Sha256Simd;

/// The SIMD implementation to use for each hash that has one.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Simd {
    pub sha256: Option<Sha256Simd>,
    pub shake256: Option<Shake256Simd>,
}

impl Simd {
    /// No SIMD: one hash at a time, as in the reference.
    pub const NONE: Self = Self { sha256: None, shake256: None };

    /// The fastest that this CPU has.
    pub fn best() -> Self {
        Self { sha256: Sha256Simd::available().next(), shake256: Shake256Simd::available().next() }
    }
}
