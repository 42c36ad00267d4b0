//! Subtrees whose nodes stay on a device, to give paths later.

use std::sync::Arc;

use super::kernels;
use super::layout::{digests, heap_words, node_words};
use super::plans::{Destination, add_passes, with_rows};
use crate::gpu::{Buffer, BufferId, DeviceError, LaneUse, Launch, Plan, Role, Stream};
use crate::job::{FlatJob, Target};
use crate::merkle::{Digest, Subtrees};

const HEAPS: BufferId = BufferId(3);
/// The paths that one run fetches. Their indices take less room than the leaves of one tall subtree.
const PATHS_AT_ONCE: usize = 4096;

/// The nodes of some subtrees on a device, and the stream that owns them. What it gives is not checked here.
pub struct ResidentSubtrees<'a> {
    job: Subtrees,
    stream: Box<dyn Stream + 'a>,
    largest: Plan,
}

impl<'a> ResidentSubtrees<'a> {
    /// Folds `items` on the target of their job, and gives their roots too. `None` if the device has too little room.
    pub fn fold(
        job: Subtrees,
        items: &[&[u8]],
        target: &Target<'a>,
    ) -> Result<Option<(Self, Vec<Digest>)>, DeviceError> {
        let (job, suite) = (Subtrees { keeps_nodes: true, ..job }, job.kind.suite);
        let heaps = Buffer { role: Role::Resident, words: items.len() * heap_words(&job), secret: false };
        let plan_of = |count, first_heap| {
            let mut plan = with_rows(count, job.item_bytes() / 4, node_words(suite), &target.settings);
            plan.buffers.push(heaps);
            add_passes(
                &mut plan,
                &job,
                count,
                &target.settings,
                Destination { roots: Plan::RESULTS, heaps: HEAPS, first_heap },
            );
            plan
        };
        let mut largest = plan_of(target.chunk, 0);
        let results = &mut largest.buffers[Plan::RESULTS.0].words;
        *results = (*results).max(PATHS_AT_ONCE * Self::path_words(&job));
        if !target.device.info().limits.hold(&largest, 1) || u32::try_from(items.len() << job.height).is_err()
        {
            return Ok(None);
        }

        let (mut resident, mut roots) =
            (Self { job, stream: target.device.open_stream(&largest)?, largest }, Vec::new());
        for chunk in items.chunks(target.chunk) {
            let rows = bytemuck::cast_slice_mut::<_, u8>(resident.stream.input(Plan::ITEMS)?);
            rows.chunks_mut(job.item_bytes()).zip(chunk).for_each(|(row, item)| row.copy_from_slice(item));
            roots.extend(resident.run(&plan_of(chunk.len(), roots.len()))?);
        }
        Ok(Some((resident, roots)))
    }

    /// For each of `leaves`, counted through all the subtrees: its digest, and then its siblings within its subtree.
    pub fn paths(&mut self, leaves: &[u32]) -> Result<Vec<Vec<Digest>>, DeviceError> {
        let (kernel, nodes_each) =
            (Arc::new(kernels::gather_paths(self.job.kind.suite)), self.job.height as usize + 1);
        let mut paths = Vec::new();
        for leaves in leaves.chunks(PATHS_AT_ONCE) {
            let mut plan = Plan { launches: Vec::new(), as_graph: false, ..self.largest.clone() };
            plan.buffers[Plan::ITEMS.0].words = leaves.len();
            plan.buffers[Plan::RESULTS.0].words = leaves.len() * Self::path_words(&self.job);
            plan.launch(Launch {
                kernel: kernel.clone(),
                blocks: (leaves.len() as u32).div_ceil(kernel.threads),
                work: 0,
                lane_use: LaneUse::FULL,
                buffers: vec![Plan::ITEMS, HEAPS, Plan::RESULTS],
                arguments: vec![leaves.len() as u32, self.job.height],
                after: Vec::new(),
            });
            self.stream.input(Plan::ITEMS)?[..leaves.len()].copy_from_slice(leaves);
            paths.extend(self.run(&plan)?.chunks(nodes_each).map(Vec::from));
        }
        Ok(paths)
    }

    fn path_words(job: &Subtrees) -> usize {
        (job.height as usize + 1) * node_words(job.kind.suite)
    }

    fn run(&mut self, plan: &Plan) -> Result<Vec<Digest>, DeviceError> {
        plan.run(&mut *self.stream)?;
        Ok(digests(self.job.kind.suite, &self.stream.output(Plan::RESULTS)?[..plan.words(Plan::RESULTS)])
            .collect())
    }
}
