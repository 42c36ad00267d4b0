//! The ChaCha20 block function (RFC 8439 section 2.3), with the counter and the nonce zero.

use std::hint::black_box;

use super::descriptor::repeat;
use super::{Primitive, Table};

/// A ChaCha20 block.
pub static BLOCK: Primitive = Primitive {
    name: "chacha20-block",
    cpu_seconds: 100e-9,
    gpu_work: 0.5,
    rate_kernel: "rates/chacha20_rate",
    node_words: 0,
    wgsl_variant: None,
    tables: || vec![Table::new("CHACHA20_CONSTANTS", constants())],
    repeat_on_cpu: || repeat([1; 32], |key| *key = black_box(block(key)).as_chunks().0[0]),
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

/// On a column or, with a `slant` of 1, on a diagonal.
#[inline(always)]
fn quarter_round(x: &mut [u32; 16], column: usize, slant: usize) {
    let [a, b, c, d] = std::array::from_fn(|row| 4 * row + (column + row * slant) % 4);
    for (sum, addend, mixed, bits) in [(a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)] {
        x[sum] = x[sum].wrapping_add(x[addend]);
        x[mixed] = (x[mixed] ^ x[sum]).rotate_left(bits);
    }
}
