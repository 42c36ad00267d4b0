//! The file beside a key that spares it from building its trees again: one row of nodes for each level.
//!
//! It holds public values only. A row is believed only if it folds to a root that the key file has.

use std::path::Path;

use hashgrove_core::stateful::{Levels, Node, Scheme, Set, Suite};

use super::grow::crown_level;
use crate::Error;
use crate::unstable::files::{self, FileSet, Ours, Output};

/// With the format's version.
const MAGIC: &[u8] = b"hashgrove tree cache 1\n";

pub struct Cache {
    rows: Vec<Vec<u8>>,
    has_changed: bool,
}

/// A row that would be the root alone is left out.
fn row_bytes(set: &Set) -> usize {
    if set.height > crown_level(set) { set.n << (set.height - crown_level(set)) } else { 0 }
}

impl Cache {
    /// With rows that fit no tree.
    pub fn blank(scheme: Scheme) -> Self {
        let rows = (0..scheme.levels()).map(|level| vec![0; row_bytes(scheme.set(level))]).collect();
        Self { rows, has_changed: false }
    }

    /// As many rows as can be read.
    pub fn read(scheme: Scheme, path: &Path) -> Self {
        let mut cache = Self::blank(scheme);
        let length = MAGIC.len() + cache.rows.iter().map(Vec::len).sum::<usize>();
        let contents = files::read_regular(path, length).unwrap_or_default();
        let mut rest = contents.strip_prefix(MAGIC).unwrap_or_default();
        for row in &mut cache.rows {
            let Some(stored) = rest.split_off(..row.len()) else { break };
            row.copy_from_slice(stored);
        }
        cache
    }

    /// That of the tree at `level`, if the row there is of the one with this `suite` and `root`.
    pub fn crown(&self, level: usize, suite: &Suite, root: Node) -> Option<Levels> {
        let row = &self.rows[level];
        let nodes =
            if row.is_empty() { vec![root] } else { row.chunks(suite.set.n).map(Node::new).collect() };
        Some(Levels::fold(suite, crown_level(suite.set), 0, nodes)).filter(|crown| crown.root() == root)
    }

    pub fn keep(&mut self, level: usize, crown: &Levels) {
        if !self.rows[level].is_empty() {
            (self.rows[level], self.has_changed) = (Node::concat(crown.lowest_row()), true);
        }
    }

    pub fn save_if_changed(&self, path: &Path) -> Result<(), Error> {
        if self.has_changed {
            let output = Output::derived(path, Ours::Header(MAGIC), &FileSet::default())?;
            output.write(&[MAGIC, &self.rows.concat()].concat())
        } else {
            Ok(())
        }
    }
}
