//! One tree of a key, with its secret.

use zeroize::Zeroizing;

use super::{Node, Suite};
use crate::shape::Tree;
use crate::simd::Simd;

/// A tree, and the seed of its one-time keys.
pub struct SecretTree {
    /// What is public of it.
    pub suite: Suite,
    /// Boxed, since moving a tree out of a vector would otherwise leave the seed there unwiped.
    pub(super) seed: Box<Zeroizing<Node>>,
}

/// A tree, and the lanes in which its chains are walked.
pub(super) struct WithSimd<'a>(pub &'a SecretTree, pub Simd);

impl Tree for WithSimd<'_> {
    type Node = Node;
    const UNSET: Node = Node::EMPTY;
    const LEAF_GRAIN: usize = 1;

    fn leaves(&self, first: u32, leaves: &mut [Node]) {
        leaves.iter_mut().zip(first..).for_each(|(leaf, index)| *leaf = self.leaf(index));
    }

    fn nodes(&self, level: usize, first: u32, children: &[[Node; 2]], parents: &mut [Node]) {
        for ((parent, children), index) in parents.iter_mut().zip(children).zip(first..) {
            *parent = self.0.suite.node(level, index, children);
        }
    }
}

impl WithSimd<'_> {
    pub fn leaf(&self, index: u32) -> Node {
        let Self(tree, simd) = *self;
        tree.suite.leaf(index, tree.chain_values(simd, index, |_| tree.suite.set.steps()))
    }
}

impl SecretTree {
    /// The value at `place(chain)` in each chain of a leaf.
    fn chain_values(&self, simd: Simd, leaf: u32, place: impl Fn(usize) -> u32) -> Vec<Node> {
        let secret = |chain| self.suite.secret(&self.seed, leaf, chain);
        let mut values = Vec::from_iter((0..self.suite.set.chains()).map(secret));
        self.suite.walk(simd, leaf, &mut values, |chain| 0..place(chain));
        values
    }

    /// The one-time signature of `digest` by `leaf`. That of a second digest would give the leaf's key away.
    pub(super) fn sign_once(&self, simd: Simd, leaf: u32, digest: &Node) -> Vec<u8> {
        let digits = self.suite.set.digits(digest);
        Node::concat(&self.chain_values(simd, leaf, |chain| digits[chain]))
    }
}
