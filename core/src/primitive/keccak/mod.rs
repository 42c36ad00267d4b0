//! Keccak-f\[1600\] (FIPS 202), as SHAKE256.

mod simd;

use shake::{ExtendableOutput, Shake256, Update};

pub use self::simd::hash_each;
use super::descriptor::{repeat, repeat_in_lanes};
use super::{Primitive, Table, WgslVariant};
use crate::simd::Simd;

/// The bytes that SHAKE256 absorbs with each permutation.
pub const SHAKE256_RATE: usize = 136;

/// FIPS 202 algorithms 5 and 6: what iota adds in each round, seven bits of a shift register at a time.
pub const ROUND_CONSTANTS: [u64; 24] = {
    let (mut constants, mut register, mut t) = ([0; 24], 1u8, 0);
    while t < 7 * 24 {
        constants[t / 7] |= (register as u64 & 1) << ((1 << (t % 7)) - 1);
        register = register << 1 ^ if register & 0x80 == 0 { 0 } else { 0x71 };
        t += 1;
    }
    constants
};

/// FIPS 202 algorithm 2: how far rho rotates lane `x + 5y` to the left.
pub const ROTATIONS: [u32; 25] = {
    let (mut rotations, mut x, mut y, mut t) = ([0; 25], 1, 0, 0);
    while t < 24 {
        rotations[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
        (x, y, t) = (y, (2 * x + 3 * y) % 5, t + 1);
    }
    rotations
};

/// One of the functions that are built on the permutation.
#[derive(Clone, Copy)]
pub struct Sponge {
    /// The bytes that each permutation absorbs.
    pub rate: usize,
    /// The bits that tell it from the others, and the first of the padding.
    suffix: u8,
}

impl Sponge {
    /// SHAKE128.
    pub const SHAKE128: Self = Self { rate: 168, suffix: 0x1f };
    /// SHAKE256.
    pub const SHAKE256: Self = Self { rate: SHAKE256_RATE, suffix: 0x1f };
    /// SHA3-256.
    pub const SHA3_256: Self = Self { rate: 136, suffix: 0x06 };
    /// Keccak-256 as it was submitted, which Ethereum has.
    pub const KECCAK_256: Self = Self { rate: 136, suffix: 0x01 };
}

/// A Keccak-f\[1600\] permutation.
pub static PERMUTATION: Primitive = Primitive {
    name: "keccak-f1600",
    cpu_seconds: 400e-9,
    gpu_work: 4.0,
    rate_kernel: "rates/keccak_rate",
    constants: &[],
    wgsl_variant: Some(WgslVariant::Int64),
    tables: || {
        vec![Table::new("KECCAK_ROUND_CONSTANTS", ROUND_CONSTANTS), Table::new("KECCAK_ROTATIONS", ROTATIONS)]
    },
    repeat_on_cpu: repeat_permutations,
};

fn repeat_permutations() -> usize {
    if let Some(simd) = Simd::available().next() {
        return repeat_in_lanes(|values: &mut [[u8; 32]]| {
            hash_each(simd, Sponge::SHAKE256, 32, values, |_, value, message| message.copy_from_slice(value));
        });
    }
    let mut calls = 0;
    keccak::Keccak::new().with_f1600(|permute| calls = repeat([1; 25], permute));
    calls
}

/// The first `N` bytes of SHAKE256 of `parts`.
#[inline(always)]
pub fn shake256<const N: usize>(parts: &[&[u8]]) -> [u8; N] {
    let mut sponge = Shake256::default();
    for part in parts {
        sponge.update(part);
    }
    let mut digest = [0; N];
    sponge.finalize_xof_into(&mut digest);
    digest
}
