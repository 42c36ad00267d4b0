//! Expanding seeds, as a job that any backend runs.

use super::{Expand, Seeds, gpu};
use crate::cost::HashCalls;
use crate::gpu::{DeviceInfo, Plan, Settings, Tuning};
use crate::job::{Job, Operation};
use crate::simd::Simd;

impl Job for Expand {
    type Item<'a> = &'a [u8];
    type Output = Seeds;

    fn identity(&self) -> (&'static str, Operation) {
        (self.kind.name, Operation::Expand)
    }

    fn units_per_item(&self) -> usize {
        1 << self.height
    }

    fn is_tunable(&self) -> bool {
        self.height == Self::TALL
    }

    fn on_cpu(&self, seed: &&[u8], _: Simd) -> Seeds {
        (0..self.height).fold(Seeds::of(seed), |parents, _| {
            let mut children = Seeds::zeros(2 * parents.bytes().len());
            (self.kind.suite.children)(parents.bytes(), &mut children.0);
            children
        })
    }

    fn is_refusal(&self, _: &&[u8], _: &Seeds) -> bool {
        false
    }

    fn with_known_inputs<R>(&self, count: usize, test: impl FnOnce(&[&&[u8]]) -> R) -> R {
        let length = self.kind.suite.seed_bytes;
        let bytes: Vec<_> = (0..count * length).map(|at| (at * 167 % 251) as u8).collect();
        test(&Vec::from_iter(&Vec::from_iter(bytes.chunks(length))))
    }

    fn hash_calls(&self) -> HashCalls {
        (self.kind.suite.calls)() * (self.units_per_item() - 1) as f64
    }

    fn default_settings(&self, _: usize, device: &DeviceInfo) -> Settings {
        gpu::defaults(self, device)
    }

    fn tuning(&self, defaults: &Settings, _: &DeviceInfo) -> Tuning {
        gpu::tuning(defaults)
    }

    fn plan(&self, count: usize, settings: &Settings) -> Plan {
        gpu::plan(self, count, settings)
    }

    fn write_item(&self, seed: &&[u8], row: &mut [u32]) {
        bytemuck::cast_slice_mut(row).copy_from_slice(seed);
    }

    fn read_results(&self, _: &[&&[u8]], rows: &[u32]) -> Vec<Seeds> {
        bytemuck::cast_slice(rows).chunks(self.result_bytes()).map(Seeds::of).collect()
    }
}
