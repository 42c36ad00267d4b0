//! Several hashes at once on one core, one to each lane of whatever vectors the CPU turns out to have.
//!
//! Each primitive has its SIMD form once, generic over the vectors' width. The reference uses none of this, and is
//! what it is tested against.
//!
//! Code that is generic over vectors must be inlined into `with_vectors!`, or it is compiled without their
//! instructions. So it is `#[inline(always)]`, and has loops where other code has closures.

use fearless_simd::SimdBase;

/// The instructions that hashing may use. Only those that this CPU has are ever named.
#[derive(Clone, Copy, Debug)]
pub struct Simd {
    pub(crate) vectors: Option<Vectors>,
    has_sha256_instructions: bool,
}

/// Proof that the CPU has vectors of one kind.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Vectors {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Sse(fearless_simd::Sse4_2),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    #[expect(dead_code, reason = "it only gives the code for vectors a type, where there are none")]
    Absent(fearless_simd::Fallback),
}

/// Evaluates `$body`, compiled for the instructions of `$vectors`, with their token as `$token`.
macro_rules! with_vectors {
    ($vectors:expr, $token:ident => $body:expr) => {{
        use $crate::simd::Vectors;
        match $vectors {
            #[cfg(target_arch = "x86_64")]
            Vectors::Avx512($token) => $crate::simd::with_vectors!(@ $token, $body),
            #[cfg(target_arch = "x86_64")]
            Vectors::Avx2($token) => $crate::simd::with_vectors!(@ $token, $body),
            #[cfg(target_arch = "x86_64")]
            Vectors::Sse($token) => $crate::simd::with_vectors!(@ $token, $body),
            #[cfg(target_arch = "aarch64")]
            Vectors::Neon($token) => $crate::simd::with_vectors!(@ $token, $body),
            #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
            Vectors::Absent($token) => $crate::simd::with_vectors!(@ $token, $body),
        }
    }};
    (@ $token:ident, $body:expr) => {
        fearless_simd::Simd::vectorize($token, #[inline(always)] || $body)
    };
}
pub(crate) use with_vectors;

/// Repeats `$body` with `$name` as each of the numbers, since only constant indices keep an array in registers.
macro_rules! unrolled {
    ($name:ident in [$($number:literal)*] $body:block) => {
        $({
            let $name: usize = $number;
            $body
        })*
    };
}
pub(crate) use unrolled;

impl Simd {
    /// No SIMD: one hash at a time, as in the reference.
    pub const NONE: Self = Self { vectors: None, has_sha256_instructions: false };

    /// The fastest that this CPU has.
    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self::NONE)
    }

    /// Each choice that this CPU can run, the fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let vectors: [Option<Vectors>; _] = [
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::new().as_avx512().map(Vectors::Avx512),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::new().as_avx2().map(Vectors::Avx2),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::new().as_sse4_2().map(Vectors::Sse),
            #[cfg(target_arch = "aarch64")]
            fearless_simd::Level::new().as_neon().map(Vectors::Neon),
        ];
        vectors.into_iter().flatten().flat_map(|vectors| {
            let choices = [true, false].into_iter().skip(usize::from(!detect_sha256_instructions()));
            choices
                .map(move |has_sha256_instructions| Self { vectors: Some(vectors), has_sha256_instructions })
        })
    }

    /// The bits in a vector, or 0 without SIMD.
    pub fn bits(self) -> usize {
        #[inline(always)]
        fn bits_of<S: fearless_simd::Simd>(_: S) -> usize {
            8 * S::u8s::LEN
        }
        self.vectors.map_or(0, |vectors| with_vectors!(vectors, token => bits_of(token)))
    }

    /// Whether the CPU's own instructions for SHA-256 may be used.
    pub fn has_sha256_instructions(self) -> bool {
        self.has_sha256_instructions
    }

    /// Roughly how many times faster than the reference it hashes, with every thread at work. It errs low.
    pub fn typical_gain(self) -> f64 {
        (self.bits() / 256).max(1) as f64
    }

    /// The vectors, if they have enough 64-bit lanes to beat the CPU's ordinary multiplier and rotations.
    pub(crate) fn wide_vectors(self) -> Option<Vectors> {
        self.vectors.filter(|_| self.bits() >= 256)
    }
}

fn detect_sha256_instructions() -> bool {
    std::cfg_select! {
        target_arch = "x86_64" => is_x86_feature_detected!("sha") && is_x86_feature_detected!("sse4.1"),
        target_arch = "aarch64" => std::arch::is_aarch64_feature_detected!("sha2"),
        _ => false,
    }
}

/// From rows of `WORDS` words that lie one after another, to a vector for each word with a row in each lane.
#[inline(always)]
pub(crate) fn to_columns<S: fearless_simd::Simd, V: SimdBase<S>, const WORDS: usize>(
    mut vectors: [V; WORDS],
) -> [V; WORDS] {
    for _ in 0..WORDS.ilog2() {
        let before = vectors;
        for i in 0..WORDS / 2 {
            (vectors[i], vectors[WORDS / 2 + i]) = before[2 * i].deinterleave(before[2 * i + 1]);
        }
    }
    vectors
}

/// Undoes [`to_columns`].
#[inline(always)]
pub(crate) fn to_rows<S: fearless_simd::Simd, V: SimdBase<S>, const WORDS: usize>(
    mut vectors: [V; WORDS],
) -> [V; WORDS] {
    for _ in 0..WORDS.ilog2() {
        let before = vectors;
        for i in 0..WORDS / 2 {
            (vectors[2 * i], vectors[2 * i + 1]) = before[i].interleave(before[WORDS / 2 + i]);
        }
    }
    vectors
}

/// The vector at the start of `bytes`.
#[inline(always)]
pub(crate) fn load<S: fearless_simd::Simd, V: SimdBase<S>>(token: S, bytes: &[u8]) -> V {
    V::from_bytes(V::ByteVector::from_slice(token, &bytes[..V::ByteVector::LEN]))
}

/// Writes `vectors` one after another, as far as `bytes` has room for whole ones.
#[inline(always)]
pub(crate) fn store<S: fearless_simd::Simd, V: SimdBase<S>>(vectors: &[V], bytes: &mut [u8]) {
    for (vector, bytes) in vectors.iter().zip(bytes.chunks_exact_mut(V::ByteVector::LEN)) {
        vector.to_bytes().store_slice(bytes);
    }
}

/// Each lane turned right by a constant number of `bits`, which may be 0.
#[inline(always)]
pub(crate) fn rotate_right<S: fearless_simd::Simd, V: fearless_simd::SimdInt<S>>(x: V, bits: u32) -> V {
    let width = 8 * size_of::<V::Element>() as u32;
    if bits.is_multiple_of(width) { x } else { (x >> bits) | (x << (width - bits)) }
}
