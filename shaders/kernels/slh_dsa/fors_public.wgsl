// The end of algorithm 17, a thread to an item: the FORS public key, to the start of the item's row of `keys`.
#include "slh_dsa/layout.wgsl"
#include "slh_dsa/suite/blocks.wgsl"

struct Arguments {
    item_count: u32,
    row_words: u32,
}

@group(1) @binding(1) var<storage> roots: array<Node>;
@group(1) @binding(2) var<storage, read_write> keys: array<Node>;
@group(1) @binding(3) var<uniform> arguments: Arguments;

alias Source = u32;

fn source_node(item: Source, tree: u32) -> Node { return reorder(roots[item * FORS_TREES + tree]); }

@compute @workgroup_size(THREADS)
fn fors_public(thread: Thread, grid: Grid) {
    let item = thread_index(thread, grid);
    if item < arguments.item_count {
        let key = suite_t(suite_of(item), fors_roots(key_of(item, 0)), FORS_TREES, item);
        keys[item * (arguments.row_words / NODE_WORDS)] = reorder(key);
    }
    count_finished_block(thread);
}
