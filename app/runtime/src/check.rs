//! Runs batches on GPUs without believing them.

use std::collections::HashSet;
use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashgrove_core::gpu::{DeviceError, DeviceErrorKind, Kernel};
use hashgrove_core::job::{Job, Target};
use hashgrove_core::workers::Workers;

use crate::event::Event;
use crate::pipeline::{Batch, Blame, Shared, compile_all};
use crate::sample::Sampler;
use crate::second_pass::repeat;

/// The hashing that the CPU spends on one batch's refusals: some hundreds of verifications.
const REFUSAL_BUDGET_CALLS: f64 = 2e6;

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
    pub check: Check,
    pub sampler: &'a Sampler,
    pub tell: &'a (dyn Fn(Event) + Sync),
}

impl Inspector {
    /// `devices` has the index of each target's.
    pub fn run<J: Job>(
        &self,
        job: &J,
        items: &[&J::Item<'_>],
        targets: &[Target],
        devices: &[usize],
        host: Host,
    ) -> Result<Vec<J::Output>, Blame> {
        for (target, &device) in devices.iter().enumerate() {
            self.prove_kernels(job, device, &targets[target], host)
                .map_err(|error| Blame { target, error })?;
        }
        let is_doubled = match host.check {
            Check::Sample => false,
            Check::Twice => true,
            Check::Auto => !job.is_verified_by_caller(),
        };
        // Each pass counts for its share of the progress.
        let (passes, computed) = (1 + usize::from(is_doubled), AtomicUsize::new(0));
        let progress = &|more| {
            let before = computed.fetch_add(more, Ordering::Relaxed);
            let items = (before + more) / passes - before / passes;
            (host.tell)(Event::Computed { items: items * job.units_per_item() });
        };
        let audited = &host.sampler.draw(job.identity(), items.len());
        let batch = Batch { job, items, audited, workers: host.workers, progress };
        let first = batch.share(targets)?;
        confirm_refusals(&batch, &first, targets)?;
        if is_doubled {
            repeat(
                &batch,
                &first,
                0..items.len(),
                targets,
                "it gave two different results for the same input",
            )?;
        }
        Ok(first.outputs)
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

        job.with_known_inputs(2, |items| {
            let same_kernels = Target::new(job, items.len(), target.device, &target.settings)?;
            let audited = &Vec::from_iter(0..items.len());
            Batch { job, items, audited, workers: host.workers, progress: &|_| {} }.run(&[same_kernels])
        })
        .map_err(|error| match error.kind {
            DeviceErrorKind::OutOfMemory => error,
            _ => error.about("a known-answer test failed"),
        })?;
        lock(&self.proven).extend(new.into_iter().map(entry));
        Ok(())
    }
}

/// A fault looks just like an invalid signature or a corrupt key. So the CPU confirms the first few of those,
/// and the devices must repeat the rest.
fn confirm_refusals<J: Job>(
    batch: &Batch<J>,
    first: &Shared<J::Output>,
    targets: &[Target],
) -> Result<(), Blame> {
    const CHANGED: &str = "a result changed when it was computed again";
    let Batch { job, items, workers, .. } = *batch;
    let refused = workers.indices_where(items.len(), |i| job.is_refusal(items[i], &first.outputs[i]));
    if refused.is_empty() {
        return Ok(());
    }
    let affordable = (REFUSAL_BUDGET_CALLS / job.hash_calls().total()).ceil() as usize;
    let (for_cpu, for_devices) = refused.split_at(affordable.min(refused.len()));

    let is_wrong =
        workers.map(for_cpu.len(), |i| job.reference(items[for_cpu[i]]) != first.outputs[for_cpu[i]]);
    if let Some(wrong) = is_wrong.iter().position(|&is_wrong| is_wrong) {
        return Err(Blame::on(targets, first.target_of(for_cpu[wrong]), DeviceError::new(CHANGED)));
    }
    if for_devices.is_empty() {
        Ok(())
    } else {
        repeat(&Batch { progress: &|_| {}, ..*batch }, first, for_devices.iter().copied(), targets, CHANGED)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
