//! The launches that expand subtrees. Each reads one flat level and writes a lower one, and nothing in between.

use std::sync::Arc;

use super::knobs::{LEVELS, PTX, REGISTERS, SLICES, THREADS, TOP_LEVELS};
use crate::ggm::{Expand, Suite};
use crate::gpu::{
    Buffer, BufferId, INT64, KECCAK_UNROLL, Kernel, LaneUse, Launch, Plan, Role, Settings, resident_blocks,
};
use crate::job::FlatJob;

/// A thread that expanded more would pass lavapipe's limit on loops.
const MAX_BIT_SLICED_LEVELS: u32 = 4;

pub fn plan(job: &Expand, count: usize, settings: &Settings) -> Plan {
    let mut plan = with_rows(job, count, count * job.result_bytes() / 4, settings);
    add_launches(&mut plan, job, count, settings, (Plan::RESULTS, 0));
    plan
}

/// A plan without launches, for `count` seeds.
pub(super) fn with_rows(job: &Expand, count: usize, result_words: usize, settings: &Settings) -> Plan {
    let seeds = Buffer { role: Role::Input, words: count * job.kind.suite.seed_bytes / 4, secret: true };
    Plan::new(seeds, Buffer { role: Role::Output, words: result_words, secret: true }).scheduled_by(settings)
}

/// The leaves go to `leaves`, behind the `earlier` ones that are there.
pub(super) fn add_launches(
    plan: &mut Plan,
    job: &Expand,
    count: usize,
    settings: &Settings,
    (leaves, earlier): (BufferId, usize),
) {
    let suite = job.kind.suite;
    // The levels that are written, from the last up.
    let mut written = vec![job.height];
    let mut step = settings[&LEVELS].min(if suite.is_bit_sliced { MAX_BIT_SLICED_LEVELS } else { u32::MAX });
    while let Some(above) =
        written.last().and_then(|level| level.checked_sub(step)).filter(|&above| above > 0)
    {
        written.push(above);
        step = settings[&TOP_LEVELS];
    }
    // The launches before the last take turns at these.
    let between = [1, 2].map(|from_last| {
        let nodes = written.get(from_last).map_or(1, |level| count << level);
        plan.buffers.push(Buffer { role: Role::Scratch, words: nodes * suite.seed_bytes / 4, secret: true });
        BufferId(plan.buffers.len() - 1)
    });

    let parents_a_thread = settings.get(&SLICES).map_or(1, |slices| slices as usize / 2);
    let slowdown = if suite.is_bit_sliced { 16 / parents_a_thread } else { 1 };
    let (mut above, mut level, mut last) = (Plan::ITEMS, 0, None);
    for (from_last, &lower) in written.iter().enumerate().rev() {
        let (below, first) =
            if from_last == 0 { (leaves, earlier) } else { (between[(from_last - 1) % 2], 0) };
        let (parents, kernel) = (count << level, kernel(suite, lower - level, parents_a_thread, settings));
        last = Some(plan.launch(Launch {
            blocks: parents.div_ceil(parents_a_thread * kernel.threads as usize) as u32,
            kernel: Arc::new(kernel),
            work: (suite.calls)().work(slowdown * ((count << lower) - parents)),
            lane_use: LaneUse::FULL,
            buffers: vec![above, below],
            arguments: vec![parents as u32, first as u32],
            after: Vec::from_iter(last),
        }));
        (above, level) = (below, lower);
    }
}

fn kernel(suite: &'static Suite, levels: u32, parents_a_thread: usize, settings: &Settings) -> Kernel {
    let threads = settings[&THREADS];
    let constants = vec![
        ("NODE_WORDS", suite.seed_bytes as u32 / 4),
        ("NODE_VECTORS", suite.seed_bytes as u32 / 16),
        ("GROUP_NODES", parents_a_thread as u32),
        ("EXPAND_LEVELS", levels),
        ("PTX", settings[&PTX]),
        ("INT64", settings.get(&INT64).unwrap_or(0)),
        ("KECCAK_UNROLL", settings.get(&KECCAK_UNROLL).unwrap_or(1)),
        ("RESIDENT_BLOCKS", resident_blocks(settings[&REGISTERS], threads)),
    ];
    Kernel { includes: vec![("SUITE", suite.file)], ..Kernel::new("ggm/descendants", threads, constants) }
}
