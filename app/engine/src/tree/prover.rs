//! A built tree that makes the proofs it was asked for one at a time, so that they need not all be in memory.

use std::collections::BTreeMap;

use hashgrove_core::merkle::{Nodes, consistency};
use hashgrove_io::input_error;

use super::build::Built;
use crate::{Consistency, Digest, Error, Proof, Tree, TreeSpec};

pub(crate) struct Prover {
    pub spec: TreeSpec,
    /// Without its inclusion proofs.
    pub tree: Tree,
    height: u32,
    nodes: Nodes,
    /// The leaves that were asked for, where the request said to hold them.
    leaves: BTreeMap<u64, Vec<u8>>,
}

impl Prover {
    pub(super) fn new(built: Built) -> Result<Self, Error> {
        let Built { asked, tree, height, nodes, seen, .. } = built;
        asked.check_inside(asked.proofs, tree.size, height)?;
        let mut prover = Self { spec: asked.spec, tree, height, nodes, leaves: seen.leaves };
        prover.tree.consistency = asked.old_size.map(|old_size| prover.consistency(old_size)).transpose()?;
        Ok(prover)
    }

    /// The authentication path of an `index` that was asked for.
    pub fn path(&self, index: u64) -> Vec<Digest> {
        let siblings = self.nodes.path(self.spec.scheme.0, index, 0..self.height);
        siblings.chain(self.spec.length_node()).map(|node| self.spec.scheme.public(node)).collect()
    }

    /// The leaf at `index`, unless that place is empty.
    pub fn leaf(&self, index: u64) -> Option<&[u8]> {
        self.leaves.get(&index).map(Vec::as_slice)
    }

    /// Whether the leaf at `index`, or a node above it, equals its sibling.
    #[cfg(feature = "unstable-jobs")]
    pub fn has_duplicate_sibling(&self, index: u64) -> bool {
        (0..self.height)
            .any(|level| self.nodes.get(level, index >> level) == self.nodes.get(level, index >> level ^ 1))
    }

    /// The tree, with the proofs of these `indices`.
    pub(super) fn into_tree(self, indices: &[u64]) -> Tree {
        let proofs = indices.iter().map(|&index| Proof { index, path: self.path(index) }).collect();
        Tree { proofs, ..self.tree }
    }

    fn consistency(&self, old_size: u64) -> Result<Consistency, Error> {
        let (scheme, size) = (self.spec.scheme, self.tree.size);
        let Some(leaf) = old_size.checked_sub(1).and_then(|last| self.leaf(last)) else {
            return Err(input_error(format!(
                "the old size must be from 1 to the size, {size}, not {old_size}"
            )));
        };
        let siblings = Vec::from_iter(self.nodes.path(scheme.0, old_size - 1, 0..self.height));
        let (old_root, path) =
            consistency::prove(scheme.0, old_size, size, self.spec.leaf_digest(leaf), &siblings);
        let path = path.into_iter().map(|node| scheme.public(node)).collect();
        Ok(Consistency { old_root: scheme.public(old_root), path })
    }
}
