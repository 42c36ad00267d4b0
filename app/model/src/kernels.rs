//! A plan's kernels, as the tuner records them.

use std::cmp::Reverse;

use hashgrove_core::gpu::{self, LaneUse, Launch, Phase, Plan};
use hashgrove_tuner::Kernel;

/// One of a plan's kernels.
#[derive(Clone)]
pub struct Described {
    /// What is compiled.
    pub source: gpu::Kernel,
    /// What is known of it.
    pub kernel: Kernel,
    /// Its share of the plan's hashing.
    pub share: f64,
    /// Whether its registers are those of a similar kernel, or of another architecture.
    pub is_estimate: bool,
}

/// The kernels of `plan`, the one with the most work first, where a warp has so many `lanes`.
pub fn describe(plan: &Plan, lanes: u32) -> Vec<Described> {
    let launches_of =
        |kernel: &gpu::Kernel| Vec::from_iter(plan.launches.iter().filter(|own| *own.kernel == *kernel));
    let work_of = |launches: &[&Launch]| launches.iter().map(|launch| launch.work).sum::<u64>();
    let mut kernels = Vec::from_iter(plan.kernels().into_iter().map(launches_of));
    kernels.sort_by_key(|launches| Reverse(work_of(launches)));
    let all_work = kernels.iter().map(|launches| work_of(launches)).sum::<u64>().max(1);
    let described = |launches: Vec<&Launch>| {
        let (first, source) = (launches[0], gpu::Kernel::clone(&launches[0].kernel));
        let kernel = Kernel {
            name: source.name.into(),
            threads: source.threads,
            blocks: first.blocks,
            shared_bytes: source.shared_bytes,
            planned_lane_use: (1000.0 * lane_use(first, lanes)).round() / 1000.0,
            ..Kernel::default()
        };
        Described { source, kernel, share: work_of(&launches) as f64 / all_work as f64, is_estimate: false }
    };
    kernels.into_iter().map(described).collect()
}

/// The phases of one of the launch's blocks.
pub(crate) fn phases(launch: &Launch) -> Vec<Phase> {
    match launch.lane_use {
        LaneUse::Steady(_) => vec![Phase { threads: launch.kernel.threads, length: 1.0 }],
        LaneUse::Folding(folding) => folding.phases().collect(),
    }
}

/// The share of a running warp's `lanes` that have work, over all the phases of a full block.
pub(crate) fn lane_use(launch: &Launch, lanes: u32) -> f64 {
    if let LaneUse::Steady(thousandths) = launch.lane_use {
        return f64::from(thousandths) / 1000.0;
    }
    let in_units_of = |unit: u32| {
        phases(launch)
            .iter()
            .map(|own| f64::from(own.threads.next_multiple_of(unit)) * own.length)
            .sum::<f64>()
    };
    in_units_of(1) / in_units_of(lanes)
}
