//! From the leaves of a complete subtree to its root.

use rayon::prelude::*;

use super::Tree;

/// The tallest subtree that is held whole. Its nodes stay in a core's cache.
const HEAP_LEVELS: usize = 12;
/// How many nodes one core makes together.
const NODE_GRAIN: usize = 1024;

/// An authentication path for [`fold`] to fill in on its way.
pub struct Path<'a, Node> {
    /// The index of the leaf that the path starts from.
    pub leaf: u32,
    /// One sibling for each level of the subtree, from the leaf up.
    pub siblings: &'a mut [Node],
}

/// Node `index` of `level`, from all the leaves below it.
pub fn fold<T: Tree>(tree: &T, level: usize, index: u32, path: Option<Path<T::Node>>) -> T::Node {
    if level <= HEAP_LEVELS {
        let heap = heap(tree, level, index);
        if let Some(Path { leaf, siblings }) = path {
            let slot = 1 << level | leaf as usize & ((1 << level) - 1);
            siblings.iter_mut().zip(0..level).for_each(|(sibling, above)| *sibling = heap[slot >> above ^ 1]);
        }
        return heap[1];
    }

    let below = level - 1;
    let (mut left_path, mut right_path) = (None, None);
    let sibling = path.map(|Path { leaf, siblings }| {
        let (lower, own) = siblings.split_at_mut(below);
        let side = (leaf >> below & 1) as usize;
        *[&mut left_path, &mut right_path][side] = Some(Path { leaf, siblings: lower });
        (&mut own[0], side ^ 1)
    });

    let left = || fold(tree, below, 2 * index, left_path);
    let right = || fold(tree, below, 2 * index + 1, right_path);
    let children: [_; 2] = rayon::join(left, right).into();

    if let Some((slot, side)) = sibling {
        *slot = children[side];
    }
    let mut parent = [T::UNSET];
    tree.nodes(level, index, &[children], &mut parent);
    parent[0]
}

/// Node `index` of level `height` at 1, and every node below it: that at `i` has its children at `2i` and `2i + 1`.
pub fn heap<T: Tree>(tree: &T, height: usize, index: u32) -> Vec<T::Node> {
    let mut heap = vec![T::UNSET; 2 << height];
    in_parts(&mut heap[1 << height..], T::LEAF_GRAIN, |at, leaves| {
        tree.leaves((index << height) + at as u32, leaves);
    });
    for level in 1..=height {
        let (above, below) = heap.split_at_mut(2 << (height - level));
        let (parents, children) = (&mut above[1 << (height - level)..], below.as_chunks().0);
        in_parts(parents, NODE_GRAIN, |at, parents| {
            let first = (index << (height - level)) + at as u32;
            tree.nodes(level, first, &children[at..at + parents.len()], parents);
        });
    }
    heap
}

/// Has `fill` take each part of `nodes` with its offset, on several cores if there are several parts.
fn in_parts<Node: Send>(nodes: &mut [Node], grain: usize, fill: impl Fn(usize, &mut [Node]) + Sync) {
    if nodes.len() <= grain {
        return fill(0, nodes);
    }
    nodes.par_chunks_mut(grain).enumerate().for_each(|(part, nodes)| fill(part * grain, nodes));
}
