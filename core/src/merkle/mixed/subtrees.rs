//! The work of folding subtrees of a commitment, with the rows that enter within them.

use std::ops::Range;

use super::{Elements, Matrix};
use crate::cost::HashCalls;
use crate::gpu::DeviceError;
use crate::merkle::suite::Sponge;
use crate::merkle::{Digest, Folded, Suite, TreeKind};
use crate::simd::Simd;

/// Folds subtrees of one height. A GPU takes only those that are complete.
#[derive(Clone)]
pub struct MixedSubtrees {
    /// The kind of tree, whose leaves are rows.
    pub kind: &'static TreeKind,
    /// The level of the whole tree at which the subtrees start.
    pub first_level: u32,
    /// The height of each subtree.
    pub height: u32,
    /// One for each matrix. At least one enters at level 0.
    pub parts: Vec<Part>,
    /// Whether the one matrix at level 0 holds the nodes of a level below, and not rows to hash.
    pub starts_from_digests: bool,
    /// Whether all the nodes are wanted, and not only the root. Without levels, they must be.
    pub keeps_nodes: bool,
    /// The device that some of the matrices are on.
    pub device: Option<(&'static str, usize)>,
}

/// What a plan needs to know of a matrix.
#[derive(Clone, Copy)]
pub struct Part {
    /// The level of a subtree at which it enters.
    pub level: u32,
    /// The elements in a row.
    pub width: usize,
    /// Its height, if it is column-major.
    pub column_height: Option<usize>,
    /// Whether kernels read it where it is.
    pub is_on_device: bool,
    /// Whether its elements are in Montgomery form.
    pub is_montgomery: bool,
}

/// The rows of one subtree.
pub struct Slab<'a> {
    /// One for each of the job's parts.
    pub matrices: &'a [Matrix<'a>],
    /// The subtree's place, from the left.
    pub index: usize,
}

/// What a subtree comes to.
#[derive(Default, PartialEq)]
pub enum MixedFold {
    /// Its nodes. Those with no row below them are the tree's stand-ins.
    Folded(Folded),
    /// An element is not below p.
    #[default]
    NotCanonical,
    /// The device would not give its rows to the CPU, for this reason.
    Unreadable(String),
}

impl Part {
    /// The part of a `matrix` that enters at `level`.
    pub fn of(matrix: &Matrix, level: u32) -> Self {
        Self {
            level,
            width: matrix.width,
            column_height: matches!(matrix.elements, Elements::ColumnMajor(_)).then_some(matrix.height),
            is_on_device: matrix.device().is_some(),
            is_montgomery: matrix.is_montgomery,
        }
    }
}

impl MixedSubtrees {
    /// A job that has every kernel: with a matrix of each layout, a shorter one, and no width that is round.
    pub fn example(kind: &'static TreeKind) -> Self {
        let part = |level, width, column_height| Part {
            level,
            width,
            column_height,
            is_on_device: false,
            is_montgomery: false,
        };
        let parts = vec![part(0, 19, None), part(2, 3, None), part(0, 6, Some(0))];
        Self {
            kind,
            first_level: 0,
            height: 5,
            parts,
            starts_from_digests: false,
            keeps_nodes: true,
            device: None,
        }
    }

    /// How its rows are hashed.
    pub fn sponge(&self) -> &'static Sponge {
        self.kind.suite.sponge().expect("only trees of rows take matrices")
    }

    /// The rows of `matrix`, which is that `part`, within subtree `index`.
    pub fn rows_of(&self, part: &Part, matrix: &Matrix, index: usize) -> Range<usize> {
        let depth = self.height - part.level;
        index << depth..matrix.height.min((index + 1) << depth)
    }

    /// The bytes of all that enters at a node of `level`, if anything does.
    fn row_bytes(&self, level: u32) -> Option<usize> {
        let widths = self.parts.iter().filter(|part| part.level == level).map(|part| part.width);
        Some(widths.reduce(|a, b| a + b)? * self.sponge().field().element_bytes)
    }

    pub(in crate::merkle) fn calls(&self) -> HashCalls {
        let (sponge, mut calls) = (self.sponge(), HashCalls::default());
        for level in 0..=self.height {
            let nodes = f64::from(1 << (self.height - level));
            let rows = self.row_bytes(level).filter(|_| level > 0 || !self.starts_from_digests);
            let joins = if level == 0 { 0.0 } else { 1.0 + f64::from(u8::from(rows.is_some())) };
            calls =
                calls + sponge.leaf_calls(rows.unwrap_or(0)) * nodes + sponge.node_calls() * (joins * nodes);
        }
        calls
    }

    /// Folds `slab` on the CPU. `None` if an element is not below p.
    pub(in crate::merkle) fn fold(&self, slab: &Slab, simd: Simd) -> Result<Option<Folded>, DeviceError> {
        let (suite, mut heap, mut count) =
            (self.kind.suite, vec![Digest::default(); 2 << self.height], 0usize);
        for level in 0..=self.height {
            let first = 1 << (self.height - level);
            let (above, below) = heap.split_at_mut(2 * first);
            let own = &mut above[first..];
            count = count.div_ceil(2);
            suite.nodes(simd, &below.as_chunks().0[..count], &mut own[..count]);

            if self.row_bytes(level).is_some() {
                let Some(digests) = self.row_digests(slab, level, simd)? else { return Ok(None) };
                count = digests.len();
                if level == 0 {
                    own[..count].copy_from_slice(&digests);
                } else {
                    let pairs = Vec::from_iter(own.iter().zip(digests).map(|(&node, row)| [node, row]));
                    suite.nodes(simd, &pairs, &mut own[..count]);
                }
            }
            if count < first {
                own[count..]
                    .fill(self.kind.stand_in(self.first_level + level, Digest::default).unwrap_or_default());
            }
        }
        Ok(Some(Folded {
            root: heap[1],
            nodes: if self.keeps_nodes { heap.split_off(2) } else { Vec::new() },
        }))
    }

    /// The digests of the rows that enter at `level`. `None` if an element is not below p.
    fn row_digests(&self, slab: &Slab, level: u32, simd: Simd) -> Result<Option<Vec<Digest>>, DeviceError> {
        let (field, mut tiles, mut count) = (self.sponge().field(), Vec::new(), 0);
        for (part, matrix) in self.parts.iter().zip(slab.matrices).filter(|(part, _)| part.level == level) {
            let rows = self.rows_of(part, matrix, slab.index);
            count = rows.len();
            let Some(tile) = matrix.read_canonical(field, rows)? else { return Ok(None) };
            tiles.push(tile);
        }
        let bytes = if tiles.len() == 1 { tiles.swap_remove(0) } else { side_by_side(&tiles, count) };
        if level == 0 && self.starts_from_digests {
            return Ok(Some(bytes.as_chunks().0.into()));
        }
        let (length, mut digests) = (bytes.len() / count, vec![Digest::default(); count]);
        let rows = Vec::from_iter((0..count).map(|row| &bytes[row * length..][..length]));
        self.kind.suite.leaves(simd, &rows, &mut digests);
        Ok(Some(digests))
    }
}

/// Joins `tiles` of so many `rows` each, row by row.
fn side_by_side(tiles: &[Vec<u8>], rows: usize) -> Vec<u8> {
    let mut joined = Vec::with_capacity(tiles.iter().map(Vec::len).sum());
    for row in 0..rows {
        for tile in tiles {
            let length = tile.len() / rows;
            joined.extend_from_slice(&tile[row * length..][..length]);
        }
    }
    joined
}
