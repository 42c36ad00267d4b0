// From a leaf and its authentication path to the root. One thread climbs one path.
//
// The kernel supplies `Path`, path_sibling(path, level) and path_node(path, level, index, left, right).
#include "shape/node.wgsl"

fn climb(path: Path, leaf: Node, leaf_index: u32, height: u32) -> Node {
    var value = leaf;
    for (var level = 0u; level < height; level++) {
        let index = leaf_index >> level;
        let other = path_sibling(path, level);
        let is_left = index % 2 == 0;
        value = path_node(path, level + 1, index / 2, select_node(is_left, value, other), select_node(is_left, other, value));
    }
    return value;
}
