//! A built tree that makes the proofs it was asked for one at a time, so that they need not all be in memory.

use hashgrove_core::merkle::{Spec, consistency};
use hashgrove_io::input_error;

use super::build::Built;
use super::held::HeldLeaves;
use super::paths::Paths;
use crate::{Consistency, Digest, Error, Proof, Tree, TreeSpec};

/// A tree that makes the inclusion proofs of its request one at a time. See [`Engine::build_provers`](crate::Engine::build_provers).
pub struct Prover {
    spec: Spec,
    tree: Tree,
    height: u32,
    /// The indices that were asked for, ascending.
    proved: Vec<u64>,
    proves_all: bool,
    paths: Paths,
    /// The leaves that were asked for, where the request said to hold them.
    leaves: HeldLeaves,
}

impl Prover {
    pub(super) fn new(built: Built) -> Result<Self, Error> {
        let Built { asked, tree, height, paths, seen, .. } = built;
        asked.check_inside(asked.proofs, tree.size, height).map_err(input_error)?;
        let mut proved = asked.proofs.to_vec();
        proved.sort_unstable();
        let mut prover = Self {
            spec: asked.spec,
            tree,
            height,
            proved,
            proves_all: asked.proves_all,
            paths,
            leaves: seen.leaves,
        };
        prover.tree.consistency = asked.old_size.map(|old_size| prover.consistency(old_size)).transpose()?;
        Ok(prover)
    }

    /// The tree, without its inclusion proofs.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// The scheme and options of its request.
    pub fn spec(&self) -> TreeSpec {
        self.spec.into()
    }

    /// The authentication path of `index`, if the request asked to [prove](crate::TreeRequest::prove) that.
    pub fn path(&self, index: u64) -> Option<Vec<Digest>> {
        if !(self.proves_all && index < self.tree.size) {
            self.proved.binary_search(&index).ok()?;
        }
        let siblings = self.paths.of(self.spec.kind, index, 0).into_iter();
        siblings
            .chain(self.spec.length_node())
            .map(|node| Digest::new(self.spec.kind, node))
            .collect::<Vec<_>>()
            .into()
    }

    /// The leaf at a proved `index`, if the request said to [hold](crate::TreeRequest::hold_leaves) it and that place is not empty.
    pub fn leaf(&self, index: u64) -> Option<&[u8]> {
        self.leaves.get(index)
    }

    /// For `openzeppelin`, its array of all nodes.
    pub fn heap(&self) -> Option<&[[u8; 32]]> {
        if let Paths::Heap(heap) = &self.paths { Some(heap.nodes()) } else { None }
    }

    /// Where in the [`heap`](Self::heap) the leaf is that was given at `index`.
    pub fn place_in_heap(&self, index: u64) -> Option<usize> {
        let Paths::Heap(heap) = &self.paths else { return None };
        (index < self.tree.size).then(|| heap.place_of(index))
    }

    /// Whether the tree is [mutated](Tree::mutated) on the path of a proved `index`, so that its proof would not verify.
    pub fn is_mutated_at(&self, index: u64) -> bool {
        self.tree.mutated
            && (0..self.height).any(|level| {
                self.paths.node(level, index >> level) == self.paths.node(level, index >> level ^ 1)
            })
    }

    /// The tree, with the proofs of these `indices`.
    pub(super) fn into_tree(self, indices: &[u64]) -> Tree {
        let proofs = indices
            .iter()
            .map(|&index| Proof { index, path: self.path(index).expect("it was asked for") })
            .collect();
        Tree { proofs, ..self.tree }
    }

    fn consistency(&self, old_size: u64) -> Result<Consistency, Error> {
        let (kind, size) = (self.spec.kind, self.tree.size);
        let Some(leaf) = old_size.checked_sub(1).and_then(|last| self.leaf(last)) else {
            return Err(input_error(format!(
                "the old size must be from 1 to the size, {size}, not {old_size}"
            )));
        };
        let siblings = self.paths.of(kind, old_size - 1, 0);
        let (old_root, path) =
            consistency::prove(kind, old_size, size, self.spec.leaf_digest(leaf), &siblings);
        let path = path.into_iter().map(|node| Digest::new(kind, node)).collect();
        Ok(Consistency { old_root: Digest::new(kind, old_root), path })
    }
}
