//! Measuring a Merkle tree.

use std::time::Instant;

use hashgrove_core::job::Job;
use hashgrove_core::merkle::{Assembly, Folded, Subtrees, TreeKind, Wanted, gpu, height_for};

use super::{Bench, LevelShare, Measurement, Workload, time};
use crate::{Error, Leaves, TreeRequest, TreeScheme};

impl Bench {
    pub(super) fn root(
        &self,
        kind: &'static TreeKind,
        workload: &Workload,
        measurement: &mut Measurement,
    ) -> Result<(), Error> {
        let (usual, size) = (Subtrees::usual(kind), measurement.size);
        let mut bytes = vec![0; size * usual.row_bytes()];
        self.engine.dispatcher.workers.for_each_row(&mut bytes, 8, 1 << 16, |at, element| {
            // All different, and below p.
            element.copy_from_slice(&((at as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 1).to_le_bytes());
        });
        let build = || {
            self.engine
                .build_tree(TreeRequest::new(TreeScheme(kind), Leaves::packed(&bytes, usual.row_bytes())))
        };
        time(measurement, build, |tree| tree)?;

        let job = Subtrees {
            height: if size >> usual.height > 0 { usual.height } else { Subtrees::SHORT },
            ..usual
        };
        let items: Vec<_> = bytes.chunks_exact(job.item_bytes()).collect();
        let Some(ran) = self.time_resident(&job, &Vec::from_iter(&items), workload, measurement)? else {
            return Ok(());
        };

        // What lies above the subtrees' roots counts too.
        let (leaves, height) = ((items.len() << job.height) as f64, height_for(items.len() as u64));
        let top_seconds = (0..5)
            .map(|_| self.time_top(&job, items.len(), height))
            .try_fold(f64::MAX, |least, own| own.map(|own| least.min(own)))?;
        measurement.resident_per_second = leaves / (leaves / measurement.resident_per_second + top_seconds);
        let passes = gpu::passes(&job, &ran.settings).zip(ran.launch_seconds);
        measurement.levels = passes
            .map(|(levels, seconds)| LevelShare {
                from: levels.start,
                to: levels.end,
                is_top: false,
                seconds,
            })
            .collect();
        if workload.by_kernel && height > 0 {
            measurement.levels.push(LevelShare {
                from: job.height,
                to: job.height + height,
                is_top: true,
                seconds: top_seconds,
            });
        }
        Ok(())
    }

    fn time_top(&self, job: &Subtrees, roots: usize, height: u32) -> Result<f64, Error> {
        let (began, mut assembly) = (Instant::now(), Assembly::new(job.kind, Wanted::Only(Vec::new())));
        (0..roots as u64).for_each(|index| assembly.add(job.height, index, &Folded::default()));
        self.engine.dispatcher.finish_tree(job.kind, assembly, job.height + height)?;
        Ok(began.elapsed().as_secs_f64())
    }
}

/// Of one leaf, and of the node that comes with it.
pub(super) fn calls_for_a_leaf(kind: &'static TreeKind) -> hashgrove_core::ceiling::HashCalls {
    let job = Subtrees::usual(kind);
    job.hash_calls() * (job.units_per_item() as f64).recip()
}
