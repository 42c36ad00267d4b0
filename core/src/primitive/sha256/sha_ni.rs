//! SHA-256 by x86's SHA instructions. Each waits for the one before it, so several hashes take turns.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::ROUND_CONSTANTS;
use crate::primitive::Digest;

const LANES: usize = 2;

#[target_feature(enable = "sha,sse4.1")]
pub fn finish_each(state: &[u32; 8], blocks: &[[u8; 64]], digests: &mut [Digest]) {
    let (groups, rest) = blocks.as_chunks::<LANES>();
    let (group_digests, rest_digests) = digests[..blocks.len()].as_chunks_mut();
    for (group, digests) in groups.iter().zip(group_digests) {
        *digests = finish(state, group);
    }
    for (block, digest) in rest.iter().zip(rest_digests) {
        [*digest] = finish(state, std::array::from_ref(block));
    }
}

#[inline]
#[target_feature(enable = "sha,sse4.1")]
fn finish<const COUNT: usize>(state: &[u32; 8], blocks: &[[u8; 64]; COUNT]) -> [Digest; COUNT] {
    let swap_each_word = _mm_set_epi64x(0x0c0d_0e0f_0809_0a0b, 0x0405_0607_0001_0203);
    let [a, b, c, d, e, f, g, h] = *state;
    let (first_abef, first_cdgh) = (cast([f, e, b, a]), cast([h, g, d, c]));
    let (mut abef, mut cdgh) = ([first_abef; COUNT], [first_cdgh; COUNT]);
    let mut schedules = [[_mm_setzero_si128(); 4]; COUNT];

    // A macro, since only constant indices keep the schedules in registers.
    macro_rules! four_rounds_each {
        ($($quarter:literal)*) => {$(
            for lane in 0..COUNT {
                let [oldest, older, newer, newest] = schedules[lane];
                let words = match blocks[lane].as_chunks::<16>().0.get($quarter) {
                    Some(&bytes) => _mm_shuffle_epi8(cast(bytes), swap_each_word),
                    None => {
                        let sums = _mm_add_epi32(_mm_sha256msg1_epu32(oldest, older), _mm_alignr_epi8::<4>(newest, newer));
                        _mm_sha256msg2_epu32(sums, newest)
                    }
                };
                schedules[lane] = [older, newer, newest, words];
                let sums = _mm_add_epi32(words, cast(ROUND_CONSTANTS.as_chunks::<4>().0[$quarter]));
                cdgh[lane] = _mm_sha256rnds2_epu32(cdgh[lane], abef[lane], sums);
                abef[lane] = _mm_sha256rnds2_epu32(abef[lane], cdgh[lane], _mm_shuffle_epi32::<0x0e>(sums));
            }
        )*};
    }
    four_rounds_each!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);

    let reverse = _mm_set_epi64x(0x0001_0203_0405_0607, 0x0809_0a0b_0c0d_0e0f);
    let mut digests = [[0; 32]; COUNT];
    for lane in 0..COUNT {
        let abef = _mm_shuffle_epi8(_mm_add_epi32(abef[lane], first_abef), reverse);
        let cdgh = _mm_shuffle_epi8(_mm_add_epi32(cdgh[lane], first_cdgh), reverse);
        digests[lane] = cast([_mm_unpacklo_epi64(abef, cdgh), _mm_unpackhi_epi64(abef, cdgh)]);
    }
    digests
}
