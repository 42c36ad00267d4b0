// Algorithm 17 as far as the roots, a thread to a tree.
#include "shape/climb.wgsl"
#include "slh_dsa/layout.wgsl"

@group(1) @binding(1) var<storage, read_write> roots: array<Node>;
@group(1) @binding(2) var<uniform> tree_count: u32;

struct Path {
    suite: Suite,
    key: KeyAddress,
    item: u32,
    tree: u32,
}

fn path_sibling(path: Path, level: u32) -> Node { return signature_node(path.item, fors_path_at(path.tree) + level); }

fn path_node(path: Path, level: u32, index: u32, left: Node, right: Node) -> Node {
    return suite_h(path.suite, fors_tree(path.key, level, index), left, right);
}

@compute @workgroup_size(THREADS)
fn fors_climb(thread: Thread, grid: Grid) {
    let number = thread_index(thread, grid);
    if number < tree_count {
        let item = number / FORS_TREES;
        let path = Path(suite_of(item), key_of(item, 0), item, number % FORS_TREES);
        let revealed = (path.tree << FORS_HEIGHT) + fors_leaf_of(item, path.tree);
        let leaf = suite_f(path.suite, fors_tree(path.key, 0, revealed), signature_node(item, fors_secret_at(path.tree)));
        roots[number] = reorder(climb(path, leaf, revealed, FORS_HEIGHT));
    }
    count_finished_block(thread);
}
