//! SHAKE256 of several short messages at once on one core.

use super::ShakeInput;
use crate::primitive::Digest;

/// A way to permute Keccak states side by side. Only one that this CPU can run is ever made.
#[derive(Clone, Copy)]
pub struct Shake256Simd {
    /// The name of the implementation, such as `sha256_avx2`.
    pub name: &'static str,
    run: unsafe fn(usize, &[ShakeInput], &mut [Digest]),
}

impl Shake256Simd {
    /// The implementations that this CPU can run, the fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let ways: [Option<Self>; _] = [
            #[cfg(target_arch = "x86_64")]
            is_x86_feature_detected!("avx2")
                .then_some(Self { name: "keccak_avx2", run: super::avx2::shake256_each }),
        ];
        ways.into_iter().flatten()
    }

    /// SHAKE256 of the first so many 8-byte `words` of each of `inputs`.
    pub fn hash_each(self, words: usize, inputs: &[ShakeInput], digests: &mut [Digest]) {
        // SAFETY: it requires only its instructions, which `available` has found.
        unsafe { (self.run)(words, inputs, digests) }
    }
}
