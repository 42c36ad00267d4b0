//! Runs batches on GPUs without believing them.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use hashgrove_core::catalogue::Operation;
use hashgrove_core::gpu::{Batch, Device, DeviceError, Kernel, Settings, Target, compile_all};
use hashgrove_core::job::Job;
use hashgrove_core::workers::Workers;

use crate::dispatch::Dispatcher;
use crate::profiles::Profiles;
use crate::{Error, Event};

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

/// Open GPUs, and what is known about them.
pub(crate) struct Gpus {
    devices: Vec<Arc<dyn Device>>,
    overrides: Settings,
    profiles: Profiles,
    /// The kernels that have given the CPU's answers, with the index of their device.
    proven: Mutex<HashSet<(usize, Kernel)>>,
    /// How many items of each scheme and operation have been run.
    counts: Mutex<HashMap<(&'static str, Operation), u64>>,
    /// Only a sample is checked, so after one fault no later result is worth having.
    fault: OnceLock<DeviceError>,
}

/// What running a batch needs besides the GPUs.
#[derive(Clone, Copy)]
pub(crate) struct Host<'a> {
    pub workers: &'a Workers,
    pub tell: &'a (dyn Fn(Event) + Sync),
}

impl Gpus {
    pub fn new(devices: Vec<Arc<dyn Device>>, overrides: Settings, profiles: Option<PathBuf>) -> Self {
        Self {
            devices,
            overrides,
            profiles: Profiles::new(profiles),
            proven: Mutex::default(),
            counts: Mutex::default(),
            fault: OnceLock::new(),
        }
    }

    pub fn devices(&self) -> &[Arc<dyn Device>] {
        &self.devices
    }

    pub fn describe(&self) -> String {
        self.devices.iter().map(|device| device.info().to_string()).collect::<Vec<_>>().join(", ")
    }

    /// The defaults for a batch of `count`, then a profile's values, then the user's.
    pub fn settings(
        &self,
        job: &impl Job,
        count: usize,
        device: &dyn Device,
        tell: &dyn Fn(Event),
    ) -> Settings {
        self.profiles.settings(job, count, device, tell).overridden_by(&self.overrides)
    }

    /// How a batch of `count` runs on each device.
    pub fn targets(
        &self,
        job: &impl Job,
        count: usize,
        tell: &dyn Fn(Event),
    ) -> Result<Vec<Target<'_>>, DeviceError> {
        let share = count.div_ceil(self.devices.len());
        self.devices
            .iter()
            .map(|device| Target::new(job, share, &**device, &self.settings(job, share, &**device, tell)))
            .collect()
    }

    pub fn run<J: Job>(
        &self,
        job: &J,
        items: &[&J::Item<'_>],
        host: Host,
    ) -> Result<Vec<J::Output>, DeviceError> {
        self.check_is_trusted()?;
        let targets = self.targets(job, items.len(), host.tell)?;
        self.run_checked(job, items, &targets, host).inspect_err(|fault| self.distrust(fault))
    }

    /// How `count` items run on the first device alone, for work that stays there. Its kernels have been tested.
    pub fn proven_target(
        &self,
        job: &impl Job,
        count: usize,
        host: &Dispatcher,
    ) -> Result<Target<'_>, Error> {
        let (device, host) = (&*self.devices[0], Host { workers: &host.workers, tell: &host.listener });
        self.check_is_trusted().map_err(Error::from_device)?;
        let target = Target::new(job, count, device, &self.settings(job, count, device, host.tell))
            .map_err(Error::from_device)?;
        self.prove_kernels(job, 0, &target, host)
            .inspect_err(|fault| self.distrust(fault))
            .map_err(Error::from_device)?;
        Ok(target)
    }

    /// The error for a fault in such work. It fails every later batch.
    pub fn fault_of_first(&self, cause: &DeviceError) -> Error {
        let fault = DeviceError(format!("{}: {cause}", self.devices[0].info()));
        self.distrust(&fault);
        Error::from_device(fault)
    }

    fn check_is_trusted(&self) -> Result<(), DeviceError> {
        let refusal = |fault| DeviceError(format!("the GPU is not used after its earlier failure: {fault}"));
        self.fault.get().map(refusal).map_or(Ok(()), Err)
    }

    /// Fails every later batch.
    pub fn distrust(&self, fault: &DeviceError) {
        _ = self.fault.set(fault.clone());
    }

    fn run_checked<J: Job>(
        &self,
        job: &J,
        items: &[&J::Item<'_>],
        targets: &[Target],
        host: Host,
    ) -> Result<Vec<J::Output>, DeviceError> {
        for (index, target) in targets.iter().enumerate() {
            self.prove_kernels(job, index, target, host)?;
        }
        let audited = &self.choose_audited(job, items.len());
        let progress = &|items| (host.tell)(Event::Computed { items: items * job.units_per_item() });
        let outputs = Batch { job, items, audited, workers: host.workers, progress }.run(targets)?;
        confirm_refusals(job, items, &outputs, targets, host.workers)?;
        Ok(outputs)
    }

    /// Compiles the kernels that are new to this device, and has them answer for inputs whose results are known.
    fn prove_kernels(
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
    job: &J,
    items: &[&J::Item<'_>],
    outputs: &[J::Output],
    targets: &[Target],
    workers: &Workers,
) -> Result<(), DeviceError> {
    let refused: Vec<_> = (0..items.len()).filter(|&i| job.is_refusal(items[i], &outputs[i])).collect();
    if refused.is_empty() {
        return Ok(());
    }
    let affordable = (REFUSAL_BUDGET_CALLS / job.hash_calls().total()).ceil() as usize;
    let (for_cpu, for_devices) = refused.split_at(affordable.min(refused.len()));

    let mut again = workers.map(for_cpu.len(), |i| job.reference(items[for_cpu[i]]));
    if !for_devices.is_empty() {
        let items = &for_devices.iter().map(|&i| items[i]).collect::<Vec<_>>();
        again.extend(Batch { job, items, audited: &[], workers, progress: &|_| {} }.run(targets)?);
    }
    if refused.iter().zip(&again).any(|(&i, again)| outputs[i] != *again) {
        return Err(DeviceError("a GPU's result changed when it was computed again".into()));
    }
    Ok(())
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
