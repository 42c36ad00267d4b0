//! Expanding seeds, as a job that any backend runs.

use super::{GgmKind, gpu};
use crate::catalogue::Operation;
use crate::ceiling::HashCalls;
use crate::gpu::{DeviceInfo, Plan, Settings, Tuning};
use crate::job::Job;
use crate::lanes::Lanes;

/// Makes the leaves of complete subtrees. An item is the seed of one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Expand {
    /// Of which tree.
    pub kind: &'static GgmKind,
    /// Of each subtree: from 1 to [`TALL`](Self::TALL).
    pub height: u32,
}

/// Seeds side by side, which are wiped when dropped.
#[derive(Default, PartialEq)]
pub struct Seeds(Box<[u8]>);

impl Drop for Seeds {
    fn drop(&mut self) {
        crate::wipe(&mut self.0);
    }
}

impl Seeds {
    /// So many `bytes` of zeros.
    pub fn zeros(bytes: usize) -> Self {
        Self(vec![0; bytes].into())
    }

    /// A copy of these `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self(bytes.into())
    }

    /// All of them.
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

impl Expand {
    /// A large tree is expanded so many levels at a time.
    pub const TALL: u32 = 12;

    /// The job that is tuned and measured.
    pub fn usual(kind: &'static GgmKind) -> Self {
        Self { kind, height: Self::TALL }
    }

    /// The bytes of an item's leaves.
    pub fn result_bytes(&self) -> usize {
        self.kind.suite.seed_bytes() << self.height
    }
}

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

    fn on_cpu(&self, seed: &&[u8], _: Lanes) -> Seeds {
        (0..self.height).fold(Seeds::of(seed), |parents, _| {
            let mut children = Seeds::zeros(2 * parents.bytes().len());
            self.kind.suite.children(parents.bytes(), &mut children.0);
            children
        })
    }

    fn is_refusal(&self, _: &&[u8], _: &Seeds) -> bool {
        false
    }

    fn with_probes<R>(&self, count: usize, test: impl FnOnce(&[&&[u8]]) -> R) -> R {
        let length = self.kind.suite.seed_bytes();
        let bytes: Vec<_> = (0..count * length).map(|at| (at * 167 % 251) as u8).collect();
        test(&Vec::from_iter(&Vec::from_iter(bytes.chunks(length))))
    }

    fn hash_calls(&self) -> HashCalls {
        self.kind.suite.calls() * (self.units_per_item() - 1) as f64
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
