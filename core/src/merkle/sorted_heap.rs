//! OpenZeppelin's layout of a tree: the sorted leaves fill the end of a heap, the least one last.

use std::ops::Range;

use super::{Digest, Subtrees, TreeKind};
use crate::job::{Executor, FlatJob, RunOptions};

const HEIGHT: u32 = Subtrees::SHORT;
/// The subtrees of one batch, whose nodes take 32 MiB.
const BATCH_SUBTREES: usize = 2048;

/// A whole tree. Node i has the children 2i and 2i + 1, and there is no node 0.
pub struct SortedHeap {
    nodes: Vec<Digest>,
    /// For each leaf, in the order given, its node.
    places: Vec<usize>,
}

impl SortedHeap {
    /// The tree over these leaf digests. Equal ones keep their order.
    pub fn build<E: Executor>(
        executor: &E,
        kind: &'static TreeKind,
        leaves: Vec<Digest>,
    ) -> Result<Self, E::Error> {
        let size = leaves.len();
        // Sorting by a first word, and looking further only on a tie, moves and compares far less.
        let start = |leaf: &Digest| u64::from_be_bytes(*leaf.first_chunk().expect("it has 32 bytes"));
        let mut order = Vec::from_iter(leaves.iter().map(start).zip(0..));
        executor.workers().sort_by(&mut order, |a: &(u64, usize), b| {
            a.0.cmp(&b.0).then_with(|| (&leaves[a.1], a.1).cmp(&(&leaves[b.1], b.1)))
        });
        let mut heap = Self { nodes: vec![Digest::default(); 2 * size], places: vec![0; size] };
        for (place, (_, leaf)) in (size..2 * size).rev().zip(order) {
            (heap.nodes[place], heap.places[leaf]) = (leaves[leaf], place);
        }
        drop(leaves);

        let mut first_known = size;
        while first_known >> HEIGHT > 0 {
            first_known = heap.climb(executor, kind, first_known)?;
        }
        heap.hash_singly(kind, 1..first_known);
        Ok(heap)
    }

    /// Fills in [`HEIGHT`] levels before `first_known`, and gives the first node of those. Nearly all are in complete
    /// subtrees, and a ragged strip is left beside them on each level.
    fn climb<E: Executor>(
        &mut self,
        executor: &E,
        kind: &'static TreeKind,
        first_known: usize,
    ) -> Result<usize, E::Error> {
        let first_root = first_known.div_ceil(1 << HEIGHT);
        let roots = first_root..(first_known >> (HEIGHT - 1)).min(2 * first_root);
        for first in roots.clone().step_by(BATCH_SUBTREES) {
            self.fold(executor, kind, first..roots.end.min(first + BATCH_SUBTREES))?;
        }
        let mut end = first_known;
        for depth in (0..HEIGHT).rev() {
            self.hash_singly(kind, roots.end << depth..end);
            end = roots.start << depth;
        }
        Ok(first_root)
    }

    /// Fills in the subtrees under these `roots`, whose own leaves are known.
    fn fold<E: Executor>(
        &mut self,
        executor: &E,
        kind: &'static TreeKind,
        roots: Range<usize>,
    ) -> Result<(), E::Error> {
        let job = Subtrees { height: HEIGHT, keeps_nodes: true, ..Subtrees::pairs(kind) };
        let leaves = self.nodes[roots.start << HEIGHT..roots.end << HEIGHT].as_flattened();
        let items = Vec::from_iter(leaves.chunks(job.item_bytes()));
        let folded = executor.run_with(&job, &Vec::from_iter(&items), RunOptions::REUSED)?;
        for (root, subtree) in roots.zip(folded) {
            self.nodes[root] = subtree.root;
            for (depth, level) in (1..HEIGHT).zip(subtree.levels()) {
                self.nodes[root << depth..][..level.len()].copy_from_slice(level);
            }
        }
        Ok(())
    }

    fn hash_singly(&mut self, kind: &TreeKind, nodes: Range<usize>) {
        for node in nodes.rev() {
            self.nodes[node] = kind.suite.node(&self.nodes[2 * node], &self.nodes[2 * node + 1]);
        }
    }

    /// Every node from the root on, which is OpenZeppelin's array.
    pub fn nodes(&self) -> &[Digest] {
        self.nodes.get(1..).unwrap_or_default()
    }

    /// Where among the [`nodes`](Self::nodes) the leaf is that was given at `index`.
    pub fn place_of(&self, index: u64) -> usize {
        self.places[index as usize] - 1
    }

    /// The siblings of the leaf that was given at `index`, from that up.
    pub fn path(&self, index: u64) -> impl Iterator<Item = Digest> {
        let place = self.places[index as usize];
        (0..place.ilog2()).map(move |level| self.nodes[place >> level ^ 1])
    }
}
