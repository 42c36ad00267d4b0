//! The hash functions at the bottom of every scheme. Each file has one function's reference, constants and descriptor.

pub mod blake3;
pub mod chacha20;
mod descriptor;
mod field;
pub mod goldilocks;
mod grain;
pub mod keccak;
pub mod monty31;
pub mod poseidon;
pub mod poseidon2;
pub mod rpo;
pub mod sha256;
mod sha2_simd;
pub mod sha512;
pub mod spongent;
pub mod t3;

pub use self::descriptor::{Primitive, Table, WgslVariant};
pub use self::field::{Columns, Field, MAX_WIDTH, PERMUTED_AT_ONCE, Permutation};

/// A 32-byte digest, or the start of a longer one.
pub type Digest = [u8; 32];

/// Writes `parts` into zeroed `blocks` with SHA-2's padding, as the end of a message that began one block
/// earlier, and returns the blocks that are in use.
#[inline(always)]
fn pad_after_one_block<'a, const BLOCK: usize>(
    blocks: &'a mut [[u8; BLOCK]],
    parts: &[&[u8]],
) -> &'a [[u8; BLOCK]] {
    let bytes = blocks.as_flattened_mut();
    let length = write_parts(bytes, parts);
    bytes[length] = 0x80;
    let used = sha2_blocks(length, BLOCK);
    bytes[used * BLOCK - 8..used * BLOCK].copy_from_slice(&(8 * (BLOCK + length) as u64).to_be_bytes());
    &blocks[..used]
}

/// Writes `parts` one after another at the start of `message`, and returns their length.
#[inline(always)]
pub fn write_parts(message: &mut [u8], parts: &[&[u8]]) -> usize {
    let mut length = 0;
    for part in parts {
        message[length..length + part.len()].copy_from_slice(part);
        length += part.len();
    }
    length
}

/// The blocks that SHA-2 compresses for `length` bytes. The padding's length field is an eighth of a block.
pub const fn sha2_blocks(length: usize, block_bytes: usize) -> usize {
    (length + 1 + block_bytes / 8).div_ceil(block_bytes)
}
