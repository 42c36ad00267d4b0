//! From a leaf and its authentication path to the root.

/// The root above `leaf`, which is leaf `index`. `path` lists the siblings from the leaf up, and `node`
/// makes a parent from its level, index and children.
pub fn climb<Node: Copy>(
    leaf: Node,
    index: u32,
    path: &[Node],
    node: impl Fn(usize, u32, &[Node; 2]) -> Node,
) -> Node {
    path.iter().enumerate().fold(leaf, |below, (level, &sibling)| {
        let children = if index >> level & 1 == 0 { [below, sibling] } else { [sibling, below] };
        node(level + 1, index >> (level + 1), &children)
    })
}
