//! One job on one described device.

use std::cell::LazyCell;

use hashgrove_core::catalogue::{self, Entry, KNOBS};
use hashgrove_core::family::JobVisitor;
use hashgrove_core::gpu::{self, Device, Plan, Settings};
use hashgrove_core::job::{Job, Operation, Target};
use hashgrove_tuner::{Candidate, Config, Workload, overlaid};

use crate::Card;
use crate::device::PaperDevice;
use crate::kernels::{Described, describe};
use crate::registers::{SHIPPED, USUAL_ARCHITECTURE};

/// The largest batch, which has the settings of every large one.
const MAX_SIZE: usize = u32::MAX as usize;

/// A scheme's operation, at one size, on a device that need not be there.
pub struct Model {
    scheme: Entry,
    operation: Operation,
    size: usize,
    pub(crate) device: PaperDevice,
    /// The knobs that a candidate does not name.
    fixed: Config,
    /// The name of each stage.
    stages: Vec<String>,
}

/// How a candidate runs.
pub struct Planned {
    /// The launches of its stage, for one chunk.
    pub plan: Plan,
    /// The keys, signatures or leaves in a chunk.
    pub chunk_units: usize,
    /// The chunks in a batch.
    pub chunks: usize,
    /// The chunks in flight.
    pub streams: usize,
    /// Whether its stage is timed with its copies.
    pub has_copies: bool,
}

impl Model {
    /// The job of `workload`, unless this release does not know it.
    pub fn of(workload: &Workload) -> Option<Self> {
        let scheme = catalogue::find(&workload.scheme).ok()?;
        Some(Self {
            scheme,
            operation: scheme.operations().iter().copied().find(|own| own.name() == workload.op)?,
            size: workload.size.clamp(1, MAX_SIZE),
            device: PaperDevice::of(workload),
            fixed: workload.fixed.clone(),
            stages: workload.space.stages.iter().map(|stage| stage.name.clone()).collect(),
        })
    }

    /// A large batch of one of the scheme's operations, on `card`.
    pub fn on_card(scheme: Entry, operation: Operation, card: &Card) -> Self {
        Self {
            scheme,
            operation,
            size: MAX_SIZE,
            device: card.device(),
            fixed: Config::new(),
            stages: Vec::new(),
        }
    }

    /// How `candidate` runs, or why it cannot.
    pub fn plan(&self, candidate: &Candidate) -> Result<Planned, String> {
        let knobs = overlaid(&self.fixed, &candidate.knobs);
        let settings = Settings::from_names(&KNOBS, &knobs).map_err(|error| error.to_string())?;
        let stage = self.stages.get(candidate.stage).map(String::as_str);
        self.scheme.visit_job(self.operation, Planner { model: self, size: self.size, settings, stage })
    }

    /// The kernels of `candidate`, with the registers and the occupancy that are known without compiling them.
    pub fn kernels(&self, candidate: &Candidate) -> Result<Vec<Described>, String> {
        let kernels = describe(&self.plan(candidate)?.plan, self.device.warp_lanes);
        Ok(self.with_registers(kernels))
    }

    /// The kernels of a large batch with the default settings, likewise.
    pub fn default_kernels(&self) -> Vec<Described> {
        self.with_registers(self.plain_default_kernels())
    }

    fn plain_default_kernels(&self) -> Vec<Described> {
        let planner = Planner { model: self, size: MAX_SIZE, settings: Settings::default(), stage: None };
        let planned = self.scheme.visit_job(self.operation, planner);
        planned.map(|planned| describe(&planned.plan, self.device.warp_lanes)).unwrap_or_default()
    }

    /// A kernel that was never counted is taken to need what the default kernel of its name does, within its cap.
    fn with_registers(&self, mut kernels: Vec<Described>) -> Vec<Described> {
        let Some(multiprocessor) = self.device.multiprocessor else { return kernels };
        let (architecture, defaults) =
            (&self.device.info().architecture, LazyCell::new(|| self.plain_default_kernels()));
        let usual = |kernel: &gpu::Kernel| SHIPPED.counts(kernel, USUAL_ARCHITECTURE);
        for Described { source, kernel, is_estimate, .. } in &mut kernels {
            let exact = SHIPPED.counts(source, architecture);
            let similar = || {
                defaults.iter().find(|own| own.source.name == source.name).and_then(|own| usual(&own.source))
            };
            let Some(counts) = exact.or_else(|| usual(source)).or_else(similar) else { continue };
            let registers = counts.registers.min(register_cap(source, multiprocessor.registers));
            kernel.registers = Some(registers);
            kernel.spill_bytes = exact.map(|counts| counts.spill_bytes);
            kernel.occupancy = Some(multiprocessor.occupancy(kernel.threads, registers, kernel.shared_bytes));
            *is_estimate = exact.is_none();
        }
        kernels
    }
}

/// The most registers that the compiler gives a thread of `kernel`, so that its blocks fit among `all` of them.
fn register_cap(kernel: &gpu::Kernel, all: u32) -> u32 {
    const UNIT: u32 = 8;
    let blocks =
        kernel.constants.iter().find(|(name, _)| *name == "RESIDENT_BLOCKS").map_or(1, |own| own.1.max(1));
    all / (blocks * kernel.threads.next_multiple_of(gpu::WARP)) / UNIT * UNIT
}

struct Planner<'a> {
    model: &'a Model,
    size: usize,
    settings: Settings,
    /// The name of the stage, or none for all of the job's launches.
    stage: Option<&'a str>,
}

impl JobVisitor for Planner<'_> {
    type Output = Result<Planned, String>;

    fn visit<J: Job>(self, job: &J) -> Self::Output {
        let (device, count) = (&self.model.device, (self.size / job.units_per_item()).max(1));
        let target = Target::settle(job, count, device, &self.settings)?;
        let groups = job.tuning(&job.default_settings(count, device.info()), device.info()).groups;
        let prefix =
            groups.iter().find(|group| Some(group.name) == self.stage).and_then(|group| group.kernels);
        Ok(Planned {
            plan: prefix.map_or_else(|| target.largest.clone(), |prefix| target.largest.only(prefix)),
            chunk_units: target.chunk * job.units_per_item(),
            chunks: count.div_ceil(target.chunk),
            streams: target.streams,
            has_copies: prefix.is_none(),
        })
    }
}
