//! One tree of a key, with its secret.

use zeroize::Zeroizing;

use super::{Node, Suite, winternitz};
use crate::shape::Tree;

/// A tree, and the seed of its one-time keys.
pub struct SecretTree {
    /// What is public of it.
    pub suite: Suite,
    pub(super) seed: Zeroizing<Node>,
}

impl Tree for SecretTree {
    type Node = Node;
    const SERIAL_LEVELS: usize = 1;

    fn leaf(&self, index: u32) -> Node {
        self.suite.leaf(index, self.chain_values(index, |_| self.suite.set.steps()))
    }

    fn node(&self, level: usize, index: u32, children: &[Node; 2]) -> Node {
        self.suite.node(level, index, children)
    }
}

impl SecretTree {
    /// The value at `place(chain)` in each chain of a leaf.
    fn chain_values(&self, leaf: u32, place: impl Fn(usize) -> u32) -> Vec<Node> {
        let secret = |chain| self.suite.secret(&self.seed, leaf, chain);
        let mut values = Vec::from_iter((0..self.suite.set.chains()).map(secret));
        self.suite.walk(leaf, &mut values, |chain| 0..place(chain));
        values
    }

    /// The one-time signature of `digest` by `leaf`. That of a second digest would give the leaf's key away.
    pub(super) fn sign_once(&self, leaf: u32, digest: &Node) -> Vec<u8> {
        let digits = winternitz::digits(digest, self.suite.set.digit_bits);
        Node::concat(&self.chain_values(leaf, |chain| digits[chain]))
    }
}
