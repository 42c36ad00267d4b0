// From the ends of their chains to the roots of many subtrees or, with `gives_leaves`, to their leaves.
#define IN_STEP 0
#include "shape/fold.wgsl"
#include "stateful/suite.wgsl"

// `height` is that of the whole tree.
struct Arguments {
    count: u32,
    chains: u32,
    height: u32,
    gives_leaves: u32,
}

@group(1) @binding(1) var<storage, read_write> ends: array<Node>;
@group(1) @binding(2) var<storage, read_write> results: array<Node>;
@group(1) @binding(3) var<uniform> arguments: Arguments;

struct Tree {
    number: u32,
    suite: Suite,
    first_leaf: u32,
}

fn forest(number: u32) -> Tree {
    let row = number * ROW_WORDS;
    return Tree(number, suite_of(row), row_word(row, LEAF_AT));
}

fn tree_leaf(tree: Tree, index: u32) -> Node {
    let first_end = ((tree.number << FOLD_HEIGHT) + index) * arguments.chains;
    return suite_leaf(tree.suite, tree.first_leaf + index, first_end, arguments.chains, arguments.height);
}

fn tree_node(tree: Tree, level: u32, index: u32, left: Node, right: Node) -> Node {
    return suite_node(tree.suite, level, (tree.first_leaf >> level) + index, left, right, arguments.height);
}

fn tree_visit(tree: Tree, level: u32, index: u32, value: Node) {
    if level == select(FOLD_HEIGHT, 0, arguments.gives_leaves == 1) {
        results[(tree.number << (FOLD_HEIGHT - level)) + index] = reorder(value);
    }
}

@compute @workgroup_size(THREADS)
fn build_subtrees(thread: FoldThread, grid: Grid) {
    fold(thread, grid, arguments.count);
    count_finished_block(Thread(thread.in_block));
}
