//! Folding complete subtrees and climbing paths, as jobs that any backend runs.

mod leaf_digests;
mod mixed;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::gpu::{self, layout};
use super::{Climbed, Climbs, Digest, Folded, Subtrees, ToClimb, TreeKind, digest_of};
use crate::cost::HashCalls;
use crate::gpu::{DeviceInfo, Plan, Settings, Tuning};
use crate::job::{FlatJob, Job, Operation};
use crate::shape::{Tree, fold, heap};
use crate::simd::Simd;

struct Subtree<'a> {
    job: &'a Subtrees,
    leaves: &'a [u8],
    simd: Simd,
}

impl Tree for Subtree<'_> {
    type Node = Digest;
    const UNSET: Digest = [0; 32];
    const LEAF_GRAIN: usize = 512;

    fn leaves(&self, first: u32, digests: &mut [Digest]) {
        let length = self.job.row_bytes();
        self.job.leaves(
            self.simd,
            &self.leaves[first as usize * length..][..digests.len() * length],
            digests,
        );
    }

    fn nodes(&self, _: usize, _: u32, children: &[[Digest; 2]], parents: &mut [Digest]) {
        self.job.kind.suite.nodes(self.simd, children, parents);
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

    fn on_cpu(&self, leaves: &&[u8], simd: Simd) -> Folded {
        let tree = Subtree { job: self, leaves, simd };
        if !self.keeps_nodes {
            return Folded::bare(fold(&tree, self.height as usize, 0, None));
        }
        let mut heap = heap(&tree, self.height as usize, 0);
        Folded { root: heap[1], nodes: heap.split_off(2) }
    }

    fn is_refusal(&self, _: &&[u8], _: &Folded) -> bool {
        false
    }

    fn with_known_inputs<R>(&self, count: usize, test: impl FnOnce(&[&&[u8]]) -> R) -> R {
        let bytes = known_bytes(self.kind, count * self.item_bytes());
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

    fn read_results(&self, _: &[&&[u8]], rows: &[u32]) -> Vec<Folded> {
        bytemuck::cast_slice(rows).chunks(self.result_bytes()).map(|row| self.folded(row)).collect()
    }
}

/// A result is the root or, if the nodes are kept, a heap whose node 0 is zeros.
impl FlatJob for Subtrees {
    fn item_bytes(&self) -> usize {
        self.row_bytes() << self.height
    }

    fn result_bytes(&self) -> usize {
        if self.keeps_nodes { 4 * layout::heap_words(self) } else { self.kind.suite.digest_bytes() }
    }

    fn on_cpu_into(&self, leaves: &[u8], simd: Simd, result: &mut [u8]) {
        let Folded { root, nodes } = self.on_cpu(&leaves, simd);
        let unused = self.keeps_nodes.then_some(Digest::default());
        for (slot, node) in result
            .chunks_mut(self.kind.suite.digest_bytes())
            .zip(unused.into_iter().chain([root]).chain(nodes))
        {
            slot.copy_from_slice(&node[..slot.len()]);
        }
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

    fn on_cpu(&self, item: &ToClimb, _: Simd) -> Climbed {
        item.path.iter().enumerate().fold(
            Climbed { root: item.leaf, duplicates: 0 },
            |Climbed { root, duplicates }, (step, sibling)| {
                let [left, right] =
                    if item.left_siblings >> step & 1 == 1 { [sibling, &root] } else { [&root, sibling] };
                Climbed {
                    root: self.kind.suite.node(left, right),
                    duplicates: duplicates | u64::from(left == right) << step,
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

    fn with_known_inputs<R>(&self, count: usize, test: impl FnOnce(&[&ToClimb]) -> R) -> R {
        let (suite, each) = (self.kind.suite, self.levels * self.kind.suite.digest_bytes());
        let input = |(number, bytes): (usize, &[u8])| {
            let path: Vec<_> = bytes.chunks(suite.digest_bytes()).skip(number % 3).map(digest_of).collect();
            ToClimb {
                leaf: path[0],
                left_siblings: 0x9e37_79b9_7f4a_7c15 >> (number % 8),
                path,
                root: Digest::default(),
                mixed_length: None,
            }
        };
        test(&Vec::from_iter(&Vec::from_iter(
            known_bytes(self.kind, count * each).chunks(each).enumerate().map(input),
        )))
    }

    fn hash_calls(&self) -> HashCalls {
        self.kind.suite.node_calls() * self.levels as f64
    }

    fn default_settings(&self, _: usize, device: &DeviceInfo) -> Settings {
        gpu::defaults::for_climbs(self.kind.suite, device)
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

/// Fixed bytes that `kind` takes as leaves or digests. In a field, a quarter of the elements are edge cases.
fn known_bytes(kind: &TreeKind, length: usize) -> Vec<u8> {
    let (mut rng, mut bytes) = (ChaCha8Rng::seed_from_u64(6962), vec![0; length]);
    let Some(field) = kind.suite.field() else {
        rng.fill_bytes(&mut bytes);
        return bytes;
    };
    for slot in bytes.chunks_mut(field.element_bytes) {
        let element = match rng.next_u64() {
            drawn if drawn % 4 == 0 => field.edge_cases[drawn as usize / 4 % field.edge_cases.len()],
            drawn => drawn % field.modulus,
        };
        field.write(element, slot);
    }
    bytes
}
