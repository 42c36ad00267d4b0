//! Hashing leaves of any length, as a job that any backend runs.

use super::known_bytes;
use crate::cost::HashCalls;
use crate::gpu::{DeviceInfo, Plan, Settings};
use crate::job::{FlatJob, Job, Operation};
use crate::merkle::leaf_digests::{EVEN_ITEM_BYTES, MAX_LEAVES, MIN_LEAVES, UNEVEN_ITEM_BYTES};
use crate::merkle::{LeafDigests, gpu};
use crate::simd::Simd;

impl Job for LeafDigests {
    type Item<'a> = &'a [u8];
    type Output = Vec<u8>;

    fn identity(&self) -> (&'static str, Operation) {
        (self.kind.name, Operation::Root)
    }

    fn units_per_item(&self) -> usize {
        let of_even =
            |length: usize| (EVEN_ITEM_BYTES / length).next_power_of_two().clamp(MIN_LEAVES, MAX_LEAVES);
        self.leaf_bytes.map_or(MAX_LEAVES, of_even)
    }

    fn is_tunable(&self) -> bool {
        false
    }

    fn on_cpu(&self, item: &&[u8], simd: Simd) -> Vec<u8> {
        let mut digests = vec![0; self.result_bytes()];
        self.on_cpu_into(item, simd, &mut digests);
        digests
    }

    fn is_refusal(&self, _: &&[u8], _: &Vec<u8>) -> bool {
        false
    }

    /// Uneven leaves have every length up to a few blocks, and start at every offset in a word.
    fn with_known_inputs<R>(&self, count: usize, test: impl FnOnce(&[&&[u8]]) -> R) -> R {
        let mut bytes = known_bytes(self.kind, count * self.item_bytes());
        for (number, item) in
            bytes.chunks_mut(self.item_bytes()).enumerate().filter(|_| self.leaf_bytes.is_none())
        {
            let contents = item.to_vec();
            Self::write_uneven((0..400).map(|at| &contents[at..][..(at + number) % 200]), item);
        }
        test(&Vec::from_iter(&Vec::from_iter(bytes.chunks(self.item_bytes()))))
    }

    fn hash_calls(&self) -> HashCalls {
        self.kind.suite.leaf_calls(self.item_bytes() / self.units_per_item()) * self.units_per_item() as f64
    }

    fn default_settings(&self, _: usize, device: &DeviceInfo) -> Settings {
        gpu::defaults::for_leaf_digests(self, device)
    }

    fn plan(&self, count: usize, settings: &Settings) -> Plan {
        gpu::plans::leaf_digests(self, count, settings)
    }

    fn write_item(&self, item: &&[u8], row: &mut [u32]) {
        crate::gpu::send(item, bytemuck::cast_slice_mut(row));
    }

    fn read_results(&self, _: &[&&[u8]], rows: &[u32]) -> Vec<Vec<u8>> {
        bytemuck::cast_slice(rows).chunks(self.result_bytes()).map(Vec::from).collect()
    }
}

impl FlatJob for LeafDigests {
    fn item_bytes(&self) -> usize {
        self.leaf_bytes.map_or(UNEVEN_ITEM_BYTES, |length| length * self.units_per_item())
    }

    fn result_bytes(&self) -> usize {
        self.kind.suite.digest_bytes() * self.units_per_item()
    }

    fn on_cpu_into(&self, item: &[u8], simd: Simd, result: &mut [u8]) {
        let leaves = self.leaves_in(item);
        let (digests, unused) = result.as_chunks_mut().0.split_at_mut(leaves.len());
        self.kind.suite.leaves(simd, &leaves, digests);
        unused.as_flattened_mut().fill(0);
    }
}
