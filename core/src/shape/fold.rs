//! From the leaves of a complete subtree to its root.

use rayon::prelude::*;

use super::Tree;

/// An authentication path for [`fold`] to fill in on its way.
pub struct Path<'a, Node> {
    /// The index of the leaf that the path starts from.
    pub leaf: u32,
    /// One sibling for each level of the subtree, from the leaf up.
    pub siblings: &'a mut [Node],
}

/// Node `index` of `level`, from all the leaves below it.
pub fn fold<T: Tree>(tree: &T, level: usize, index: u32, path: Option<Path<T::Node>>) -> T::Node {
    let Some(below) = level.checked_sub(1) else {
        return tree.leaf(index);
    };

    let (mut left_path, mut right_path) = (None, None);
    let sibling = path.map(|Path { leaf, siblings }| {
        let (lower, own) = siblings.split_at_mut(below);
        let side = (leaf >> below & 1) as usize;
        *[&mut left_path, &mut right_path][side] = Some(Path { leaf, siblings: lower });
        (&mut own[0], side ^ 1)
    });

    let left = || fold(tree, below, 2 * index, left_path);
    let right = || fold(tree, below, 2 * index + 1, right_path);
    let children = if level > T::SERIAL_LEVELS { rayon::join(left, right).into() } else { [left(), right()] };

    if let Some((slot, side)) = sibling {
        *slot = children[side];
    }
    tree.node(level, index, &children)
}

/// Every node of a tree of that `height`. The root is at 1, and node `i` has its children at `2i` and `2i + 1`.
pub fn heap<T: Tree>(tree: &T, height: usize, unused: T::Node) -> Vec<T::Node> {
    let leaves = 1 << height;
    let mut heap = vec![unused; leaves];
    let indices = (0..leaves as u32).into_par_iter().with_min_len(1 << T::SERIAL_LEVELS);
    heap.par_extend(indices.map(|index| tree.leaf(index)));
    for level in 1..=height {
        let first = leaves >> level;
        for at in first..2 * first {
            heap[at] = tree.node(level, (at - first) as u32, &[heap[2 * at], heap[2 * at + 1]]);
        }
    }
    heap
}
