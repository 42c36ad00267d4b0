//! A batch whose items and results are each one flat buffer, on the host or on a device.

use std::ops::Range;

use hashgrove_core::Wiped;
use hashgrove_core::gpu::{DeviceError, DeviceSlice, Sink, Source, send};
use hashgrove_core::job::FlatJob;
use hashgrove_core::simd::Simd;
use hashgrove_core::workers::Workers;

use super::Batch;
use crate::input::BLOCK_BYTES;

/// A batch of rows.
pub struct Rows<'a, J> {
    /// What to do.
    pub job: &'a J,
    /// What to do it to.
    pub items: Source<'a>,
    /// Where the results go, if that is on a device. Each then has one unit on the host, which stays unused.
    pub on_device: Option<DeviceSlice<'a>>,
}

impl<J: FlatJob> Rows<'_, J> {
    fn one(&self, item: usize) -> Self {
        self.part(item..item + 1)
    }
}

impl<J: FlatJob> Batch for Rows<'_, J> {
    type Job = J;
    type Unit = u8;
    type Answer = Wiped;

    fn job(&self) -> &J {
        self.job
    }

    fn count(&self) -> usize {
        self.items.bytes() / self.job.item_bytes()
    }

    fn units(&self) -> usize {
        if self.on_device.is_some() { 1 } else { self.job.result_bytes() }
    }

    fn part(&self, items: Range<usize>) -> Self {
        let bytes = |each: usize| items.start * each..items.end * each;
        Self {
            job: self.job,
            items: self.items.part(bytes(self.job.item_bytes())),
            on_device: self.on_device.map(|results| results.part(bytes(self.job.result_bytes()))),
        }
    }

    fn on_cpu(&self, item: usize, simd: Simd, result: &mut [u8]) -> Result<(), DeviceError> {
        match self.one(item) {
            Self { on_device: Some(place), .. } => Sink::Device(place).copy_from(&self.afresh(item, simd)?),
            Self { items, .. } => items.on_host(|row| self.job.on_cpu_into(row, simd, result)),
        }
    }

    fn afresh(&self, item: usize, simd: Simd) -> Result<Wiped, DeviceError> {
        let mut answer = Wiped::zeros(self.job.result_bytes());
        self.one(item).items.on_host(|row| self.job.on_cpu_into(row, simd, &mut answer)).map(|()| answer)
    }

    fn agrees(&self, item: usize, result: &[u8], answer: &Wiped) -> Result<bool, DeviceError> {
        self.one(item)
            .on_device
            .map_or(Source::Host(result), Source::Device)
            .on_host(|result| *result == **answer)
    }

    fn stage(&self, rows: &mut [u32], workers: &Workers) -> Result<(), DeviceError> {
        let rows = bytemuck::cast_slice_mut(rows);
        let Source::Host(items) = self.items else { return self.items.copy_to(rows) };
        workers.for_each_row(rows, BLOCK_BYTES, 1, |i, to| send(&items[i * BLOCK_BYTES..][..to.len()], to));
        Ok(())
    }

    fn gather(
        &self,
        rows: &[u32],
        results: &mut [u8],
        _: usize,
        workers: &Workers,
    ) -> Result<(), DeviceError> {
        let rows = bytemuck::cast_slice(rows);
        if let Some(place) = self.on_device {
            return Sink::Device(place).copy_from(rows);
        }
        workers.for_each_row(results, BLOCK_BYTES, 1, |i, to| {
            to.copy_from_slice(&rows[i * BLOCK_BYTES..][..to.len()])
        });
        Ok(())
    }

    fn memory<'a>(&'a self, results: &'a mut [u8]) -> Option<(Source<'a>, Sink<'a>)> {
        Some((self.items, self.on_device.map_or(Sink::Host(results), Sink::Device)))
    }
}
