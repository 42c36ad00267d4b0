//! A small GGM tree from a typed seed, with every node.

use sha2::{Digest, Sha256};

use crate::ggm::Subtree;
use crate::ggm::suite::CHACHA20;

/// An expanded tree's levels, from the root down. A node that is not known is `None`.
pub struct Expanded(pub Vec<Vec<Option<Subtree>>>);

impl Expanded {
    /// The whole ChaCha20 tree whose seed is the SHA-256 of `text`.
    pub fn new(text: &str, depth: u32) -> Self {
        let root = Subtree::new(&CHACHA20, &Sha256::digest(text), depth);
        Self::from_known(Some(root), depth, |_, _| None)
    }

    /// All that follows from the co-path of `leaf`, and from nothing else.
    pub fn punctured(&self, leaf: usize) -> Self {
        let root = self.0[0][0].clone().expect("only a whole tree is punctured");
        let (depth, (copath, _)) = (root.height, root.walk_to(leaf as u64));
        let given = |level: u32, index| {
            (index == leaf >> (depth - level) ^ 1).then(|| copath[level as usize - 1].clone())
        };
        Self::from_known(None, depth, given)
    }

    fn from_known(root: Option<Subtree>, depth: u32, given: impl Fn(u32, usize) -> Option<Subtree>) -> Self {
        let mut levels = vec![vec![root]];
        for level in 1..=depth {
            let halves = |parent: &Option<Subtree>| {
                parent.as_ref().map_or([None, None], |known| known.halves().map(Some))
            };
            let children = levels[level as usize - 1].iter().flat_map(halves).enumerate();
            levels.push(children.map(|(index, child)| child.or_else(|| given(level, index))).collect());
        }
        Self(levels)
    }

    /// The seed at that place, if it is known.
    pub fn seed(&self, level: usize, index: usize) -> Option<&[u8]> {
        self.0[level][index].as_ref().map(Subtree::seed)
    }
}
