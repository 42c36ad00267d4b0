//! What the dimensions of a commitment's matrices say about its tree, and so how an opening is verified.

use crate::merkle::suite::Sponge;
use crate::merkle::{Digest, Edge, TreeKind, height_for};
use crate::text::{counted, grouped};

/// The most matrices in a commitment. Each takes a GPU a launch or more.
pub const MAX_MATRICES: usize = 1024;
/// The most columns in all of them together.
pub const MAX_COLUMNS: usize = 1 << 20;

/// The size of a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dimensions {
    /// The number of rows.
    pub height: usize,
    /// The elements in a row.
    pub width: usize,
}

/// All that the maker of a commitment and the verifier of its openings must agree on.
#[derive(Clone, Debug)]
pub struct Shape {
    /// The kind of tree.
    pub kind: &'static TreeKind,
    /// Those of each matrix, in the order in which they were given.
    pub dimensions: Vec<Dimensions>,
    /// The rows of the tallest matrix.
    pub size: usize,
    /// The level of the root.
    pub height: u32,
    /// The level of the cap's nodes.
    pub cap_level: u32,
}

impl Shape {
    /// The shape of a commitment, or why there can be none.
    pub fn new(
        kind: &'static TreeKind,
        dimensions: Vec<Dimensions>,
        cap_height: u32,
    ) -> Result<Self, String> {
        Self::check_count(kind, dimensions.len())?;
        let columns = dimensions.iter().fold(0usize, |sum, own| sum.saturating_add(own.width));
        if columns > MAX_COLUMNS {
            return Err(format!(
                "the matrices have {columns} columns in all, and the most is {}",
                grouped(MAX_COLUMNS)
            ));
        }
        if let Some(empty) = dimensions.iter().position(|own| own.height == 0) {
            return Err(format!("matrix {empty} has no rows"));
        }
        let size = dimensions.iter().map(|own| own.height).max().expect("there is a matrix");
        if u32::try_from(size).is_err() {
            return Err(format!("a matrix has fewer than 2^32 rows, not {size}"));
        }
        let height = height_for(size as u64);
        let Some(cap_level) = height.checked_sub(cap_height) else {
            return Err(format!(
                "a cap of height {cap_height} is taller than the tree, whose height is {height}"
            ));
        };
        let shape = Self { kind, dimensions, size, height, cap_level };
        (0..shape.dimensions.len()).try_for_each(|number| shape.check_matrix(number))?;
        let nodes = shape.nodes_at(cap_level);
        if kind.edge == Edge::Zero && nodes + 1 < shape.cap_len() {
            return Err(format!(
                "a cap of height {cap_height} has {} digests, and that level of a tree of {size} rows has only {nodes} \
                 nodes, which Plonky3 refuses; take a lower cap",
                shape.cap_len()
            ));
        }
        Ok(shape)
    }

    /// Fails unless a tree of that `kind` can commit to so many matrices.
    pub fn check_count(kind: &TreeKind, count: usize) -> Result<(), String> {
        match count {
            _ if kind.suite.sponge().is_none() => Err(format!(
                "the leaves of {} are not rows of field elements, so it takes no matrices and no cap",
                kind.name
            )),
            0 => Err("there are no matrices".into()),
            2.. if kind.edge != Edge::Zero => {
                Err(format!("{} takes one matrix; only Plonky3's trees take several", kind.name))
            }
            _ if count > MAX_MATRICES => {
                Err(format!("there are {count} matrices, and the most is {}", grouped(MAX_MATRICES)))
            }
            _ => Ok(()),
        }
    }

    fn check_matrix(&self, number: usize) -> Result<(), String> {
        let (rows, level) = (self.dimensions[number].height, self.level_of(number));
        if rows != self.nodes_at(level) {
            return Err(format!(
                "matrix {number} has {}, but each height must be the tallest's, {}, halved and rounded up, such as {}",
                counted(rows, "row"),
                self.size,
                self.nodes_at(level)
            ));
        }
        if level > self.cap_level {
            return Err(format!(
                "matrix {number} has {}, so it would enter above a cap of {} digests, which would not commit to it",
                counted(rows, "row"),
                self.cap_len()
            ));
        }
        Ok(())
    }

    /// How its rows are hashed.
    pub fn sponge(&self) -> &'static Sponge {
        self.kind.suite.sponge().expect("that was checked")
    }

    /// The level at which matrix `number` enters. An opening of `index` has its row `index >> level`.
    pub fn level_of(&self, number: usize) -> u32 {
        self.height - height_for(self.dimensions[number].height as u64)
    }

    /// The nodes of `level` that have a row below them.
    pub fn nodes_at(&self, level: u32) -> usize {
        ((self.size as u64 - 1) >> level) as usize + 1
    }

    /// The digests in its cap.
    pub fn cap_len(&self) -> usize {
        1 << (self.height - self.cap_level)
    }

    /// Fails unless the tallest matrix has a row `index`.
    pub fn check_index(&self, index: u64) -> Result<(), String> {
        match index < self.size as u64 {
            true => Ok(()),
            false => Err(format!("index {index} is outside a tree of size {}", self.size)),
        }
    }

    /// The place in the cap to which `path` leads from these `rows` at `index`, one for each matrix, and the digest that
    /// must be there. It fails if they do not fit the shape.
    pub fn climb(&self, index: u64, rows: &[&[u8]], path: &[Digest]) -> Result<(usize, Digest), String> {
        let (suite, field) = (self.kind.suite, self.sponge().field());
        self.check_index(index)?;
        if rows.len() != self.dimensions.len() {
            return Err(format!(
                "it has {}, and the matrices number {}",
                counted(rows.len(), "row"),
                self.dimensions.len()
            ));
        }
        if path.len() != self.cap_level as usize {
            return Err(format!(
                "the path's length is {}, and the way to the cap is {}",
                path.len(),
                self.cap_level
            ));
        }
        let mut levels: Vec<Option<Vec<u8>>> = vec![None; path.len() + 1];
        for (number, (row, dimensions)) in rows.iter().zip(&self.dimensions).enumerate() {
            // Rows are hashed end to end, so only their widths say where one ends.
            if row.len() != dimensions.width * field.element_bytes {
                return Err(format!(
                    "the row of matrix {number} is not of {}",
                    counted(dimensions.width, "element")
                ));
            }
            field.check_canonical(row).map_err(|cause| format!("the row of matrix {number}: {cause}"))?;
            levels[self.level_of(number) as usize].get_or_insert_default().extend_from_slice(row);
        }

        let mut node = suite.leaf(levels[0].as_ref().expect("the tallest matrix enters there"));
        for (level, (sibling, rows)) in path.iter().zip(&levels[1..]).enumerate() {
            node =
                if index >> level & 1 == 0 { suite.node(&node, sibling) } else { suite.node(sibling, &node) };
            if let Some(rows) = rows {
                node = suite.node(&node, &suite.leaf(rows));
            }
        }
        Ok(((index >> self.cap_level) as usize, node))
    }
}
