//! One tall tree, with its secret.

use crate::shape::{Path, Tree, fold};
use crate::simd::Simd;
use crate::slh_dsa::address::{Address, KeyAddress, TreeAddress};
use crate::slh_dsa::fors::Fors;
use crate::slh_dsa::suite::{Suite, with_suite};
use crate::slh_dsa::xmss::Xmss;
use crate::slh_dsa::{Params, PrivateKey, Value};

/// The two kinds of tree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// A key's one XMSS tree.
    Xmss,
    /// A FORS tree.
    Fors,
}

/// A tree, and the seeds of its leaves.
pub struct SecretTree {
    params: &'static Params,
    part: Part,
    /// Boxed, since moving a tree out of a vector would otherwise leave the seed there unwiped.
    pub(super) key: Box<PrivateKey>,
    /// The FORS key that it belongs to.
    pub(super) key_pair: u32,
    /// Addresses count through all the trees of a FORS key.
    pub(super) first_leaf: u32,
}

impl SecretTree {
    /// The XMSS tree of `key`.
    pub fn xmss(params: &'static Params, key: &PrivateKey) -> Self {
        Self { params, part: Part::Xmss, key: Box::new(key.clone()), key_pair: 0, first_leaf: 0 }
    }

    /// Tree `number` of its FORS key `key_pair`.
    pub fn fors(params: &'static Params, key: &PrivateKey, key_pair: u32, number: usize) -> Self {
        Self {
            part: Part::Fors,
            key_pair,
            first_leaf: (number as u32) << params.a,
            ..Self::xmss(params, key)
        }
    }

    pub(super) fn address(&self) -> KeyAddress {
        TreeAddress { layer: 0, tree: 0 }.key(self.key_pair)
    }

    /// The node of `level` above `leaf`, and the authentication path from that leaf up to it.
    pub(super) fn subtree(&self, simd: Simd, level: u32, leaf: u32) -> (Value, Vec<Value>) {
        fn with_path<const N: usize>(
            tree: &impl Tree<Node = [u8; N]>,
            level: u32,
            leaf: u32,
        ) -> (Value, Vec<Value>) {
            let mut siblings = vec![[0; N]; level as usize];
            let root =
                fold(tree, level as usize, leaf >> level, Some(Path { leaf, siblings: &mut siblings }));
            (Value::new(&root), siblings.iter().map(|node| Value::new(node)).collect())
        }
        fn of_part<const N: usize>(
            params: &Params,
            suite: &impl Suite<N>,
            own: &SecretTree,
            level: u32,
            leaf: u32,
        ) -> (Value, Vec<Value>) {
            let (secret_seed, key) = (&own.key.seed.node(), own.address());
            match own.part {
                Part::Xmss => with_path(&Xmss { params, suite, secret_seed, address: key.tree }, level, leaf),
                Part::Fors => with_path(&Fors { suite, secret_seed, key }, level, own.first_leaf + leaf),
            }
        }
        with_suite!(self.params, simd, &self.key.public.seed, of_part(self, level, leaf))
    }

    /// Node `index` of `level`, from its children.
    pub(super) fn parent(&self, level: usize, index: u32, children: &[Value; 2]) -> Value {
        let address = match self.part {
            Part::Xmss => self.address().tree.node(level, index),
            Part::Fors => self.address().fors_tree(level, (self.first_leaf >> level) + index),
        };
        fn h<const N: usize>(
            _: &Params,
            suite: &impl Suite<N>,
            address: Address,
            children: &[Value; 2],
        ) -> Value {
            Value::new(&suite.h(address, &children.map(|child| child.node())))
        }
        with_suite!(self.params, Simd::NONE, &self.key.public.seed, h(address, children))
    }
}
