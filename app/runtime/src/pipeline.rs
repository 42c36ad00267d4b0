//! Feeds a batch to devices in chunks, several in flight, and gathers the results in order.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::thread;

use hashgrove_core::gpu::{Device, DeviceError, DeviceErrorKind, Kernel, Plan, Stream};
use hashgrove_core::job::{Job, Target};
use hashgrove_core::simd::Simd;
use hashgrove_core::workers::Workers;

use crate::batch::{Batch, Values};

/// The host's part in running a batch on devices.
#[derive(Clone, Copy)]
pub struct Pipeline<'a> {
    /// The threads that stage and audit.
    pub workers: &'a Workers,
    /// The indices of items that the CPU computes too, while the device is busy. Ascending.
    pub audited: &'a [usize],
    /// What the CPU computes them with.
    pub simd: Simd,
    /// Told how many more items are finished.
    pub progress: &'a (dyn Fn(usize) + Sync),
}

/// Neighbouring items of a batch, and room for their results.
type Chunk<'a, B> = (Range<usize>, &'a mut [<B as Batch>::Unit]);

/// What a batch's streams take turns at.
struct Turns<'a, B: Batch> {
    batch: &'a B,
    /// The part that no stream has taken yet.
    remaining: Mutex<Chunk<'a, B>>,
    /// Chunks that shared the workers would all be staged at the same time, and the device would wait for that.
    staging: Mutex<()>,
    /// The same holds for gathering them.
    gathering: Mutex<()>,
}

impl<'a, B: Batch> Turns<'a, B> {
    fn take(&self, most: usize) -> Option<Chunk<'a, B>> {
        let (items, results) = &mut *self.remaining.lock().unwrap_or_else(PoisonError::into_inner);
        let taken = items.start..items.start + most.min(items.len());
        items.start = taken.end;
        let results = results.split_off_mut(..taken.len() * self.batch.units())?;
        (!taken.is_empty()).then_some((taken, results))
    }
}

/// A failure, and whose it is.
#[derive(Debug)]
pub struct Blame {
    /// The place of the target that failed.
    pub target: usize,
    /// How.
    pub error: DeviceError,
}

impl Blame {
    /// On one of `targets`, whose device the error names.
    pub fn on(targets: &[Target], target: usize, error: DeviceError) -> Self {
        Self { target, error: error.about(targets[target].device.info()) }
    }
}

/// The items of each chunk that a batch ran in, with the place of its target.
pub struct Chunks(Vec<(Range<usize>, usize)>);

impl Chunks {
    /// The place of the target that ran this `item`.
    pub fn target_of(&self, item: usize) -> usize {
        self.0.iter().find(|chunk| chunk.0.contains(&item)).expect("every item was in a chunk").1
    }
}

impl<'a> Pipeline<'a> {
    /// One that audits nothing, and reports no progress.
    pub fn new(workers: &'a Workers) -> Self {
        Self { workers, audited: &[], simd: Simd::NONE, progress: &|_| {} }
    }

    /// Runs every item. Each target takes its next chunk when it has finished its last. Any failure fails the whole batch,
    /// since that device's other results are then not to be trusted.
    pub fn run<B: Batch>(
        self,
        batch: &B,
        targets: &[Target],
        results: &mut [B::Unit],
    ) -> Result<Chunks, Blame> {
        let remaining = Mutex::new((0..batch.count(), results));
        let turns = Turns { batch, remaining, staging: Mutex::new(()), gathering: Mutex::new(()) };
        let feed = |(place, first)| match self.feed_stream(&targets[place], first, &turns) {
            Ok(chunks) => Ok(Vec::from_iter(chunks.into_iter().map(|chunk| (chunk, place)))),
            Err(error) => {
                turns.take(usize::MAX);
                Err(Blame::on(targets, place, error))
            }
        };
        // Each stream is dealt its first chunk, so that no target's part depends on which thread starts first.
        let max_streams = targets.iter().map(|target| target.streams).max().unwrap_or(0);
        let places = (0..max_streams)
            .flat_map(|stream| (0..targets.len()).filter(move |&place| stream < targets[place].streams));
        let deal = |place: usize| Some((place, turns.take(targets[place].chunk)?));
        let streams = Vec::from_iter(places.map_while(deal)).into_iter();
        in_parallel(streams, feed)
            .into_iter()
            .collect::<Result<Vec<_>, _>>()
            .map(|chunks| Chunks(chunks.concat()))
    }

    /// As [`run`](Self::run), into new room.
    pub fn run_values<J: Job>(
        self,
        batch: Values<J>,
        targets: &[Target],
    ) -> Result<Vec<J::Output>, DeviceError> {
        let mut results = batch.room(self.workers);
        self.run(&batch, targets, &mut results).map(|_| results).map_err(|blame| blame.error)
    }

    /// Gives the items of each chunk that it ran.
    fn feed_stream<'o, B: Batch>(
        self,
        target: &Target,
        dealt: Chunk<'o, B>,
        turns: &Turns<'o, B>,
    ) -> Result<Vec<Range<usize>>, DeviceError> {
        let (mut stream, mut chunks) = (target.device.open_stream(&target.largest)?, Vec::new());
        let later = std::iter::from_fn(|| turns.take(target.chunk));
        for (items, results) in std::iter::once(dealt).chain(later) {
            chunks.push(items.clone());
            self.run_chunk(target, &mut *stream, (items, results), turns)?;
        }
        Ok(chunks)
    }

    fn run_chunk<B: Batch>(
        self,
        target: &Target,
        stream: &mut dyn Stream,
        (items, results): Chunk<B>,
        turns: &Turns<B>,
    ) -> Result<(), DeviceError> {
        let (chunk, options) = (turns.batch.part(items.clone()), target.options);
        let shorter =
            (items.len() < target.chunk).then(|| options.plan(chunk.job(), items.len(), &target.settings));
        let plan = shorter.as_ref().unwrap_or(&target.largest);
        if !options.lends_items {
            let _turn = turns.staging.lock();
            chunk.stage(&mut stream.input(Plan::ITEMS)?[..plan.words(Plan::ITEMS)], self.workers)?;
        }

        let [from, to] = [items.start, items.end].map(|bound| self.audited.partition_point(|&i| i < bound));
        let audited = Vec::from_iter(self.audited[from..to].iter().map(|item| item - items.start));
        let audit = || self.workers.map(audited.len(), |at| chunk.afresh(audited[at], self.simd));
        let mut run = || match chunk.memory(results).filter(|_| options.lends_items || options.lends_results)
        {
            None => plan.run(stream),
            Some((items, results)) => {
                stream.run_lent(
                    plan,
                    options.lends_items.then_some(items),
                    options.lends_results.then_some(results),
                )?;
                plan.check_completion(stream.output(Plan::COUNTERS)?)
            }
        };
        let (answers, ran) =
            if audited.is_empty() { (Vec::new(), run()) } else { self.workers.beside(audit, run) };
        ran?;

        if !options.lends_results {
            let _turn = turns.gathering.lock();
            chunk.gather(
                &stream.output(Plan::RESULTS)?[..plan.words(Plan::RESULTS)],
                results,
                turns.batch.count(),
                self.workers,
            )?;
        }
        for (&item, answer) in audited.iter().zip(answers) {
            if !chunk.agrees(item, &results[item * chunk.units()..][..chunk.units()], &answer?)? {
                return Err(DeviceError::new("a result differs from the CPU's"));
            }
        }
        (self.progress)(items.len());
        Ok(())
    }
}

/// A new stream on which the first chunk of `items` has run once.
pub fn upload<'a, J: Job>(
    job: &J,
    items: &[&J::Item<'_>],
    target: &Target<'a>,
    workers: &Workers,
) -> Result<Box<dyn Stream + 'a>, DeviceError> {
    let mut stream = target.device.open_stream(&target.largest)?;
    let rows = &mut stream.input(Plan::ITEMS)?[..target.largest.words(Plan::ITEMS)];
    Values { job, items: &items[..target.chunk] }.stage(rows, workers)?;
    target.largest.run(&mut *stream)?;
    Ok(stream)
}

/// `work` on each input, each on a thread of its own because it waits for a device. The first runs on this one.
pub fn in_parallel<T: Send, R: Send>(
    mut inputs: impl Iterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    thread::scope(|scope| {
        let first = inputs.next();
        let others: Vec<_> = inputs.map(|input| scope.spawn(|| work(input))).collect();
        let joined =
            others.into_iter().map(|other| other.join().unwrap_or_else(|p| std::panic::resume_unwind(p)));
        first.map(&work).into_iter().chain(joined).collect()
    })
}

/// Has `device` compile `kernels`, side by side.
pub fn compile_all(device: &dyn Device, kernels: &[&Kernel], workers: &Workers) -> Result<(), DeviceError> {
    let compiled: Result<(), _> =
        workers.map(kernels.len(), |i| device.compile(kernels[i]).map(drop)).into_iter().collect();
    compiled.map_err(|error| match error.kind {
        DeviceErrorKind::Fault => error.of_kind(DeviceErrorKind::Unsupported),
        _ => error,
    })
}
