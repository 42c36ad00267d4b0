//! Samples of a job's steady rate, taken while every stream keeps running.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use super::pipeline::{in_parallel, upload};
use super::{Batch, Copies, DeviceError, Stream, Target};
use crate::job::Job;

/// How to sample.
pub struct Sampling<'a> {
    /// Whether a chunk is staged, copied and gathered each time, or stays on the device.
    pub with_copies: bool,
    /// The least length of a sample.
    pub window: Duration,
    /// Whether these samples are enough.
    pub is_enough: &'a (dyn Fn(&[f64]) -> bool + Sync),
}

/// What sampling gave.
pub struct Samples {
    /// Items a second.
    pub rates: Vec<f64>,
    /// When they were taken.
    pub during: Range<Instant>,
}

impl<J: Job> Batch<'_, '_, J> {
    /// Has each stream of `target` run the first chunk again and again. Its first run is a warm-up.
    pub fn sample(&self, target: &Target, sampling: &Sampling) -> Result<Samples, DeviceError> {
        let warm_up = |_| upload(self.job, self.items, target, self.workers);
        let streams = in_parallel(0..target.streams, warm_up).into_iter().collect::<Result<Vec<_>, _>>()?;

        let (finish, finishes) = mpsc::channel();
        let done = &AtomicBool::new(false);
        let repeat = |mut stream: Box<dyn Stream + '_>, finish: mpsc::Sender<Instant>| {
            let mut outputs: Vec<_> = (0..if sampling.with_copies { target.chunk } else { 0 })
                .map(|_| J::Output::default())
                .collect();
            while !done.load(Ordering::Relaxed) {
                let ran = if sampling.with_copies {
                    self.run_chunk(target, &mut *stream, 0, &mut outputs)
                } else {
                    stream.start(&target.largest, Copies::Neither).and_then(|()| stream.wait())
                };
                ran.inspect_err(|_| done.store(true, Ordering::Relaxed))?;
                _ = finish.send(Instant::now());
            }
            Ok(())
        };
        thread::scope(|scope| {
            let began = Instant::now();
            let running: Vec<_> = streams
                .into_iter()
                .zip(std::iter::repeat_n(finish, target.streams))
                .map(|(stream, finish)| scope.spawn(|| repeat(stream, finish)))
                .collect();
            let samples = cut_into_samples(began, &finishes, target, sampling);
            done.store(true, Ordering::Relaxed);
            let join = |thread: thread::ScopedJoinHandle<Result<(), DeviceError>>| {
                thread.join().unwrap_or_else(|p| std::panic::resume_unwind(p))
            };
            running.into_iter().try_for_each(join).map(|()| samples)
        })
    }
}

/// A sample is whole rounds, of a chunk for each stream, since streams that run side by side finish in bunches.
fn cut_into_samples(
    began: Instant,
    finishes: &Receiver<Instant>,
    target: &Target,
    sampling: &Sampling,
) -> Samples {
    let mut rounds = finishes.iter().skip(target.streams - 1).step_by(target.streams);
    // In the first round nothing hides the host's work.
    let first = if sampling.with_copies { rounds.next().unwrap_or(began) } else { began };
    let mut samples = Samples { rates: Vec::new(), during: first..first };
    let mut items = 0;
    for end in rounds {
        items += target.streams * target.chunk;
        let length = end.saturating_duration_since(samples.during.end);
        if length > sampling.window {
            samples.rates.push(std::mem::take(&mut items) as f64 / length.as_secs_f64());
            samples.during.end = end;
            if (sampling.is_enough)(&samples.rates) {
                break;
            }
        }
    }
    samples
}
