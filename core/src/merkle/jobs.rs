//! Folding complete subtrees and climbing paths, as jobs that any backend runs.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::gpu::{self, layout};
use super::{Digest, TreeKind, digest_of};
use crate::catalogue::Operation;
use crate::ceiling::HashCalls;
use crate::gpu::{DeviceInfo, Plan, Settings, Tuning};
use crate::job::Job;
use crate::lanes::Lanes;
use crate::primitive::goldilocks::P;
use crate::shape::{Tree, fold, heap};

/// Folds complete subtrees. An item is the leaves of one, side by side.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Subtrees {
    /// Of which tree.
    pub kind: &'static TreeKind,
    /// Of each subtree.
    pub height: u32,
    /// The length of a leaf, unless the leaves are digests already. A GPU takes RFC 6962's only at 32 bytes.
    pub leaf_bytes: Option<usize>,
    /// Whether all the nodes are wanted, and not only the root.
    pub keeps_nodes: bool,
}

/// A complete subtree.
#[derive(Default, PartialEq)]
pub struct Folded {
    /// Its root.
    pub root: Digest,
    /// If they were wanted, all the nodes below that: level by level, from the top.
    pub nodes: Vec<Digest>,
}

impl Folded {
    /// A subtree of which only the root is known, such as a leaf.
    pub fn bare(root: Digest) -> Self {
        Self { root, nodes: Vec::new() }
    }

    pub(super) fn levels(&self) -> impl Iterator<Item = &[Digest]> {
        (1..).map_while(|depth| self.nodes.get((1 << depth) - 2..(2 << depth) - 2))
    }
}

impl Subtrees {
    /// Most of a large tree is cut into subtrees of this height.
    pub const TALL: u32 = 12;
    /// What is left beside and above them, and all of a small tree, is cut into these. The CPU hashes what remains.
    pub const SHORT: u32 = 8;

    /// The job that is tuned and measured.
    pub fn usual(kind: &'static TreeKind) -> Self {
        let leaf_bytes = (!kind.suite.takes_digests()).then_some(kind.suite.usual_leaf_bytes());
        Self { kind, height: Self::TALL, leaf_bytes, keeps_nodes: false }
    }

    /// The job that hashes pairs of digests.
    pub fn pairs(kind: &'static TreeKind) -> Self {
        Self { kind, height: 1, leaf_bytes: None, keeps_nodes: false }
    }

    /// The bytes that each leaf takes.
    pub fn row_bytes(&self) -> usize {
        self.leaf_bytes.unwrap_or(self.kind.suite.digest_bytes())
    }

    /// The bytes of an item.
    pub fn item_bytes(&self) -> usize {
        self.row_bytes() << self.height
    }

    /// The digest of one leaf.
    pub fn leaf(&self, leaf: &[u8]) -> Digest {
        if self.leaf_bytes.is_some() { self.kind.suite.leaf(leaf) } else { digest_of(leaf) }
    }

    pub(super) fn leaf_calls(&self) -> HashCalls {
        self.leaf_bytes.map(|bytes| self.kind.suite.leaf_calls(bytes)).unwrap_or_default()
    }
}

struct Subtree<'a>(&'a Subtrees, &'a [u8]);

impl Tree for Subtree<'_> {
    type Node = Digest;
    const SERIAL_LEVELS: usize = 7;

    fn leaf(&self, index: u32) -> Digest {
        let Self(job, leaves) = self;
        job.leaf(&leaves[index as usize * job.row_bytes()..][..job.row_bytes()])
    }

    fn node(&self, _: usize, _: u32, [left, right]: &[Digest; 2]) -> Digest {
        self.0.kind.suite.node(left, right)
    }
}

impl Job for Subtrees {
    type Item<'a> = &'a [u8];
    type Output = Folded;

    fn identity(&self) -> (&'static str, Operation) {
        (self.kind.name, Operation::Root)
    }

    fn units_per_item(&self) -> usize {
        1 << self.height
    }

    fn is_tunable(&self) -> bool {
        *self == Self::usual(self.kind)
    }

    fn on_cpu(&self, leaves: &&[u8], _: Lanes) -> Folded {
        let tree = Subtree(self, leaves);
        if !self.keeps_nodes {
            return Folded::bare(fold(&tree, self.height as usize, 0, None));
        }
        let mut heap = heap(&tree, self.height as usize, Digest::default());
        Folded { root: heap[1], nodes: heap.split_off(2) }
    }

    fn is_refusal(&self, _: &&[u8], _: &Folded) -> bool {
        false
    }

    fn with_probes<R>(&self, count: usize, test: impl FnOnce(&[&&[u8]]) -> R) -> R {
        let bytes = probe_bytes(count * self.item_bytes());
        test(&Vec::from_iter(&Vec::from_iter(bytes.chunks(self.item_bytes()))))
    }

    fn hash_calls(&self) -> HashCalls {
        let leaves = self.units_per_item() as f64;
        self.leaf_calls() * leaves + self.kind.suite.node_calls() * (leaves - 1.0)
    }

    fn default_settings(&self, count: usize, device: &DeviceInfo) -> Settings {
        gpu::defaults::for_subtrees(self, count, device)
    }

    fn tuning(&self, defaults: &Settings, _: &DeviceInfo) -> Tuning {
        gpu::tuning(defaults)
    }

    fn plan(&self, count: usize, settings: &Settings) -> Plan {
        gpu::plans::fold(self, count, settings)
    }

    fn write_item(&self, leaves: &&[u8], row: &mut [u32]) {
        crate::gpu::send(leaves, bytemuck::cast_slice_mut(row));
    }

    fn read_results(&self, items: &[&&[u8]], rows: &[u32]) -> Vec<Folded> {
        rows.chunks(rows.len() / items.len()).map(|row| layout::read_folded(self, row)).collect()
    }
}

/// Climbs paths of at most [`levels`](Self::levels) siblings.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Climbs {
    pub(super) kind: &'static TreeKind,
    /// Whole launches' worth.
    pub(super) levels: usize,
}

/// A leaf's digest and its path.
pub struct ToClimb {
    /// Where the climb starts.
    pub leaf: Digest,
    /// The siblings, from the leaf up.
    pub path: Vec<Digest>,
    /// A bit for each that is on the left.
    pub left_siblings: u64,
    /// What it should reach.
    pub root: Digest,
    /// A length that is mixed in before that.
    pub mixed_length: Option<u64>,
}

/// Where a climb ended.
#[derive(Default, PartialEq)]
pub struct Climbed {
    /// What it reached.
    pub root: Digest,
    /// A bit for each sibling that equalled the node beside it.
    pub twins: u64,
}

impl Climbs {
    /// The job for paths of about this `length`.
    pub fn new(kind: &'static TreeKind, length: usize) -> Self {
        Self { kind, levels: length.max(1).next_multiple_of(layout::CLIMB_LEVELS) }
    }
}

impl Job for Climbs {
    type Item<'a> = ToClimb;
    type Output = Climbed;

    fn identity(&self) -> (&'static str, Operation) {
        (self.kind.name, Operation::Verify)
    }

    fn is_tunable(&self) -> bool {
        false
    }

    fn on_cpu(&self, item: &ToClimb, _: Lanes) -> Climbed {
        item.path.iter().enumerate().fold(
            Climbed { root: item.leaf, twins: 0 },
            |Climbed { root, twins }, (step, sibling)| {
                let [left, right] =
                    if item.left_siblings >> step & 1 == 1 { [sibling, &root] } else { [&root, sibling] };
                Climbed {
                    root: self.kind.suite.node(left, right),
                    twins: twins | u64::from(left == right) << step,
                }
            },
        )
    }

    /// A Bitcoin verdict also rests on where the climb met equal siblings, which no root confirms.
    fn is_verified_by_caller(&self) -> bool {
        self.kind.edge != super::Edge::Duplicate
    }

    fn is_refusal(&self, item: &ToClimb, climbed: &Climbed) -> bool {
        item.mixed_length.map_or(climbed.root, |length| self.kind.mix_in_length(&climbed.root, length))
            != item.root
    }

    fn with_probes<R>(&self, count: usize, test: impl FnOnce(&[&ToClimb]) -> R) -> R {
        let (suite, each) = (self.kind.suite, self.levels * self.kind.suite.digest_bytes());
        let probe = |(number, bytes): (usize, &[u8])| {
            let path: Vec<_> = bytes.chunks(suite.digest_bytes()).skip(number % 3).map(digest_of).collect();
            ToClimb {
                leaf: path[0],
                left_siblings: 0x9e37_79b9_7f4a_7c15 >> (number % 8),
                path,
                root: Digest::default(),
                mixed_length: None,
            }
        };
        test(&Vec::from_iter(&Vec::from_iter(probe_bytes(count * each).chunks(each).enumerate().map(probe))))
    }

    fn hash_calls(&self) -> HashCalls {
        self.kind.suite.node_calls() * self.levels as f64
    }

    fn default_settings(&self, _: usize, device: &DeviceInfo) -> Settings {
        gpu::defaults::for_climbs(self.kind.suite, device)
    }

    fn tuning(&self, defaults: &Settings, _: &DeviceInfo) -> Tuning {
        gpu::tuning(defaults)
    }

    fn plan(&self, count: usize, settings: &Settings) -> Plan {
        gpu::plans::climb(self, count, settings)
    }

    fn write_item(&self, item: &ToClimb, row: &mut [u32]) {
        layout::write_climb(self.kind.suite, item, row);
    }

    fn read_results(&self, items: &[&ToClimb], rows: &[u32]) -> Vec<Climbed> {
        rows.chunks(rows.len() / items.len()).map(|row| layout::read_climbed(self.kind.suite, row)).collect()
    }
}

/// Fixed bytes that any suite takes. A quarter of the elements are where the field's carries and borrows happen.
fn probe_bytes(length: usize) -> Vec<u8> {
    const EDGES: [u64; 8] = [0, 1, (1 << 32) - 1, 1 << 32, 1 << 48, 1 << 63, P - 2, P - 1];
    let mut rng = ChaCha8Rng::seed_from_u64(6962);
    let element =
        |drawn: u64| if drawn.is_multiple_of(4) { EDGES[drawn as usize / 4 % 8] } else { drawn % P };
    std::iter::repeat_with(|| element(rng.next_u64())).flat_map(u64::to_le_bytes).take(length).collect()
}
