//! Subtrees of an input, and their hashing on the CPU.

use ::blake3::hazmat::HasherExt;

use crate::gpu::Source;
use crate::primitive::Digest;
use crate::primitive::blake3::{BLOCK_BYTES, CHUNK_END, CHUNK_START, PARENT, ROOT, compress, initial};

/// The length of a leaf.
pub const CHUNK_BYTES: usize = 1024;
/// The length of each piece of an input but its last. The CPU's sample fetches a piece from a GPU in half a millisecond.
pub const PIECE_BYTES: usize = CHUNK_BYTES << Pieces::TALL;

/// A subtree of an input.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    /// What it covers.
    pub bytes: Source<'a>,
    /// How many chunks come before it.
    pub first_chunk: u64,
    /// Whether it is the whole input, and so gives the digest.
    pub is_root: bool,
}

/// Hashing pieces of at most 2^`height` chunks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pieces {
    /// The height of the tallest.
    pub height: u32,
    /// The device that they are on, unless that is the host.
    pub device: Option<(&'static str, usize)>,
}

impl Pieces {
    /// The height of a full piece.
    pub const TALL: u32 = 10;
    /// The job that is measured and tuned.
    pub const USUAL: Self = Self { height: Self::TALL, device: None };

    /// The job that takes `piece`.
    pub fn of(piece: &Piece) -> Self {
        let height = piece.bytes.bytes().div_ceil(CHUNK_BYTES).next_power_of_two().ilog2();
        match piece.bytes {
            Source::Host(_) => Self { height, device: None },
            // Room to spare costs only idle threads there, and each job costs a round trip.
            Source::Device(slice) => {
                Self { height: height.next_multiple_of(Self::TALL / 2), device: Some(slice.device()) }
            }
        }
    }
}

impl Piece<'_> {
    /// Its chaining value or digest by the `blake3` crate, unless its device cannot be read.
    pub(super) fn hash(&self) -> Option<Digest> {
        let hash = |bytes: &[u8]| {
            if self.is_root {
                return ::blake3::hash(bytes).into();
            }
            let offset = self.first_chunk * CHUNK_BYTES as u64;
            ::blake3::Hasher::new().set_input_offset(offset).update(bytes).finalize_non_root()
        };
        self.bytes.on_host(hash).ok()
    }

    /// The same, as the specification says it.
    pub(super) fn reference(&self) -> Option<Digest> {
        let root_flag = if self.is_root { ROOT } else { 0 };
        self.bytes.on_host(|bytes| subtree(bytes, self.first_chunk, root_flag)).ok()
    }
}

fn subtree(bytes: &[u8], first_chunk: u64, root_flag: u32) -> Digest {
    if bytes.len() <= CHUNK_BYTES {
        return chunk(bytes, first_chunk, root_flag);
    }
    let (left, right) = bytes.split_at(bytes.len().next_power_of_two() / 2);
    let first_on_right = first_chunk + (left.len() / CHUNK_BYTES) as u64;
    let children = [subtree(left, first_chunk, 0), subtree(right, first_on_right, 0)];
    compress(initial(), children.as_flattened(), 0, PARENT | root_flag)
}

fn chunk(mut bytes: &[u8], counter: u64, root_flag: u32) -> Digest {
    let (mut chaining_value, mut start_flag) = (initial(), CHUNK_START);
    while bytes.len() > BLOCK_BYTES {
        chaining_value = compress(chaining_value, &bytes[..BLOCK_BYTES], counter, start_flag);
        (bytes, start_flag) = (&bytes[BLOCK_BYTES..], 0);
    }
    compress(chaining_value, bytes, counter, start_flag | CHUNK_END | root_flag)
}
