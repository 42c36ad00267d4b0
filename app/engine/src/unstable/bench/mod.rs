//! Measures the engine as a caller sees it, beside what the device could do at best.

mod ggm;
mod measurement;
mod signatures;
mod stateful;
mod trees;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use hashgrove_core::catalogue::{Entry, Operation};
use hashgrove_core::ceiling::{HashCalls, Primitive, memory_bandwidth};
use hashgrove_core::gpu::timing::Resident;
use hashgrove_core::gpu::{Plan, Role, Settings};
use hashgrove_core::job::Job;
use hashgrove_core::slh_dsa::jobs::{Keygen, Sign, SignFors, Verify};
use hashgrove_io::{device_error, input_error};

pub use self::measurement::{CopyShare, KernelShare, LevelShare, Measurement};
use crate::dispatch::Place;
use crate::dispatch::gpus::Gpus;
use crate::{Engine, Error, SignatureScheme, device};

/// How long a batch of the default size should take, and how long timed runs go on for.
const SECONDS: f64 = 0.5;
/// The most that a batch's messages and signatures may take by default, and when a size is given.
const DEFAULT_BYTES: usize = 3 << 30;
const MAX_BYTES: usize = 16 << 30;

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
    rates: HashMap<Primitive, f64>,
}

impl Bench {
    /// If the engine's backend is `Auto`, takes a GPU if there is one, whatever the size of a batch.
    pub fn new(mut engine: Engine) -> Self {
        let has_gpu = engine.dispatcher.choose(f64::INFINITY).is_some();
        engine.dispatcher.place = if has_gpu { Place::Gpus } else { Place::Cpu };
        Self { engine, rates: HashMap::new() }
    }

    /// The register-only rate of each primitive, and on a GPU the memory's bandwidth in bytes.
    pub fn primitives(&mut self) -> Result<Vec<Measurement>, Error> {
        let mut rates = Vec::new();
        for primitive in Primitive::ALL {
            rates.push((primitive.name(), self.rate(primitive)?));
        }
        if let Some(gpus) = self.gpus() {
            let bandwidth: Result<f64, _> =
                gpus.devices().iter().map(|device| memory_bandwidth(&**device)).sum();
            rates.push(("memory-bytes".into(), bandwidth.map_err(device_error)?));
        }
        Ok(rates.into_iter().map(|(name, rate)| self.measurement(name, PRIMITIVE, 1, rate, rate)).collect())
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
        match (scheme, operation) {
            (Entry::Stateful(own), _) => self.stateful(own, &workload, &mut measurement),
            (Entry::Tree(kind), _) => self.root(kind, &workload, &mut measurement),
            (Entry::Ggm(kind), _) => self.expand(kind, &workload, &mut measurement),
            (Entry::Signature(own), Operation::Keygen) => {
                self.keygen(SignatureScheme(own), &workload, &mut measurement)
            }
            (Entry::Signature(own), Operation::Verify) => {
                self.verify(SignatureScheme(own), &workload, &mut measurement)
            }
            (Entry::Signature(own), _) => self.sign(SignatureScheme(own), &workload, &mut measurement),
        }?;
        Ok(measurement)
    }

    fn time_resident<J: Job>(
        &self,
        job: &J,
        items: &[&J::Item<'_>],
        workload: &Workload,
        measurement: &mut Measurement,
    ) -> Result<Option<Ran>, Error> {
        let units = job.units_per_item();
        measurement.hash_calls = Some(job.hash_calls().total() / units as f64);
        let Some(gpus) = self.gpus().filter(|_| !items.is_empty()) else {
            measurement.resident_per_second = measurement.per_second;
            return Ok(None);
        };
        let targets =
            gpus.targets(job, items.len(), &self.engine.dispatcher.listener).map_err(device_error)?;
        let mut resident =
            Resident::new(job, items, &targets, &self.engine.dispatcher.workers).map_err(device_error)?;
        let chunk_bytes = [Plan::ITEMS, Plan::RESULTS].map(|buffer| 4 * targets[0].largest.words(buffer));
        measurement.item_bytes = Some(chunk_bytes.iter().sum::<usize>() / (targets[0].chunk * units));
        measurement.knobs =
            Some(targets[0].settings.chosen_on(&targets[0].device.info().features).to_string());
        measurement.resident_per_second =
            units as f64 * resident.per_second(Duration::from_secs_f64(SECONDS)).map_err(device_error)?;
        let mut ran = Ran { settings: targets[0].settings.clone(), launch_seconds: Vec::new() };
        if workload.by_kernel {
            let chunks = items.len() as f64 / targets[0].chunk as f64;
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

    fn ceiling_of(&mut self, &Workload { scheme, operation, .. }: &Workload) -> Result<f64, Error> {
        super::check_operation(scheme, operation)?;
        self.ceiling(&match (scheme, operation) {
            (Entry::Stateful(scheme), _) => stateful::calls_for_an_item(scheme, operation),
            (Entry::Tree(kind), _) => trees::calls_for_a_leaf(kind),
            (Entry::Ggm(kind), _) => kind.suite.calls(),
            (Entry::Signature(scheme), Operation::Keygen) => Keygen(scheme).hash_calls(),
            (Entry::Signature(scheme), Operation::Verify) => Verify(scheme).hash_calls(),
            (Entry::Signature(scheme), Operation::Fors) => SignFors(scheme).hash_calls(),
            (Entry::Signature(scheme), _) => Sign(scheme).hash_calls(),
        })
    }

    fn ceiling(&mut self, calls: &HashCalls) -> Result<f64, Error> {
        let seconds = calls
            .iter()
            .map(|(primitive, calls)| Ok(calls / self.rate(primitive)?))
            .sum::<Result<f64, Error>>();
        Ok(1.0 / seconds?)
    }

    fn rate(&mut self, primitive: Primitive) -> Result<f64, Error> {
        if let Some(&rate) = self.rates.get(&primitive) {
            return Ok(rate);
        }
        let rate = match self.gpus() {
            Some(gpus) => gpus.devices().iter().map(|device| primitive.rate_on(&**device)).sum(),
            None => Ok(primitive.rate_on_cpu(&self.engine.dispatcher.workers)),
        };
        Ok(*self.rates.entry(primitive).or_insert(rate.map_err(device_error)?))
    }

    fn gpus(&self) -> Option<&Gpus> {
        self.engine.dispatcher.choose(f64::INFINITY)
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
            None => ("cpu", device::describe_cpu(self.engine.dispatcher.workers.threads())),
        };
        Measurement {
            scheme,
            op: op.into(),
            backend: backend.into(),
            device,
            size,
            check: if op == PRIMITIVE { "none".into() } else { self.engine.dispatcher.check.to_string() },
            per_second: rate,
            resident_per_second: rate,
            ceiling_per_second: ceiling,
            ..Measurement::default()
        }
    }
}

fn batch_size(workload: &Workload, ceiling: f64) -> Result<usize, Error> {
    const KEY_AND_REQUEST_BYTES: usize = 1024;
    let signed = |signature_bytes: usize| {
        workload.message_bytes.saturating_add(signature_bytes + KEY_AND_REQUEST_BYTES)
    };
    let item_bytes = match (workload.scheme, workload.operation) {
        (Entry::Stateful(scheme), Operation::Root) => scheme.set(0).n,
        (Entry::Tree(kind), _) => kind.suite.usual_leaf_bytes(),
        (Entry::Ggm(kind), _) => kind.suite.seed_bytes(),
        (_, Operation::Keygen) => KEY_AND_REQUEST_BYTES,
        (Entry::Signature(scheme), Operation::Fors) => signed(scheme.params.fors_nodes() * scheme.params.n),
        (Entry::Signature(scheme), _) => signed(scheme.params.signature_bytes()),
        // While it is put together, a signature is there in pieces too.
        (Entry::Stateful(scheme), _) => signed(2 * scheme.signature_bytes()),
    };
    let affordable = 1 << (DEFAULT_BYTES / item_bytes).max(1).ilog2();
    let usual = ((ceiling * SECONDS) as usize).next_power_of_two().min(affordable);
    let size = match workload.scheme {
        Entry::Stateful(scheme) => stateful::batch_size(scheme, workload, usual)?,
        _ => workload.size.unwrap_or(usual),
    };
    if size == 0 || size.saturating_mul(item_bytes) > MAX_BYTES {
        let most = MAX_BYTES / item_bytes;
        return Err(input_error(format!(
            "a batch may take 16 GiB, which is 1 to {most} of these items, not {size}"
        )));
    }
    Ok(size)
}

/// Sets `per_second` from the median of at least three runs after a first, and returns the last run's result.
/// `accept` looks at each result outside the timing.
fn time<T, U>(
    measurement: &mut Measurement,
    run: impl Fn() -> T,
    accept: impl Fn(T) -> Result<U, Error>,
) -> Result<U, Error> {
    let mut last = accept(run())?;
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
