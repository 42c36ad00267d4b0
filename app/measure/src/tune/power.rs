//! A card's power and its other users, through NVML.

use std::ops::Range;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use nvml_wrapper::Nvml;

/// The counter moves about ten times a second, and tells of the time before.
const COUNTER_PERIOD: Duration = Duration::from_millis(100);

pub struct Meter {
    nvml: Nvml,
    index: u32,
}

/// The counter in millijoules, each time that it was seen to have moved.
#[derive(Default)]
pub struct Log(Vec<(Instant, u64)>);

impl Meter {
    /// Over less than this, the counter's steps are too large a part.
    pub const LEAST_SECONDS: f64 = 1.0;

    /// The meter of the card at `pci_address`, if NVML is there and the card tells its power.
    pub fn open(pci_address: &str) -> Option<Self> {
        let nvml = Nvml::init().ok()?;
        let index = nvml
            .device_by_pci_bus_id(pci_address)
            .and_then(|card| card.power_usage().and(card.index()))
            .ok()?;
        Some(Self { nvml, index })
    }

    /// A warning, if the card has compute processes besides this one. They are counted, not named, because in a
    /// container NVML gives other numbers than the process knows.
    pub fn other_users(&self) -> Option<String> {
        let others = self
            .nvml
            .device_by_index(self.index)
            .ok()?
            .running_compute_processes()
            .ok()?
            .len()
            .checked_sub(1)?;
        let plural =
            if others == 1 { "another process is".into() } else { format!("{others} other processes are") };
        (others > 0).then(|| format!("{plural} using the card, so timings may mislead"))
    }

    /// The card's own average of its power, which on recent cards is over the last second.
    pub fn watts(&self) -> Option<f64> {
        let milliwatts = self.nvml.device_by_index(self.index).ok()?.power_usage().ok()?;
        Some((f64::from(milliwatts) / 1000.0).round())
    }

    pub fn log_during<R>(&self, work: impl FnOnce() -> R) -> (R, Log) {
        let (running, ended) = mpsc::channel::<()>();
        let watch = move || {
            let (card, mut log) = (self.nvml.device_by_index(self.index).ok()?, Log::default());
            // Cards before Volta, and many in laptops, have no counter.
            let has_counter = card.total_energy_consumption().is_ok();
            while ended.recv_timeout(COUNTER_PERIOD / 20) == Err(RecvTimeoutError::Timeout) {
                match has_counter {
                    true => log.add_count(Instant::now(), card.total_energy_consumption().ok()?),
                    false => log.add_power(Instant::now(), card.power_usage().ok()?),
                }
            }
            Some(log)
        };
        thread::scope(|scope| {
            let watcher = scope.spawn(watch);
            let result = work();
            drop(running);
            (result, watcher.join().ok().flatten().unwrap_or_default())
        })
    }
}

impl Log {
    fn add_count(&mut self, now: Instant, millijoules: u64) {
        if self.0.last().is_none_or(|last| last.1 != millijoules) {
            self.0.push((now, millijoules));
        }
    }

    /// Stands in for the counter, by taking the card's power to have held since the last entry.
    fn add_power(&mut self, now: Instant, milliwatts: u32) {
        let (before, millijoules) = self.0.last().copied().unwrap_or((now, 0));
        self.0
            .push((now, millijoules + (f64::from(milliwatts) * (now - before).as_secs_f64()).round() as u64));
    }

    /// The mean power between the counter's first and last moves `during` some work.
    pub fn watts(&self, during: &Range<Instant>) -> Option<f64> {
        let mut moves =
            self.0.iter().filter(|(when, _)| (during.start + COUNTER_PERIOD..during.end).contains(when));
        let (first, last) = (moves.next()?, moves.next_back()?);
        let (seconds, millijoules) = ((last.0 - first.0).as_secs_f64(), last.1.checked_sub(first.1)?);
        (seconds >= Meter::LEAST_SECONDS).then(|| millijoules as f64 / 1000.0 / seconds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn power_is_read_between_moves_that_lie_within_the_work() {
        let began = Instant::now();
        let at = |milliseconds| began + Duration::from_millis(milliseconds);
        // 50 W until 500 ms, and then 400 W.
        let log = Log((0..30)
            .map(|tick: u64| (at(100 * tick), 5_000 * tick + 35_000 * tick.saturating_sub(5)))
            .collect());
        assert!((log.watts(&(at(450)..at(1850))).unwrap() - 400.0).abs() < 1e-6);
        assert_eq!(log.watts(&(at(450)..at(1450))), None);
    }

    #[test]
    fn a_card_without_a_counter_gives_its_mean_power() {
        let (began, mut log) = (Instant::now(), Log::default());
        let at = |milliseconds| began + Duration::from_millis(milliseconds);
        (0..400).for_each(|tick| log.add_power(at(5 * tick), if tick % 2 == 0 { 60_000 } else { 100_000 }));
        assert!((log.watts(&(at(0)..at(2000))).unwrap() - 80.0).abs() < 0.1);
    }
}
