//! SHAKE256 of four short messages, one to each lane of AVX2.

use std::arch::x86_64::{
    __m256i, _mm256_andnot_si256, _mm256_or_si256, _mm256_set1_epi64x, _mm256_sllv_epi64, _mm256_srlv_epi64,
    _mm256_xor_si256 as xor,
};

use bytemuck::cast;

use super::{ROTATIONS, ROUND_CONSTANTS, SHAKE256_RATE, ShakeInput};
use crate::primitive::Digest;

const LANES: usize = 4;

#[target_feature(enable = "avx2")]
pub fn shake256_each(words: usize, inputs: &[ShakeInput], digests: &mut [Digest]) {
    for (inputs, digests) in inputs.chunks(LANES).zip(digests[..inputs.len()].chunks_mut(LANES)) {
        let mut columns = [[0u64; LANES]; 25];
        for (lane, input) in inputs.iter().enumerate() {
            for (column, word) in columns.iter_mut().zip(&input.as_chunks().0[..words]) {
                column[lane] = u64::from_le_bytes(*word);
            }
        }
        (columns[words], columns[SHAKE256_RATE / 8 - 1]) = ([0x1f; LANES], [1 << 63; LANES]);
        let columns: [[u64; LANES]; 25] = cast(permute(cast(columns)));
        for (lane, digest) in digests.iter_mut().enumerate() {
            *digest = cast([0, 1, 2, 3].map(|word| columns[word][lane].to_le_bytes()));
        }
    }
}

/// FIPS 202 algorithm 7.
#[target_feature(enable = "avx2")]
fn permute(mut state: [__m256i; 25]) -> [__m256i; 25] {
    let all = |word: u64| _mm256_set1_epi64x(word as i64);
    let turn = |x, bits: u32| {
        _mm256_or_si256(_mm256_sllv_epi64(x, all(bits.into())), _mm256_srlv_epi64(x, all((64 - bits).into())))
    };
    for constant in ROUND_CONSTANTS {
        let (before, mut parities, mut theta) = (state, [all(0); 5], [all(0); 5]);
        for x in 0..5 {
            parities[x] =
                xor(xor(xor(before[x], before[x + 5]), xor(before[x + 10], before[x + 15])), before[x + 20]);
        }
        for x in 0..5 {
            theta[x] = xor(parities[(x + 4) % 5], turn(parities[(x + 1) % 5], 1));
        }
        // A macro, since only constant indices give constant rotations. A row at a time spills the fewest registers.
        macro_rules! each_row {
            ($($y:literal)*) => {$(
                let mut row = [all(0); 5];
                for (x, moved) in row.iter_mut().enumerate() {
                    let column = (x + 3 * $y) % 5;
                    *moved = turn(xor(before[column + 5 * x], theta[column]), ROTATIONS[column + 5 * x]);
                }
                for x in 0..5 {
                    state[x + 5 * $y] = xor(row[x], _mm256_andnot_si256(row[(x + 1) % 5], row[(x + 2) % 5]));
                }
            )*};
        }
        each_row!(0 1 2 3 4);
        state[0] = xor(state[0], all(constant));
    }
    state
}
