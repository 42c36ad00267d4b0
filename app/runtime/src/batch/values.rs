//! A batch whose items and results are values of the job's own types.

use std::ops::Range;

use hashgrove_core::gpu::{DeviceError, SHARED_BYTES, rotation};
use hashgrove_core::job::{Job, Target};
use hashgrove_core::simd::Simd;
use hashgrove_core::workers::Workers;

use super::Batch;
use crate::pipeline::{Blame, Chunks, Pipeline};

/// About as much copying as it costs to hand work to another thread.
const STAGING_GRAIN_WORDS: usize = 32 * 1024;
/// The hashing that the CPU spends on one batch's refusals: some hundreds of verifications.
const REFUSAL_BUDGET_CALLS: f64 = 2e6;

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

    /// The results from `targets`, with no check but the pipeline's.
    pub fn run(&self, targets: &[Target], pipeline: Pipeline) -> Result<Vec<J::Output>, DeviceError> {
        let mut results = self.room(pipeline.workers);
        pipeline.run(self, targets, &mut results).map(|_| results).map_err(|blame| blame.error)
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

    fn gather(&self, rows: &[u32], results: &mut [J::Output], workers: &Workers) -> Result<(), DeviceError> {
        let row_words = rows.len() / self.items.len();
        // A small chunk is shared out too, since a thread takes longer to copy a mebibyte than the device to compute it.
        let group_words = (rows.len() / workers.threads()).clamp(2 * STAGING_GRAIN_WORDS, SHARED_BYTES / 4);
        let group = (group_words / row_words).max(1);
        workers.for_each_row(results, group, 1, |index, results| {
            let (first, end) = (index * group, index * group + results.len());
            let rows = &rows[first * row_words..end * row_words];
            results.swap_with_slice(&mut self.job.read_results(&self.items[first..end], rows));
        });
        Ok(())
    }

    /// A fault looks just like an invalid signature or a corrupt key. So the CPU confirms the first few of those, and the
    /// devices must repeat the rest on other threads.
    fn confirm_refusals(
        &self,
        results: &[J::Output],
        chunks: &Chunks,
        targets: &[Target],
        pipeline: Pipeline,
    ) -> Result<(), Blame> {
        let (&Self { job, items }, Pipeline { workers, simd, .. }) = (self, pipeline);
        let changed = |target| {
            Blame::on(targets, target, DeviceError::new("a result changed when it was computed again"))
        };
        let is_wrong = |item: usize| job.afresh(items[item], simd) != results[item];

        let mut refused = workers.indices_where(items.len(), |i| job.is_refusal(items[i], &results[i]));
        if refused.is_empty() {
            return Ok(());
        }
        let affordable =
            ((REFUSAL_BUDGET_CALLS / job.hash_calls().total()).ceil() as usize).min(refused.len());
        let (for_cpu, for_devices) = refused.split_at_mut(affordable);
        if let Some(at) =
            workers.map(for_cpu.len(), |at| is_wrong(for_cpu[at])).iter().position(|&is_wrong| is_wrong)
        {
            return Err(changed(chunks.target_of(for_cpu[at])));
        }
        if for_devices.is_empty() || targets[0].options.is_doubled {
            return Ok(());
        }

        for_devices.rotate_left(rotation(for_devices.len().min(targets[0].chunk)));
        let again = Values { job, items: &Vec::from_iter(for_devices.iter().map(|&item| items[item])) };
        let mut repeated = again.room(workers);
        let second_chunks = Pipeline::new(workers).run(&again, targets, &mut repeated)?;
        let Some(&at) =
            workers.indices_where(repeated.len(), |at| repeated[at] != results[for_devices[at]]).first()
        else {
            return Ok(());
        };
        let was_first_wrong = workers.map(1, |_| is_wrong(for_devices[at]))[0];
        Err(changed(if was_first_wrong {
            chunks.target_of(for_devices[at])
        } else {
            second_chunks.target_of(at)
        }))
    }
}
