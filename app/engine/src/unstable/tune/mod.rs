//! Joins the tuner to a job on a device.

mod ablation;
mod backlog;
mod power;
mod runner;
mod sampling;
mod space;

pub use hashgrove_assets::RECORDINGS;
use hashgrove_core::catalogue::{Entry, Operation};
use hashgrove_core::ggm::Expand;
use hashgrove_core::gpu::{Settings, Target};
use hashgrove_core::job::Job;
use hashgrove_core::merkle::Subtrees;
use hashgrove_core::slh_dsa::jobs::{Keygen, Sign, SignFors, Verify};
use hashgrove_core::stateful;
use hashgrove_io::{device_error, input_error};
pub use hashgrove_tuner as tuner;
use hashgrove_tuner::Workload;
use hashgrove_tuner::child::{self, Refusal};

pub use self::ablation::{Step, Verdict, ablate};
use self::power::Meter;
use self::runner::JobRunner;
use self::space::Knobs;
pub use crate::dispatch::profiles::Profile;
use crate::{Engine, Error, ErrorKind};

/// The size of the batch that is tuned for, in chunks: enough to fill the streams twice, and still quick to time.
const USUAL_CHUNKS: usize = 8;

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
    /// These.
    Named(Vec<String>),
}

/// Is the tuner's child process: answers on standard output what is asked on standard input, until that ends.
pub fn serve(engine: Result<Engine, Error>, request: &Request) {
    struct Serve;
    impl Task for Serve {
        type Output = ();

        fn run<J: Job>(self, workload: Workload, runner: &mut JobRunner<J>) {
            child::serve(&workload, runner);
        }
    }
    if let Err(error) = engine.and_then(|engine| with_runner(&engine, request, Serve)) {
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

fn with_runner<T: Task>(engine: &Engine, request: &Request, task: T) -> Result<T::Output, Error> {
    super::check_operation(request.scheme, request.operation)?;
    let scheme = match request.scheme {
        Entry::Signature(scheme) => scheme,
        Entry::Stateful(scheme) => return with_stateful_job(engine, scheme, request, task),
        Entry::Tree(kind) => return with_job(engine, &Subtrees::usual(kind), request, task),
        Entry::Ggm(kind) => return with_job(engine, &Expand::usual(kind), request, task),
    };
    match request.operation {
        Operation::Keygen => with_job(engine, &Keygen(scheme), request, task),
        Operation::Sign | Operation::SignOneKey => with_job(engine, &Sign(scheme), request, task),
        Operation::Verify => with_job(engine, &Verify(scheme), request, task),
        _ => with_job(engine, &SignFors(scheme), request, task),
    }
}

/// A key is made by building its trees. In HSS, the top level's set stands for those, and the lowest's for the rest.
fn with_stateful_job<T: Task>(
    engine: &Engine,
    scheme: stateful::Scheme,
    request: &Request,
    task: T,
) -> Result<T::Output, Error> {
    use stateful::jobs::{SignOnce, Subtrees, Verify};
    match request.operation {
        Operation::Root | Operation::Keygen => {
            with_job(engine, &Subtrees::usual(scheme.set(0)), request, task)
        }
        Operation::Verify => with_job(engine, &Verify(scheme.bottom()), request, task),
        _ => with_job(engine, &SignOnce(scheme.bottom()), request, task),
    }
}

fn with_job<T: Task>(
    engine: &Engine,
    job: &impl Job,
    request: &Request,
    task: T,
) -> Result<T::Output, Error> {
    let dispatcher = &engine.dispatcher;
    let gpus = dispatcher.require_gpus()?;
    let [device] = gpus.devices() else {
        return Err(input_error("tuning takes one device at a time; name one with --device"));
    };
    let (device, info) = (&**device, device.info());

    let endless = Target::new(job, u32::MAX as usize, device, &Settings::default()).map_err(device_error)?;
    let (units, most) = (job.units_per_item(), u32::MAX as usize);
    let asked = request.size.unwrap_or(USUAL_CHUNKS * endless.chunk * units);
    if !(units..=most).contains(&asked) {
        return Err(input_error(format!("a batch is {units} to {most} items, not {asked}")));
    }
    let size = asked / units;
    let warnings = std::sync::Mutex::new(Vec::new());
    let present = gpus.settings(job, size, device, &|event| {
        if let crate::Event::Warning { summary } = event {
            warnings.lock().expect("nothing panics here").push(summary.to_owned());
        }
    });
    let knobs = Knobs::new(job, size, device, present, &dispatcher.overrides, request)?;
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
        multiprocessor: info.multiprocessor,
        has_power_meter: meter.is_some(),
        fixed: knobs.fixed(),
        space: knobs.space.clone(),
        warnings,
    };
    Ok(JobRunner::lend(job, device, &dispatcher.workers, knobs, meter, |runner| task.run(workload, runner)))
}
