//! Building the roots of subtrees, as a job that any backend runs.

use super::{Part, SecretTree};
use crate::cost::HashCalls;
use crate::gpu::{DeviceInfo, Plan, Settings, Tuning};
use crate::job::{Job, Operation};
use crate::simd::Simd;
use crate::slh_dsa::gpu::{Work, layout};
use crate::slh_dsa::jobs::KnownInput;
use crate::slh_dsa::{Params, Scheme, Value};
use crate::tall_tree::TallTrees;

/// Builds subtrees of one kind of a scheme's trees.
#[derive(Clone, Copy)]
pub struct Subtrees {
    /// The scheme.
    pub scheme: &'static Scheme,
    /// The kind of tree.
    pub part: Part,
}

impl Subtrees {
    /// The kernels take each subtree as a whole tree of these parameters, at an offset.
    fn as_whole_trees(self) -> (Work, Params) {
        let (params, height) = (self.scheme.params, self.item_height() as usize);
        match self.part {
            Part::Xmss => (Work::Keygen, Params { h_prime: height, ..params }),
            Part::Fors => (Work::ForsRoot, Params { a: height, k: 1, ..params }),
        }
    }
}

impl TallTrees for Subtrees {
    type Tree = SecretTree;
    type Node = Value;
    type Job = Self;

    /// Enough leaves to keep a block's threads at work, and few enough for the CPU to build in a millisecond or two.
    fn item_height(self) -> u32 {
        if self.part == Part::Xmss { 6 } else { 12 }
    }

    fn height(self) -> u32 {
        (if self.part == Part::Xmss { self.scheme.params.h_prime } else { self.scheme.params.a }) as u32
    }

    fn job(self) -> Self {
        self
    }

    fn parent(tree: &SecretTree, level: usize, index: u32, children: &[Value; 2]) -> Value {
        tree.parent(level, index, children)
    }
}

impl Job for Subtrees {
    /// A tree, and which of its subtrees.
    type Item<'a> = (&'a SecretTree, u32);
    type Output = Vec<Value>;

    fn identity(&self) -> (&'static str, Operation) {
        (self.scheme.name, if self.part == Part::Xmss { Operation::Root } else { Operation::ForsLeaves })
    }

    fn units_per_item(&self) -> usize {
        1 << self.item_height()
    }

    fn on_cpu(&self, &(tree, index): &Self::Item<'_>, simd: Simd) -> Vec<Value> {
        vec![tree.subtree(simd, self.item_height(), index << self.item_height()).0]
    }

    fn is_refusal(&self, _: &Self::Item<'_>, _: &Vec<Value>) -> bool {
        false
    }

    fn with_known_inputs<R>(&self, count: usize, test: impl FnOnce(&[&Self::Item<'_>]) -> R) -> R {
        let params = &self.scheme.params;
        let place = |KnownInput { key, digest, .. }: &KnownInput| match self.part {
            Part::Xmss => (SecretTree::xmss(params, key), digest.leaf),
            Part::Fors => (SecretTree::fors(params, key, digest.leaf, params.k - 1), digest.fors_leaves[0]),
        };
        let places = Vec::from_iter(KnownInput::first(count, params).iter().map(place));
        test(&Vec::from_iter(&Vec::from_iter(
            places.iter().map(|(tree, leaf)| (tree, leaf >> self.item_height())),
        )))
    }

    fn hash_calls(&self) -> HashCalls {
        let (work, params) = self.as_whole_trees();
        work.hash_calls(&params)
    }

    /// A tree's batches differ in size, and should not each compile kernels of their own.
    fn default_settings(&self, _: usize, device: &DeviceInfo) -> Settings {
        let (work, params) = self.as_whole_trees();
        work.default_settings(&params, usize::MAX, device)
    }

    fn tuning(&self, defaults: &Settings, device: &DeviceInfo) -> Tuning {
        let (work, params) = self.as_whole_trees();
        work.tuning(&params, defaults, device)
    }

    fn plan(&self, count: usize, settings: &Settings) -> Plan {
        let (work, params) = self.as_whole_trees();
        work.plan(&params, count, settings)
    }

    fn write_item(&self, &(tree, index): &Self::Item<'_>, row: &mut [u32]) {
        let first_leaf = tree.first_leaf + (index << self.item_height());
        match self.part {
            Part::Xmss => layout::write_subtree(&self.scheme.params, &tree.key, first_leaf, None, row),
            Part::Fors => {
                layout::write_subtree(&self.scheme.params, &tree.key, tree.key_pair, Some(first_leaf), row)
            }
        }
    }

    fn read_results(&self, _: &[&Self::Item<'_>], rows: &[u32]) -> Vec<Vec<Value>> {
        layout::read_roots(&self.scheme.params, rows).into_iter().map(|root| vec![root]).collect()
    }
}
