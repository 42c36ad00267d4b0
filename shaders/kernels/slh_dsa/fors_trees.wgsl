// Algorithms 14 to 16: each FORS tree's revealed secret, authentication path and root.
#define IN_STEP SHA512
#include "shape/fold.wgsl"
#include "slh_dsa/layout.wgsl"

@group(1) @binding(1) var<storage, read_write> roots: array<Node>;
@group(1) @binding(2) var<storage, read_write> results: array<Node>;
@group(1) @binding(3) var<uniform> tree_count: u32;

struct Tree {
    suite: Suite,
    secret_seed: Node,
    key: KeyAddress,
    first_leaf: u32,  // addresses count through all of a key's trees
    revealed: u32,
    secret_and_path: u32,
    number: u32,
}

fn forest(number: u32) -> Tree {
    let item = number / FORS_TREES;
    let tree = number % FORS_TREES;
    let first_leaf = select(tree << FORS_HEIGHT, fors_leaf_of(item, 0), TALL == 1);
    return Tree(suite_of(item), secret_seed_of(item), key_of(item, 0), first_leaf, fors_leaf_of(item, tree),
                result_of(item) + fors_secret_at(tree), number);
}

fn tree_leaf(tree: Tree, index: u32) -> Node {
    let secret = suite_prf(tree.suite, fors_prf(tree.key, tree.first_leaf + index), tree.secret_seed);
    if TALL == 0 && index == tree.revealed {
        results[tree.secret_and_path] = reorder(secret);
    }
    return suite_f(tree.suite, fors_tree(tree.key, 0, tree.first_leaf + index), secret);
}

fn tree_node(tree: Tree, level: u32, index: u32, left: Node, right: Node) -> Node {
    return suite_h(tree.suite, fors_tree(tree.key, level, (tree.first_leaf >> level) + index), left, right);
}

fn tree_visit(tree: Tree, level: u32, index: u32, value: Node) {
    if level == FORS_HEIGHT {
        roots[tree.number] = reorder(value);
    }
    if TALL == 0 && (index ^ 1) == (tree.revealed >> level) {
        results[tree.secret_and_path + 1 + level] = reorder(value);
    }
}

@compute @workgroup_size(THREADS)
fn fors_trees(thread: FoldThread, grid: Grid) {
    fold(thread, grid, tree_count);
    count_finished_block(Thread(thread.in_block));
}
