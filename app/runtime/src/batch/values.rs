//! A batch whose items and results are values of the job's own types.

use std::ops::Range;

use hashgrove_core::gpu::{DeviceError, bytes_to_share};
use hashgrove_core::job::Job;
use hashgrove_core::simd::Simd;
use hashgrove_core::workers::Workers;

use super::Batch;

/// About as much copying as it costs to hand work to another thread.
const STAGING_GRAIN_WORDS: usize = 32 * 1024;

/// A batch of values.
pub struct Values<'a, 'item, J: Job> {
    /// What to do.
    pub job: &'a J,
    /// What to do it to.
    pub items: &'a [&'a J::Item<'item>],
}

impl<J: Job> Values<'_, '_, J> {
    /// Room for the results.
    pub fn room(&self, workers: &Workers) -> Vec<J::Output> {
        workers.map_short(self.items.len(), STAGING_GRAIN_WORDS, |_| J::Output::default())
    }
}

impl<J: Job> Batch for Values<'_, '_, J> {
    type Job = J;
    type Unit = J::Output;
    type Answer = J::Output;

    fn job(&self) -> &J {
        self.job
    }

    fn count(&self) -> usize {
        self.items.len()
    }

    fn units(&self) -> usize {
        1
    }

    fn part(&self, items: Range<usize>) -> Self {
        Self { job: self.job, items: &self.items[items] }
    }

    fn on_cpu(&self, item: usize, simd: Simd, result: &mut [J::Output]) -> Result<(), DeviceError> {
        result[0] = self.job.on_cpu(self.items[item], simd);
        Ok(())
    }

    fn afresh(&self, item: usize, simd: Simd) -> Result<J::Output, DeviceError> {
        Ok(self.job.afresh(self.items[item], simd))
    }

    fn agrees(&self, _: usize, result: &[J::Output], answer: &J::Output) -> Result<bool, DeviceError> {
        Ok(result[0] == *answer)
    }

    fn stage(&self, rows: &mut [u32], workers: &Workers) -> Result<(), DeviceError> {
        let row_words = rows.len() / self.items.len();
        let grain = STAGING_GRAIN_WORDS.div_ceil(row_words);
        workers.for_each_row(rows, row_words, grain, |i, row| self.job.write_item(self.items[i], row));
        Ok(())
    }

    fn gather(
        &self,
        rows: &[u32],
        results: &mut [J::Output],
        batch_items: usize,
        workers: &Workers,
    ) -> Result<(), DeviceError> {
        let row_words = rows.len() / self.items.len();
        let bytes = bytes_to_share(4 * rows.len(), 4 * row_words * batch_items, workers.threads());
        let group_words = (bytes / 4).max(2 * STAGING_GRAIN_WORDS);
        let group = (group_words / row_words).max(1);
        workers.for_each_row(results, group, 1, |index, results| {
            let (first, end) = (index * group, index * group + results.len());
            let rows = &rows[first * row_words..end * row_words];
            results.swap_with_slice(&mut self.job.read_results(&self.items[first..end], rows));
        });
        Ok(())
    }
}
