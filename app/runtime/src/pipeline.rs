//! Feeds a batch to devices in chunks, several in flight, and gathers the results in order.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::thread;

use hashgrove_core::gpu::{Copies, Device, DeviceError, DeviceErrorKind, Kernel, Plan, SHARED_BYTES, Stream};
use hashgrove_core::job::{Job, Target};
use hashgrove_core::workers::Workers;

/// About as much copying as it costs to hand work to another thread.
const STAGING_GRAIN_WORDS: usize = 32 * 1024;

/// Items of one job, on their way through the devices.
pub struct Batch<'a, 'item, J: Job> {
    /// What to do.
    pub job: &'a J,
    /// What to do it to.
    pub items: &'a [&'a J::Item<'item>],
    /// The indices of items that the CPU computes too, while the device is busy. Ascending.
    pub audited: &'a [usize],
    /// The threads that stage and audit.
    pub workers: &'a Workers,
    /// Told how many more items are finished.
    pub progress: &'a (dyn Fn(usize) + Sync),
}

/// Neighbouring items of a batch: the index of the first, and room for their results.
type Part<'a, J> = (usize, &'a mut [<J as Job>::Output]);

/// What a batch's streams take turns at.
struct Turns<'a, J: Job> {
    /// The part that no stream has taken yet.
    remaining: Mutex<Part<'a, J>>,
    /// Chunks that shared the workers would all be staged at the same time, and the device would wait for that.
    staging: Mutex<()>,
}

impl<'a, J: Job> Turns<'a, J> {
    fn take(&self, most: usize) -> Option<Part<'a, J>> {
        let (next, rest) = &mut *self.remaining.lock().unwrap_or_else(PoisonError::into_inner);
        let taken = rest.split_off_mut(..most.min(rest.len())).filter(|taken| !taken.is_empty())?;
        Some((std::mem::replace(next, *next + taken.len()), taken))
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

/// A batch's results, and which target gave each.
pub struct Shared<T> {
    /// The output of each item.
    pub outputs: Vec<T>,
    /// The items of each chunk, with the place of its target.
    chunks: Vec<(Range<usize>, usize)>,
}

impl<T> Shared<T> {
    /// The place of the target that ran this `item`.
    pub fn target_of(&self, item: usize) -> usize {
        self.chunks.iter().find(|chunk| chunk.0.contains(&item)).expect("every item was in a chunk").1
    }
}

impl<J: Job> Batch<'_, '_, J> {
    /// Runs every item. Any failure fails the whole batch, since that device's other results are then not to be trusted.
    pub fn run(&self, targets: &[Target]) -> Result<Vec<J::Output>, DeviceError> {
        self.share(targets).map(|shared| shared.outputs).map_err(|blame| blame.error)
    }

    /// As [`run`](Self::run), and says which target did what. Each takes its next chunk when it has finished its last.
    pub fn share(&self, targets: &[Target]) -> Result<Shared<J::Output>, Blame> {
        let mut outputs =
            self.workers.map_short(self.items.len(), STAGING_GRAIN_WORDS, |_| J::Output::default());
        self.feed(targets, &mut outputs).map(|chunks| Shared { outputs, chunks })
    }

    /// As [`run`](Self::run), replacing what is in `outputs`: one for each item.
    pub fn run_into(&self, targets: &[Target], outputs: &mut [J::Output]) -> Result<(), DeviceError> {
        self.feed(targets, outputs).map(drop).map_err(|blame| blame.error)
    }

    fn feed(
        &self,
        targets: &[Target],
        outputs: &mut [J::Output],
    ) -> Result<Vec<(Range<usize>, usize)>, Blame> {
        let turns = Turns { remaining: Mutex::new((0, outputs)), staging: Mutex::new(()) };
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
        in_parallel(streams, feed).into_iter().collect::<Result<Vec<_>, _>>().map(|chunks| chunks.concat())
    }

    /// Gives the items of each chunk that it ran.
    fn feed_stream<'o>(
        &self,
        target: &Target,
        dealt: Part<'o, J>,
        turns: &Turns<'o, J>,
    ) -> Result<Vec<Range<usize>>, DeviceError> {
        let (mut stream, mut chunks) = (target.device.open_stream(&target.largest)?, Vec::new());
        let later = std::iter::from_fn(|| turns.take(target.chunk));
        for (first, outputs) in std::iter::once(dealt).chain(later) {
            chunks.push(first..first + outputs.len());
            self.run_chunk(target, &mut *stream, (first, outputs), turns)?;
        }
        Ok(chunks)
    }

    fn run_chunk(
        &self,
        target: &Target,
        stream: &mut dyn Stream,
        (first, outputs): Part<J>,
        turns: &Turns<J>,
    ) -> Result<(), DeviceError> {
        let Self { job, workers, .. } = *self;
        let items = &self.items[first..first + outputs.len()];
        let shorter = (items.len() < target.chunk).then(|| job.plan(items.len(), &target.settings));
        let plan = shorter.as_ref().unwrap_or(&target.largest);

        let turn = turns.staging.lock();
        stage(job, items, plan, stream.input(Plan::ITEMS)?, workers);
        drop(turn);
        stream.start(plan, Copies::Both)?;
        let [from, to] =
            [first, first + items.len()].map(|bound| self.audited.partition_point(|&i| i < bound));
        let audited = &self.audited[from..to];
        let expected = workers.map(audited.len(), |i| job.reference(self.items[audited[i]]));
        stream.wait()?;
        plan.check_completion(stream.output(Plan::COUNTERS)?)?;

        gather(job, items, plan, stream.output(Plan::RESULTS)?, workers, outputs);
        if audited.iter().zip(&expected).any(|(i, expected)| outputs[i - first] != *expected) {
            return Err(DeviceError::new("a result differs from the CPU's"));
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
    stage(job, &items[..target.chunk], &target.largest, stream.input(Plan::ITEMS)?, workers);
    target.largest.run(&mut *stream)?;
    Ok(stream)
}

/// Writes `items` into the `input` of `plan`, which was made for that many.
fn stage<J: Job>(job: &J, items: &[&J::Item<'_>], plan: &Plan, input: &mut [u32], workers: &Workers) {
    let words = plan.words(Plan::ITEMS);
    let row_words = words / items.len();
    let grain = STAGING_GRAIN_WORDS.div_ceil(row_words);
    workers.for_each_row(&mut input[..words], row_words, grain, |i, row| job.write_item(items[i], row));
}

/// Reads the results of `items` from the `rows` that `plan` gave.
fn gather<J: Job>(
    job: &J,
    items: &[&J::Item<'_>],
    plan: &Plan,
    rows: &[u32],
    workers: &Workers,
    outputs: &mut [J::Output],
) {
    let row_words = plan.words(Plan::RESULTS) / items.len();
    let group = (SHARED_BYTES / 4 / row_words).max(1);
    workers.for_each_row(outputs, group, 1, |index, outputs| {
        let (first, end) = (index * group, index * group + outputs.len());
        outputs.swap_with_slice(
            &mut job.read_results(&items[first..end], &rows[first * row_words..end * row_words]),
        );
    });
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
