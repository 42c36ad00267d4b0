//! Measuring a GGM tree.

use std::hint::black_box;

use hashgrove::{Error, ExpandRequest, GgmScheme};
use hashgrove_core::ggm::{Expand, GgmKind};
use hashgrove_core::merkle::height_for;
use hashgrove_protocol::Measurement;

use super::{Bench, Workload};

impl Bench {
    pub(super) fn expand(
        &self,
        kind: &'static GgmKind,
        workload: &Workload,
        measurement: &mut Measurement,
    ) -> Result<(), Error> {
        let (size, seed) = (measurement.size, Vec::from_iter(0..kind.suite.seed_bytes as u8));
        let scheme: GgmScheme = kind.name.parse()?;
        let first = |count: usize, measurement: &mut Measurement| {
            let request = ExpandRequest::new(scheme, &seed, height_for(count as u64)).count(count as u64);
            let stream = || {
                self.engine.expand_in_chunks(request, |leaves| {
                    black_box(leaves);
                    Ok(())
                })
            };
            self.time(measurement, stream, |done| done)
        };
        first(size, measurement)?;

        let job = Expand { kind, height: size.ilog2().clamp(1, Expand::TALL) };
        let subtrees = size >> job.height;
        let ran = self.time_resident(&job, subtrees, workload, measurement)?;
        if ran.is_some() && subtrees > 1 {
            // The levels above the subtrees count too.
            let mut top = Measurement { size: 1, ..Measurement::default() };
            first(subtrees, &mut top)?;
            let seconds = size as f64 / measurement.resident_per_second + top.per_second.recip();
            measurement.resident_per_second = size as f64 / seconds;
        }
        Ok(())
    }
}
