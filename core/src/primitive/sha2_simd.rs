//! SHA-256 and SHA-512 of many messages, one to each lane. The two differ only in their words and constants.

use fearless_simd::{Simd, SimdInt};

use super::sha2_blocks;
use crate::simd::{load, rotate_right, store, to_columns, to_rows, unrolled};

/// What tells one of the two hashes from the other.
pub(super) struct Constants<'a, Word> {
    pub rounds: &'a [Word],
    /// The three rotations of Σ0 and of Σ1.
    pub big_sigmas: [[u32; 3]; 2],
    /// The two rotations and the shift of σ0 and of σ1.
    pub small_sigmas: [[u32; 3]; 2],
}

/// Messages of equal length that lie one after another, in whole blocks.
#[derive(Clone, Copy)]
pub(super) struct Messages<'a, Word> {
    /// The state before each message's first block.
    pub start: &'a [Word; 8],
    pub bytes: &'a [u8],
    pub bytes_each: usize,
    /// If all end with one more block that is the same: for each of its rounds, the constant plus the message word.
    pub common_end: Option<&'a [Word]>,
}

/// Writes the digest of each message. A last vector that is not full takes as long as any other.
#[inline(always)]
pub(super) fn hash_each<S: Simd, V: SimdInt<S>>(
    token: S,
    constants: &Constants<V::Element>,
    messages: Messages<V::Element>,
    digests: &mut [u8],
) {
    let (word_bytes, bytes_each) = (size_of::<V::Element>(), messages.bytes_each);
    let groups = messages.bytes.chunks(V::LEN * bytes_each).zip(digests.chunks_mut(V::LEN * 8 * word_bytes));
    for (group, digests) in groups {
        let mut state = [V::splat(token, messages.start[0]); 8];
        unrolled!(i in [1 2 3 4 5 6 7] { state[i] = V::splat(token, messages.start[i]); });

        let last_message = group.len() - bytes_each;
        for block in (0..bytes_each).step_by(16 * word_bytes) {
            let mut rows = [state[0]; 16];
            unrolled!(i in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] {
                let message = (i * V::LEN / 16 * bytes_each).min(last_message);
                rows[i] = load::<S, V>(token, &group[message + block + i * V::LEN % 16 * word_bytes..]).swap_bytes();
            });
            compress(constants, &mut state, to_columns(rows));
        }
        if let Some(inputs) = messages.common_end {
            let mut working = state;
            for inputs in inputs.as_chunks::<8>().0 {
                unrolled!(i in [0 1 2 3 4 5 6 7] { round(constants, &mut working, V::splat(token, inputs[i])); });
            }
            unrolled!(i in [0 1 2 3 4 5 6 7] { state[i] += working[i]; });
        }

        unrolled!(i in [0 1 2 3 4 5 6 7] { state[i] = state[i].swap_bytes(); });
        if digests.len() == size_of_val(&state) {
            store(&to_rows(state), digests);
        } else {
            let mut all = [0; 8 * 64];
            store(&to_rows(state), &mut all);
            digests.copy_from_slice(&all[..digests.len()]);
        }
    }
}

/// FIPS 180-4 sections 6.2.2 and 6.4.2.
#[inline(always)]
pub(super) fn compress<S: Simd, V: SimdInt<S>>(
    constants: &Constants<V::Element>,
    state: &mut [V; 8],
    mut schedule: [V; 16],
) {
    let ([sigma0, sigma1], mut working) = (constants.small_sigmas, *state);
    let (first, later) = constants.rounds.split_at(16);
    unrolled!(t in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] { round(constants, &mut working, schedule[t] + first[t]); });
    for rounds in later.as_chunks::<16>().0 {
        unrolled!(t in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] {
            let (early, late) = (schedule[(t + 1) % 16], schedule[(t + 14) % 16]);
            schedule[t] += small_sigma(early, sigma0) + schedule[(t + 9) % 16] + small_sigma(late, sigma1);
            round(constants, &mut working, schedule[t] + rounds[t]);
        });
    }
    unrolled!(i in [0 1 2 3 4 5 6 7] { state[i] += working[i]; });
}

/// `input` is the round's constant plus its word of the schedule.
#[inline(always)]
fn round<S: Simd, V: SimdInt<S>>(constants: &Constants<V::Element>, working: &mut [V; 8], input: V) {
    let ([sigma0, sigma1], [a, b, c, d, e, f, g, h]) = (constants.big_sigmas, *working);
    let (choice, majority) = (g ^ (e & (f ^ g)), (a & b) | (c & (a | b)));
    let sum = h + input + choice + big_sigma(e, sigma1);
    *working = [sum + (big_sigma(a, sigma0) + majority), a, b, c, d + sum, e, f, g];
}

#[inline(always)]
fn big_sigma<S: Simd, V: SimdInt<S>>(x: V, bits: [u32; 3]) -> V {
    rotate_right(x, bits[0]) ^ rotate_right(x, bits[1]) ^ rotate_right(x, bits[2])
}

#[inline(always)]
fn small_sigma<S: Simd, V: SimdInt<S>>(x: V, bits: [u32; 3]) -> V {
    rotate_right(x, bits[0]) ^ rotate_right(x, bits[1]) ^ (x >> bits[2])
}

/// Pads the message that fills the first `length` bytes of `blocks`, and that `earlier` bytes came before.
#[inline(always)]
pub fn pad(blocks: &mut [u8], length: usize, earlier: usize) {
    let (rest, bits) = blocks[length..].split_last_chunk_mut().expect("the padding has room");
    rest.fill(0);
    rest[0] = 0x80;
    *bits = (8 * (earlier + length) as u64).to_be_bytes();
}

/// Replaces each of `values` by the start of a digest. `write` makes its message, which is at most three blocks, from
/// its index and its old value. `finish` hashes padded messages of so many bytes each.
#[inline(always)]
pub(super) fn hash_short<const BLOCK: usize, const N: usize>(
    (earlier, length): (usize, usize),
    values: &mut [[u8; N]],
    write: impl Fn(usize, &[u8; N], &mut [u8]),
    finish: impl Fn(&[u8], usize, &mut [u8]),
) {
    const AT_ONCE: usize = 16;
    let (bytes_each, digest_bytes) = (BLOCK * sha2_blocks(length, BLOCK), BLOCK / 2);
    let (mut messages, mut digests) = ([[[0; BLOCK]; 3]; AT_ONCE], [[0; 64]; AT_ONCE]);
    let messages = &mut messages.as_flattened_mut().as_flattened_mut()[..AT_ONCE * bytes_each];
    messages.chunks_exact_mut(bytes_each).for_each(|message| pad(message, length, earlier));

    for (values, first) in values.chunks_mut(AT_ONCE).zip((0..).step_by(AT_ONCE)) {
        for ((value, message), index) in values.iter().zip(messages.chunks_exact_mut(bytes_each)).zip(first..)
        {
            write(index, value, &mut message[..length]);
        }
        let digests = &mut digests.as_flattened_mut()[..values.len() * digest_bytes];
        finish(&messages[..values.len() * bytes_each], bytes_each, digests);
        for (value, digest) in values.iter_mut().zip(digests.chunks_exact(digest_bytes)) {
            value.copy_from_slice(&digest[..N]);
        }
    }
}
