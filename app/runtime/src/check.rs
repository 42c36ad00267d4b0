//! Runs batches on GPUs without believing them.

use std::collections::HashSet;
use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashgrove_core::gpu::{DeviceError, DeviceErrorKind, Kernel};
use hashgrove_core::job::{Job, PlanOptions, Target};
use hashgrove_core::simd::Simd;
use hashgrove_core::workers::Workers;

use crate::batch::Values;
use crate::event::Event;
use crate::pipeline::{Blame, Pipeline, compile_all};
use crate::refusals::Confirmed;
use crate::sample::Sampler;

/// How far results are checked before they are returned. With any of these, the CPU computes a random one of a GPU's
/// results in 1,024 again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Check {
    /// Only the CPU's sample, to compare speed with programs that check nothing. A transient fault can then give a
    /// wrong root, or an SLH-DSA signature that verifies and yet leaks part of the key.
    Sample,
    /// Every result is computed twice and compared, on the CPU too.
    Twice,
    /// A GPU computes twice, on other threads and blocks, wherever nothing else proves the result. The CPU computes once.
    #[default]
    Auto,
}

/// The check's name, as `--check` takes it.
impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Sample => "sample",
            Self::Twice => "twice",
            Self::Auto => "auto",
        })
    }
}

impl Check {
    /// Whether a GPU computes `job` twice.
    pub(crate) fn doubles(self, job: &impl Job) -> bool {
        match self {
            Self::Sample => false,
            Self::Twice => true,
            Self::Auto => !job.is_verified_by_caller(),
        }
    }
}

/// What has been checked so far.
#[derive(Default)]
pub(crate) struct Inspector {
    /// The kernels that have given the CPU's answers, with the index of their device.
    proven: Mutex<HashSet<(usize, Kernel)>>,
}

/// What running a batch needs besides the GPUs.
#[derive(Clone, Copy)]
pub(crate) struct Host<'a> {
    pub workers: &'a Workers,
    pub simd: Simd,
    pub check: Check,
    pub sampler: &'a Sampler,
    pub tell: &'a (dyn Fn(Event) + Sync),
}

impl Inspector {
    /// `devices` has the index of each target's.
    pub fn run<B: Confirmed>(
        &self,
        batch: &B,
        results: &mut [B::Unit],
        targets: &[Target],
        devices: &[usize],
        host: Host,
    ) -> Result<(), Blame> {
        let job = batch.job();
        for (target, &device) in devices.iter().enumerate() {
            self.prove_kernels(job, device, &targets[target], host)
                .map_err(|error| Blame { target, error })?;
        }
        let pipeline = Pipeline {
            workers: host.workers,
            audited: &host.sampler.draw(job.identity(), batch.count()),
            simd: host.simd,
            progress: &|items| (host.tell)(Event::Computed { items: items * job.units_per_item() }),
        };
        let chunks = pipeline.run(batch, targets, results)?;
        batch.confirm_refusals(results, &chunks, targets, pipeline)
    }

    /// Compiles the kernels that are new to this device, and has them answer for inputs whose results are known.
    pub fn prove_kernels(
        &self,
        job: &impl Job,
        index: usize,
        target: &Target,
        host: Host,
    ) -> Result<(), DeviceError> {
        let entry = |kernel: &Kernel| (index, kernel.clone());
        let mut new = target.largest.kernels();
        new.retain(|kernel| !lock(&self.proven).contains(&entry(kernel)));
        if new.is_empty() {
            return Ok(());
        }
        (host.tell)(Event::Preparing { kernels: new.len() });
        compile_all(target.device, &new, host.workers).map_err(|error| error.about(target.device.info()))?;

        let on_host = job.on_host();
        let job = on_host.as_ref().unwrap_or(job);
        job.with_known_inputs(2, |items| {
            let options = PlanOptions { is_doubled: target.options.is_doubled, ..PlanOptions::default() };
            let same_kernels =
                Target::within(job, items.len(), target.device, &target.settings, options, usize::MAX)?;
            let audited = &Vec::from_iter(0..items.len());
            Pipeline { audited, simd: host.simd, ..Pipeline::new(host.workers) }
                .run_values(Values { job, items }, &[same_kernels])
        })
        .map_err(|error| match error.kind {
            DeviceErrorKind::OutOfMemory => error,
            _ => error.about("a known-answer test failed"),
        })?;
        lock(&self.proven).extend(new.into_iter().map(entry));
        Ok(())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
