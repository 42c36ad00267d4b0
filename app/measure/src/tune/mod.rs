//! Joins the tuner to a job on a device.

mod ablation;
mod backlog;
mod power;
mod profile;
mod runner;
mod sampling;
mod space;

use hashgrove::{Error, ErrorKind};
use hashgrove_core::catalogue::Entry;
use hashgrove_core::family::JobVisitor;
use hashgrove_core::gpu::{Device, Settings};
use hashgrove_core::job::{Executor, Job, Operation, Target};
use hashgrove_io::{device_error, input_error};
use hashgrove_model::{limits_of, occupancy_model};
use hashgrove_runtime::Runtime;
use hashgrove_tuner::Workload;
use hashgrove_tuner::child::{self, Refusal};

pub use self::ablation::ablate;
use self::power::Meter;
pub use self::profile::save_profile;
use self::runner::JobRunner;
use self::space::Knobs;

/// The size of the batch that is tuned for, in chunks: enough to fill the streams twice, and still quick to time.
const USUAL_CHUNKS: usize = 8;

/// On a device whose launches are limited in time, the batch is about so many of the longest: a quarter of a second.
const USUAL_LAUNCHES: u64 = 10;

/// What to tune.
#[derive(Clone)]
pub struct Request {
    /// The scheme.
    pub scheme: Entry,
    /// The operation.
    pub operation: Operation,
    /// Items in a batch; by default, a large one.
    pub size: Option<usize>,
    /// Which knobs vary. Those that the engine was given never do.
    pub vary: Vary,
    /// Whether to start from what is in use, not from the naive kernels.
    pub from_present: bool,
}

/// Which knobs vary.
#[derive(Clone)]
pub enum Vary {
    /// Every one in which the device has a choice.
    All,
    /// The shapes of blocks, and the size of their grid: the space of the MARS paper.
    Shapes,
    /// The knobs of these names.
    Named(Vec<String>),
}

/// Is the tuner's child process: answers on standard output what is asked on standard input, until that ends.
pub fn serve(runtime: Result<Runtime, Error>, request: &Request) {
    struct Serve;
    impl Task for Serve {
        type Output = ();

        fn run<J: Job>(self, workload: Workload, runner: &mut JobRunner<J>) {
            child::serve(&workload, runner);
        }
    }
    if let Err(error) = runtime.and_then(|runtime| with_runner(&runtime, request, Serve)) {
        child::refuse(Refusal { message: error.to_string(), is_users: error.kind() != ErrorKind::Device });
    }
}

/// The error behind a child's refusal.
pub fn refusal_error(refusal: Refusal) -> Error {
    if refusal.is_users { input_error(refusal.message) } else { device_error(refusal.message) }
}

/// Something to do with the runner of any job.
trait Task {
    type Output;

    fn run<J: Job>(self, workload: Workload, runner: &mut JobRunner<J>) -> Self::Output;
}

fn with_runner<T: Task>(runtime: &Runtime, request: &Request, task: T) -> Result<T::Output, Error> {
    struct WithJob<'a, T>(&'a Runtime, &'a Request, T);
    impl<T: Task> JobVisitor for WithJob<'_, T> {
        type Output = Result<T::Output, Error>;

        fn visit<J: Job>(self, job: &J) -> Self::Output {
            with_job(self.0, job, self.1, self.2)
        }
    }
    request.scheme.check_operation(request.operation).map_err(input_error)?;
    request.scheme.visit_job(request.operation, WithJob(runtime, request, task))
}

/// A batch that is quick to time on `device`, and still has the default settings of the largest.
fn usual_items(job: &impl Job, device: &dyn Device) -> Result<usize, Error> {
    let endless = Target::new(job, u32::MAX as usize, device, &Settings::default()).map_err(device_error)?;
    let (info, most) = (device.info(), USUAL_CHUNKS * endless.chunk);
    let brief = info.limits.work.saturating_mul(USUAL_LAUNCHES) / job.hash_calls().work(1).max(1);
    let sizes =
        std::iter::successors(Some(1usize << brief.clamp(1, u32::MAX.into()).ilog2()), |size| Some(2 * size));
    let is_large = |&size: &usize| job.default_settings(size, info) == endless.settings;
    Ok(sizes.take_while(|&size| size < most).find(is_large).unwrap_or(most))
}

fn with_job<T: Task>(
    runtime: &Runtime,
    job: &impl Job,
    request: &Request,
    task: T,
) -> Result<T::Output, Error> {
    let gpus = runtime.require_gpus()?;
    let [device] = gpus.devices() else {
        return Err(input_error("tuning uses one device at a time; name one with --device"));
    };
    let (device, info) = (&**device, device.info());

    let (units, most) = (job.units_per_item(), u32::MAX as usize);
    let asked = request.size.map_or_else(|| usual_items(job, device).map(|items| items * units), Ok)?;
    if !(units..=most).contains(&asked) {
        return Err(input_error(format!("a batch is {units} to {most} items, not {asked}")));
    }
    let size = asked / units;
    let warnings = std::sync::Mutex::new(Vec::new());
    let present = gpus.settings(job, size, device, &|event| {
        if let hashgrove::Event::Warning { summary, .. } = event {
            warnings.lock().expect("nothing panics here").push(summary.to_owned());
        }
    });
    let knobs = Knobs::new(job, size, device, present, gpus.overrides(), request)?;
    let meter = info.pci_address.as_deref().and_then(Meter::open);

    let mut warnings = warnings.into_inner().expect("nothing panics here");
    warnings.extend(meter.as_ref().and_then(Meter::other_users));
    let (scheme, operation) = job.identity();
    let workload = Workload {
        check: hashgrove_tuner::no_check(),
        scheme: scheme.into(),
        op: operation.name().into(),
        size: size * units,
        backend: info.backend.into(),
        device: info.name.clone(),
        architecture: info.architecture.clone(),
        driver: info.toolchain.driver.clone(),
        compiler: info.toolchain.compiler.clone(),
        source: info.toolchain.source.clone(),
        multiprocessors: info.multiprocessors,
        multiprocessor: info.multiprocessor.map(occupancy_model),
        limits: Some(limits_of(info)),
        has_power_meter: meter.is_some(),
        fixed: knobs.fixed(),
        space: knobs.space.clone(),
        warnings,
    };
    Ok(JobRunner::lend(job, device, runtime.workers(), knobs, meter, |runner| task.run(workload, runner)))
}
