//! Confirming the results that blame the user's input, since a device's fault looks just the same.

use hashgrove_core::gpu::{DeviceError, rotation};
use hashgrove_core::job::{FlatJob, Job, Target};

use crate::batch::{Batch, Rows, Values};
use crate::pipeline::{Blame, Chunks, Pipeline};

/// The hashing that the CPU spends on one batch's refusals: some hundreds of verifications.
const REFUSAL_BUDGET_CALLS: f64 = 2e6;

/// A batch whose [refusals](Job::is_refusal), such as an invalid signature or a corrupt key, can be confirmed.
pub trait Confirmed: Batch {
    /// Fails if any refusal among the `results` is a device's fault instead.
    fn confirm_refusals(
        &self,
        results: &[Self::Unit],
        chunks: &Chunks,
        targets: &[Target],
        pipeline: Pipeline,
    ) -> Result<(), Blame>;
}

impl<J: FlatJob> Confirmed for Rows<'_, J> {
    /// A flat job has none.
    fn confirm_refusals(&self, _: &[u8], _: &Chunks, _: &[Target], _: Pipeline) -> Result<(), Blame> {
        Ok(())
    }
}

impl<J: Job> Confirmed for Values<'_, '_, J> {
    /// The CPU confirms the first few, and the devices must repeat the rest on other threads.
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
        let was_first_wrong = workers.run(|| is_wrong(for_devices[at]));
        Err(changed(if was_first_wrong {
            chunks.target_of(for_devices[at])
        } else {
            second_chunks.target_of(at)
        }))
    }
}
