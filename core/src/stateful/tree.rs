//! One tree of a key, with its secret.

use zeroize::Zeroizing;

use super::{Node, Suite, winternitz};
use crate::lanes::Lanes;
use crate::shape::Tree;

/// A tree, and the seed of its one-time keys.
pub struct SecretTree {
    /// What is public of it.
    pub suite: Suite,
    /// Boxed, since moving a tree out of a vector would otherwise leave the seed there unwiped.
    pub(super) seed: Box<Zeroizing<Node>>,
}

/// A tree, and the lanes in which its chains are walked.
pub(super) struct InLanes<'a>(pub &'a SecretTree, pub Lanes);

impl Tree for InLanes<'_> {
    type Node = Node;
    const SERIAL_LEVELS: usize = 1;

    fn leaf(&self, index: u32) -> Node {
        let Self(tree, lanes) = *self;
        tree.suite.leaf(index, tree.chain_values(lanes, index, |_| tree.suite.set.steps()))
    }

    fn node(&self, level: usize, index: u32, children: &[Node; 2]) -> Node {
        self.0.suite.node(level, index, children)
    }
}

impl SecretTree {
    /// The value at `place(chain)` in each chain of a leaf.
    fn chain_values(&self, lanes: Lanes, leaf: u32, place: impl Fn(usize) -> u32) -> Vec<Node> {
        let secret = |chain| self.suite.secret(&self.seed, leaf, chain);
        let mut values = Vec::from_iter((0..self.suite.set.chains()).map(secret));
        self.suite.walk(lanes, leaf, &mut values, |chain| 0..place(chain));
        values
    }

    /// The one-time signature of `digest` by `leaf`. That of a second digest would give the leaf's key away.
    pub(super) fn sign_once(&self, lanes: Lanes, leaf: u32, digest: &Node) -> Vec<u8> {
        let digits = winternitz::digits(digest, self.suite.set.digit_bits);
        Node::concat(&self.chain_values(lanes, leaf, |chain| digits[chain]))
    }
}
