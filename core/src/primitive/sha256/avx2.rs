//! SHA-256 of eight blocks, one to each lane of AVX2, for a CPU that has no SHA instructions.

use std::arch::x86_64::{
    __m256i, _mm256_add_epi32 as add, _mm256_and_si256 as and, _mm256_or_si256, _mm256_set1_epi32,
    _mm256_sllv_epi32, _mm256_srlv_epi32, _mm256_xor_si256 as xor,
};

use bytemuck::cast;

use super::ROUND_CONSTANTS;
use crate::primitive::Digest;

const LANES: usize = 8;

#[target_feature(enable = "avx2")]
pub fn finish_each(state: &[u32; 8], blocks: &[[u8; 64]], digests: &mut [Digest]) {
    for (blocks, digests) in blocks.chunks(LANES).zip(digests[..blocks.len()].chunks_mut(LANES)) {
        let mut columns = [[0; LANES]; 16];
        for (lane, block) in blocks.iter().enumerate() {
            for (column, word) in columns.iter_mut().zip(block.as_chunks().0) {
                column[lane] = u32::from_be_bytes(*word);
            }
        }
        let columns: [[u32; LANES]; 8] = cast(compress(cast(state.map(|word| [word; LANES])), cast(columns)));
        for (lane, digest) in digests.iter_mut().enumerate() {
            *digest = cast(columns.map(|column| column[lane].to_be_bytes()));
        }
    }
}

/// FIPS 180-4 section 6.2.2.
#[target_feature(enable = "avx2")]
fn compress(mut state: [__m256i; 8], block: [__m256i; 16]) -> [__m256i; 8] {
    let all = |word: u32| _mm256_set1_epi32(word as i32);
    let shift = |x, bits| _mm256_srlv_epi32(x, all(bits));
    let turn = |x, bits| _mm256_or_si256(shift(x, bits), _mm256_sllv_epi32(x, all(32 - bits)));

    let mut schedule = [all(0); 64];
    schedule[..16].copy_from_slice(&block);
    for t in 16..64 {
        let (early, late) = (schedule[t - 15], schedule[t - 2]);
        let sigma0 = xor(xor(turn(early, 7), turn(early, 18)), shift(early, 3));
        let sigma1 = xor(xor(turn(late, 17), turn(late, 19)), shift(late, 10));
        schedule[t] = add(add(schedule[t - 16], sigma0), add(schedule[t - 7], sigma1));
    }
    let [mut a, mut b, mut c, mut d, mut e, mut f, mut g, mut h] = state;
    for (&word, constant) in schedule.iter().zip(ROUND_CONSTANTS) {
        let (choice, majority) = (xor(g, and(e, xor(f, g))), xor(b, and(xor(a, b), xor(b, c))));
        let sum0 = xor(xor(turn(a, 2), turn(a, 13)), turn(a, 22));
        let sum1 = xor(xor(turn(e, 6), turn(e, 11)), turn(e, 25));
        let first = add(add(add(h, all(constant)), word), add(choice, sum1));
        [a, b, c, d, e, f, g, h] = [add(first, add(sum0, majority)), a, b, c, add(d, first), e, f, g];
    }
    for (word, last) in state.iter_mut().zip([a, b, c, d, e, f, g, h]) {
        *word = add(*word, last);
    }
    state
}
