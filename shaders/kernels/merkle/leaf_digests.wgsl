// The digests of leaves of any length, a thread to each. The file LEAF defines hash_leaf(item, start, end).
#include "merkle/suite.wgsl"
#include LEAF

// If `leaf_bytes` is 0, an item starts with a table of where its leaves end, whose unused entries are 0.
struct Arguments {
    count: u32,
    item_leaves: u32,
    item_words: u32,
    leaf_bytes: u32,
}

@group(1) @binding(1) var<storage, read_write> digests: array<Node>;
@group(1) @binding(2) var<uniform> arguments: Arguments;

// Word `at` of the item that starts at word `item`, or 0 if it lies past byte `end`.
fn load(item: u32, at: u32, end: u32) -> u32 {
    if at < (end + 3) / 4 {
        return word_at(item + at);
    }
    return 0;
}

@compute @workgroup_size(THREADS)
fn leaf_digests(thread: Thread, grid: Grid) {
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
            digests[number] = to_memory(hash_leaf(item, start, end));
        }
    }
    count_finished_block(thread);
}
