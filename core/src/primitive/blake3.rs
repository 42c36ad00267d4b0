//! BLAKE3's compression function, truncated to a chaining value (section 2.2 of its specification).

use std::hint::black_box;

use super::{Digest, Primitive, Table, WgslVariant, sha256};

/// The length of a block.
pub const BLOCK_BYTES: usize = 64;

/// The flag of a chunk's first block.
pub const CHUNK_START: u32 = 1;
/// The flag of a chunk's last block.
pub const CHUNK_END: u32 = 2;
/// The flag of a block that is two chaining values.
pub const PARENT: u32 = 4;
/// The flag of the last compression of all.
pub const ROOT: u32 = 8;

const ROUNDS: usize = 7;
const MESSAGE_PERMUTATION: [usize; 16] = [2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8];

/// A BLAKE3 compression.
pub static COMPRESSION: Primitive = Primitive {
    name: "blake3-compression",
    cpu_seconds: 20e-9,
    gpu_work: 0.5,
    rate_kernel: "rates/blake3_rate",
    constants: &[],
    wgsl_variant: Some(WgslVariant::MixedAdds),
    tables: || {
        let schedule = schedule().into_iter().flatten().map(|word| word as u32);
        vec![Table::new("BLAKE3_IV", sha256::INITIAL_STATE), Table::new("BLAKE3_SCHEDULE", schedule)]
    },
    // The `blake3` crate has no call for less than a message, and fills its vectors with 16 chunks.
    repeat_on_cpu: || {
        const CHUNKS: usize = 16;
        const MESSAGES: usize = 32;
        (0..MESSAGES).for_each(|_| _ = black_box(::blake3::hash(black_box(&[1; CHUNKS * 1024]))));
        MESSAGES * (17 * CHUNKS - 1)
    },
};

/// The chaining value that a chunk or a parent starts from: SHA-256's.
pub fn initial() -> Digest {
    bytemuck::cast(sha256::INITIAL_STATE.map(u32::to_le_bytes))
}

/// The order in which each round takes the block's words.
fn schedule() -> [[usize; 16]; ROUNDS] {
    let mut order = std::array::from_fn(|word| word);
    std::array::from_fn(|_| {
        let next = MESSAGE_PERMUTATION.map(|from| order[from]);
        std::mem::replace(&mut order, next)
    })
}

/// The chaining value after a `block` of at most [`BLOCK_BYTES`].
pub fn compress(chaining_value: Digest, block: &[u8], counter: u64, flags: u32) -> Digest {
    let mut padded = [0; BLOCK_BYTES];
    padded[..block.len()].copy_from_slice(block);
    let message = bytemuck::cast::<_, [[u8; 4]; 16]>(padded).map(u32::from_le_bytes);

    let mut v = [0; 16];
    v[..8].copy_from_slice(&bytemuck::cast::<_, [[u8; 4]; 8]>(chaining_value).map(u32::from_le_bytes));
    v[8..12].copy_from_slice(&sha256::INITIAL_STATE[..4]);
    v[12..].copy_from_slice(&[counter as u32, (counter >> 32) as u32, block.len() as u32, flags]);
    for order in schedule() {
        // The four columns, and then the four diagonals.
        for quarter in 0..8 {
            let [a, b, c, d] = std::array::from_fn(|row| 4 * row + (quarter + row * (quarter / 4)) % 4);
            for (half, (d_bits, b_bits)) in [(16, 12), (8, 7)].into_iter().enumerate() {
                v[a] = v[a].wrapping_add(v[b]).wrapping_add(message[order[2 * quarter + half]]);
                v[d] = (v[d] ^ v[a]).rotate_right(d_bits);
                v[c] = v[c].wrapping_add(v[d]);
                v[b] = (v[b] ^ v[c]).rotate_right(b_bits);
            }
        }
    }
    bytemuck::cast::<[_; 8], _>(std::array::from_fn(|i| (v[i] ^ v[8 + i]).to_le_bytes()))
}
