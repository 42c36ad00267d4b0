//! A device with the settings for one batch, and a chunk size that fits it.

use super::Job;
use crate::gpu::{CHUNK, Device, DeviceError, DeviceErrorKind, Limits, Plan, Role, STREAMS, Settings};

/// What is made of a job's own plans.
#[derive(Clone, Copy, Default)]
pub struct PlanOptions {
    /// Whether each has a [second pass](Plan::doubled).
    pub is_doubled: bool,
    /// Whether the items are [lent](crate::gpu::Stream::run_lent), so that a stream needs no host memory for them.
    pub lends_items: bool,
    /// Whether the room for the results is lent.
    pub lends_results: bool,
}

impl PlanOptions {
    /// The plan for a chunk of `count` items of `job`.
    pub fn plan(self, job: &impl Job, count: usize, settings: &Settings) -> Plan {
        let single = |count| job.plan(count, settings);
        let mut plan = if self.is_doubled { Plan::doubled(count, single) } else { single(count) };
        for (buffer, is_lent) in [(Plan::ITEMS, self.lends_items), (Plan::RESULTS, self.lends_results)] {
            if is_lent {
                plan.buffers[buffer.0].role = Role::Scratch;
            }
        }
        plan
    }
}

/// Where and how a batch runs.
pub struct Target<'a> {
    /// The device.
    pub device: &'a dyn Device,
    /// A value for each of the job's knobs.
    pub settings: Settings,
    /// What is made of the job's plans.
    pub options: PlanOptions,
    /// The most items in a chunk.
    pub chunk: usize,
    /// The most chunks in flight.
    pub streams: usize,
    /// The plan for a full chunk.
    pub largest: Plan,
}

impl<'a> Target<'a> {
    /// Settles how `count` items of `job` run on `device`: by its defaults, except for `overrides`.
    pub fn new(
        job: &impl Job,
        count: usize,
        device: &'a dyn Device,
        overrides: &Settings,
    ) -> Result<Self, DeviceError> {
        Self::within(job, count, device, overrides, PlanOptions::default(), usize::MAX)
    }

    /// As [`new`](Self::new), with these `options` and in no more than so many bytes of the device's memory.
    pub fn within(
        job: &impl Job,
        count: usize,
        device: &'a dyn Device,
        overrides: &Settings,
        options: PlanOptions,
        memory_bytes: usize,
    ) -> Result<Self, DeviceError> {
        let info = device.info();
        let limits =
            Limits { memory_bytes: memory_bytes.min(info.limits.memory_bytes), ..info.limits.clone() };
        Self::fit(job, count, device, overrides, options, &limits).map_err(|cause| {
            let error = DeviceError::new(format!("{info} cannot run these settings: {cause}"));
            error.of_kind(DeviceErrorKind::Unsupported)
        })
    }

    /// As [`new`](Self::new), but a refusal is its cause alone.
    pub fn settle(
        job: &impl Job,
        count: usize,
        device: &'a dyn Device,
        overrides: &Settings,
    ) -> Result<Self, String> {
        Self::fit(job, count, device, overrides, PlanOptions::default(), &device.info().limits)
    }

    /// The device's memory that its chunks in flight take together.
    pub fn memory_bytes(&self) -> usize {
        self.streams * self.largest.buffers.iter().map(|buffer| buffer.bytes()).sum::<usize>()
    }

    fn fit(
        job: &impl Job,
        count: usize,
        device: &'a dyn Device,
        overrides: &Settings,
        options: PlanOptions,
        limits: &Limits,
    ) -> Result<Self, String> {
        let info = device.info();
        let settings = job.default_settings(count, info).overridden_by(overrides);

        for (knob, value) in settings.iter() {
            let offered = knob.offered(&info.features);
            if !offered.contains(&value) {
                return Err(format!("for {} it offers only {offered:?}", knob.name));
            }
        }

        let mut chunk = count.clamp(1, in_whole_waves(settings[&CHUNK] as usize, info.multiprocessors));
        let streams_for = |chunk| count.div_ceil(chunk).clamp(1, settings[&STREAMS] as usize);
        let mut streams = streams_for(chunk);
        let mut largest = options.plan(job, chunk, &settings);
        if let Some(cause) = limits.oversized_block(&largest) {
            return Err(cause);
        }
        let is_brief = |plan: &Plan| plan.launches.iter().all(|launch| launch.work <= limits.work);
        while !limits.hold(&largest, streams) || chunk > 1 && !is_brief(&largest) {
            match (chunk, streams) {
                (1, 1) => return Err("a single item is past its limits".into()),
                (1, _) => streams -= 1,
                _ => (chunk, streams) = (chunk / 2, streams_for(chunk / 2)),
            }
            largest = options.plan(job, chunk, &settings);
        }
        Ok(Self { device, settings, options, chunk, streams, largest })
    }
}

/// Scales a power of two up to a multiple of the multiprocessors, so that each gets as many blocks: 4,096 items
/// would leave some of 132 idle, and 4,224 take no longer.
fn in_whole_waves(chunk: usize, multiprocessors: usize) -> usize {
    chunk.max((chunk >> multiprocessors.ilog2()) * multiprocessors)
}

impl Limits {
    /// What is wrong, if a block of one of the plan's kernels is too large. No smaller chunk would help that.
    pub fn oversized_block(&self, plan: &Plan) -> Option<String> {
        let mut kernels = plan.launches.iter().map(|launch| &launch.kernel);
        kernels.find(|k| k.threads > self.threads || k.shared_bytes > self.shared_bytes).map(|kernel| {
            format!(
                "a block of {} requires {} threads and {} bytes of shared memory, and the limits are {} and {}",
                kernel.name, kernel.threads, kernel.shared_bytes, self.threads, self.shared_bytes
            )
        })
    }

    /// Whether that many `streams` of `plan` fit.
    pub fn hold(&self, plan: &Plan, streams: usize) -> bool {
        streams * plan.buffers.iter().map(|buffer| buffer.bytes()).sum::<usize>() <= self.memory_bytes
            && plan.buffers.iter().all(|buffer| buffer.bytes() <= self.buffer_bytes)
            && plan.launches.iter().all(|launch| launch.blocks <= self.blocks)
    }
}
