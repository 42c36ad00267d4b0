//! SPONGENT-128/128/8 (Bogdanov and others, CHES 2011), bit-sliced: word i of the state holds bit i of many states.
//! So the S-box is a circuit, and no table is indexed by a secret.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use fearless_simd::SimdBase;

use super::Primitive;
use super::descriptor::repeat;
use crate::simd::{Simd, with_vectors};

/// The messages that are hashed side by side.
pub const LANES: usize = 64 * WORDS;
const WORDS: usize = 8;
/// The bytes of a digest. Each of them, and each byte of a message, costs a permutation.
pub const DIGEST_BYTES: usize = 16;
/// The bits of a state.
pub const STATE_BITS: usize = 136;
/// The rounds of a permutation.
pub const ROUNDS: usize = 70;

/// The states of all the lanes.
type State = [[u64; WORDS]; STATE_BITS];

/// One bit of each of many states.
trait Bits:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}

impl<T: Copy + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T> + Not<Output = T>> Bits for T {}

/// A Spongent permutation: one lane of a bit-sliced one.
pub static PERMUTATION: Primitive = Primitive {
    name: "spongent-136",
    cpu_seconds: 100e-9,
    gpu_work: 1.0,
    rate_kernel: "rates/spongent_rate",
    constants: &[],
    wgsl_variant: None,
    tables: Vec::new,
    repeat_on_cpu: || LANES * repeat([[1; _]; _], |state| permute_lanes(Simd::best(), state, LANES)),
};

/// Hashes a message of `length` bytes into each of at most [`LANES`] `digests`. `byte(lane, at)` gives the messages.
pub fn hash_each(
    simd: Simd,
    digests: &mut [[u8; DIGEST_BYTES]],
    length: usize,
    byte: impl Fn(usize, usize) -> u8,
) {
    let mut state = [[0; WORDS]; STATE_BITS];
    for at in 0..=length {
        for lane in 0..digests.len() {
            let byte = if at < length { byte(lane, at) } else { 0x80 };
            (0..8).for_each(|bit| state[bit][lane / 64] ^= u64::from(byte >> bit & 1) << (lane % 64));
        }
        permute_lanes(simd, &mut state, digests.len());
    }
    for at in 0..DIGEST_BYTES {
        if at > 0 {
            permute_lanes(simd, &mut state, digests.len());
        }
        for (lane, digest) in digests.iter_mut().enumerate() {
            digest[at] = (0..8).map(|bit| ((state[bit][lane / 64] >> (lane % 64) & 1) as u8) << bit).sum();
        }
    }
}

/// Permutes at least the first so many `lanes`.
fn permute_lanes(simd: Simd, state: &mut State, lanes: usize) {
    #[inline(always)]
    fn in_vectors<S: fearless_simd::Simd>(token: S, state: &mut State, words: usize) {
        for first in (0..words).step_by(S::u64s::LEN) {
            let mut part = [S::u64s::splat(token, 0); STATE_BITS];
            for (vector, words) in part.iter_mut().zip(&*state) {
                *vector = S::u64s::from_slice(token, &words[first..first + S::u64s::LEN]);
            }
            permute(&mut part);
            for (vector, words) in part.iter().zip(&mut *state) {
                vector.store_slice(&mut words[first..first + S::u64s::LEN]);
            }
        }
    }
    if let Some(vectors) = simd.vectors {
        return with_vectors!(vectors, token => in_vectors(token, state, lanes.div_ceil(64)));
    }
    for word in 0..lanes.div_ceil(64) {
        let mut part = state.map(|words| words[word]);
        permute(&mut part);
        state.iter_mut().zip(part).for_each(|(words, bits)| words[word] = bits);
    }
}

/// The permutation.
#[inline(always)]
fn permute<B: Bits>(state: &mut [B; STATE_BITS]) {
    let mut counter = 0x7a_u64;
    for _ in 0..ROUNDS {
        for bit in 0..7 {
            if counter >> bit & 1 == 1 {
                (state[bit], state[STATE_BITS - 1 - bit]) = (!state[bit], !state[STATE_BITS - 1 - bit]);
            }
        }
        counter = counter << 1 | (counter >> 6 ^ counter >> 5) & 1;
        // Bit i moves to 34i mod 135, which gathers the first bits of all nibbles, then the second bits, and so on.
        let before = *state;
        for (nibble, &bits) in before.as_chunks().0.iter().enumerate() {
            [state[nibble], state[34 + nibble], state[68 + nibble], state[102 + nibble]] = substitute(bits);
        }
    }
}

/// The S-box, in seven gates of at most three inputs.
#[inline(always)]
fn substitute<B: Bits>([x0, x1, x2, x3]: [B; 4]) -> [B; 4] {
    let (outer, inner) = ((x1 | x2) ^ x0, x1 ^ x2);
    let (y0, y1, y2) = (outer ^ x2 ^ x3, (x3 | !outer) ^ inner, !(x3 & outer | !x3 & inner));
    [y0, y1, y2, x3 ^ (y0 & y1 | y2 & (y0 | y1))]
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_circuit_is_the_s_box() {
        let outputs = super::substitute([0xaaaa_u64, 0xcccc, 0xf0f0, 0xff00]);
        let table: [u64; 16] =
            std::array::from_fn(|x| (0..4).map(|bit| (outputs[bit] >> x & 1) << bit).sum());
        assert_eq!(table, [14, 13, 11, 0, 2, 1, 4, 15, 7, 10, 8, 5, 9, 12, 3, 6]);
    }
}
