// The start of an item: a subtree of some input. Its bytes follow; here they are never an address.
#include "primitive/blake3.wgsl"

const CHUNK_BYTES = 1024u;
const BLOCK_BYTES = 64u;

@group(1) @binding(0) var<storage, read_write> items: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> nodes: array<ChainingValue>;

struct Piece {
    length: u32,
    is_root: bool,
    first_chunk: vec2u,
    chunks: u32,
    // Where its bytes start in `items`.
    start: u32,
}

fn read_piece(item: u32, item_words: u32) -> Piece {
    let at = item * (item_words / 4);
    let header = items[at];
    // No bytes are one empty chunk.
    return Piece(header.x, header.y == 1, header.zw, max(1u, (header.x + CHUNK_BYTES - 1) / CHUNK_BYTES), at + 1);
}

// The flag of the last compression in a node of `level`, if that is the input's last.
fn root_flag(piece: Piece, level: u32) -> u32 {
    return select(0u, ROOT, piece.is_root && piece.chunks <= (1u << level));
}
