//! SHA-256 by x86's SHA instructions. Each waits for the one before it, so two hashes take turns.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::ROUND_CONSTANTS;
use crate::primitive::Digest;
use crate::simd::unrolled;

type Block = [u8; 64];

/// The digest of each message that has reached `start`, and goes on with `blocks_each` of `blocks` and then with `end`.
#[target_feature(enable = "sha,sse4.1")]
pub fn finish_each(
    start: &[u32; 8],
    blocks: &[Block],
    blocks_each: usize,
    end: &[Block],
    digests: &mut [Digest],
) {
    for (blocks, digests) in blocks.chunks(2 * blocks_each).zip(digests.chunks_mut(2)) {
        match blocks.split_at(blocks_each) {
            (only, []) => digests.copy_from_slice(&finish(start, [only], end)),
            (first, second) => digests.copy_from_slice(&finish(start, [first, second], end)),
        }
    }
}

#[inline]
#[target_feature(enable = "sha,sse4.1")]
fn finish<const COUNT: usize>(
    start: &[u32; 8],
    messages: [&[Block]; COUNT],
    end: &[Block],
) -> [Digest; COUNT] {
    let [a, b, c, d, e, f, g, h] = *start;
    let mut states = [[cast([f, e, b, a]), cast([h, g, d, c])]; COUNT];
    for at in 0..messages[0].len() + end.len() {
        compress(&mut states, messages.map(|own| own.get(at).unwrap_or_else(|| &end[at - own.len()])));
    }
    let reverse = _mm_set_epi64x(0x0001_0203_0405_0607, 0x0809_0a0b_0c0d_0e0f);
    let mut digests = [[0; 32]; COUNT];
    for (digest, [abef, cdgh]) in digests.iter_mut().zip(states) {
        let (abef, cdgh) = (_mm_shuffle_epi8(abef, reverse), _mm_shuffle_epi8(cdgh, reverse));
        *digest = cast([_mm_unpacklo_epi64(abef, cdgh), _mm_unpackhi_epi64(abef, cdgh)]);
    }
    digests
}

/// A state is its words a, b, e and f, and then c, d, g and h.
#[inline]
#[target_feature(enable = "sha,sse4.1")]
fn compress<const COUNT: usize>(states: &mut [[__m128i; 2]; COUNT], blocks: [&Block; COUNT]) {
    let swap_each_word = _mm_set_epi64x(0x0c0d_0e0f_0809_0a0b, 0x0405_0607_0001_0203);
    let (mut working, mut schedules) = (*states, [[_mm_setzero_si128(); 4]; COUNT]);
    unrolled!(quarter in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] {
        for hash in 0..COUNT {
            let [oldest, older, newer, newest] = schedules[hash];
            let words = match blocks[hash].as_chunks::<16>().0.get(quarter) {
                Some(&bytes) => _mm_shuffle_epi8(cast(bytes), swap_each_word),
                None => {
                    let sums = _mm_add_epi32(_mm_sha256msg1_epu32(oldest, older), _mm_alignr_epi8::<4>(newest, newer));
                    _mm_sha256msg2_epu32(sums, newest)
                }
            };
            schedules[hash] = [older, newer, newest, words];
            let sums = _mm_add_epi32(words, cast(ROUND_CONSTANTS.as_chunks::<4>().0[quarter]));
            let [abef, cdgh] = &mut working[hash];
            *cdgh = _mm_sha256rnds2_epu32(*cdgh, *abef, sums);
            *abef = _mm_sha256rnds2_epu32(*abef, *cdgh, _mm_shuffle_epi32::<0x0e>(sums));
        }
    });
    for (word, last) in states.as_flattened_mut().iter_mut().zip(working.as_flattened()) {
        *word = _mm_add_epi32(*word, *last);
    }
}
