//! BLAKE3's plain hash: a tree over chunks of 1 KiB, whose left subtrees are complete.
//!
//! An input is cut into [`Piece`]s, each a subtree. Any backend hashes those, and the CPU joins their chaining values.

mod family;
mod gpu;
mod inputs;
mod job;
mod piece;

pub use self::family::Blake3;
pub use self::inputs::{Incremental, hash_each};
pub use self::piece::{CHUNK_BYTES, PIECE_BYTES, Piece, Pieces};

/// Why it is refused where a Merkle tree is meant.
pub const NO_LEAVES: &str = "blake3 gives one digest of plain bytes, and has no leaves, options or proofs";
