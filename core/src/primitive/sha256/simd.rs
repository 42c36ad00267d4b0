//! SHA-256 of several blocks at once on one core.

use crate::primitive::Digest;

/// A way to compress SHA-256 blocks side by side. Only one that this CPU can run is ever made.
#[derive(Clone, Copy)]
pub struct Sha256Simd {
    /// The name of the implementation, such as `sha256_avx2`.
    pub name: &'static str,
    run: unsafe fn(&[u32; 8], &[[u8; 64]], &mut [Digest]),
}

impl Sha256Simd {
    /// The implementations that this CPU can run, the fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let ways: [Option<Self>; _] = [
            #[cfg(target_arch = "x86_64")]
            (is_x86_feature_detected!("sha") && is_x86_feature_detected!("sse4.1"))
                .then_some(Self { name: "sha256_ni", run: super::sha_ni::finish_each }),
            #[cfg(target_arch = "x86_64")]
            is_x86_feature_detected!("avx2")
                .then_some(Self { name: "sha256_avx2", run: super::avx2::finish_each }),
        ];
        ways.into_iter().flatten()
    }

    /// The digest of each message that has reached `state`, and ends with one of the padded `blocks`.
    pub fn finish_each(self, state: &[u32; 8], blocks: &[[u8; 64]], digests: &mut [Digest]) {
        // SAFETY: it requires only its instructions, which `available` has found.
        unsafe { (self.run)(state, blocks, digests) }
    }
}
