//! Leaves that stay on a device.

use std::ops::Range;
use std::sync::Arc;

use super::plans::{add_launches, with_rows};
use crate::Wiped;
use crate::ggm::{Expand, Suite};
use crate::gpu::{Buffer, BufferId, DeviceError, Kernel, LaneUse, Launch, Plan, Role, Stream};
use crate::job::{FlatJob, Target};

const LEAVES: BufferId = BufferId(3);

/// The leaves of some subtrees, and the stream that owns them. What it gives is not checked here.
pub struct ResidentLeaves<'a> {
    suite: &'static Suite,
    stream: Box<dyn Stream + 'a>,
    largest: Plan,
}

/// Copies seeds from one buffer to another.
pub fn copy_kernel(suite: &'static Suite) -> Kernel {
    let constants = vec![("NODE_WORDS", suite.seed_bytes as u32 / 4)];
    Kernel::new("ggm/copy_leaves", 256, constants)
}

impl<'a> ResidentLeaves<'a> {
    /// Whether the target's device has room for the leaves of `count` seeds.
    pub fn fits(job: &Expand, count: usize, target: &Target) -> bool {
        target.device.info().limits.hold(&largest_plan(job, count, target), 1)
    }

    /// Expands `seeds`, which lie side by side and must [fit](Self::fits), on the target of their job.
    pub fn expand(job: &Expand, seeds: &[u8], target: &Target<'a>) -> Result<Self, DeviceError> {
        let (suite, length) = (job.kind.suite, job.kind.suite.seed_bytes);
        let count = seeds.len() / length;
        let largest = largest_plan(job, count, target);
        let mut stream = target.device.open_stream(&largest)?;
        for (chunk, first) in seeds.chunks(target.chunk * length).zip((0..).step_by(target.chunk)) {
            bytemuck::cast_slice_mut(stream.input(Plan::ITEMS)?)[..chunk.len()].copy_from_slice(chunk);
            plan(job, count, first..first + chunk.len() / length, target).run(&mut *stream)?;
        }
        Ok(Self { suite, stream, largest })
    }

    /// The most leaves that one [`read`](Self::read) gives.
    pub fn leaves_a_read(&self) -> usize {
        4 * self.largest.words(Plan::RESULTS) / self.suite.seed_bytes
    }

    /// Copies some to the host.
    pub fn read(&mut self, leaves: Range<usize>) -> Result<Wiped, DeviceError> {
        let (kernel, words) = (copy_kernel(self.suite), leaves.len() * self.suite.seed_bytes / 4);
        let mut plan = Plan { launches: Vec::new(), as_graph: false, ..self.largest.clone() };
        plan.buffers[Plan::RESULTS.0].words = words;
        plan.launch(Launch {
            blocks: (leaves.len() as u32).div_ceil(kernel.threads),
            kernel: Arc::new(kernel),
            work: 0,
            lane_use: LaneUse::FULL,
            buffers: vec![LEAVES, Plan::RESULTS],
            arguments: vec![leaves.start as u32, leaves.len() as u32],
            after: Vec::new(),
        });
        plan.run(&mut *self.stream)?;
        Ok(Wiped::of(bytemuck::cast_slice(&self.stream.output(Plan::RESULTS)?[..words])))
    }
}

/// The plan that expands these `seeds`, of `count` in all.
fn plan(job: &Expand, count: usize, seeds: Range<usize>, target: &Target) -> Plan {
    // wgpu cannot map an empty buffer.
    let mut plan = with_rows(job, seeds.len(), 1, &target.settings);
    plan.buffers.push(Buffer { role: Role::Resident, words: count * job.result_bytes() / 4, secret: true });
    add_launches(&mut plan, job, seeds.len(), &target.settings, (LEAVES, seeds.start << job.height));
    plan
}

/// The plan for a full chunk, with room to read as much back.
fn largest_plan(job: &Expand, count: usize, target: &Target) -> Plan {
    let mut largest = plan(job, count, 0..target.chunk, target);
    let max_leaves =
        target.device.info().limits.blocks as usize * copy_kernel(job.kind.suite).threads as usize;
    let leaves = (target.chunk << job.height).min(max_leaves);
    largest.buffers[Plan::RESULTS.0].words = leaves * job.kind.suite.seed_bytes / 4;
    largest
}
