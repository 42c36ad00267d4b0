//! Feeds a batch to devices in chunks, several in flight, and gathers the results in order.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::{Copies, DeviceError, Plan, Stream, Target};
use crate::job::Job;
use crate::workers::Workers;

/// About as much copying as it costs to hand work to another thread.
const STAGING_GRAIN_WORDS: usize = 32 * 1024;
/// Results that share an allocation. One for each signature has the allocator call the kernel so often that it
/// holds all threads together to 2 GB/s.
const GATHERING_GRAIN_WORDS: usize = 256 * 1024;

/// Items of one job, on their way through the devices.
pub struct Batch<'a, 'item, J: Job> {
    /// What to do.
    pub job: &'a J,
    /// What to do it to.
    pub items: &'a [J::Item<'item>],
    /// The indices of items that the CPU computes too, while the device is busy. Ascending.
    pub audited: &'a [usize],
    /// The threads that stage and audit.
    pub workers: &'a Workers,
    /// Told how many more items are finished.
    pub progress: &'a (dyn Fn(usize) + Sync),
}

/// The results of a chunk, with the index of its first item.
type Finished<J> = (usize, Vec<<J as Job>::Output>);

impl<J: Job> Batch<'_, '_, J> {
    /// Runs every item. Any failure fails the whole batch, since the device is then not to be trusted.
    pub fn run(&self, targets: &[Target]) -> Result<Vec<J::Output>, DeviceError> {
        let next_item = AtomicUsize::new(0);
        let feed = |(target, stream): (&Target, usize)| {
            self.feed_stream(target, stream, &next_item)
                .inspect_err(|_| next_item.store(self.items.len(), Ordering::Relaxed))
                .map_err(|error| DeviceError(format!("{}: {error}", target.device.info())))
        };
        let streams =
            targets.iter().flat_map(|target| (0..target.streams).map(move |stream| (target, stream)));

        let per_stream = in_parallel(streams, feed).into_iter().collect::<Result<Vec<_>, _>>()?;
        let mut chunks: Vec<_> = per_stream.into_iter().flatten().collect();
        chunks.sort_by_key(|(first, _)| *first);
        Ok(concatenate(chunks.into_iter().map(|(_, outputs)| outputs), self.items.len()))
    }

    fn feed_stream(
        &self,
        target: &Target,
        index: usize,
        next: &AtomicUsize,
    ) -> Result<Vec<Finished<J>>, DeviceError> {
        let mut stream = target.device.open_stream(&target.largest)?;
        let mut finished = Vec::new();
        // Streams that began in step would all stop to copy at once, so their first chunks differ in size.
        let mut size = (target.chunk * (index + 1)).div_ceil(target.streams);
        loop {
            let first = next.fetch_add(size, Ordering::Relaxed);
            if first >= self.items.len() {
                return Ok(finished);
            }
            let range = first..self.items.len().min(first + size);
            finished.push((first, self.run_chunk(target, &mut *stream, range)?));
            size = target.chunk;
        }
    }

    fn run_chunk(
        &self,
        target: &Target,
        stream: &mut dyn Stream,
        range: Range<usize>,
    ) -> Result<Vec<J::Output>, DeviceError> {
        let Self { job, workers, .. } = *self;
        let items = &self.items[range.clone()];
        let shorter = (items.len() < target.chunk).then(|| job.plan(items.len(), &target.settings));
        let plan = shorter.as_ref().unwrap_or(&target.largest);

        stage(job, items, plan, stream, workers);
        stream.start(plan, Copies::Both)?;
        let [from, to] = [range.start, range.end].map(|bound| self.audited.partition_point(|&i| i < bound));
        let audited = &self.audited[from..to];
        let expected = workers.map(audited.len(), |i| job.reference(&self.items[audited[i]]));
        stream.wait()?;
        plan.check_receipts(stream.host_words(Plan::RECEIPTS))?;

        let outputs = gather(job, items, plan, stream, workers);
        if audited.iter().zip(&expected).any(|(i, expected)| outputs[i - range.start] != *expected) {
            return Err(DeviceError("a result differs from the CPU's".into()));
        }
        (self.progress)(items.len());
        Ok(outputs)
    }
}

/// Writes `items` into the input of `plan`, which was made for that many.
pub(super) fn stage<J: Job>(
    job: &J,
    items: &[J::Item<'_>],
    plan: &Plan,
    stream: &mut dyn Stream,
    workers: &Workers,
) {
    let words = plan.words(Plan::ITEMS);
    let row_words = words / items.len();
    let rows = &mut stream.host_words(Plan::ITEMS)[..words];
    let grain = STAGING_GRAIN_WORDS.div_ceil(row_words);
    workers.for_each_row(rows, row_words, grain, |i, row| job.write_item(&items[i], row));
}

/// Reads the results of `items` from the output of `plan`.
fn gather<J: Job>(
    job: &J,
    items: &[J::Item<'_>],
    plan: &Plan,
    stream: &mut dyn Stream,
    workers: &Workers,
) -> Vec<J::Output> {
    let row_words = plan.words(Plan::RESULTS) / items.len();
    let rows = &*stream.host_words(Plan::RESULTS);
    let group = GATHERING_GRAIN_WORDS.div_ceil(row_words);
    let groups = workers.map_short(items.len().div_ceil(group), 1, |index| {
        let (first, end) = (index * group, items.len().min((index + 1) * group));
        job.read_results(&items[first..end], &rows[first * row_words..end * row_words])
    });
    concatenate(groups, items.len())
}

fn concatenate<T>(parts: impl IntoIterator<Item = Vec<T>>, length: usize) -> Vec<T> {
    let mut whole = Vec::with_capacity(length);
    parts.into_iter().for_each(|mut part| whole.append(&mut part));
    whole
}

/// `work` on each input, each on a thread of its own because it waits for a device. The first runs on this one.
pub(super) fn in_parallel<T: Send, R: Send>(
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
