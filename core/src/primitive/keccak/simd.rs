//! Keccak of many short messages at once on one core, one to each lane.

use fearless_simd::prelude::*;

use super::{ROTATIONS, ROUND_CONSTANTS, Sponge};
use crate::simd::{rotate_right, unrolled, with_vectors};

const AT_ONCE: usize = 8;
/// The most words that a permutation absorbs, or that a digest has.
const MAX_WORDS: usize = 21;

type Block = [[u8; 8]; MAX_WORDS];

/// Replaces each of `values` by the digest of `length` bytes, which `write` makes from the value and its index. Both
/// are shorter than the sponge's rate.
#[inline(always)]
pub fn hash_each<const N: usize>(
    simd: crate::simd::Simd,
    sponge: Sponge,
    length: usize,
    values: &mut [[u8; N]],
    write: impl Fn(usize, &[u8; N], &mut [u8]),
) {
    assert!(length < sponge.rate);
    let mut padded: Block = [[0; 8]; _];
    padded.as_flattened_mut()[length] = sponge.suffix;
    padded.as_flattened_mut()[sponge.rate - 1] |= 0x80;
    let (mut blocks, mut digests) = ([padded; AT_ONCE], [[[0; 8]; 8]; AT_ONCE]);
    for (values, first) in values.chunks_mut(AT_ONCE).zip((0..).step_by(AT_ONCE)) {
        for ((value, block), index) in values.iter().zip(&mut blocks).zip(first..) {
            write(index, value, &mut block.as_flattened_mut()[..length]);
        }
        permute_each(simd, &blocks, length.div_ceil(8), &mut digests[..values.len()], N.div_ceil(8));
        for (value, digest) in values.iter_mut().zip(&digests) {
            value.copy_from_slice(&digest.as_flattened()[..N]);
        }
    }
}

/// The `blocks` differ only in their first `own_words`.
fn permute_each(
    simd: crate::simd::Simd,
    blocks: &[Block; AT_ONCE],
    own_words: usize,
    digests: &mut [[[u8; 8]; 8]],
    digest_words: usize,
) {
    let mut columns = [[0; AT_ONCE]; 25];
    for (word, column) in columns[..MAX_WORDS].iter_mut().enumerate() {
        *column = match word < own_words {
            true => std::array::from_fn(|lane| u64::from_le_bytes(blocks[lane][word])),
            false => [u64::from_le_bytes(blocks[0][word]); AT_ONCE],
        };
    }
    let vectors = simd.vectors.expect("the reference hashes one message at a time");
    with_vectors!(vectors, token => permute_columns(token, &mut columns, digests.len()));
    for (lane, digest) in digests.iter_mut().enumerate() {
        for (word, column) in digest[..digest_words].iter_mut().zip(&columns) {
            *word = column[lane].to_le_bytes();
        }
    }
}

/// FIPS 202 algorithm 7, on the first `count` states. Only the words that a digest can have are written back.
#[inline(always)]
fn permute_columns<S: Simd>(token: S, columns: &mut [[u64; AT_ONCE]; 25], count: usize) {
    let lanes = S::u64s::LEN;
    for first in (0..count).step_by(lanes) {
        let mut state = [S::u64s::splat(token, 0); 25];
        for (word, column) in state.iter_mut().zip(&*columns) {
            *word = S::u64s::from_slice(token, &column[first..first + lanes]);
        }
        for constant in ROUND_CONSTANTS {
            let (before, mut parities, mut theta) = (state, [state[0]; 5], [state[0]; 5]);
            unrolled!(x in [0 1 2 3 4] {
                parities[x] = before[x] ^ before[x + 5] ^ before[x + 10] ^ before[x + 15] ^ before[x + 20];
            });
            unrolled!(x in [0 1 2 3 4] { theta[x] = parities[(x + 4) % 5] ^ rotate_right(parities[(x + 1) % 5], 63); });
            // A row at a time spills the fewest registers.
            unrolled!(y in [0 1 2 3 4] {
                let mut row = theta;
                unrolled!(x in [0 1 2 3 4] {
                    let column = (x + 3 * y) % 5;
                    row[x] = rotate_right(before[column + 5 * x] ^ theta[column], 64 - ROTATIONS[column + 5 * x]);
                });
                unrolled!(x in [0 1 2 3 4] { state[x + 5 * y] = row[x] ^ (!row[(x + 1) % 5] & row[(x + 2) % 5]); });
            });
            state[0] ^= constant;
        }
        for (word, column) in state[..8].iter().zip(&mut *columns) {
            word.store_slice(&mut column[first..first + lanes]);
        }
    }
}
