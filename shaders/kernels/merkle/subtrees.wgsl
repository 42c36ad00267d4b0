// FOLD_HEIGHT levels of many complete subtrees: from their leaves or, without HASHES_LEAVES, from digests.
#include "merkle/suite.wgsl"
#define IN_STEP SUITE_IS_LONG
#include "shape/fold.wgsl"

// The roots of the parts lie `depth` levels below those of the subtrees, which are of `height`.
struct Arguments {
    part_count: u32,
    row_words: u32,
    keeps_nodes: u32,
    depth: u32,
    height: u32,
    first_heap: u32,
}

@group(1) @binding(1) var<storage, read_write> above: array<Node>;
@group(1) @binding(2) var<storage, read_write> heaps: array<Node>;
@group(1) @binding(3) var<uniform> arguments: Arguments;

// The number of a part.
alias Tree = u32;

fn forest(number: u32) -> Tree { return number; }

fn tree_leaf(part: Tree, index: u32) -> Node {
    let row = (part << FOLD_HEIGHT) + index;
    #if HASHES_LEAVES
    return suite_leaf(row * (arguments.row_words / 2), arguments.row_words);
    #else
    return from_memory(read_node(row * (NODE_WORDS / 2)));
    #endif
}

fn tree_node(part: Tree, level: u32, index: u32, left: Node, right: Node) -> Node { return suite_node(left, right); }

fn tree_visit(part: Tree, level: u32, index: u32, value: Node) {
    if level == FOLD_HEIGHT {
        above[part] = to_memory(value);
    }
    if arguments.keeps_nodes == 1 {
        let heap = (arguments.first_heap + (part >> arguments.depth)) << (arguments.height + 1);
        let root_slot = (1u << arguments.depth) | (part & ((1u << arguments.depth) - 1));
        heaps[heap + (root_slot << (FOLD_HEIGHT - level)) + index] = to_memory(value);
    }
}

@compute @workgroup_size(THREADS)
fn subtrees(thread: FoldThread, grid: Grid) {
    fold(thread, grid, arguments.part_count);
    count_finished_block(Thread(thread.in_block));
}
