//! Several hashes at once on one core, with whatever instructions the CPU turns out to have.
//!
//! The reference uses none of this, and is what it is tested against.

mod chain;
#[cfg(target_arch = "x86_64")]
mod keccak_avx2;
#[cfg(target_arch = "x86_64")]
mod sha256_avx2;
#[cfg(target_arch = "x86_64")]
mod sha256_ni;

pub use self::chain::{Chains, walk_chains};

/// A 32-byte digest, or the start of a longer one.
pub type Digest = [u8; 32];
/// Room for the longest message that [`Shake256Lanes`] takes.
pub type ShakeInput = [u8; 96];

/// A way to compress SHA-256 blocks side by side. Only one that this CPU can run is ever made.
#[derive(Clone, Copy)]
pub struct Sha256Lanes {
    /// The instructions that it takes.
    pub name: &'static str,
    run: unsafe fn(&[u32; 8], &[[u8; 64]], &mut [Digest]),
}

/// A way to permute Keccak states side by side. Only one that this CPU can run is ever made.
#[derive(Clone, Copy)]
pub struct Shake256Lanes {
    /// The instructions that it takes.
    pub name: &'static str,
    run: unsafe fn(usize, &[ShakeInput], &mut [Digest]),
}

/// A way for each hash that has one.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Lanes {
    pub sha256: Option<Sha256Lanes>,
    pub shake256: Option<Shake256Lanes>,
}

impl Lanes {
    /// One hash at a time, as the reference goes.
    pub const NONE: Self = Self { sha256: None, shake256: None };

    /// The fastest that this CPU has.
    pub fn best() -> Self {
        Self { sha256: Sha256Lanes::available().next(), shake256: Shake256Lanes::available().next() }
    }
}

impl Sha256Lanes {
    /// The fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let ways: [Option<Self>; _] = [
            #[cfg(target_arch = "x86_64")]
            (is_x86_feature_detected!("sha") && is_x86_feature_detected!("sse4.1"))
                .then_some(Self { name: "sha256_ni", run: sha256_ni::finish_each }),
            #[cfg(target_arch = "x86_64")]
            is_x86_feature_detected!("avx2")
                .then_some(Self { name: "sha256_avx2", run: sha256_avx2::finish_each }),
        ];
        ways.into_iter().flatten()
    }

    /// The digest of each message that has reached `state`, and ends with one of the padded `blocks`.
    pub fn finish_each(self, state: &[u32; 8], blocks: &[[u8; 64]], digests: &mut [Digest]) {
        // SAFETY: it asks only for its instructions, which `available` has found.
        unsafe { (self.run)(state, blocks, digests) }
    }
}

impl Shake256Lanes {
    /// The fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let ways: [Option<Self>; _] = [
            #[cfg(target_arch = "x86_64")]
            is_x86_feature_detected!("avx2")
                .then_some(Self { name: "keccak_avx2", run: keccak_avx2::shake256_each }),
        ];
        ways.into_iter().flatten()
    }

    /// SHAKE256 of the first so many 8-byte `words` of each of `inputs`.
    pub fn hash_each(self, words: usize, inputs: &[ShakeInput], digests: &mut [Digest]) {
        // SAFETY: it asks only for its instructions, which `available` has found.
        unsafe { (self.run)(words, inputs, digests) }
    }
}
