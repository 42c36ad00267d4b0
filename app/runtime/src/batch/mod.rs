//! A batch of one job, in either of its forms: as values, or as flat rows.

mod rows;
mod values;

use std::ops::Range;

use hashgrove_core::gpu::{Device, DeviceError, Sink, Source};
use hashgrove_core::job::{Job, PlanOptions};
use hashgrove_core::simd::Simd;
use hashgrove_core::workers::Workers;

pub use self::rows::Rows;
pub use self::values::Values;

/// Items of one job, and how they and their results get to and from a device. The results are one slice of units.
pub trait Batch: Sync + Sized {
    /// What is done to the items.
    type Job: Job;
    /// What results are made of.
    type Unit: Send + Sync;
    /// A result that stands alone.
    type Answer: Send;

    /// What is done to the items.
    fn job(&self) -> &Self::Job;

    /// How many items there are.
    fn count(&self) -> usize;

    /// The units of one item's result.
    fn units(&self) -> usize;

    /// These `items` of it.
    fn part(&self, items: Range<usize>) -> Self;

    /// Computes the result of `item` on the CPU.
    fn on_cpu(&self, item: usize, simd: Simd, result: &mut [Self::Unit]) -> Result<(), DeviceError>;

    /// The answer for `item`, which rests on nothing that a device gave.
    fn afresh(&self, item: usize, simd: Simd) -> Result<Self::Answer, DeviceError>;

    /// Whether the `result` of `item` is that `answer`.
    fn agrees(&self, item: usize, result: &[Self::Unit], answer: &Self::Answer) -> Result<bool, DeviceError>;

    /// Writes the items as `rows` of a stream's input.
    fn stage(&self, rows: &mut [u32], workers: &Workers) -> Result<(), DeviceError>;

    /// Reads the `results` from `rows` of a stream's output. The whole batch has so many `batch_items`.
    fn gather(
        &self,
        rows: &[u32],
        results: &mut [Self::Unit],
        batch_items: usize,
        workers: &Workers,
    ) -> Result<(), DeviceError>;

    /// The memory of the items and of their `results`, if they are rows as they stand.
    fn memory<'a>(&'a self, _results: &'a mut [Self::Unit]) -> Option<(Source<'a>, Sink<'a>)> {
        None
    }

    /// Plan options that lend `device` whatever it reaches of that memory.
    fn lending(&self, device: &dyn Device, results: &mut [Self::Unit]) -> PlanOptions {
        self.memory(results).map_or_else(PlanOptions::default, |(items, results)| PlanOptions {
            lends_items: device.reaches(items),
            lends_results: device.reaches(results.as_source()),
            ..PlanOptions::default()
        })
    }
}
