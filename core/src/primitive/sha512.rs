//! SHA-512 (FIPS 180-4), resumed after a first block that many hashes share.

use sha2::block_api::compress512;

use super::descriptor::repeat_in_lanes;
use super::sha2_simd::{self, Constants, Messages};
use super::{Primitive, Table, WgslVariant};
use crate::simd::{Simd, with_vectors};

/// FIPS 180-4 section 5.3.5: the fractional parts of the square roots of the first 8 primes.
#[rustfmt::skip]
pub const INITIAL_STATE: [u64; 8] = [
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
];

/// FIPS 180-4 section 4.2.3: the fractional parts of the cube roots of the first 80 primes.
#[rustfmt::skip]
pub const ROUND_CONSTANTS: [u64; 80] = [
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc,
    0x3956c25bf348b538, 0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118,
    0xd807aa98a3030242, 0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2,
    0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235, 0xc19bf174cf692694,
    0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5,
    0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4,
    0xc6e00bf33da88fc2, 0xd5a79147930aa725, 0x06ca6351e003826f, 0x142929670a0e6e70,
    0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df,
    0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30,
    0xd192e819d6ef5218, 0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8,
    0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8,
    0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3,
    0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b,
    0xca273eceea26619c, 0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178,
    0x06f067aa72176fba, 0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b,
    0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc, 0x431d67c49c100d4c,
    0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817,
];

/// A SHA-512 compression.
pub static COMPRESSION: Primitive = Primitive {
    name: "sha512",
    cpu_seconds: 200e-9,
    gpu_work: 4.0,
    rate_kernel: "rates/sha512_rate",
    constants: &[],
    wgsl_variant: Some(WgslVariant::Int64),
    tables: || {
        vec![
            Table::new("SHA512_INITIAL_STATE", INITIAL_STATE),
            Table::new("SHA512_ROUND_CONSTANTS", ROUND_CONSTANTS),
        ]
    },
    repeat_on_cpu: || {
        repeat_in_lanes(|values: &mut [[u8; 64]]| {
            hash_each(Simd::best(), None, 64, values, |_, value, message| message.copy_from_slice(value));
        })
    },
};

/// The state after one block.
pub struct Midstate(pub [u64; 8]);

impl Midstate {
    /// Compresses `prefix`, filled up to a block with zeros.
    pub fn after_padded(prefix: &[u8]) -> Self {
        let mut block = [0; 128];
        block[..prefix.len()].copy_from_slice(prefix);
        let mut state = INITIAL_STATE;
        compress512(&mut state, &[block]);
        Self(state)
    }

    /// The first `N` bytes of the hash of that block and `parts`, which fit in `BLOCKS` with their padding.
    #[inline(always)]
    pub fn finish<const BLOCKS: usize, const N: usize>(&self, parts: &[&[u8]]) -> [u8; N] {
        let mut state = self.0;
        compress512(&mut state, super::pad_after_one_block(&mut [[0; 128]; BLOCKS], parts));
        let digest = state.map(u64::to_be_bytes);
        std::array::from_fn(|i| digest.as_flattened()[i])
    }
}

/// As [`sha256::hash_each`](super::sha256::hash_each), for at most 367 bytes.
#[inline(always)]
pub fn hash_each<const N: usize>(
    simd: Simd,
    midstate: Option<&Midstate>,
    length: usize,
    values: &mut [[u8; N]],
    write: impl Fn(usize, &[u8; N], &mut [u8]),
) {
    let (start, earlier) = midstate.map_or((&INITIAL_STATE, 0), |midstate| (&midstate.0, 128));
    sha2_simd::hash_short::<128, N>((earlier, length), values, write, |bytes, bytes_each, digests| {
        finish_each(simd, Messages { start, bytes, bytes_each, common_end: None }, digests);
    });
}

fn finish_each(simd: Simd, messages: Messages<u64>, digests: &mut [u8]) {
    #[inline(always)]
    fn in_lanes<S: fearless_simd::Simd>(token: S, messages: Messages<u64>, digests: &mut [u8]) {
        const CONSTANTS: Constants<u64> = Constants {
            rounds: &ROUND_CONSTANTS,
            big_sigmas: [[28, 34, 39], [14, 18, 41]],
            small_sigmas: [[1, 8, 7], [19, 61, 6]],
        };
        sha2_simd::hash_each::<S, S::u64s>(token, &CONSTANTS, messages, digests);
    }
    if let Some(vectors) = simd.wide_vectors() {
        return with_vectors!(vectors, token => in_lanes(token, messages, digests));
    }
    for (message, digest) in messages.bytes.chunks(messages.bytes_each).zip(digests.chunks_mut(64)) {
        let mut state = *messages.start;
        compress512(&mut state, message.as_chunks().0);
        digest.copy_from_slice(state.map(u64::to_be_bytes).as_flattened());
    }
}
