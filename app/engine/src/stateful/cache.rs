//! The file beside a key that spares it from building its trees again: one row of nodes for each level.
//!
//! It holds public values only. A row is believed only if it folds to a root that the key file has.

use std::path::Path;

use hashgrove_core::stateful::{Node, Scheme, SecretTree, Set};
use hashgrove_core::tall_tree::{Levels, TallTrees};

use crate::{Error, cache_file};

pub struct Cache {
    /// The rows as they were read. A batch that crosses into a new tree still needs the old tree's row.
    rows: Vec<Vec<u8>>,
    /// For each level, a row to save in place of the one that was read.
    new_rows: Vec<Option<Vec<u8>>>,
}

/// A row that would be the root alone is left out.
fn row_bytes(set: &'static Set) -> usize {
    if set.subtree_count() > 1 { set.n * set.subtree_count() as usize } else { 0 }
}

impl Cache {
    /// An empty cache, whose rows fit no tree.
    pub fn blank(scheme: Scheme) -> Self {
        let rows = (0..scheme.levels()).map(|level| vec![0; row_bytes(scheme.set(level))]).collect();
        Self { rows, new_rows: vec![None; scheme.levels()] }
    }

    /// Reads as many rows as the file at `path` has.
    pub fn read(scheme: Scheme, path: &Path) -> Self {
        let mut cache = Self::blank(scheme);
        let contents = cache_file::read(path, cache.rows.iter().map(Vec::len).sum());
        let mut rest = &contents[..];
        for row in &mut cache.rows {
            let Some(stored) = rest.split_off(..row.len()) else { break };
            row.copy_from_slice(stored);
        }
        cache
    }

    /// The top tree of `tree`, which is at `level`, if the row there folds to its `root`.
    pub fn top_tree(&self, level: usize, tree: &SecretTree, root: Node) -> Option<Levels<Node>> {
        let (row, set) = (&self.rows[level], tree.suite.set);
        let nodes = if row.is_empty() { vec![root] } else { row.chunks(set.n).map(Node::new).collect() };
        Some(set.top_tree(tree, nodes)).filter(|top_tree| top_tree.root() == root)
    }

    pub fn store(&mut self, level: usize, top_tree: &Levels<Node>) {
        if !self.rows[level].is_empty() {
            self.new_rows[level] = Some(Node::concat(top_tree.lowest_row()));
        }
    }

    pub fn save_if_changed(&self, path: &Path) -> Result<(), Error> {
        if self.new_rows.iter().any(Option::is_some) { self.save(path) } else { Ok(()) }
    }

    /// A key whose trees are all short has no cache.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let rows = self.rows.iter().zip(&self.new_rows).map(|(old, new)| &new.as_ref().unwrap_or(old)[..]);
        let rows = Vec::from_iter(rows).concat();
        if rows.is_empty() { Ok(()) } else { cache_file::write(path, &rows) }
    }
}
