//! Measuring a Merkle tree.

use std::time::Instant;

use hashgrove::{Error, Leaves, TreeRequest, TreeScheme};
use hashgrove_core::catalogue::Entry;
use hashgrove_core::job::Executor;
use hashgrove_core::merkle::{Assembly, Folded, Spec, Subtrees, TreeKind, Wanted, gpu, height_for, top};
use hashgrove_io::input_error;
use hashgrove_protocol::{LevelShare, Measurement};

use super::{Bench, Workload};

impl Workload {
    /// The job that folds its tree, if the length of its leaves was chosen.
    pub(super) fn chosen_subtrees(&self) -> Result<Option<Subtrees>, Error> {
        let Some(elements) = self.leaf_elements else { return Ok(None) };
        let no_elements = || input_error(format!("{} has no leaves of elements", self.scheme.name()));
        let Entry::Tree(kind) = self.scheme else { return Err(no_elements()) };
        let (usual, field) = (Subtrees::usual(kind), kind.suite.field().ok_or_else(no_elements)?);
        let bytes = elements.saturating_mul(field.element_bytes);
        Spec::new(kind).check_leaf_length(bytes).map_err(|cause| input_error(format!("a leaf: {cause}")))?;
        let height = if bytes > usual.row_bytes() { Subtrees::SHORT } else { usual.height };
        Ok(Some(Subtrees { leaf_bytes: Some(bytes), height, ..usual }))
    }
}

impl Bench {
    pub(super) fn root(
        &self,
        kind: &'static TreeKind,
        workload: &Workload,
        measurement: &mut Measurement,
    ) -> Result<(), Error> {
        let (usual, size) = (workload.chosen_subtrees()?.unwrap_or(Subtrees::usual(kind)), measurement.size);
        let mut bytes = vec![0; size * usual.row_bytes()];
        let (element_bytes, modulus) =
            kind.suite.field().map_or((8, u64::MAX), |field| (field.element_bytes, field.modulus));
        self.engine.runtime().workers().for_each_row(&mut bytes, element_bytes, 1 << 16, |at, element| {
            let scattered = (at as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) % modulus;
            element.copy_from_slice(&scattered.to_le_bytes()[..element_bytes]);
        });
        let build = || {
            self.engine.build_tree(TreeRequest::new(
                TreeScheme::from(kind),
                Leaves::packed(&bytes, usual.row_bytes()),
            ))
        };
        self.time(measurement, build, |tree| tree)?;

        let job = Subtrees {
            height: if size >> usual.height > 0 { usual.height } else { Subtrees::SHORT },
            ..usual
        };
        let subtrees = size >> job.height;
        let Some(ran) = self.time_resident(&job, subtrees, workload, measurement)? else {
            return Ok(());
        };

        // What lies above the subtrees' roots counts too.
        let (leaves, height) = ((subtrees << job.height) as f64, height_for(subtrees as u64));
        let top_seconds = (0..5)
            .map(|_| self.time_top(&job, subtrees, height))
            .try_fold(f64::MAX, |least, own| own.map(|own| least.min(own)))?;
        measurement.resident_per_second = leaves / (leaves / measurement.resident_per_second + top_seconds);
        // Launches that hash wide rows come before the fold's, and count with its first.
        let mut seconds = ran.launch_seconds;
        let of_rows: f64 =
            seconds.drain(..seconds.len().saturating_sub(gpu::passes(&job, &ran.settings).count())).sum();
        if let Some(first) = seconds.first_mut() {
            *first += of_rows;
        }
        let passes = gpu::passes(&job, &ran.settings).zip(seconds);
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
        top::finish(&**self.engine.runtime(), job.kind, assembly, job.height + height)?;
        Ok(began.elapsed().as_secs_f64())
    }
}
