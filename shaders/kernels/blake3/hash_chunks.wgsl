// The chaining value of each chunk of many pieces, a thread to a chunk. Each piece has room for 2^height.
#include "blake3/piece.wgsl"

struct Arguments {
    count: u32,
    height: u32,
    item_words: u32,
    is_address: u32,
}

@group(1) @binding(2) var<uniform> arguments: Arguments;

// The `length` bytes from `at` in `items`, and then zeros.
fn load_block(at: u32, length: u32) -> Blake3Block {
    var block = Blake3Block(items[at], items[at + 1], items[at + 2], items[at + 3]);
    if length < BLOCK_BYTES {
        let of_last_word = vec4((1u << (8 * (length % 4))) - 1);
        #for i in 0..4
            let starts = 16 * i + vec4u(0, 4, 8, 12);
            block[i] &= select(select(vec4u(), of_last_word, starts < vec4(length)), ~vec4u(), starts + 4 <= vec4(length));
        #endfor
    }
    return block;
}

@compute @workgroup_size(THREADS)
fn hash_chunks(thread: Thread, grid: Grid) {
    let number = thread_index(thread, grid) % arguments.count;
    let index = number & ((1u << arguments.height) - 1);
    let piece = read_piece(number >> arguments.height, arguments.item_words);
    if thread_index(thread, grid) < arguments.count && index < piece.chunks {
        let length = min(piece.length - index * CHUNK_BYTES, CHUNK_BYTES);
        var value = BLAKE3_INITIAL;
        for (var at = 0u; at < max(length, 1u); at += BLOCK_BYTES) {
            let own = min(length - at, BLOCK_BYTES);
            let block = load_block(piece.start + (index * CHUNK_BYTES + at) / 16, own);
            let flags = select(0u, CHUNK_START, at == 0) | select(0u, CHUNK_END | root_flag(piece, 0), at + own == length);
            // A piece starts at a multiple of its size, so nothing carries.
            value = blake3_compress(value, block, vec4(piece.first_chunk.x + index, piece.first_chunk.y, own, flags));
        }
        nodes[number] = value;
    }
    count_finished_block(thread);
}
