//! Trees that are too tall to build at once, or to hold whole.
//!
//! A tree is cut at one level. The top tree, above the cut, is built once and can be cached. A subtree, below the cut, is
//! built again whenever the authentication path of one of its leaves is needed.

use rayon::prelude::*;

use crate::job::{Executor, Job, RunOptions};

/// Keeps a top tree's lowest row to 2 MiB, even with 64-byte nodes.
const MAX_TOP_HEIGHT: u32 = 15;
/// A batch is the work between two chances to cancel. However little that is, no batch has more items.
const MAX_BATCH_ITEMS: usize = 1 << 17;
/// The nodes that are worth handing to another thread.
const GRAIN: usize = 256;

/// Trees of one height and hash, whose lowest levels a [`Job`] builds.
pub trait TallTrees: Copy + Sync {
    /// One tree, with all that its leaves are made from.
    type Tree: Sync + 'static;
    /// A leaf's or a node's hash.
    type Node: Copy + Send + Sync;
    /// The job that builds subtrees. Its item is a tree, and a node's index at [`item_height`](Self::item_height).
    type Job: for<'a> Job<Item<'a> = (&'a Self::Tree, u32), Output = Vec<Self::Node>>;

    /// The levels that the job builds.
    fn item_height(self) -> u32;

    /// The height of a tree.
    fn height(self) -> u32;

    /// The job that gives an item's node alone.
    fn job(self) -> Self::Job;

    /// Node `index` of `level` in `tree`, from its children.
    fn parent(tree: &Self::Tree, level: usize, index: u32, children: &[Self::Node; 2]) -> Self::Node;

    /// The level of the cut, which is the height of a subtree.
    fn cut_level(self) -> u32 {
        self.height().saturating_sub(MAX_TOP_HEIGHT).max(self.item_height())
    }

    /// The subtrees of a tree, whose roots are its top tree's lowest row.
    fn subtree_count(self) -> u32 {
        1 << (self.height() - self.cut_level())
    }

    /// The top tree of `tree`, from the roots of all its subtrees.
    fn top_tree(self, tree: &Self::Tree, roots: Vec<Self::Node>) -> Levels<Self::Node> {
        Levels::fold::<Self>(tree, self.cut_level(), 0, roots)
    }
}

/// A top tree or a subtree, with all its nodes.
pub struct Levels<Node> {
    lowest: u32,
    rows: Vec<Vec<Node>>,
}

impl<Node: Copy + Send + Sync> Levels<Node> {
    /// Folds `nodes` of level `lowest`, which are all that lie there below node `ancestor` of a higher level.
    fn fold<T: TallTrees<Node = Node>>(tree: &T::Tree, lowest: u32, ancestor: u32, nodes: Vec<Node>) -> Self {
        let mut rows = vec![nodes];
        while let Some(row @ [_, _, ..]) = rows.last().map(Vec::as_slice) {
            let (pairs, level) = (row.as_chunks().0, lowest as usize + rows.len());
            let first = ancestor * pairs.len() as u32;
            let parent = |(index, children)| T::parent(tree, level, first + index as u32, children);
            rows.push(pairs.par_iter().enumerate().with_min_len(GRAIN).map(parent).collect());
        }
        Self { lowest, rows }
    }

    /// The row that the others were computed from.
    pub fn lowest_row(&self) -> &[Node] {
        &self.rows[0]
    }

    /// The highest node.
    pub fn root(&self) -> Node {
        self.rows[self.rows.len() - 1][0]
    }

    /// The part of the authentication path of `leaf` that lies in these levels.
    pub fn path(&self, leaf: u32) -> impl Iterator<Item = &Node> {
        let below_root = self.rows[..self.rows.len() - 1].iter().zip(self.lowest..);
        below_root.map(move |(row, level)| &row[(leaf >> level ^ 1) as usize % row.len()])
    }
}

/// A subtree: its tree, and the index of its root at the cut.
pub type SubtreeAt<'a, T> = (&'a <T as TallTrees>::Tree, u32);

/// Builds top trees and subtrees, in batches that each fill the devices for about a second.
pub struct TreeBuilder<'a, E: Executor> {
    /// What runs the batches.
    pub executor: &'a E,
    /// How they are reported and checked.
    pub options: RunOptions,
    /// Called before each batch, with the fraction of the work that is done. Its error cancels the rest.
    pub before_batch: &'a dyn Fn(f64) -> Result<(), E::Error>,
}

impl<'a, E: Executor> TreeBuilder<'a, E> {
    /// A builder that is never cancelled.
    pub fn new(executor: &'a E, options: RunOptions) -> Self {
        Self { executor, options, before_batch: &|_| Ok(()) }
    }

    /// The top tree of each of `trees`.
    pub fn top_trees<T: TallTrees>(
        &self,
        kind: T,
        trees: &[&T::Tree],
    ) -> Result<Vec<Levels<T::Node>>, E::Error> {
        let each = kind.subtree_count();
        let subtrees =
            Vec::from_iter(trees.iter().flat_map(|&tree| (0..each).map(move |index| (tree, index))));
        let roots = self.subtree_roots(kind, &subtrees)?;
        let rows = Vec::from_iter(roots.chunks(each as usize));
        Ok(self.executor.workers().map(trees.len(), |at| kind.top_tree(trees[at], rows[at].to_vec())))
    }

    /// The root of each of `subtrees`.
    pub fn subtree_roots<T: TallTrees>(
        &self,
        kind: T,
        subtrees: &[SubtreeAt<T>],
    ) -> Result<Vec<T::Node>, E::Error> {
        self.build(kind, &kind.job(), kind.item_height(), subtrees, |levels| levels.root())
    }

    /// Each of `subtrees`, with all its nodes. `leaves` is the job that gives all those below an item's node.
    pub fn subtrees<T: TallTrees>(
        &self,
        kind: T,
        leaves: &T::Job,
        subtrees: &[SubtreeAt<T>],
    ) -> Result<Vec<Levels<T::Node>>, E::Error> {
        self.build(kind, leaves, 0, subtrees, |levels| levels)
    }

    /// The `job` gives nodes of level `lowest`, and `reduce` says what to keep of each subtree.
    fn build<T: TallTrees, R: Send>(
        &self,
        kind: T,
        job: &T::Job,
        lowest: u32,
        subtrees: &[SubtreeAt<T>],
        reduce: impl Fn(Levels<T::Node>) -> R + Sync,
    ) -> Result<Vec<R>, E::Error> {
        if subtrees.is_empty() {
            return Ok(Vec::new());
        }
        let items_each = 1usize << (kind.cut_level() - kind.item_height());
        // The device is chosen for all the batches, not for the first alone.
        self.executor.expect_work(&job.hash_calls(), subtrees.len() * items_each);
        // It grows once a GPU has started.
        let batch_items = || {
            ((2 * self.executor.brief_work() / job.hash_calls().work(1)) as usize).clamp(1, MAX_BATCH_ITEMS)
        };

        let mut results = Vec::with_capacity(subtrees.len());
        while results.len() < subtrees.len() {
            let rest = &subtrees[results.len()..];
            let batch = &rest[..rest.len().min(batch_items().div_ceil(items_each))];
            (self.before_batch)(results.len() as f64 / subtrees.len() as f64)?;
            let mut items = Vec::with_capacity(batch.len() * items_each);
            for &(tree, index) in batch {
                let first = index * items_each as u32;
                items.extend((first..first + items_each as u32).map(|item| (tree, item)));
            }
            let nodes = self.executor.run_with(job, &Vec::from_iter(&items), self.options)?;
            results.extend(self.executor.workers().map(batch.len(), |at| {
                let (tree, index) = batch[at];
                reduce(Levels::fold::<T>(
                    tree,
                    lowest,
                    index,
                    nodes[at * items_each..][..items_each].concat(),
                ))
            }));
        }
        Ok(results)
    }
}
