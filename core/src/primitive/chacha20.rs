//! The ChaCha20 block function (RFC 8439 section 2.3), with the counter and the nonce zero.

use std::hint::black_box;

use fearless_simd::SimdBase;

use super::descriptor::{REPEATED_LANES, repeat_in_lanes};
use super::{Primitive, Table};
use crate::simd::{Simd, load, rotate_right, store, to_columns, to_rows, unrolled, with_vectors};

/// A ChaCha20 block.
pub static BLOCK: Primitive = Primitive {
    name: "chacha20-block",
    cpu_seconds: 100e-9,
    gpu_work: 0.5,
    rate_kernel: "rates/chacha20_rate",
    constants: &[],
    wgsl_variant: None,
    tables: || vec![Table::new("CHACHA20_CONSTANTS", constants())],
    repeat_on_cpu: || {
        repeat_in_lanes(|blocks| block_each(Simd::best(), black_box(&[[1; 32]; REPEATED_LANES]), blocks))
    },
};

/// The state's first row.
pub fn constants() -> [u32; 4] {
    bytemuck::cast::<_, [[u8; 4]; 4]>(*b"expand 32-byte k").map(u32::from_le_bytes)
}

/// The first block of `key`'s stream.
pub fn block(key: &[u8; 32]) -> [u8; 64] {
    let mut start = [0; 16];
    start[..4].copy_from_slice(&constants());
    start[4..12].copy_from_slice(&bytemuck::cast::<_, [[u8; 4]; 8]>(*key).map(u32::from_le_bytes));
    let mut x = start;
    for _ in 0..10 {
        (0..4).for_each(|column| quarter_round(&mut x, column, 0));
        (0..4).for_each(|column| quarter_round(&mut x, column, 1));
    }
    bytemuck::cast::<[_; 16], _>(std::array::from_fn(|i| x[i].wrapping_add(start[i]).to_le_bytes()))
}

#[inline(always)]
fn quarter_round(x: &mut [u32; 16], column: usize, slant: usize) {
    for (sum, addend, mixed, bits) in quarter_round_steps(column, slant) {
        x[sum] = x[sum].wrapping_add(x[addend]);
        x[mixed] = (x[mixed] ^ x[sum]).rotate_left(bits);
    }
}

/// The words of each step of a quarter round, and its rotation: on a column or, with a `slant` of 1, on a diagonal.
#[inline(always)]
fn quarter_round_steps(column: usize, slant: usize) -> [(usize, usize, usize, u32); 4] {
    let [a, b, c, d] = std::array::from_fn(|row| 4 * row + (column + row * slant) % 4);
    [(a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)]
}

/// The [`block`] of each of `keys`.
pub fn block_each(simd: Simd, keys: &[[u8; 32]], blocks: &mut [[u8; 64]]) {
    let done =
        simd.vectors.map_or(0, |vectors| with_vectors!(vectors, token => in_lanes(token, keys, blocks)));
    for (key, own) in keys[done..].iter().zip(&mut blocks[done..]) {
        *own = block(key);
    }
}

/// Makes the blocks that fill whole vectors, and returns their number.
#[inline(always)]
fn in_lanes<S: fearless_simd::Simd>(token: S, keys: &[[u8; 32]], blocks: &mut [[u8; 64]]) -> usize {
    let (lanes, constants) = (S::u32s::LEN, constants());
    for (keys, blocks) in keys.chunks_exact(lanes).zip(blocks.chunks_exact_mut(lanes)) {
        let (mut start, mut rows) = ([S::u32s::splat(token, 0); 16], [S::u32s::splat(token, 0); 8]);
        unrolled!(i in [0 1 2 3] { start[i] = S::u32s::splat(token, constants[i]); });
        unrolled!(i in [0 1 2 3 4 5 6 7] { rows[i] = load(token, &keys.as_flattened()[4 * lanes * i..]); });
        start[4..12].copy_from_slice(&to_columns(rows));
        let mut x = start;
        for _ in 0..10 {
            unrolled!(quarter in [0 1 2 3 4 5 6 7] {
                unrolled!(step in [0 1 2 3] {
                    let (sum, addend, mixed, bits) = quarter_round_steps(quarter % 4, quarter / 4)[step];
                    x[sum] += x[addend];
                    x[mixed] = rotate_right(x[mixed] ^ x[sum], 32 - bits);
                });
            });
        }
        unrolled!(i in [0 1 2 3 4 5 6 7 8 9 10 11] { x[i] += start[i]; });
        store(&to_rows(x), blocks.as_flattened_mut());
    }
    keys.len() / lanes * lanes
}
