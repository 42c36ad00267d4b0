//! The open GPUs: how they share a batch, and what happens to it when one fails.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use hashgrove_core::gpu::{Blame, Device, DeviceError, Settings, Target};
use hashgrove_core::job::Job;

use super::Dispatcher;
use super::profiles::Profiles;
use super::trust::{Host, Inspector};
use crate::{Error, Event};

pub(crate) struct Gpus {
    devices: Vec<Arc<dyn Device>>,
    /// One for each device. Only a sample is checked, so after one fault none of its later results is worth having.
    faults: Vec<OnceLock<DeviceError>>,
    overrides: Settings,
    profiles: Profiles,
    inspector: Inspector,
}

/// One of them, for work that stays there.
#[derive(Clone, Copy)]
pub(crate) struct Gpu<'a> {
    gpus: &'a Gpus,
    index: usize,
}

impl Gpu<'_> {
    /// The error for a fault in such work. The device is not used again.
    pub fn fault(self, cause: &DeviceError) -> Error {
        let fault = DeviceError(format!("{}: {cause}", self.gpus.devices[self.index].info()));
        _ = self.gpus.faults[self.index].set(fault.clone());
        Error::from_device(fault)
    }
}

impl Gpus {
    pub fn new(devices: Vec<Arc<dyn Device>>, overrides: Settings, profiles: Option<PathBuf>) -> Self {
        let faults = devices.iter().map(|_| OnceLock::new()).collect();
        Self {
            devices,
            faults,
            overrides,
            profiles: Profiles::new(profiles),
            inspector: Inspector::default(),
        }
    }

    pub fn devices(&self) -> &[Arc<dyn Device>] {
        &self.devices
    }

    pub fn describe(&self) -> String {
        self.devices.iter().map(|device| device.info().to_string()).collect::<Vec<_>>().join(", ")
    }

    /// Of them all together, which says how fast they are.
    pub fn multiprocessors(&self) -> usize {
        self.devices.iter().map(|device| device.info().multiprocessors).sum()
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

    /// The indices of those that have not failed. There is at least one.
    fn trusted(&self) -> Result<Vec<usize>, DeviceError> {
        let trusted =
            Vec::from_iter((0..self.devices.len()).filter(|&index| self.faults[index].get().is_none()));
        match self.faults[0].get() {
            Some(fault) if trusted.is_empty() => {
                Err(DeviceError(format!("the GPU is not used after its earlier failure: {fault}")))
            }
            _ => Ok(trusted),
        }
    }

    /// How a batch of `count` runs on each device that has a share in it, and the indices of those devices.
    pub fn targets(
        &self,
        job: &impl Job,
        count: usize,
        tell: &dyn Fn(Event),
    ) -> Result<(Vec<Target<'_>>, Vec<usize>), DeviceError> {
        let trusted = self.trusted()?;
        let speeds = Vec::from_iter(trusted.iter().map(|&index| self.devices[index].info().multiprocessors));
        let target = |(index, share)| Ok((self.target(job, share, index, tell)?, index));
        trusted.into_iter().zip(shares(count, &speeds)).filter(|&(_, share)| share > 0).map(target).collect()
    }

    fn target(
        &self,
        job: &impl Job,
        count: usize,
        index: usize,
        tell: &dyn Fn(Event),
    ) -> Result<Target<'_>, DeviceError> {
        let device = &*self.devices[index];
        Target::new(job, count, device, &self.settings(job, count, device, tell))
    }

    /// When one device fails, the others start the batch again: its earlier results may be wrong too.
    pub fn run<J: Job>(
        &self,
        job: &J,
        items: &[&J::Item<'_>],
        host: Host,
    ) -> Result<Vec<J::Output>, DeviceError> {
        loop {
            let (targets, indices) = self.targets(job, items.len(), host.tell)?;
            let Blame { target, error } = match self.inspector.run(job, items, &targets, &indices, host) {
                Ok(outputs) => return Ok(outputs),
                Err(blame) => blame,
            };
            let is_news = self.faults[indices[target]].set(error.clone()).is_ok();
            if self.trusted().is_err() {
                return Err(error);
            }
            if is_news {
                (host.tell)(Event::Warning {
                    summary: &format!("{error}; its work goes to the other devices"),
                });
            }
        }
    }

    /// How `count` items run on the first good device alone, for work that stays there. Its kernels have been tested.
    pub fn proven_target(
        &self,
        job: &impl Job,
        count: usize,
        host: &Dispatcher,
    ) -> Result<(Gpu<'_>, Target<'_>), Error> {
        let (index, host) = (self.trusted().map_err(Error::from_device)?[0], host.host(&host.listener));
        let target = self.target(job, count, index, host.tell).map_err(Error::from_device)?;
        self.inspector.prove_kernels(job, index, &target, host).map_err(|fault| {
            _ = self.faults[index].set(fault.clone());
            Error::from_device(fault)
        })?;
        Ok((Gpu { gpus: self, index }, target))
    }

    /// For a fault that any of them may have made.
    pub fn distrust_all(&self, fault: &DeviceError) {
        self.faults.iter().for_each(|own| _ = own.set(fault.clone()));
    }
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
