//! Measures the engine as a caller sees it, beside what the device could do at best.

mod blake3;
mod ceiling;
mod ggm;
mod signatures;
mod stateful;
mod tall;
mod trees;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use hashgrove::{Engine, Error};
use hashgrove_core::catalogue::Entry;
use hashgrove_core::cost::HashCalls;
use hashgrove_core::family::{BatchLimit, JobVisitor};
use hashgrove_core::gpu::{Plan, Role, Settings};
use hashgrove_core::job::{Executor, Job, Operation};
use hashgrove_core::primitive::Primitive;
use hashgrove_io::{device_error, input_error};
use hashgrove_protocol::{CopyShare, KernelShare, Measurement};
use hashgrove_runtime::{Gpus, Runtime};

use self::ceiling::{memory_bandwidth, rate_on_cpu, rate_on_device};
use crate::resident::Resident;

/// How long a batch of the default size should take, and how long timed runs go on for.
const SECONDS: f64 = 0.5;
/// The most that a batch's messages and signatures may take by default, and when a size is given.
const DEFAULT_BYTES: usize = 3 << 30;
const MAX_BYTES: usize = 16 << 30;

/// The inputs that are repeated to fill a chunk which stays on the device.
const DISTINCT_SAMPLES: usize = 256;

/// The operation of a measurement that is of a hash function alone.
pub const PRIMITIVE: &str = "primitive";

/// What to measure.
#[derive(Clone, Copy)]
pub struct Workload {
    /// The scheme.
    pub scheme: Entry,
    /// The operation.
    pub operation: Operation,
    /// Items in a batch; by default, enough for about half a second.
    pub size: Option<usize>,
    /// The length of each message.
    pub message_bytes: usize,
    /// The elements in each leaf of a field's tree, if not the usual 8.
    pub leaf_elements: Option<usize>,
    /// Whether to time each kernel too.
    pub by_kernel: bool,
}

/// How a job ran on a GPU.
struct Ran {
    settings: Settings,
    /// If kernels were timed, each launch's part in the whole batch.
    launch_seconds: Vec<f64>,
}

/// An engine that is held to one backend, and the rates of its primitives.
pub struct Bench {
    engine: Engine,
    rates: HashMap<&'static Primitive, f64>,
}

impl Bench {
    /// If the backend is `Auto`, takes a GPU if there is one, whatever the size of a batch.
    pub fn new(mut runtime: Runtime) -> Self {
        runtime.pin_backend();
        Self { engine: Engine::with_runtime(runtime.into(), None), rates: HashMap::new() }
    }

    /// The register-only rate of `primitive`.
    pub fn primitive(&mut self, primitive: &'static Primitive) -> Result<Measurement, Error> {
        let rate = self.rate(primitive)?;
        Ok(self.measurement(primitive.name.into(), PRIMITIVE, 1, rate, rate))
    }

    /// The bandwidth of the GPUs' memory in bytes, if there are any.
    pub fn memory(&self) -> Result<Option<Measurement>, Error> {
        let Some(gpus) = self.gpus() else { return Ok(None) };
        let rate: Result<f64, _> = gpus.devices().iter().map(|device| memory_bandwidth(&**device)).sum();
        let rate = rate.map_err(device_error)?;
        Ok(Some(self.measurement("memory-bytes".into(), PRIMITIVE, 1, rate, rate)))
    }

    /// Sizes from 1 to the workload's own, each at most four times the one before.
    pub fn sweep(&mut self, workload: Workload) -> Result<Vec<usize>, Error> {
        let largest = batch_size(&workload, self.ceiling_of(&workload)?)?;
        Ok(std::iter::successors(Some(1), |&size| (size < largest).then(|| largest.min(4 * size))).collect())
    }

    /// Times one workload.
    pub fn measure(&mut self, workload: Workload) -> Result<Measurement, Error> {
        let Workload { scheme, operation, .. } = workload;
        let ceiling = self.ceiling_of(&workload)?;
        let size = batch_size(&workload, ceiling)?;
        let mut measurement = self.measurement(scheme.name(), operation.name(), size, 0.0, ceiling);
        // The public calls are what is timed, and each family has its own.
        match scheme {
            Entry::Signature(own) if own.params.is_tall() => self.tall(own, &workload, &mut measurement),
            Entry::Signature(own) => self.stateless(own, &workload, &mut measurement),
            Entry::Stateful(own) => self.stateful(own, &workload, &mut measurement),
            Entry::Tree(kind) => self.root(kind, &workload, &mut measurement),
            Entry::Blake3(_) => self.blake3(&workload, &mut measurement),
            Entry::Ggm(kind) => self.expand(kind, &workload, &mut measurement),
        }?;
        Ok(measurement)
    }

    /// Sets `per_second` from the median of at least three runs after a first, and returns the last run's result.
    /// `accept` looks at each result outside the timing.
    fn time<T, U>(
        &self,
        measurement: &mut Measurement,
        run: impl Fn() -> T,
        accept: impl Fn(T) -> Result<U, Error>,
    ) -> Result<U, Error> {
        let mut last = accept(run())?;
        // A GPU idles while the first run compiles.
        for device in self.gpus().into_iter().flat_map(Gpus::devices) {
            device.wake().map_err(device_error)?;
        }
        let mut seconds = Vec::new();
        while seconds.len() < 3 || seconds.iter().sum::<f64>() < SECONDS {
            drop(last);
            let began = Instant::now();
            let result = run();
            seconds.push(began.elapsed().as_secs_f64());
            last = accept(result)?;
        }
        seconds.sort_by(f64::total_cmp);
        measurement.per_second = measurement.size as f64 / seconds[seconds.len() / 2];
        Ok(last)
    }

    /// Sets the resident rate from the job that does the work of the workload's operation.
    fn time_resident_job(&self, workload: &Workload, measurement: &mut Measurement) -> Result<(), Error> {
        struct Timing<'a>(&'a Bench, &'a Workload, &'a mut Measurement);
        impl JobVisitor for Timing<'_> {
            type Output = Result<(), Error>;

            fn visit<J: Job>(self, job: &J) -> Self::Output {
                let Self(bench, workload, measurement) = self;
                bench
                    .time_resident(
                        job,
                        measurement.size.div_ceil(job.units_per_item()),
                        workload,
                        measurement,
                    )
                    .map(drop)
            }
        }
        workload.scheme.visit_job(workload.operation, Timing(self, workload, measurement))
    }

    /// Sets the resident rate from `count` sample items of `job`. `None` unless they ran on a GPU.
    fn time_resident<J: Job>(
        &self,
        job: &J,
        count: usize,
        workload: &Workload,
        measurement: &mut Measurement,
    ) -> Result<Option<Ran>, Error> {
        let units = job.units_per_item();
        measurement.hash_calls = Some(job.hash_calls().total() / units as f64);
        let Some(gpus) = self.gpus().filter(|_| count > 0) else {
            measurement.resident_per_second = measurement.per_second;
            return Ok(None);
        };
        let targets =
            gpus.targets(job, count, &|event| self.engine.runtime().tell(event)).map_err(device_error)?;
        let largest_chunk = targets.iter().map(|target| target.chunk).max().unwrap_or(0);
        let mut resident = job
            .with_known_inputs(count.min(DISTINCT_SAMPLES), |samples| {
                let items = Vec::from_iter(samples.iter().copied().cycle().take(largest_chunk));
                Resident::new(job, &items, &targets, self.engine.runtime().workers())
            })
            .map_err(device_error)?;
        let chunk_bytes = [Plan::ITEMS, Plan::RESULTS].map(|buffer| 4 * targets[0].largest.words(buffer));
        measurement.item_bytes = Some(chunk_bytes.iter().sum::<usize>() / (targets[0].chunk * units));
        measurement.knobs =
            Some(targets[0].settings.chosen_on(&targets[0].device.info().features).to_string());
        measurement.resident_per_second =
            units as f64 * resident.per_second(Duration::from_secs_f64(SECONDS)).map_err(device_error)?;
        let mut ran = Ran { settings: targets[0].settings.clone(), launch_seconds: Vec::new() };
        if workload.by_kernel {
            let chunks = count as f64 / targets[0].chunk as f64;
            let times = resident.by_launch().map_err(device_error)?;
            ran.launch_seconds.extend(times.iter().map(|time| chunks * time.as_secs_f64()));
            for kernel in resident.by_kernel(&times).map_err(device_error)? {
                measurement.kernels.push(KernelShare {
                    name: kernel.name.into(),
                    launches: kernel.launches,
                    seconds: kernel.time.as_secs_f64(),
                    registers: kernel.report.registers,
                    local_bytes: kernel.report.local_bytes,
                    shared_bytes: kernel.report.shared_bytes,
                });
            }
            for (name, role) in [("upload", Role::Input), ("download", Role::Output)] {
                let (bytes, time) = resident.time_copy(role).map_err(device_error)?;
                measurement.copies.push(CopyShare { name: name.into(), bytes, seconds: time.as_secs_f64() });
            }
        }
        Ok(Some(ran))
    }

    fn ceiling_of(&mut self, workload: &Workload) -> Result<f64, Error> {
        let Workload { scheme, operation, .. } = *workload;
        scheme.check_operation(operation).map_err(input_error)?;
        match workload.chosen_subtrees()? {
            Some(job) => Ok(self.ceiling(&job.hash_calls())? * job.units_per_item() as f64),
            None => self.ceiling(&scheme.unit_calls(operation)),
        }
    }

    fn ceiling(&mut self, calls: &HashCalls) -> Result<f64, Error> {
        let seconds = calls
            .iter()
            .map(|(primitive, calls)| Ok(calls / self.rate(primitive)?))
            .sum::<Result<f64, Error>>();
        Ok(1.0 / seconds?)
    }

    fn rate(&mut self, primitive: &'static Primitive) -> Result<f64, Error> {
        if let Some(&rate) = self.rates.get(&primitive) {
            return Ok(rate);
        }
        let rate = match self.gpus() {
            Some(gpus) => gpus.devices().iter().map(|device| rate_on_device(primitive, &**device)).sum(),
            None => Ok(rate_on_cpu(primitive, self.engine.runtime().workers())),
        };
        Ok(*self.rates.entry(primitive).or_insert(rate.map_err(device_error)?))
    }

    fn gpus(&self) -> Option<&Gpus> {
        self.engine.runtime().gpus()
    }

    fn measurement(
        &self,
        scheme: String,
        op: &'static str,
        size: usize,
        rate: f64,
        ceiling: f64,
    ) -> Measurement {
        let (backend, device) = match self.gpus() {
            Some(gpus) => (gpus.devices()[0].info().backend, gpus.describe()),
            None => ("cpu", self.engine.runtime().describe_cpu()),
        };
        Measurement {
            scheme,
            op: op.into(),
            backend: backend.into(),
            device,
            size,
            check: if op == PRIMITIVE { "none".into() } else { self.engine.runtime().check().to_string() },
            per_second: rate,
            resident_per_second: rate,
            ceiling_per_second: ceiling,
            ..Measurement::default()
        }
    }
}

fn batch_size(workload: &Workload, ceiling: f64) -> Result<usize, Error> {
    let Workload { scheme, operation, .. } = *workload;
    let usual_bytes = scheme.unit_bytes(operation, workload.message_bytes);
    let item_bytes = workload.chosen_subtrees()?.map_or(usual_bytes, |job| job.row_bytes());
    let affordable = 1 << (DEFAULT_BYTES / item_bytes).max(1).ilog2();
    // Rounded down, since by default a GPU computes most things twice.
    let usual = (1 << ((ceiling * SECONDS) as usize).max(1).ilog2()).min(affordable);
    let size = match (workload.size, scheme.batch_limit(operation)) {
        (Some(size), Some(BatchLimit::Possible(most, what))) if size > most => {
            return Err(input_error(format!("{} has {most} {what}, not {size}", scheme.name())));
        }
        (Some(size), _) => size,
        (None, Some(BatchLimit::Useful(most) | BatchLimit::Possible(most, _))) => usual.min(most),
        (None, None) => usual,
    };
    if size == 0 || size.saturating_mul(item_bytes) > MAX_BYTES {
        let most = MAX_BYTES / item_bytes;
        return Err(input_error(format!(
            "a batch may take 16 GiB, which is 1 to {most} of these items, not {size}"
        )));
    }
    Ok(size)
}
