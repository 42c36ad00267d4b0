//! A small Merkle tree over typed text, with every node.

use sha2::{Digest as _, Sha256};

use crate::merkle::{Digest, LeafShape, TreeKind};

/// A tree over leaves of text, with all its levels.
pub struct TextTree {
    /// The kind of tree.
    pub kind: &'static TreeKind,
    /// The levels, from the leaves' digests up to the root.
    pub levels: Vec<Vec<Digest>>,
}

/// One hash of a proof's check.
pub struct Link {
    /// The level of the two that are hashed.
    pub level: usize,
    /// The place there of the proof's sibling. It is past the level's end if that is a stand-in.
    pub sibling_index: usize,
    /// What the check has reached so far.
    pub own: Digest,
    /// What the proof says is beside that.
    pub sibling: Digest,
    /// The hash of the two children.
    pub parent: Digest,
}

/// The leaf that `text` stands for. Bitcoin takes it as a transaction, and a field tree takes the eight words of its
/// SHA-256, so that all rows are of one length.
pub fn leaf_of(kind: &TreeKind, text: &str) -> Vec<u8> {
    let once = Sha256::digest(text);
    match (kind.suite.leaf_shape(), kind.suite.field()) {
        (_, Some(field)) => once
            .as_chunks()
            .0
            .iter()
            .flat_map(|&word| field.bytes_of(u64::from(u32::from_le_bytes(word)) % field.modulus))
            .collect(),
        (LeafShape::Bytes { .. }, None) => text.into(),
        _ => Sha256::digest(once).into_iter().rev().collect(),
    }
}

impl TextTree {
    /// Over at least one text.
    pub fn new(kind: &'static TreeKind, texts: &[impl AsRef<str>]) -> Self {
        let leaves = texts.iter().map(|text| kind.suite.leaf(&leaf_of(kind, text.as_ref())));
        let mut tree = Self { kind, levels: vec![leaves.collect()] };
        while tree.levels[tree.height()].len() > 1 {
            let (level, nodes) = (tree.height(), &tree.levels[tree.height()]);
            let parent = |pair: &[Digest]| {
                let right = pair.get(1).copied().or_else(|| kind.stand_in(level as u32, || pair[0]));
                right.map_or(pair[0], |right| kind.suite.node(&pair[0], &right))
            };
            tree.levels.push(nodes.chunks(2).map(parent).collect());
        }
        tree
    }

    /// The levels above the leaves.
    pub fn height(&self) -> usize {
        self.levels.len() - 1
    }

    /// The tree's root.
    pub fn root(&self) -> Digest {
        self.levels[self.height()][0]
    }

    /// A node, or what stands in for the missing sibling of a level's last.
    pub fn node(&self, level: usize, index: usize) -> Option<Digest> {
        let nodes = &self.levels[level];
        let is_missing_sibling = index == nodes.len() && index % 2 == 1 && level < self.height();
        if is_missing_sibling {
            self.kind.stand_in(level as u32, || nodes[index - 1])
        } else {
            nodes.get(index).copied()
        }
    }

    /// The check of the proof of `leaf`, in which one bit of the sibling numbered `tampered` is flipped.
    pub fn check(&self, leaf: usize, tampered: Option<usize>) -> Vec<Link> {
        let (mut links, mut own) = (Vec::new(), self.levels[0][leaf]);
        for level in 0..self.height() {
            let sibling_index = leaf >> level ^ 1;
            let Some(mut sibling) = self.node(level, sibling_index) else { continue };
            sibling[0] ^= u8::from(tampered == Some(links.len())) << 4;
            let [left, right] = if sibling_index.is_multiple_of(2) { [sibling, own] } else { [own, sibling] };
            let parent = self.kind.suite.node(&left, &right);
            links.push(Link { level, sibling_index, own, sibling, parent });
            own = parent;
        }
        links
    }
}
