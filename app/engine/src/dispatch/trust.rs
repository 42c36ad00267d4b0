//! Runs batches on GPUs without believing them.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashgrove_core::catalogue::Operation;
use hashgrove_core::gpu::{Batch, Blame, DeviceError, Kernel, Shared, Target, compile_all};
use hashgrove_core::job::Job;
use hashgrove_core::workers::Workers;

use crate::Event;

/// The CPU computes one result again in each run of this many.
const AUDIT_WINDOW: u64 = 1024;
/// The hashing that the CPU spends on one batch's refusals: some hundreds of verifications.
const REFUSAL_BUDGET_CALLS: f64 = 2e6;

/// How far results are checked before they are returned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Check {
    /// The CPU computes one of a GPU's results in 1,024 again.
    #[default]
    Sample,
    /// As well, every result is computed twice and compared, at half the speed. This catches a passing fault
    /// inside a lower tree, which gives a signature that verifies and yet leaks part of the key.
    Twice,
}

/// What has been checked so far.
#[derive(Default)]
pub(crate) struct Inspector {
    /// The kernels that have given the CPU's answers, with the index of their device.
    proven: Mutex<HashSet<(usize, Kernel)>>,
    /// How many items of each scheme and operation have been run.
    counts: Mutex<HashMap<(&'static str, Operation), u64>>,
}

/// What running a batch needs besides the GPUs.
#[derive(Clone, Copy)]
pub(crate) struct Host<'a> {
    pub workers: &'a Workers,
    pub check: Check,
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
        let audited = &self.choose_audited(job, items.len());
        let progress = &|items| (host.tell)(Event::Computed { items: items * job.units_per_item() });
        let batch = Batch { job, items, audited, workers: host.workers, progress };
        let first = batch.share(targets)?;
        confirm_refusals(&batch, &first, targets)?;
        if host.check == Check::Twice {
            let all = Vec::from_iter(0..items.len());
            repeat(&batch, &first, &all, targets, "it gave two different results for the same input")?;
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
        compile_all(target.device, &new, host.workers)?;

        job.with_probes(2, |items| {
            let same_kernels = Target::new(job, items.len(), target.device, &target.settings)?;
            let audited = &Vec::from_iter(0..items.len());
            Batch { job, items, audited, workers: host.workers, progress: &|_| {} }.run(&[same_kernels])
        })
        .map_err(|error| DeviceError(format!("the known-answer test failed on {error}")))?;
        lock(&self.proven).extend(new.into_iter().map(entry));
        Ok(())
    }

    fn choose_audited(&self, job: &impl Job, count: usize) -> Vec<usize> {
        let mut counts = lock(&self.counts);
        let seen = counts.entry(job.identity()).or_default();
        let first = std::mem::replace(seen, *seen + count as u64);
        audited_between(first, *seen).map(|item| (item - first) as usize).collect()
    }
}

/// One item of each window, the very first among them. The place moves, so that every lane of a warp has its turn.
fn audited_between(first: u64, end: u64) -> impl Iterator<Item = u64> {
    const ODD_STRIDE: u64 = 389;
    (first / AUDIT_WINDOW..end.div_ceil(AUDIT_WINDOW))
        .map(|window| window * AUDIT_WINDOW + window % AUDIT_WINDOW * ODD_STRIDE % AUDIT_WINDOW)
        .filter(move |item| (first..end).contains(item))
}

/// A fault looks just like an invalid signature or a damaged key. So the CPU confirms the first few of those,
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
        return Err(Blame::on(targets, first.target_of(for_cpu[wrong]), CHANGED));
    }
    if for_devices.is_empty() { Ok(()) } else { repeat(batch, first, for_devices, targets, CHANGED) }
}

/// Has the devices compute the `chosen` items again. Where the two runs differ, the CPU says which was wrong.
fn repeat<J: Job>(
    batch: &Batch<J>,
    first: &Shared<J::Output>,
    chosen: &[usize],
    targets: &[Target],
    cause: &str,
) -> Result<(), Blame> {
    let items = &Vec::from_iter(chosen.iter().map(|&i| batch.items[i]));
    let again = Batch { items, audited: &[], progress: &|_| {}, ..*batch }.share(targets)?;
    let Some(at) = (0..chosen.len()).find(|&at| first.outputs[chosen[at]] != again.outputs[at]) else {
        return Ok(());
    };
    let right = batch.workers.map(1, |_| batch.job.reference(items[at])).remove(0);
    let target = if again.outputs[at] == right { first.target_of(chosen[at]) } else { again.target_of(at) };
    Err(Blame::on(targets, target, cause))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sample_is_one_in_1024_however_the_batches_are_cut() {
        let whole: Vec<_> = audited_between(0, 32 * 1024).collect();
        assert_eq!((whole.len(), whole[0]), (32, 0));
        assert_eq!(whole.iter().map(|item| item % 32).collect::<HashSet<_>>().len(), 32);
        for batch in [1, 7, 1000, 1024, 5000] {
            let starts = (0..32 * 1024).step_by(batch);
            let cut: Vec<_> =
                starts.flat_map(|at| audited_between(at, (at + batch as u64).min(32 * 1024))).collect();
            assert_eq!(cut, whole);
        }
    }
}
