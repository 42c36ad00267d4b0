//! The open GPUs: how they share a batch, and what happens to it when one fails.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use hashgrove_core::gpu::{Device, DeviceError, DeviceErrorKind, Settings};
use hashgrove_core::job::{Job, PlanOptions, Target};

use crate::background::Compiling;
use crate::check::{Host, Inspector};
use crate::event::Event;
use crate::overlap::IN_FLIGHT;
use crate::pipeline::{Blame, in_parallel};
use crate::profiles::Profiles;
use crate::refusals::Confirmed;

/// The GPUs that share each batch.
pub struct Gpus {
    devices: Vec<Arc<dyn Device>>,
    /// Each device's first fault, after which it is not used again.
    faults: Vec<OnceLock<DeviceError>>,
    has_been_full: Vec<AtomicBool>,
    compiling: Vec<Compiling>,
    overrides: Settings,
    profiles: Profiles,
    inspector: Inspector,
}

/// A device, and how one batch may use it.
#[derive(Clone, Copy)]
struct Allowance {
    index: usize,
    options: PlanOptions,
    /// The most of its memory that the batch may take.
    memory_bytes: usize,
    /// The items of the batch that the CPU has done. They count for the settings, so that the kernels stay the same.
    done: usize,
}

/// What became of a batch that did not fail.
#[derive(PartialEq)]
pub(crate) enum Outcome {
    Computed,
    /// Nothing has run, since kernels are being compiled in the background.
    NotReady,
}

impl Gpus {
    pub(crate) fn new(devices: Vec<Arc<dyn Device>>, overrides: Settings, profiles: Option<PathBuf>) -> Self {
        let faults = devices.iter().map(|_| OnceLock::new()).collect();
        Self {
            has_been_full: devices.iter().map(|_| AtomicBool::new(false)).collect(),
            compiling: devices.iter().map(|_| Compiling::default()).collect(),
            devices,
            faults,
            overrides,
            profiles: Profiles::new(profiles),
            inspector: Inspector::default(),
        }
    }

    /// The devices.
    pub fn devices(&self) -> &[Arc<dyn Device>] {
        &self.devices
    }

    /// The devices' names, for the user.
    pub fn describe(&self) -> String {
        self.devices.iter().map(|device| device.info().to_string()).collect::<Vec<_>>().join(", ")
    }

    /// The multiprocessors of all the devices, which says how fast they are.
    pub fn multiprocessors(&self) -> usize {
        self.devices.iter().map(|device| device.info().multiprocessors).sum()
    }

    /// The knob values that the user gave.
    pub fn overrides(&self) -> &Settings {
        &self.overrides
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

    /// The first fault, if every device has had one.
    pub(crate) fn failure(&self) -> Option<&DeviceError> {
        self.faults[0].get().filter(|_| self.faults.iter().all(|fault| fault.get().is_some()))
    }

    /// The PCI addresses of those whose hardware may be faulty.
    pub(crate) fn faulty_cards(&self) -> Vec<String> {
        let is_faulty =
            |fault: &OnceLock<DeviceError>| fault.get().is_some_and(|own| own.kind == DeviceErrorKind::Fault);
        let faulty = self.devices.iter().zip(&self.faults).filter(|(_, fault)| is_faulty(fault));
        faulty.filter_map(|(device, _)| device.info().pci_address.clone()).collect()
    }

    /// Records a failure, and says whether it is the first of its kind on that device. A lack of memory passes, so it is not held against a device.
    pub(crate) fn note_failure(&self, index: usize, error: &DeviceError) -> bool {
        match error.kind {
            DeviceErrorKind::OutOfMemory => !self.has_been_full[index].swap(true, Ordering::Relaxed),
            _ => self.faults[index].set(error.clone()).is_ok(),
        }
    }

    /// Each device that has not failed, free to use all its memory. There is at least one.
    fn trusted(&self) -> Result<Vec<Allowance>, DeviceError> {
        let trusted = (0..self.devices.len()).filter(|&index| self.faults[index].get().is_none());
        let trusted = Vec::from_iter(trusted.map(|index| Allowance {
            index,
            options: PlanOptions::default(),
            memory_bytes: usize::MAX,
            done: 0,
        }));
        match self.failure() {
            Some(fault) => Err(fault.clone().about("the GPU is not used after its earlier failure")),
            None => Ok(trusted),
        }
    }

    fn is_at(&self, index: usize, (backend, ordinal): (&str, usize)) -> bool {
        let info = self.devices[index].info();
        (info.backend, info.ordinal) == (backend, ordinal)
    }

    /// Whether the device with that backend and ordinal is among them, and has not failed.
    pub(crate) fn has_trusted(&self, home: (&str, usize)) -> bool {
        (0..self.devices.len()).any(|index| self.is_at(index, home) && self.faults[index].get().is_none())
    }

    /// How a batch of `count` runs on each device that has a share in it.
    pub fn targets(
        &self,
        job: &impl Job,
        count: usize,
        tell: &dyn Fn(Event),
    ) -> Result<Vec<Target<'_>>, DeviceError> {
        self.share_out(job, count, &self.trusted()?, tell).map(|(targets, _)| targets)
    }

    /// Divides a batch of `count` among these `devices`. Returns the targets, and the index of each one's device.
    fn share_out(
        &self,
        job: &impl Job,
        count: usize,
        devices: &[Allowance],
        tell: &dyn Fn(Event),
    ) -> Result<(Vec<Target<'_>>, Vec<usize>), DeviceError> {
        let speeds = Vec::from_iter(devices.iter().map(|own| self.devices[own.index].info().multiprocessors));
        let target = |(own, share): (&Allowance, _)| Ok((self.target(job, share, own, tell)?, own.index));
        devices.iter().zip(shares(count, &speeds)).filter(|&(_, share)| share > 0).map(target).collect()
    }

    fn target(
        &self,
        job: &impl Job,
        count: usize,
        own: &Allowance,
        tell: &dyn Fn(Event),
    ) -> Result<Target<'_>, DeviceError> {
        let device = &*self.devices[own.index];
        let settings = self.settings(job, count + own.done / self.devices.len(), device, tell);
        Target::within(job, count, device, &settings, own.options, own.memory_bytes)
    }

    /// Runs `batch`, which is what is left after the CPU has `done` so many items. When one device fails, the others start
    /// again: its earlier results may be wrong too. One that lacks memory first tries smaller chunks.
    pub(crate) fn run<B: Confirmed>(
        &self,
        batch: &B,
        results: &mut [B::Unit],
        done: usize,
        waits_for_kernels: bool,
        host: Host,
    ) -> Result<Outcome, DeviceError> {
        let (job, count, mut devices) = (batch.job(), batch.count(), self.trusted()?);
        devices.retain(|own| job.home().is_none_or(|home| self.is_at(own.index, home)));
        for own in &mut devices {
            let lending = batch.lending(&*self.devices[own.index], results);
            (own.options, own.done) = (PlanOptions { is_doubled: host.check.doubles(job), ..lending }, done);
        }
        loop {
            if devices.is_empty() {
                return Err(DeviceError::new(
                    "the GPU that holds the data is not used after its earlier failure",
                ));
            }
            let (targets, indices) = self.share_out(job, count, &devices, host.tell)?;
            let is_ready = |(target, &index): (&Target, &usize)| {
                self.compiling[index].has_finished(&self.devices[index], &target.largest.kernels(), host.tell)
            };
            // Counting asks every device, so that they all start at once.
            if !waits_for_kernels && targets.iter().zip(&indices).filter(|&own| !is_ready(own)).count() > 0 {
                return Ok(Outcome::NotReady);
            }
            let Err(Blame { target, error }) = self.inspector.run(batch, results, &targets, &indices, host)
            else {
                return Ok(Outcome::Computed);
            };
            let (index, failed) = (indices[target], &targets[target]);
            devices.retain(|own| own.index != index);
            if error.kind == DeviceErrorKind::OutOfMemory {
                failed.device.free_idle_memory();
                let smaller = Allowance {
                    index,
                    options: failed.options,
                    memory_bytes: failed.memory_bytes() / 2,
                    done,
                };
                if failed.chunk > 1 && self.target(job, count, &smaller, host.tell).is_ok() {
                    devices.push(smaller);
                    continue;
                }
            }
            let is_news = self.note_failure(index, &error);
            if devices.is_empty() {
                return Err(error);
            } else if is_news {
                warn_of_handover(&error, host);
            }
        }
    }

    /// Does beforehand what the first of several batches of `count` would wait for. A device that fails its test is not used again.
    pub(crate) fn prepare(&self, job: &impl Job, count: usize, host: Host) {
        let Ok(mut devices) = self.trusted() else { return };
        devices.iter_mut().for_each(|own| own.options.is_doubled = host.check.doubles(job));
        let Ok((targets, indices)) = self.share_out(job, count, &devices, host.tell) else { return };
        in_parallel(targets.iter().zip(indices), |(target, index)| {
            let kernels = target.largest.kernels();
            self.compiling[index].has_finished(&self.devices[index], &kernels, host.tell);
            // A stream that is closed leaves its memory to the next.
            drop(Vec::from_iter((0..IN_FLIGHT).map(|_| target.device.open_stream(&target.largest))));
            // This thread waits for the compiler, so that no worker has to.
            if kernels.iter().all(|kernel| target.device.compile(kernel).is_ok())
                && let Err(error) = self.inspector.prove_kernels(job, index, target, host)
                && error.kind != DeviceErrorKind::OutOfMemory
                && self.note_failure(index, &error)
                && self.failure().is_none()
            {
                warn_of_handover(&error, host);
            }
        });
    }

    /// The index of the first good device, and how `count` items run on it alone. Its kernels have been tested.
    pub(crate) fn proven_target(
        &self,
        job: &impl Job,
        count: usize,
        host: Host,
    ) -> Result<(usize, Target<'_>), DeviceError> {
        let first = self.trusted()?.swap_remove(0);
        let target = self.target(job, count, &first, host.tell)?;
        let proved = self.inspector.prove_kernels(job, first.index, &target, host);
        proved.inspect_err(|error| _ = self.note_failure(first.index, error))?;
        Ok((first.index, target))
    }

    /// Stops using every device, for a fault that any of them may have made.
    pub(crate) fn distrust_all(&self, fault: &DeviceError) {
        self.faults.iter().for_each(|own| _ = own.set(fault.clone()));
    }
}

fn warn_of_handover(error: &DeviceError, host: Host) {
    (host.tell)(Event::Warning { summary: &format!("{error}; its work goes to the other devices") });
}

/// `count` items in proportion to these `speeds`. What does not divide goes to the first of the fastest.
fn shares(count: usize, speeds: &[usize]) -> Vec<usize> {
    let total: usize = speeds.iter().sum();
    let mut shares = Vec::from_iter(speeds.iter().map(|speed| count * speed / total));
    let fastest = (0..speeds.len()).rev().max_by_key(|&index| speeds[index]).expect("there is a device");
    shares[fastest] += count - shares.iter().sum::<usize>();
    shares
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_slow_device_gets_nothing_of_a_small_batch() {
        assert_eq!(
            [1, 10, 1000].map(|count| super::shares(count, &[4, 132, 132])),
            [[0, 1, 0], [0, 6, 4], [14, 494, 492]]
        );
    }
}
