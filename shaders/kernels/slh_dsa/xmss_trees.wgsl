// Algorithm 9 above the leaves: the root of each tree; with SIGNING its authentication path, or with CACHING every node.
#define IN_STEP 0
#include "shape/fold.wgsl"
#include "slh_dsa/root.wgsl"

@group(1) @binding(1) var<storage> leaves: array<Node>;
@group(1) @binding(2) var<storage, read_write> messages: array<Node>;
@group(1) @binding(3) var<storage, read_write> results: array<Node>;
@group(1) @binding(4) var<uniform> arguments: LayerArguments;

struct Tree {
    suite: Suite,
    signer: KeyAddress,
    place: TreePlace,
    first_leaf: u32,
}

fn forest(number: u32) -> Tree {
    let place = tree_place(number, arguments);
    return Tree(suite_of(place.item), key_of(place.item, place.layer), place, number * XMSS_LEAVES);
}

fn tree_leaf(tree: Tree, index: u32) -> Node { return reorder(leaves[tree.first_leaf + index]); }

fn tree_node(tree: Tree, level: u32, index: u32, left: Node, right: Node) -> Node {
    return suite_h(tree.suite, xmss_node(tree.signer, level, (first_key_pair(tree.signer) >> level) + index), left, right);
}

fn tree_visit(tree: Tree, level: u32, index: u32, value: Node) {
    if level == XMSS_HEIGHT {
        store_root(tree.place, value);
    }
    if SIGNING == 1 && (index ^ 1) == (tree.signer.key_pair >> level) {
        results[result_of(tree.place.item) + xmss_path_at(tree.place.layer) + level] = reorder(value);
    }
    if CACHING == 1 {
        results[result_of(tree.place.item) + cached_node_at(level, index)] = reorder(value);
    }
}

@compute @workgroup_size(THREADS)
fn xmss_trees(thread: FoldThread, grid: Grid) {
    fold(thread, grid, arguments.count);
    count_finished_block(Thread(thread.in_block));
}
