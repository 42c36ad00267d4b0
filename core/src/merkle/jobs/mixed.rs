//! Folding the subtrees of a commitment, as a job that any backend runs.

use super::known_bytes;
use crate::cost::HashCalls;
use crate::gpu::{DeviceInfo, Plan, Settings, Source};
use crate::job::{Job, Operation};
use crate::merkle::gpu;
use crate::merkle::mixed::{Elements, Matrix, MixedFold, MixedSubtrees, Part, Slab};
use crate::simd::Simd;

impl Job for MixedSubtrees {
    type Item<'a> = Slab<'a>;
    type Output = MixedFold;

    fn identity(&self) -> (&'static str, Operation) {
        (self.kind.name, Operation::Root)
    }

    fn units_per_item(&self) -> usize {
        1 << self.height
    }

    fn is_tunable(&self) -> bool {
        false
    }

    fn home(&self) -> Option<(&'static str, usize)> {
        self.device
    }

    fn on_host(&self) -> Option<Self> {
        let parts = self.parts.iter().map(|&part| Part { is_on_device: false, ..part }).collect();
        Some(Self { parts, device: None, ..self.clone() })
    }

    fn on_cpu(&self, slab: &Slab, simd: Simd) -> MixedFold {
        match self.fold(slab, simd) {
            Ok(folded) => folded.map_or(MixedFold::NotCanonical, MixedFold::Folded),
            Err(cause) => MixedFold::Unreadable(cause.to_string()),
        }
    }

    fn is_refusal(&self, _: &Slab, fold: &MixedFold) -> bool {
        *fold == MixedFold::NotCanonical
    }

    fn with_known_inputs<R>(&self, count: usize, test: impl FnOnce(&[&Slab]) -> R) -> R {
        let height_of = |part: &Part| count << (self.height - part.level);
        let length_of = |part: &Part| height_of(part) * part.width * self.sponge().field().element_bytes;
        let all = known_bytes(self.kind, self.parts.iter().map(length_of).sum());
        let mut rest = &all[..];
        let matrices = Vec::from_iter(self.parts.iter().map(|part| {
            let own = Source::Host(rest.split_off(..length_of(part)).expect("there are enough for all"));
            let elements = if part.column_height.is_some() {
                Elements::ColumnMajor(own)
            } else {
                Elements::RowMajor(own)
            };
            Matrix { height: height_of(part), width: part.width, elements, is_montgomery: part.is_montgomery }
        }));
        test(&Vec::from_iter(&Vec::from_iter((0..count).map(|index| Slab { matrices: &matrices, index }))))
    }

    fn hash_calls(&self) -> HashCalls {
        self.calls()
    }

    fn default_settings(&self, _: usize, device: &DeviceInfo) -> Settings {
        gpu::defaults::for_mixed(self, device)
    }

    fn plan(&self, count: usize, settings: &Settings) -> Plan {
        gpu::mixed::plan(self, count, settings)
    }

    fn write_item(&self, slab: &Slab, row: &mut [u32]) {
        gpu::mixed::write_item(self, slab, row);
    }

    fn read_results(&self, slabs: &[&Slab], rows: &[u32]) -> Vec<MixedFold> {
        rows.chunks(rows.len() / slabs.len()).map(|row| gpu::mixed::read_result(self, row)).collect()
    }
}
