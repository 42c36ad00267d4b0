//! SHA-256 (FIPS 180-4), resumed after a first block that many hashes share.

mod chains;
#[cfg(target_arch = "x86_64")]
mod sha_ni;
mod simd;

use std::hint::black_box;

use sha2::block_api::compress256;

pub use self::chains::walk_chains;
pub use self::simd::{hash_each, hash_each_after, hash_each_block};
use super::descriptor::{REPEATED_LANES, repeat_in_lanes};
use super::{Primitive, Table, WgslVariant, sha512};
use crate::simd::Simd;

/// FIPS 180-4 section 5.3.3: the roots that SHA-512 starts from, to 32 bits.
pub const INITIAL_STATE: [u32; 8] = high_halves(&sha512::INITIAL_STATE);

/// FIPS 180-4 section 4.2.2: the first 64 of SHA-512's constants, to 32 bits.
pub const ROUND_CONSTANTS: [u32; 64] = high_halves(&sha512::ROUND_CONSTANTS);

const fn high_halves<const COUNT: usize>(words: &[u64]) -> [u32; COUNT] {
    let mut halves = [0; COUNT];
    let mut i = 0;
    while i < COUNT {
        halves[i] = (words[i] >> 32) as u32;
        i += 1;
    }
    halves
}

/// A compression in which every word varies.
pub static COMPRESSION: Primitive = Primitive {
    name: "sha256",
    cpu_seconds: 50e-9,
    gpu_work: 1.0,
    rate_kernel: "rates/sha256_rate",
    constants: &[],
    wgsl_variant: Some(WgslVariant::MixedAdds),
    tables: || {
        vec![
            Table::new("SHA256_INITIAL_STATE", INITIAL_STATE),
            Table::new("SHA256_ROUND_CONSTANTS", ROUND_CONSTANTS),
        ]
    },
    repeat_on_cpu: || {
        repeat_in_lanes(|values: &mut [[u8; 32]]| {
            hash_each(Simd::best(), None, 32, values, |_, value, message| message.copy_from_slice(value));
        })
    },
};

/// SHA-256 of 64 bytes, whose second block is all padding.
pub static OF_64_BYTES: Primitive = Primitive {
    name: "sha256-64-bytes",
    cpu_seconds: 100e-9,
    gpu_work: 2.0,
    rate_kernel: "rates/sha256_node_rate",
    constants: &[("NODE_WORDS", 8)],
    repeat_on_cpu: || {
        repeat_in_lanes(|digests| {
            hash_each_block(Simd::best(), black_box(&[[1; 64]; REPEATED_LANES]), digests)
        })
    },
    ..COMPRESSION
};

/// A compression in which only a value of 16, 24 or 32 `bytes` varies, as along a WOTS+ chain.
pub fn chain_step(bytes: usize) -> &'static Primitive {
    const fn step(name: &'static str, constants: &'static [(&'static str, u32)]) -> Primitive {
        Primitive { name, rate_kernel: "rates/sha256_step_rate", constants, repeat_on_cpu, ..COMPRESSION }
    }
    fn repeat_on_cpu() -> usize {
        const STEPS: u32 = 15;
        let walk =
            |values: &mut [[u8; 16]]| walk_chains(Simd::best(), None, values, |_| 0..STEPS, |_| [0; 21]);
        STEPS as usize * repeat_in_lanes(walk)
    }
    static STEPS: [Primitive; 3] = [
        step("sha256-step-16", &[("NODE_WORDS", 4)]),
        step("sha256-step-24", &[("NODE_WORDS", 6)]),
        step("sha256-step-32", &[("NODE_WORDS", 8)]),
    ];
    &STEPS[bytes / 8 - 2]
}

/// The state after one block.
pub struct Midstate(pub [u32; 8]);

impl Midstate {
    /// Compresses `prefix`, filled up to a block with zeros.
    pub fn after_padded(prefix: &[u8]) -> Self {
        let mut block = [0; 64];
        block[..prefix.len()].copy_from_slice(prefix);
        let mut state = INITIAL_STATE;
        compress256(&mut state, &[block]);
        Self(state)
    }

    /// The first `N` bytes of the hash of that block and `parts`, which fit in `BLOCKS` with their padding.
    #[inline(always)]
    pub fn finish<const BLOCKS: usize, const N: usize>(&self, parts: &[&[u8]]) -> [u8; N] {
        let mut state = self.0;
        compress256(&mut state, super::pad_after_one_block(&mut [[0; 64]; BLOCKS], parts));
        let digest = state.map(u32::to_be_bytes);
        std::array::from_fn(|i| digest.as_flattened()[i])
    }
}

#[cfg(test)]
mod tests {
    use sha2::{Digest, Sha256, Sha512};

    use super::*;

    #[test]
    fn midstates_finish_like_the_whole_hash_around_every_padding_boundary() {
        let message: Vec<u8> = (0..=255).collect();
        for length in 0..message.len() {
            let (head, tail) = message[..length].split_at(length / 3);
            let narrow = Sha256::digest([b"seed", &[0; 60][..], head, tail].concat());
            let wide = Sha512::digest([b"seed", &[0; 124][..], head, tail].concat());
            assert_eq!(Midstate::after_padded(b"seed").finish::<5, 32>(&[head, tail]), narrow[..]);
            assert_eq!(sha512::Midstate::after_padded(b"seed").finish::<3, 24>(&[head, tail]), wide[..24]);
        }
    }
}
