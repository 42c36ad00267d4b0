//! Keccak-f\[1600\] (FIPS 202), as SHAKE256.

use shake::{ExtendableOutput, Shake256, Update};

/// The bytes that SHAKE256 absorbs with each permutation.
pub const SHAKE256_RATE: usize = 136;

/// FIPS 202 algorithms 5 and 6: what iota adds in each round, seven bits of a shift register at a time.
pub fn round_constants() -> [u64; 24] {
    let mut register = 1u8;
    let mut next_bit = || {
        let bit = register & 1;
        register = register << 1 ^ if register & 0x80 == 0 { 0 } else { 0x71 };
        u64::from(bit)
    };
    std::array::from_fn(|_| (0..7).map(|j| next_bit() << ((1 << j) - 1)).sum())
}

/// FIPS 202 algorithm 2: how far rho rotates lane `x + 5y` to the left.
pub fn rotations() -> [u32; 25] {
    let mut rotations = [0; 25];
    let (mut x, mut y) = (1, 0);
    for t in 0..24 {
        rotations[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
        (x, y) = (y, (2 * x + 3 * y) % 5);
    }
    rotations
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
