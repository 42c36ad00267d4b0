//! A part of a tree with all its nodes kept, from which paths are read.

use rayon::prelude::*;

use super::{Node, Suite};

/// The nodes that are worth handing to another thread.
const GRAIN: usize = 256;

/// A row of nodes, and all that lies above it as far as their one ancestor.
pub struct Levels {
    lowest: u32,
    rows: Vec<Vec<Node>>,
}

impl Levels {
    /// From `nodes` of level `lowest`, which are all that lie there below node `ancestor` of a higher level.
    pub fn fold(suite: &Suite, lowest: u32, ancestor: u32, nodes: Vec<Node>) -> Self {
        let mut rows = vec![nodes];
        while let Some(row @ [_, _, ..]) = rows.last().map(Vec::as_slice) {
            let (pairs, level) = (row.as_chunks().0, lowest as usize + rows.len());
            let first = ancestor * pairs.len() as u32;
            let parent = |(index, children)| suite.node(level, first + index as u32, children);
            rows.push(pairs.par_iter().enumerate().with_min_len(GRAIN).map(parent).collect());
        }
        Self { lowest, rows }
    }

    /// The row that it was made from.
    pub fn lowest_row(&self) -> &[Node] {
        &self.rows[0]
    }

    /// The ancestor.
    pub fn root(&self) -> Node {
        self.rows[self.rows.len() - 1][0]
    }

    /// Its part of the path of a `leaf` that lies below it.
    pub fn path(&self, leaf: u32) -> impl Iterator<Item = &Node> {
        let below_root = self.rows[..self.rows.len() - 1].iter().zip(self.lowest..);
        below_root.map(move |(row, level)| &row[(leaf >> level ^ 1) as usize % row.len()])
    }
}
