//! Runs plans as command buffers: copies in, launches in their order, copies out.
//!
//! wgpu has one queue, so the streams of a device overlap their work on the host, and take turns on the GPU.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use hashgrove_core::gpu::{Buffer, BufferId, Copies, DeviceError, Launch, Plan, Stream};

use crate::buffer_set::BufferSet;
use crate::kernels::Kernels;
use crate::staging::Staging;

/// What the streams of one adapter share.
pub struct StreamPool {
    /// The memory of streams that have ended, which is reused because allocating is slow.
    idle: Mutex<Vec<BufferSet>>,
    /// Held for all of a chunk's submissions. Chunks that mixed theirs would end together, and leave the GPU idle.
    submitting: Mutex<()>,
    pub kernels: Kernels,
}

impl StreamPool {
    pub fn new(kernels: Kernels) -> Self {
        Self { idle: Mutex::default(), submitting: Mutex::default(), kernels }
    }

    pub fn free_idle_memory(&self) {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }
}

pub struct WgpuStream<'a> {
    pool: &'a StreamPool,
    largest: Vec<Buffer>,
    /// The most [work](Launch::work) in one submission.
    submission_work: u64,
    /// Taken only when the stream is dropped.
    buffer_set: Option<BufferSet>,
    /// The submissions that were started.
    running: Option<Vec<wgpu::SubmissionIndex>>,
    /// Whether a run went wrong, and left the buffer set's buffers in any state.
    is_spoilt: bool,
}

impl<'a> WgpuStream<'a> {
    pub fn open(pool: &'a StreamPool, largest: &Plan, submission_work: u64) -> Result<Self, DeviceError> {
        let idle = {
            let mut idle = pool.idle.lock().unwrap_or_else(PoisonError::into_inner);
            idle.iter()
                .rposition(|buffer_set| buffer_set.holds(largest))
                .map(|at| idle.remove(at))
                .or_else(|| idle.pop())
        };
        // One that does not fit is freed, so that there are never more buffer sets than were in use at once.
        let buffer_set = match idle.filter(|buffer_set| buffer_set.holds(largest)) {
            Some(buffer_set) => buffer_set,
            None => pool.kernels.gpu.checked(|| BufferSet::new(&pool.kernels.gpu.device, largest))?,
        };
        Ok(Self {
            pool,
            largest: largest.buffers.clone(),
            submission_work,
            buffer_set: Some(buffer_set),
            running: None,
            is_spoilt: false,
        })
    }

    fn buffer_set(&self) -> &BufferSet {
        self.buffer_set.as_ref().expect("the stream is open")
    }

    fn buffer_set_mut(&mut self) -> &mut BufferSet {
        self.buffer_set.as_mut().expect("the stream is open")
    }

    fn staging(&mut self, buffer: BufferId) -> &mut Staging {
        self.buffer_set_mut().slots[buffer.0].staging.as_mut().expect("it is an input or an output")
    }

    fn encoder(&self) -> wgpu::CommandEncoder {
        self.pool.kernels.gpu.device.create_command_encoder(&Default::default())
    }

    /// Makes `plan` the one that [`record`](Self::record) takes launches from.
    fn bind(&mut self, plan: &Plan) -> Result<(), DeviceError> {
        let (pool, buffer_set) = (self.pool, self.buffer_set_mut());
        let cached = buffer_set.bound.take().filter(|bound| bound.plan == *plan);
        buffer_set.bound = Some(
            cached.map_or_else(|| pool.kernels.gpu.checked(|| buffer_set.bind(&pool.kernels, plan))?, Ok)?,
        );
        Ok(())
    }

    fn record(&self, launches: Range<usize>, encoder: &mut wgpu::CommandEncoder) {
        self.buffer_set().bound.as_ref().expect("a plan was bound").record(launches, encoder);
    }

    fn submit(&mut self, plan: &Plan, copies: Copies) -> Vec<wgpu::SubmissionIndex> {
        let (pool, submission_work) = (self.pool, self.submission_work);
        let encode = |launches: Range<usize>| {
            let mut encoder = self.encoder();
            if copies == Copies::Both && launches.start == 0 {
                self.buffer_set_mut().upload(&plan.buffers, &mut encoder);
            }
            self.record(launches.clone(), &mut encoder);
            if copies == Copies::Both && launches.end == plan.launches.len() {
                self.buffer_set_mut().download(&plan.buffers, &mut encoder);
            }
            encoder.finish()
        };
        let commands = Vec::from_iter(submissions(&plan.launches, submission_work).into_iter().map(encode));
        let _turn = pool.submitting.lock().unwrap_or_else(PoisonError::into_inner);
        commands.into_iter().map(|commands| pool.kernels.gpu.queue.submit([commands])).collect()
    }
}

/// Cuts `launches` into runs of at most `max_work`, or of one launch. There is always a run, for the copies.
fn submissions(launches: &[Launch], max_work: u64) -> Vec<Range<usize>> {
    let (mut runs, mut first, mut work) = (Vec::new(), 0, 0u64);
    for (index, launch) in launches.iter().enumerate() {
        work = work.saturating_add(launch.work);
        if work > max_work && index > first {
            runs.push(first..index);
            (first, work) = (index, launch.work);
        }
    }
    runs.push(first..launches.len());
    runs
}

impl Stream for WgpuStream<'_> {
    fn input(&mut self, buffer: BufferId) -> Result<&mut [u32], DeviceError> {
        let words = self.largest[buffer.0].words;
        Ok(&mut self.staging(buffer).words_mut()?[..words])
    }

    fn output(&mut self, buffer: BufferId) -> Result<&[u32], DeviceError> {
        let words = self.largest[buffer.0].words;
        Ok(&self.staging(buffer).words()?[..words])
    }

    fn start(&mut self, plan: &Plan, copies: Copies) -> Result<(), DeviceError> {
        self.is_spoilt = true;
        self.bind(plan)?;
        self.running = Some(self.pool.kernels.gpu.checked(|| self.submit(plan, copies))?);
        Ok(())
    }

    fn wait(&mut self) -> Result<(), DeviceError> {
        let Some(submissions) = self.running.take() else { return Ok(()) };
        // One by one, so that only a single submission has to finish in good time.
        for (index, submission) in submissions.iter().enumerate() {
            self.pool
                .kernels
                .gpu
                .wait(submission, || index + 1 < submissions.len() || self.buffer_set().is_mapped())?;
        }
        self.is_spoilt = false;
        Ok(())
    }

    /// Times by the host's clock, so each time includes a submission's delay.
    fn time_launches(&mut self, plan: &Plan) -> Result<Vec<Duration>, DeviceError> {
        self.bind(plan)?;
        let gpu = &self.pool.kernels.gpu;
        let time = |index: usize| {
            let mut encoder = self.encoder();
            let commands = gpu.checked(|| {
                self.record(index..index + 1, &mut encoder);
                encoder.finish()
            })?;
            let began = Instant::now();
            gpu.wait(&gpu.checked(|| gpu.queue.submit([commands]))?, || true)?;
            Ok(began.elapsed())
        };
        (0..plan.launches.len()).map(time).collect()
    }
}

impl Drop for WgpuStream<'_> {
    fn drop(&mut self) {
        _ = self.wait();
        let Some(mut buffer_set) = self.buffer_set.take() else { return };
        let wiped = self.pool.kernels.gpu.checked(|| {
            if self.largest.iter().any(|buffer| buffer.secret) {
                let mut encoder = self.encoder();
                buffer_set.wipe(&self.largest, &mut encoder);
                self.pool.kernels.gpu.queue.submit([encoder.finish()]);
            }
        });
        if wiped.is_ok() && !self.is_spoilt {
            self.pool.idle.lock().unwrap_or_else(PoisonError::into_inner).push(buffer_set);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use hashgrove_core::gpu::{LaneUse, memory_kernel};

    use super::*;

    #[test]
    fn submissions_stay_within_the_work_limit_where_they_can() {
        let kernel = Arc::new(memory_kernel());
        let launch = |work| Launch {
            kernel: kernel.clone(),
            blocks: 1,
            work,
            lane_use: LaneUse::FULL,
            buffers: vec![],
            arguments: vec![],
            after: vec![],
        };
        assert_eq!(submissions(&[4, 6, 1, 30, 0, 10, 1].map(launch), 10), [0..2, 2..3, 3..4, 4..6, 6..7]);
    }
}
