// One `level` of many pieces, a thread to a node. A parent replaces its left child, and a child with no sibling stays.
#include "blake3/piece.wgsl"

struct Arguments {
    count: u32,
    height: u32,
    item_words: u32,
    level: u32,
}

@group(1) @binding(2) var<storage, read_write> roots: array<ChainingValue>;
@group(1) @binding(3) var<uniform> arguments: Arguments;

@compute @workgroup_size(THREADS)
fn hash_parents(thread: Thread, grid: Grid) {
    if thread_index(thread, grid) < arguments.count {
        let level = arguments.level;
        let left = thread_index(thread, grid) << level;
        let right = left + (1u << (level - 1));
        let item = left >> arguments.height;
        let piece = read_piece(item, arguments.item_words);
        if (right & ((1u << arguments.height) - 1)) < piece.chunks {
            let block = Blake3Block(nodes[left][0], nodes[left][1], nodes[right][0], nodes[right][1]);
            nodes[left] = blake3_compress(BLAKE3_INITIAL, block, vec4u(0, 0, BLOCK_BYTES, PARENT | root_flag(piece, level)));
        }
        if level == arguments.height {
            roots[item] = nodes[left];
        }
    }
    count_finished_block(thread);
}
