//! Judges the shapes of a block without compiling or running them.

use crate::session::{Ended, Session};
use crate::space::combinations;
use crate::{Candidate, Config, Kernel, Outcome, Role, Workload};

/// Hashing has enough independent instructions that this many warps keep a multiprocessor busy.
const BUSY_WARPS: f64 = 16.0;
/// What a thread is taken to need before the compiler has said.
const LIKELY_REGISTERS: u32 = 64;
/// A shape that promises less than this share of the most promising one is never run.
const WORTH_RUNNING: f64 = 0.6;

/// Prunes the shapes of `stage` that cannot fit or cannot win. Returns the most promising one for each value of
/// the first axis, since the model knows what a shape wastes but not what it costs.
pub(super) fn promising_shapes(
    session: &mut Session,
    stage: usize,
    base: &Config,
) -> Result<Vec<Config>, Ended> {
    let workload = &session.header.workload;
    let axes: Vec<_> = workload.space.axes_of(stage).filter(|axis| axis.role == Role::Shape).collect();
    let Some(first) = axes.first() else { return Ok(Vec::new()) };

    let mut shapes = Vec::new();
    for knobs in combinations(base, &axes) {
        if let Some((candidate, kernels)) = session.inspect(&Candidate { stage, knobs })? {
            shapes.push((
                kernels.first().map_or(1.0, |kernel| promise(kernel, workload)),
                candidate,
                kernels,
            ));
        }
    }
    shapes.sort_by(|a, b| b.0.total_cmp(&a.0));
    let most = shapes.first().map_or(0.0, |shape| shape.0);

    let mut chosen: Vec<Config> = Vec::new();
    for (promise, candidate, kernels) in shapes {
        let is_seed = workload.space.stages[stage]
            .seeds
            .iter()
            .any(|seed| seed.iter().all(|(name, value)| candidate.knobs.get(name) == Some(value)));
        if promise >= WORTH_RUNNING * most {
            if chosen.iter().all(|other| other.get(&first.name) != candidate.knobs.get(&first.name)) {
                chosen.push(candidate.knobs);
            }
        } else if !is_seed && candidate.knobs != *base && !session.points.contains_key(&candidate) {
            let reason = format!(
                "idle lanes and multiprocessors leave it {:.0}% of the best shape's promise",
                100.0 * promise / most
            );
            session.record(&candidate, Outcome::Pruned { reason }, kernels);
        }
    }
    Ok(chosen)
}

/// The share of the device's lanes that `kernel` can keep at work.
fn promise(kernel: &Kernel, workload: &Workload) -> f64 {
    let warps = f64::from(kernel.threads.div_ceil(32));
    let each = f64::from(kernel.blocks) / workload.multiprocessors.max(1) as f64;
    let resident = workload.multiprocessor.map_or(f64::INFINITY, |multiprocessor| {
        multiprocessor.occupancy(kernel.threads, LIKELY_REGISTERS, kernel.shared_bytes).blocks.into()
    });
    let busy = (each.min(resident) * warps / BUSY_WARPS).min(1.0);
    let balance = if each > 0.0 { each / each.ceil() } else { 0.0 };
    // Among equals, four warps: one for each scheduler, and few to wait at a barrier.
    let preference = 1.0 - 0.02 * (warps / 4.0).log2().abs();
    kernel.planned_lane_use * busy.sqrt() * balance.sqrt() * preference
}
