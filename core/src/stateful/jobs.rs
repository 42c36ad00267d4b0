//! Building subtrees, signing once and verifying, as jobs that any backend runs.

use rayon::prelude::*;

use super::gpu::layout::{self, Row};
use super::gpu::{knobs, plans};
use super::suite::{lms, xmss};
use super::tree::WithSimd;
use super::{Climb, Layer, Node, SecretTree, Set, Subtrees};
use crate::cost::HashCalls;
use crate::gpu::{DeviceInfo, Plan, Settings, Tuning};
use crate::job::{Job, Operation};
use crate::shape::fold;
use crate::simd::Simd;
use crate::tall_tree::TallTrees;

impl TallTrees for &'static Set {
    type Tree = SecretTree;
    type Node = Node;
    type Job = Subtrees;

    fn item_height(self) -> u32 {
        Subtrees::HEIGHT
    }

    fn height(self) -> u32 {
        self.height
    }

    fn job(self) -> Subtrees {
        Subtrees::usual(self)
    }

    fn parent(tree: &SecretTree, level: usize, index: u32, children: &[Node; 2]) -> Node {
        tree.suite.node(level, index, children)
    }
}

impl Job for Subtrees {
    /// A tree, and which of its subtrees.
    type Item<'a> = (&'a SecretTree, u32);
    type Output = Vec<Node>;

    fn identity(&self) -> (&'static str, Operation) {
        (&self.set.name, Operation::Root)
    }

    fn units_per_item(&self) -> usize {
        1 << Self::HEIGHT
    }

    fn on_cpu(&self, &(tree, index): &Self::Item<'_>, simd: Simd) -> Vec<Node> {
        let tree = &WithSimd(tree, simd);
        if !self.gives_leaves {
            return vec![fold(tree, Self::HEIGHT as usize, index, None)];
        }
        (index << Self::HEIGHT..(index + 1) << Self::HEIGHT).into_par_iter().map(|at| tree.leaf(at)).collect()
    }

    /// Leaves go into the paths of signatures, which are verified.
    fn is_verified_by_caller(&self) -> bool {
        self.gives_leaves
    }

    fn is_refusal(&self, _: &Self::Item<'_>, _: &Vec<Node>) -> bool {
        false
    }

    fn with_known_inputs<R>(&self, count: usize, test: impl FnOnce(&[&Self::Item<'_>]) -> R) -> R {
        let inputs = Vec::from_iter((0..count).map(|number| known_input(self.set, number)));
        let items = inputs.iter().map(|(tree, leaf, _)| (tree, leaf >> Self::HEIGHT));
        test(&Vec::from_iter(&Vec::from_iter(items)))
    }

    fn hash_calls(&self) -> HashCalls {
        let (set, leaves) = (self.set, self.units_per_item() as f64);
        (set.secret_calls() + set.chain_calls() + set.leaf_calls()) * leaves
            + set.node_calls() * (leaves - 1.0)
    }

    fn default_settings(&self, _: usize, device: &DeviceInfo) -> Settings {
        knobs::for_subtrees(self.set, device)
    }

    fn tuning(&self, defaults: &Settings, _: &DeviceInfo) -> Tuning {
        knobs::tuning(defaults, "stateful/build")
    }

    fn plan(&self, count: usize, settings: &Settings) -> Plan {
        plans::build(self, count, settings)
    }

    fn write_item(&self, &(tree, index): &Self::Item<'_>, row: &mut [u32]) {
        Row::start(row, &tree.suite, index << Self::HEIGHT).secret(&tree.seed);
    }

    fn read_results(&self, items: &[&Self::Item<'_>], rows: &[u32]) -> Vec<Vec<Node>> {
        rows.chunks(rows.len() / items.len()).map(|row| layout::nodes(self.set, row)).collect()
    }
}

/// Makes one-time signatures: a value from each chain.
pub struct SignOnce(pub &'static Set);

/// A digest, and the leaf that is to sign it and nothing else, ever.
pub struct ToSign<'a> {
    /// The leaf's tree.
    pub tree: &'a SecretTree,
    /// The index of the one-time key's leaf in its tree.
    pub leaf: u32,
    /// What it signs.
    pub digest: Node,
}

impl Job for SignOnce {
    type Item<'a> = ToSign<'a>;
    type Output = Vec<u8>;

    fn identity(&self) -> (&'static str, Operation) {
        (&self.0.name, Operation::Sign)
    }

    fn on_cpu(&self, item: &ToSign, simd: Simd) -> Vec<u8> {
        item.tree.sign_once(simd, item.leaf, &item.digest)
    }

    fn is_verified_by_caller(&self) -> bool {
        true
    }

    fn is_refusal(&self, _: &ToSign, _: &Vec<u8>) -> bool {
        false
    }

    fn with_known_inputs<R>(&self, count: usize, test: impl FnOnce(&[&ToSign]) -> R) -> R {
        let inputs = Vec::from_iter((0..count).map(|number| known_input(self.0, number)));
        let items = inputs.iter().map(|&(ref tree, leaf, digest)| ToSign { tree, leaf, digest });
        test(&Vec::from_iter(&Vec::from_iter(items)))
    }

    fn hash_calls(&self) -> HashCalls {
        self.0.secret_calls() + self.0.chain_calls() * 0.5
    }

    fn default_settings(&self, _: usize, device: &DeviceInfo) -> Settings {
        knobs::for_signing(self.0, device)
    }

    fn tuning(&self, defaults: &Settings, _: &DeviceInfo) -> Tuning {
        knobs::tuning(defaults, "")
    }

    fn plan(&self, count: usize, settings: &Settings) -> Plan {
        plans::sign(self.0, count, settings)
    }

    fn write_item(&self, item: &ToSign, row: &mut [u32]) {
        Row::start(row, &item.tree.suite, item.leaf).secret(&item.tree.seed).digest(&item.digest);
    }

    fn read_results(&self, items: &[&ToSign], rows: &[u32]) -> Vec<Vec<u8>> {
        rows.chunks(rows.len() / items.len()).map(|row| bytemuck::cast_slice(row).to_vec()).collect()
    }
}

/// Finds the root that a signature leads to. A GPU is not told which that should be.
pub struct Verify(pub &'static Set);

impl Job for Verify {
    type Item<'a> = Climb<'a>;
    type Output = Node;

    fn identity(&self) -> (&'static str, Operation) {
        (&self.0.name, Operation::Verify)
    }

    fn on_cpu(&self, climb: &Climb, simd: Simd) -> Node {
        climb.layers.iter().fold(climb.digest, |below, layer| layer.root_over(simd, &below))
    }

    fn is_verified_by_caller(&self) -> bool {
        true
    }

    fn is_refusal(&self, climb: &Climb, root: &Node) -> bool {
        *root != climb.root
    }

    fn with_known_inputs<R>(&self, count: usize, test: impl FnOnce(&[&Climb]) -> R) -> R {
        let set = self.0;
        let part = Vec::from_iter((0..set.part_bytes()).map(|at| (at * 167 % 251) as u8));
        let (values, path) = part.split_at(set.chains() * set.n);
        let layer = |(tree, leaf, _): (SecretTree, _, _)| Layer { suite: tree.suite, leaf, values, path };
        let climb = |number| Climb {
            digest: known_input(set, number).2,
            layers: (number..)
                .take(set.layers as usize)
                .map(|number| layer(known_input(set, number)))
                .collect(),
            root: Node::default(),
        };
        test(&Vec::from_iter(&Vec::from_iter((0..count).map(climb))))
    }

    fn hash_calls(&self) -> HashCalls {
        let set = self.0;
        (set.chain_calls() * 0.5 + set.leaf_calls() + set.node_calls() * set.height.into())
            * set.layers.into()
    }

    fn default_settings(&self, _: usize, device: &DeviceInfo) -> Settings {
        knobs::for_verifying(self.0, device)
    }

    fn tuning(&self, defaults: &Settings, _: &DeviceInfo) -> Tuning {
        knobs::tuning(defaults, "stateful/climb")
    }

    fn plan(&self, count: usize, settings: &Settings) -> Plan {
        plans::verify(self.0, count, settings)
    }

    fn write_item(&self, climb: &Climb, row: &mut [u32]) {
        for (row, layer) in row.chunks_mut(layout::layer_words(self.0)).zip(&climb.layers) {
            Row::start(row, &layer.suite, layer.leaf).digest(&climb.digest).part(layer.values, layer.path);
        }
    }

    fn read_results(&self, _: &[&Climb], rows: &[u32]) -> Vec<Node> {
        layout::nodes(self.0, rows)
    }
}

/// A made-up tree, one of its leaves, and a digest.
fn known_input(set: &'static Set, number: usize) -> (SecretTree, u32, Node) {
    let drawn = |part: u8| set.function.start(set.n, &[&number.to_le_bytes(), &[part]]).finish();
    let scattered = (number as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let suite = match set.is_lms() {
        true => lms::suite(set, &drawn(0)),
        false => xmss::suite(set, drawn(0), number as u32 % 12, scattered),
    };
    (SecretTree { suite, seed: Box::new(drawn(1).into()) }, (scattered >> (64 - set.height)) as u32, drawn(2))
}
