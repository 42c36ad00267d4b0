//! Where a timed point's time goes, beyond its hashing.
//!
//! Each cause multiplies the time that those before it have left. The rules for a multiprocessor are fitted to the
//! exhaustive recordings of an H100, against which a test holds them.

use hashgrove_core::gpu::{Device, LaneUse, Launch, Phase, Role};
use hashgrove_core::text::{counted, rate};
use hashgrove_tuner::{Kernel, Point};

use crate::job::{Model, Planned};
use crate::kernels::{describe, lane_use, phases};

/// The warp schedulers of a multiprocessor.
const SCHEDULERS: f64 = 4.0;
/// The share of a scheduler's turns that one warp fills, since its instructions wait for each other.
const LONE_WARP: f64 = 0.65;
/// What a spilled byte adds to a kernel's time. Spills use the memory pipe, which hashing leaves idle.
const SPILL_COST: f64 = 5e-5;
/// The bytes a second that cross the bus and are copied on the host, when nothing overlaps them.
const COPY_RATE: f64 = 25e9;
/// The seconds that a launch takes: in a graph, by itself, and through wgpu.
const LAUNCH_SECONDS: [f64; 3] = [1.5e-6, 4e-6, 15e-6];
/// A fixed cost that seems to be more of the measured time than this has been overestimated.
const MAX_FIXED_SHARE: f64 = 0.8;

/// Why one point takes longer than another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The plan makes more hash calls.
    Hashing,
    /// A block is not a whole number of warps.
    PartialWarps,
    /// Lanes of running warps have no work, as at the top of a tree.
    IdleLanes,
    /// A multiprocessor has too few warps to keep its schedulers busy.
    Occupancy,
    /// Warps wait for the few that fold the top of a tree.
    Barriers,
    /// The last blocks leave multiprocessors idle.
    LastWave,
    /// Registers are kept in memory.
    Spills,
    /// Launching kernels takes time.
    Launches,
    /// The device waits for copies.
    Copies,
    /// What the model does not account for.
    Unexplained,
}

/// The causes that act on each launch, in the order in which they multiply.
const IN_A_LAUNCH: [Cause; 6] = [
    Cause::PartialWarps,
    Cause::IdleLanes,
    Cause::Occupancy,
    Cause::Barriers,
    Cause::LastWave,
    Cause::Spills,
];

impl Cause {
    /// What it is called.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hashing => "hash calls",
            Self::PartialWarps => "partial warps",
            Self::IdleLanes => "idle lanes",
            Self::Occupancy => "occupancy",
            Self::Barriers => "barriers",
            Self::LastWave => "the last wave",
            Self::Spills => "spills",
            Self::Launches => "launches",
            Self::Copies => "copies",
            Self::Unexplained => "unexplained",
        }
    }

    /// Whether it can be worked out only where a multiprocessor and a kernel's registers are known.
    pub(crate) fn needs_registers(self) -> bool {
        IN_A_LAUNCH[2..].contains(&self)
    }
}

/// One cause's part in a point's time.
pub struct Loss {
    /// The cause.
    pub cause: Cause,
    /// What it multiplies the time by. For hash calls, the work in an item.
    pub factor: f64,
    /// How it comes about in each kernel, the one that it costs most first.
    pub facts: Vec<Fact>,
}

/// What gives rise to a loss.
pub struct Fact {
    /// The kernel's short name, or nothing for a loss of the whole chunk.
    pub kernel: &'static str,
    /// The figure behind the loss, in words.
    pub text: String,
}

/// One multiprocessor's part in a launch.
pub struct Waves {
    /// The blocks that it gets, on average.
    pub blocks: f64,
    /// How many of them it runs at once.
    pub resident: f64,
}

impl Model {
    /// The losses of a `point` that was timed. `None` if its kernels are not those that this release would plan.
    pub fn losses(&self, point: &Point) -> Option<Vec<Loss>> {
        let (per_second, planned) = (point.measure()?.per_second, self.plan(&point.candidate).ok()?);
        let described = describe(&planned.plan, self.device.warp_lanes);
        let recorded = |launch: &Launch| {
            let source = &*launch.kernel;
            let kernel = point.kernels.get(described.iter().position(|own| own.source == *source)?)?;
            (kernel.name == source.name && kernel.threads == source.threads).then_some(kernel)
        };
        let launches = &planned.plan.launches;
        let in_each = launches.iter().map(|launch| Some(self.in_launch(launch, recorded(launch)?, &planned)));
        let in_each: Vec<_> = in_each.collect::<Option<_>>()?;

        let mut times = Vec::from_iter(launches.iter().map(|launch| launch.work as f64));
        let work = times.iter().sum::<f64>() / planned.chunk_units as f64;
        let mut losses =
            vec![of_chunk(Cause::Hashing, work, format!("the work of {} compressions each", rate(work)))];
        for (index, cause) in IN_A_LAUNCH.into_iter().enumerate() {
            let (before, mut costs) = (times.iter().sum::<f64>(), Vec::new());
            for ((time, launch), effects) in times.iter_mut().zip(launches).zip(&in_each) {
                let (factor, text) = effects[index].clone();
                let kernel = launch.kernel.entry_point();
                costs.push((*time * (factor - 1.0), Fact { kernel, text }));
                *time *= factor;
            }
            costs.sort_by(|a, b| b.0.total_cmp(&a.0));
            let (factor, facts) =
                (times.iter().sum::<f64>() / before, costs.into_iter().map(|own| own.1).collect());
            losses.push(Loss { cause, factor, facts });
        }
        losses.retain(|loss| self.device.multiprocessor.is_some() || !loss.cause.needs_registers());
        losses.extend(self.fixed_costs(&planned, planned.chunk_units as f64 / per_second));
        losses.iter().all(|loss| loss.factor.is_normal()).then_some(losses)
    }

    /// How the blocks of the first kernel of `point` fall to one multiprocessor.
    pub fn waves(&self, point: &Point) -> Option<Waves> {
        let planned = self.plan(&point.candidate).ok()?;
        Some(self.waves_of(planned.plan.launches.first()?, point.kernels.first()?, &planned))
    }

    fn waves_of(&self, launch: &Launch, kernel: &Kernel, planned: &Planned) -> Waves {
        let blocks = f64::from(launch.blocks) * self.each_multiprocessor(planned);
        let resident = f64::from(kernel.occupancy.map_or(1, |own| own.blocks)).min(blocks.ceil()).max(1.0);
        Waves { blocks, resident }
    }

    /// The share of one chunk's blocks that a multiprocessor gets, from all the chunks that run side by side.
    fn each_multiprocessor(&self, planned: &Planned) -> f64 {
        self.side_by_side(planned) as f64 / self.device.info().multiprocessors as f64
    }

    /// How many chunks have kernels on the device at once.
    fn side_by_side(&self, planned: &Planned) -> usize {
        match planned.plan.turns {
            _ if !self.device.info().features.concurrency => 1,
            0 => planned.streams,
            turns => turns.min(planned.streams),
        }
    }

    /// The factor and the fact of each of [`IN_A_LAUNCH`].
    fn in_launch(&self, launch: &Launch, kernel: &Kernel, planned: &Planned) -> [(f64, String); 6] {
        let (lanes, threads) = (self.device.warp_lanes, kernel.threads);
        let at_work = lane_use(launch, lanes);
        let with_threads = (f64::from(threads) / f64::from(threads.next_multiple_of(lanes))).max(at_work);

        let Waves { blocks, resident } = self.waves_of(launch, kernel, planned);
        let block = Block { phases: phases(launch), lanes };
        let warps = resident * f64::from(threads.div_ceil(lanes));
        let (with_few_warps, with_barriers) = (1.0 / schedulers_busy(warps), block.slowdown(resident));
        // A grid that is cut short has its blocks loop over the trees.
        let loads = match launch.lane_use {
            LaneUse::Folding(own) => own.trees.div_ceil((own.shape.trees * own.shape.fusion) as usize) as f64,
            LaneUse::Steady(_) => launch.blocks.into(),
        };
        let last_wave =
            [blocks, loads * self.each_multiprocessor(planned)].map(|own| block.last_wave(own, resident));
        let spill_bytes = kernel.spill_bytes.unwrap_or(0);
        let at_barriers = match block.imbalance() > with_barriers {
            true => format!(
                "blocks of {} warps, whose top levels fall to two schedulers of four",
                threads.div_ceil(lanes)
            ),
            false => format!("{:.1} of {warps} warps not waiting", block.mean_warps() * resident),
        };
        [
            (1.0 / with_threads, format!("blocks of {}", counted(threads as usize, "thread"))),
            (with_threads / at_work, format!("{:.0}% of lanes at work", 100.0 * at_work)),
            (with_few_warps, format!("{} on a multiprocessor", counted(warps as usize, "warp"))),
            ((with_barriers.max(block.imbalance()) / with_few_warps).max(1.0), at_barriers),
            (
                last_wave[0].max(last_wave[1]),
                format!("{:.1} waves of {}", blocks / resident, counted(resident as usize, "block")),
            ),
            (1.0 + SPILL_COST * f64::from(spill_bytes), format!("{spill_bytes} bytes spilled")),
        ]
    }

    /// The launches and the copies that nothing hides, in a chunk that was measured to take so many `seconds`.
    fn fixed_costs(&self, planned: &Planned, seconds: f64) -> [Loss; 2] {
        let (plan, overlaps) = (&planned.plan, self.device.info().features.concurrency);
        let factor = |fixed: f64| 1.0 / (1.0 - (fixed / seconds).min(MAX_FIXED_SHARE));
        let [in_graph, alone, on_wgpu] = LAUNCH_SECONDS;
        let (each, how) = match (overlaps, plan.as_graph) {
            (true, true) => (in_graph, ", as a graph"),
            (true, false) => (alone, ", one by one"),
            (false, _) => (on_wgpu, ""),
        };
        let launching = plan.launches.len() as f64 * each / self.side_by_side(planned) as f64;
        let launches = format!("{} for {}{how}", plan.launches.len(), counted(planned.chunk_units, "item"));

        let bytes = if planned.has_copies { plan.bytes(Role::Input) + plan.bytes(Role::Output) } else { 0 };
        // With several streams, only the first upload and the last download of a batch wait.
        let exposed = if overlaps && planned.streams > 1 { 1.0 / planned.chunks as f64 } else { 1.0 };
        let copies = format!(
            "{:.0}% of them not overlapped, on {}",
            100.0 * exposed,
            counted(planned.streams, "stream")
        );
        [
            of_chunk(Cause::Launches, factor(launching), launches),
            of_chunk(Cause::Copies, factor(exposed * bytes as f64 / COPY_RATE), copies),
        ]
    }
}

fn of_chunk(cause: Cause, factor: f64, text: String) -> Loss {
    Loss { cause, factor, facts: vec![Fact { kernel: "", text }] }
}

/// The share of a multiprocessor's turns that so many running `warps` fill.
fn schedulers_busy(warps: f64) -> f64 {
    let each = warps / SCHEDULERS;
    each.min(1.0) * (1.0 - (1.0 - LONE_WARP).powf(each.max(1.0)))
}

/// One block, as a multiprocessor's schedulers see it.
struct Block {
    phases: Vec<Phase>,
    lanes: u32,
}

impl Block {
    /// The sum over its phases of their length times `weight` of their running warps.
    fn sum(&self, weight: impl Fn(f64) -> f64) -> f64 {
        self.phases.iter().map(|own| own.length * weight(own.threads.div_ceil(self.lanes).into())).sum()
    }

    /// The warps that run, on average.
    fn mean_warps(&self) -> f64 {
        self.sum(|warps| warps) / self.sum(|_| 1.0)
    }

    /// How much longer it takes than with busy schedulers, when so many blocks are `resident` and each is at another phase.
    fn slowdown(&self, resident: f64) -> f64 {
        let others = (resident - 1.0) * self.mean_warps();
        self.sum(|warps| warps / schedulers_busy(warps + others)) / self.sum(|warps| warps)
    }

    /// A block's first warps do most of a fold. The recordings show that in blocks of 2, 6, 10… warps those always
    /// meet the same two schedulers.
    fn imbalance(&self) -> f64 {
        match self.phases[0].threads.div_ceil(self.lanes) % 4 {
            2 => self.sum(|warps| 2.0 * (warps / 2.0).ceil()) / self.sum(|warps| warps),
            _ => 1.0,
        }
    }

    /// How much longer so many `blocks` for each multiprocessor take than if they ended together.
    fn last_wave(&self, blocks: f64, resident: f64) -> f64 {
        let left_over = blocks.ceil() % resident;
        let last = if left_over > 0.0 {
            left_over * self.slowdown(left_over) / self.slowdown(resident)
        } else {
            0.0
        };
        (blocks.ceil() - left_over + last) / blocks
    }
}
