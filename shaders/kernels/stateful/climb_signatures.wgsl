// From the ends of a signature's chains to the root of their tree, in one layer. A thread to a signature.
#include "shape/climb.wgsl"
#include "stateful/suite.wgsl"

struct Arguments {
    count: u32,
    chains: u32,
    height: u32,
    item_words: u32,
    layer_at: u32,
}

@group(1) @binding(1) var<storage, read_write> ends: array<Node>;
@group(1) @binding(2) var<storage, read_write> roots: array<Node>;
@group(1) @binding(3) var<uniform> arguments: Arguments;

alias Path = Suite;

fn path_sibling(suite: Path, level: u32) -> Node { return row_node(suite.row, PART_AT + (arguments.chains + level) * NODE_WORDS); }

fn path_node(suite: Path, level: u32, index: u32, left: Node, right: Node) -> Node {
    return suite_node(suite, level, index, left, right, arguments.height);
}

@compute @workgroup_size(THREADS)
fn climb_signatures(thread: Thread, grid: Grid) {
    let number = thread_index(thread, grid);
    if number < arguments.count {
        let row = number * arguments.item_words + arguments.layer_at;
        let suite = suite_of(row);
        let index = row_word(row, LEAF_AT);
        let leaf = suite_leaf(suite, index, number * arguments.chains, arguments.chains, arguments.height);
        roots[number] = reorder(climb(suite, leaf, index, arguments.height));
    }
    count_finished_block(thread);
}
