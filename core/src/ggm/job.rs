//! Expanding seeds, as a job that any backend runs.

use super::{Expand, gpu};
use crate::Wiped;
use crate::cost::HashCalls;
use crate::gpu::{DeviceInfo, Plan, Settings, Tuning};
use crate::job::{FlatJob, Job, Operation};
use crate::simd::Simd;

impl Job for Expand {
    type Item<'a> = &'a [u8];
    type Output = Wiped;

    fn identity(&self) -> (&'static str, Operation) {
        (self.kind.name, Operation::Expand)
    }

    fn units_per_item(&self) -> usize {
        1 << self.height
    }

    fn is_tunable(&self) -> bool {
        self.height == Self::TALL
    }

    fn on_cpu(&self, seed: &&[u8], simd: Simd) -> Wiped {
        let mut leaves = Wiped::zeros(self.result_bytes());
        self.on_cpu_into(seed, simd, &mut leaves);
        leaves
    }

    fn is_refusal(&self, _: &&[u8], _: &Wiped) -> bool {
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

    fn read_results(&self, _: &[&&[u8]], rows: &[u32]) -> Vec<Wiped> {
        bytemuck::cast_slice(rows).chunks(self.result_bytes()).map(Wiped::of).collect()
    }
}

impl FlatJob for Expand {
    fn item_bytes(&self) -> usize {
        self.kind.suite.seed_bytes
    }

    fn result_bytes(&self) -> usize {
        self.kind.suite.seed_bytes << self.height
    }

    /// Each level replaces the one above it, from right to left so that no parent is overwritten before its turn.
    fn on_cpu_into(&self, seed: &[u8], simd: Simd, leaves: &mut [u8]) {
        const AT_ONCE_BYTES: usize = 4096;
        let mut parents = [0; AT_ONCE_BYTES];
        leaves[..seed.len()].copy_from_slice(seed);
        for level_bytes in (0..self.height).map(|level| seed.len() << level) {
            let parents = &mut parents[..level_bytes.min(AT_ONCE_BYTES)];
            for at in (0..level_bytes).step_by(AT_ONCE_BYTES).rev() {
                parents.copy_from_slice(&leaves[at..][..parents.len()]);
                (self.kind.suite.children)(simd, parents, &mut leaves[2 * at..][..2 * parents.len()]);
            }
        }
        crate::wipe(&mut parents);
    }
}
