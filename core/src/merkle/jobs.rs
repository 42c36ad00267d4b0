//! Folding complete subtrees and climbing paths, as jobs that any backend runs.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::gpu::{self, layout};
use super::{Climbed, Climbs, Digest, Folded, Subtrees, ToClimb, TreeKind, digest_of};
use crate::cost::HashCalls;
use crate::gpu::{DeviceInfo, Plan, Settings, Tuning};
use crate::job::{Job, Operation};
use crate::shape::{Tree, fold, heap};
use crate::simd::Simd;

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

    fn on_cpu(&self, leaves: &&[u8], _: Simd) -> Folded {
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

    fn read_results(&self, items: &[&&[u8]], rows: &[u32]) -> Vec<Folded> {
        rows.chunks(rows.len() / items.len()).map(|row| layout::read_folded(self, row)).collect()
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

/// Fixed bytes that `kind` takes as leaves or digests. In a field, a quarter of the elements are edge cases.
fn known_bytes(kind: &TreeKind, length: usize) -> Vec<u8> {
    let mut rng = ChaCha8Rng::seed_from_u64(6962);
    let drawn = std::iter::repeat_with(|| rng.next_u64());
    let Some(field) = kind.suite.field() else {
        return drawn.flat_map(u64::to_le_bytes).take(length).collect();
    };
    let element = |drawn: u64| match drawn % 4 {
        0 => field.edge_cases[drawn as usize / 4 % field.edge_cases.len()],
        _ => drawn % field.modulus,
    };
    drawn.flat_map(|drawn| field.bytes_of(element(drawn))).take(length).collect()
}
