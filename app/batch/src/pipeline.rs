//! Reading, parsing, computing and writing, all at once. Each stage waits when the next has no room.
//!
//! ```text
//! a thread reads blocks of lines → threads parse them → the gatherer loads them into windows
//!   → each window goes to workers or to the engine → the writer takes the windows in order
//! ```

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{Stream, StreamExt, stream};
use hashgrove::{Engine, Error};
use hashgrove_core::job::Executor;
use hashgrove_io::files::Unwritten;
use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::task::JoinHandle;

use crate::Summary;
use crate::forecast::Forecast;
use crate::guard::Guard;
use crate::journal::Seen;
use crate::key_files::KeyFiles;
use crate::lines::{Line, Lines};
use crate::outcome::Tagged;
use crate::queue::{self, Chunk, Submitter};
use crate::task::Step;
use crate::threads::{Stage, Stop, joined};
use crate::window::{Limit, Window};
use crate::work::{self, Work};
use crate::writer::Writer;

/// Enough to keep a GPU full, and little enough memory for a laptop. The bytes are those of just over 4,096 of the
/// commonest signatures, which are one chunk on a large card.
const WINDOW_JOBS: usize = 16_384;
const WINDOW_BYTES: usize = 68 << 20;
/// Jobs that bring so much text are bound by reading it, and a larger window would only have more memory to map and pin.
const WINDOW_TEXT_BYTES: usize = 36 << 20;
/// One window is made ready for the GPU while another is computed there, and a third drains from it.
const COMPUTING: usize = 3;
/// The windows in flight on this machine: those that are computing, and one that is being written.
const LOCAL_SLOTS: u32 = 4;
/// With a queue, a window takes a slot for each so many bytes, and 1 GiB is in flight.
const QUEUE_SLOT_BYTES: usize = 256 << 10;
const QUEUE_SLOTS: u32 = 4096;
const MAX_BLOCKS_AHEAD: usize = 16;
/// How long after a stop a window may still wait for a worker or for the engine.
const GRACE: Duration = Duration::from_secs(5);

struct Parsed {
    job: Tagged<Result<Work, Error>>,
    text_bytes: usize,
    seen: Seen,
}

/// A window on its way to the writer.
struct Flight {
    /// `None` if a stop came first.
    steps: JoinHandle<Result<Option<Vec<Tagged<Step>>>, Error>>,
    /// Every job up to its last.
    seen: Seen,
    _slots: OwnedSemaphorePermit,
}

/// What every window needs to be computed.
struct Means {
    engine: Arc<Engine>,
    queue: Option<Arc<Submitter>>,
    computing: Semaphore,
    threads: Stage,
    stop: Stop,
}

struct Gatherer {
    means: Arc<Means>,
    window: Window,
    chunk: Chunk,
    key_files: KeyFiles,
    warned: HashSet<String>,
    guard: Guard,
    forecast: Forecast,
    seen: Seen,
    slots: Arc<Semaphore>,
    /// Whether a window in flight may yet change a file.
    has_effects_in_flight: bool,
    flights: mpsc::UnboundedSender<Flight>,
}

/// The jobs to answer, and what loads them.
pub struct Jobs {
    pub lines: Lines,
    /// The jobs before them, if a journal is kept.
    pub seen: Option<Seen>,
    pub guard: Guard,
    pub key_files: KeyFiles,
    pub forecast: Forecast,
}

/// Answers the rest of the jobs' lines.
pub async fn run(
    engine: &Arc<Engine>,
    queue: Option<Arc<Submitter>>,
    Jobs { lines, seen, guard, key_files, forecast }: Jobs,
    writer: Writer,
    stop: &Stop,
) -> Result<Summary, Unwritten> {
    let (flights, arrivals) = mpsc::unbounded_channel();
    let (runtime, writing) = (Handle::current(), write_in_order(writer, arrivals, stop.clone()));
    let written = tokio::task::spawn_blocking(move || runtime.block_on(writing));

    let (computing, threads) = (Semaphore::new(COMPUTING), Stage::new(COMPUTING));
    let means = Arc::new(Means { engine: engine.clone(), queue, computing, threads, stop: stop.clone() });
    let ahead = engine.runtime().workers().threads().min(MAX_BLOCKS_AHEAD);
    let blocks = parsed_blocks(lines, seen.is_some(), ahead);
    let gatherer = Gatherer::new(means, seen.unwrap_or_default(), guard, key_files, forecast, flights);
    let read = tokio::select! {
        biased;
        () = stop.token.cancelled() => None,
        read = gatherer.gather(blocks) => Some(read),
    };

    let (writer, is_all_written) = joined(written).await?;
    let summary = writer.finish(is_all_written && matches!(read, Some(Ok(()))))?;
    read.transpose()?;
    Ok(summary)
}

fn parsed_blocks(
    mut lines: Lines,
    keeps_journal: bool,
    ahead: usize,
) -> impl Stream<Item = Result<Vec<Parsed>, Error>> {
    let (sender, mut blocks) = mpsc::channel(ahead);
    // Not one of tokio's, which would wait at its end for a read that a pipe may never finish.
    std::thread::spawn(move || {
        loop {
            let block = lines.next_block();
            let is_last = !block.as_ref().is_ok_and(|block| !block.is_empty());
            if sender.blocking_send(block).is_err() || is_last {
                return;
            }
        }
    });
    let parse = move |line: Line| Parsed {
        job: work::parse(&line),
        text_bytes: line.text.len(),
        seen: if keeps_journal { Seen::of(&line) } else { Seen::default() },
    };
    let parsers = Stage::new(ahead);
    stream::poll_fn(move |context| blocks.poll_recv(context))
        .map(move |block| parsers.run(move || Ok(block?.into_iter().map(parse).collect())))
        .buffered(ahead)
}

/// Says whether every window that was sent has been written.
async fn write_in_order(
    mut writer: Writer,
    mut flights: mpsc::UnboundedReceiver<Flight>,
    stop: Stop,
) -> Result<(Writer, bool), Unwritten> {
    let _stops_the_gatherer = stop.token.drop_guard();
    while let Some(Flight { steps, seen, _slots }) = flights.recv().await {
        let is_written = match joined(steps).await? {
            Some(steps) => writer.write(steps, seen).await?,
            None => false,
        };
        if !is_written {
            return Ok((writer, false));
        }
    }
    Ok((writer, true))
}

impl Gatherer {
    fn new(
        means: Arc<Means>,
        seen: Seen,
        guard: Guard,
        key_files: KeyFiles,
        forecast: Forecast,
        flights: mpsc::UnboundedSender<Flight>,
    ) -> Self {
        let slots = Arc::new(Semaphore::new(means.all_slots() as usize));
        let (window, chunk, warned) = Default::default();
        Self {
            means,
            window,
            chunk,
            key_files,
            warned,
            guard,
            forecast,
            seen,
            slots,
            has_effects_in_flight: false,
            flights,
        }
    }

    /// A window grows while jobs keep coming or no slot is free, so a lone job waits for nothing.
    async fn gather(mut self, blocks: impl Stream<Item = Result<Vec<Parsed>, Error>>) -> Result<(), Error> {
        let mut blocks = std::pin::pin!(blocks);
        loop {
            tokio::select! {
                biased;
                block = blocks.next() => match block {
                    Some(Ok(block)) => {
                        for parsed in block {
                            self.take(parsed).await;
                        }
                        self.forecast.announce(self.means.queue.is_none().then(|| &**self.means.engine.runtime()));
                    }
                    end => {
                        self.forecast.announce_end();
                        self.dispatch().await;
                        return end.transpose().map(drop);
                    }
                },
                slots = self.slots(self.slots_needed()), if !self.window.tasks.is_empty() => self.launch(slots),
            }
        }
    }

    async fn take(&mut self, Parsed { job, text_bytes, seen }: Parsed) {
        if job.state.as_ref().is_ok_and(|work| work.files_read().next().is_some()) {
            self.wait_for_effects().await;
        }
        let work = job.state.and_then(|work| self.guard.admit(job.line, &work).map(|()| work));
        let (state, order) = match (work, &self.means.queue) {
            (Ok(work), Some(queue)) => queue.load(work, &mut self.key_files),
            (work, _) => (work.and_then(|work| work.load(&mut self.key_files)), None),
        };
        let task = Tagged { line: job.line, id: job.id, state };
        let mut cost = task.state.as_ref().map(|task| task.cost).unwrap_or_default();
        cost.bytes = cost.bytes.max(text_bytes / 2);
        self.forecast.add(text_bytes, cost.work);
        if let Some(order) = order {
            if !self.chunk.has_room_for(&order) {
                self.dispatch().await;
            }
            cost = order.cost(cost);
            self.chunk.add(self.window.tasks.len(), order);
        }
        self.window.add(task, cost, text_bytes);
        self.seen += seen;
        if self.window.reaches(self.means.window_limit()) {
            self.forecast.announce_key(&self.window, &self.means.engine);
            self.dispatch().await;
        }
    }

    /// A window's files are written after all its jobs have read theirs, and windows are computed side by side.
    /// So a job that reads a file waits for those before it that write one, or that take indices from one.
    async fn wait_for_effects(&mut self) {
        if self.window.writes_files {
            self.dispatch().await;
        }
        if std::mem::take(&mut self.has_effects_in_flight) {
            drop(self.slots(self.means.all_slots()).await);
        }
    }

    fn slots_needed(&self) -> u32 {
        let by_bytes = self.window.cost.bytes.div_ceil(QUEUE_SLOT_BYTES).clamp(1, QUEUE_SLOTS as usize);
        if self.means.queue.is_some() { by_bytes as u32 } else { 1 }
    }

    fn slots(&self, count: u32) -> impl Future<Output = OwnedSemaphorePermit> + use<> {
        let slots = self.slots.clone();
        async move { slots.acquire_many_owned(count).await.expect("it is never closed") }
    }

    async fn dispatch(&mut self) {
        if !self.window.tasks.is_empty() {
            let slots = self.slots(self.slots_needed()).await;
            self.launch(slots);
        }
    }

    fn launch(&mut self, slots: OwnedSemaphorePermit) {
        let (window, chunk) = (std::mem::take(&mut self.window), std::mem::take(&mut self.chunk));
        for warning in self.key_files.forget() {
            if self.warned.insert(warning.clone()) {
                self.means.engine.runtime().warn(warning);
            }
        }
        self.has_effects_in_flight |= window.writes_files || window.uses_indices;
        let steps = tokio::spawn(self.means.clone().compute(window, chunk));
        _ = self.flights.send(Flight { steps, seen: self.seen, _slots: slots });
    }
}

impl Means {
    fn all_slots(&self) -> u32 {
        if self.queue.is_some() { QUEUE_SLOTS } else { LOCAL_SLOTS }
    }

    fn window_limit(&self) -> Limit {
        if self.queue.is_some() {
            queue::CHUNK
        } else {
            Limit {
                jobs: WINDOW_JOBS,
                bytes: WINDOW_BYTES,
                text_bytes: WINDOW_TEXT_BYTES,
                work: self.engine.runtime().brief_work(),
            }
        }
    }

    async fn compute(
        self: Arc<Self>,
        mut window: Window,
        chunk: Chunk,
    ) -> Result<Option<Vec<Tagged<Step>>>, Error> {
        let ready = async {
            if let Some(queue) = &self.queue {
                queue.answer(chunk, &mut window).await?;
            }
            Ok::<_, Error>(self.computing.acquire_many(window.needs_engine().into()).await)
        };
        let too_late = async {
            self.stop.token.cancelled().await;
            tokio::time::sleep(GRACE).await;
        };
        let _turn = tokio::select! {
            turn = ready => turn?,
            () = too_late => return Ok(None),
        };
        let engine = self.engine.clone();
        Ok(Some(self.threads.run(move || window.run(&engine)).await))
    }
}
