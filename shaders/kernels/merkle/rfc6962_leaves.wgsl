// RFC 6962's digests of leaves of any length, a thread to each.
#include "merkle/suite.wgsl"

// If `leaf_bytes` is 0, an item starts with a table of where its leaves end, whose unused entries are 0.
struct Arguments {
    count: u32,
    item_leaves: u32,
    item_words: u32,
    leaf_bytes: u32,
}

@group(1) @binding(1) var<storage, read_write> digests: array<Node>;
@group(1) @binding(2) var<uniform> arguments: Arguments;

fn word_at(at: u32) -> u32 {
    let pair = rows[at / 2];
    return select(pair.x, pair.y, at % 2 == 1);
}

// Word `at` of the item that starts at word `item`, or 0 if it lies past byte `end`.
fn load(item: u32, at: u32, end: u32) -> u32 {
    if at < (end + 3) / 4 {
        return swap_bytes(word_at(item + at));
    }
    return 0;
}

// SHA-256 of a zero byte, and then of that item's bytes from `start` to `end`.
fn hash_leaf(item: u32, start: u32, end: u32) -> Node {
    // The message's first word ends with the leaf's third byte.
    let first = (start + 2) / 4;
    let shift = 8 * (3 - (start + 2) % 4);
    let bytes = 1 + end - start;
    let blocks = (bytes + 8) / 64 + 1;
    var digest: Node = SHA256_INITIAL_STATE;
    var before = load(item, first - 1, end);
    for (var number = 0u; number < blocks; number++) {
        var block: Sha256Block;
#for i in 0..16
        let at = 16 * number + i;
        let next = load(item, first + at, end);
        let word = (((before << 1) << (31 - shift)) | (next >> shift)) & select(0xffffffffu, 0x00ffffffu, at == 0);
        let last = (word & ~(0xffffffffu >> (8 * (bytes % 4)))) | (0x80000000u >> (8 * (bytes % 4)));
        block[i] = select(select(0u, last, at == bytes / 4), word, at < bytes / 4);
        before = next;
#endfor
        if number + 1 == blocks {
            block[15] = 8 * bytes;
        }
        digest = sha256_compress(digest, block);
    }
    return digest;
}

@compute @workgroup_size(THREADS)
fn rfc6962_leaves(thread: Thread, grid: Grid) {
    let number = thread_index(thread, grid);
    if number < arguments.count {
        let item = number / arguments.item_leaves * arguments.item_words;
        let at = number % arguments.item_leaves;
        var start = at * arguments.leaf_bytes;
        var end = start + arguments.leaf_bytes;
        if arguments.leaf_bytes == 0 {
            start = select(word_at(item + max(at, 1) - 1), 4 * arguments.item_leaves, at == 0);
            end = word_at(item + at);
        }
        if end > 0 {
            digests[number] = reorder(hash_leaf(item, start, end));
        }
    }
    count_finished_block(thread);
}
