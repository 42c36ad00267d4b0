//! Runs plans on one CUDA stream: copies in, a graph, copies out.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use hashgrove_core::gpu::{Buffer, BufferId, Copies, DeviceError, Launch, Plan, Role, Sink, Source, Stream};
use hashgrove_core::wipe;

use crate::driver::{Call, Event, Graph, Queue};
use crate::kernels::Kernels;

/// Where each buffer starts: a multiple of 256 bytes, like memory from the driver.
const ALIGNMENT_WORDS: usize = 64;
/// Enough for two jobs in turn, each with a full chunk and a shorter last one.
const CACHED_GRAPHS: usize = 4;

/// What the streams of one card share.
pub struct StreamPool {
    /// The memory of streams that have ended. It is reused because pinning is slow, and dropped before the kernels.
    idle: Mutex<Vec<BufferSet>>,
    /// The ends of the launches of the latest plans that take turns, the oldest first.
    last_turns: Mutex<Vec<Event>>,
    pub kernels: Kernels,
}

impl StreamPool {
    pub fn new(kernels: Kernels) -> Self {
        Self { idle: Mutex::default(), last_turns: Mutex::default(), kernels }
    }

    pub fn free_idle_memory(&self) {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }
}

/// What outlives a stream, for the next one to use.
struct BufferSet {
    graphs: Graphs,
    queue: Queue,
}

/// The graphs that a queue has launched, the latest first.
#[derive(Default)]
struct Graphs(VecDeque<(Layout, Plan, Graph)>);

/// Where the buffers lie in a queue's memory. Those with a host side come first.
#[derive(Clone, PartialEq)]
struct Layout {
    places: Vec<Range<usize>>,
    host_words: usize,
    device_words: usize,
}

impl Layout {
    fn new(buffers: &[Buffer]) -> Self {
        let mut places = vec![0..0; buffers.len()];
        let mut end = 0;
        let mut place_all = |scratch: bool| {
            for (place, buffer) in places
                .iter_mut()
                .zip(buffers)
                .filter(|(_, b)| matches!(b.role, Role::Scratch | Role::Resident) == scratch)
            {
                *place = end..end + buffer.words;
                end = place.end.next_multiple_of(ALIGNMENT_WORDS);
            }
            end
        };
        let (host_words, device_words) = (place_all(false), place_all(true));
        Self { places, host_words, device_words }
    }

    /// The words that `plan` uses of each buffer with that role.
    fn used(&self, plan: &Plan, role: Role) -> impl Iterator<Item = Range<usize>> {
        let buffers = self.places.iter().zip(&plan.buffers).filter(move |(_, buffer)| buffer.role == role);
        buffers.map(|(place, buffer)| place.start..place.start + buffer.words)
    }

    fn holds(&self, plan: &Plan) -> bool {
        self.places.len() == plan.buffers.len()
            && self.places.iter().zip(&plan.buffers).all(|(p, b)| b.words <= p.len())
    }
}

pub struct CudaStream<'a> {
    pool: &'a StreamPool,
    layout: Layout,
    secrets: Vec<Range<usize>>,
    /// Taken only when the stream is dropped.
    buffer_set: Option<BufferSet>,
}

impl<'a> CudaStream<'a> {
    pub fn open(pool: &'a StreamPool, largest: &Plan) -> Result<Self, DeviceError> {
        let layout = Layout::new(&largest.buffers);
        let large_enough =
            |buffer_set: &BufferSet| buffer_set.queue.holds(layout.host_words, layout.device_words);
        let idle = {
            let mut idle = pool.idle.lock().unwrap_or_else(PoisonError::into_inner);
            idle.iter().rposition(large_enough).map(|at| idle.remove(at)).or_else(|| idle.pop())
        };
        // One that is too small is freed, so that there are never more buffer sets than were in use at once. Its
        // successor is no smaller on either side, or two jobs in turn would replace each other's for ever.
        let (host_words, device_words) = idle.as_ref().map_or((0, 0), |buffer_set| buffer_set.queue.size());
        let buffer_set = match idle.filter(large_enough) {
            Some(buffer_set) => buffer_set,
            None => BufferSet {
                graphs: Graphs::default(),
                queue: Queue::new(
                    &pool.kernels.context,
                    layout.host_words.max(host_words),
                    layout.device_words.max(device_words),
                )?,
            },
        };
        let secret_places = layout.places.iter().zip(&largest.buffers).filter(|(_, buffer)| buffer.secret);
        let secrets = secret_places.map(|(place, _)| place.clone()).collect();
        Ok(Self { pool, layout, secrets, buffer_set: Some(buffer_set) })
    }

    fn parts(&mut self) -> (&Layout, &mut BufferSet) {
        (&self.layout, self.buffer_set.as_mut().expect("the stream is open"))
    }

    fn host_words(&mut self, buffer: BufferId) -> &mut [u32] {
        let (layout, buffer_set) = self.parts();
        &mut buffer_set.queue.host()[layout.places[buffer.0].clone()]
    }
}

fn calls(pool: &StreamPool, layout: &Layout, queue: &Queue, plan: &Plan) -> Result<Vec<Call>, DeviceError> {
    let address = |buffer: &BufferId| queue.address_of(&layout.places[buffer.0]);
    let call = |(index, launch): (u64, &Launch)| {
        let counter = address(&Plan::COUNTERS) + 4 * index;
        Ok(Call {
            function: pool.kernels.function(&launch.kernel)?,
            blocks: launch.blocks,
            threads: launch.kernel.threads,
            addresses: [counter].into_iter().chain(launch.buffers.iter().map(address)).collect(),
            numbers: launch.arguments.clone(),
            after: launch.after.iter().map(|earlier| earlier.0).collect(),
        })
    };
    (0..).zip(&plan.launches).map(call).collect()
}

impl Graphs {
    /// Queues `plan` with its copies.
    fn run(
        &mut self,
        queue: &mut Queue,
        pool: &StreamPool,
        layout: &Layout,
        plan: &Plan,
    ) -> Result<(), DeviceError> {
        layout.used(plan, Role::Input).try_for_each(|words| queue.upload(&words))?;
        layout.used(plan, Role::Output).try_for_each(|words| queue.zero(&words))?;
        self.launch_in_turn(queue, pool, layout, plan)?;
        layout.used(plan, Role::Output).try_for_each(|words| queue.download(&words))
    }

    fn launch_in_turn(
        &mut self,
        queue: &mut Queue,
        pool: &StreamPool,
        layout: &Layout,
        plan: &Plan,
    ) -> Result<(), DeviceError> {
        if plan.turns == 0 {
            return self.launch(queue, pool, layout, plan);
        }
        let mut last_turns = pool.last_turns.lock().unwrap_or_else(PoisonError::into_inner);
        let awaited = (last_turns.len() + 1).saturating_sub(plan.turns);
        last_turns.drain(..awaited).try_for_each(|end| queue.hold_until(&end))?;
        self.launch(queue, pool, layout, plan)?;
        last_turns.push(queue.mark()?);
        Ok(())
    }

    fn launch(
        &mut self,
        queue: &mut Queue,
        pool: &StreamPool,
        layout: &Layout,
        plan: &Plan,
    ) -> Result<(), DeviceError> {
        if !plan.as_graph {
            return calls(pool, layout, queue, plan)?.iter().try_for_each(|call| queue.launch(call));
        }
        let cached = self.0.iter().position(|cached| cached.0 == *layout && cached.1 == *plan);
        let mut entry = match cached.and_then(|at| self.0.remove(at)) {
            Some(entry) => entry,
            None => (
                layout.clone(),
                plan.clone(),
                Graph::new(&pool.kernels.context, &calls(pool, layout, queue, plan)?)?,
            ),
        };
        queue.launch_graph(&mut entry.2)?;
        self.0.push_front(entry);
        self.0.truncate(CACHED_GRAPHS);
        Ok(())
    }
}

impl Stream for CudaStream<'_> {
    fn input(&mut self, buffer: BufferId) -> Result<&mut [u32], DeviceError> {
        Ok(self.host_words(buffer))
    }

    fn output(&mut self, buffer: BufferId) -> Result<&[u32], DeviceError> {
        Ok(self.host_words(buffer))
    }

    fn start(&mut self, plan: &Plan, copies: Copies) -> Result<(), DeviceError> {
        let pool = self.pool;
        let (layout, buffer_set) = self.parts();
        assert!(layout.holds(plan), "the stream was opened for a smaller plan");
        let BufferSet { graphs, queue } = buffer_set;
        match copies {
            Copies::Both => graphs.run(queue, pool, layout, plan),
            Copies::Neither => graphs.launch_in_turn(queue, pool, layout, plan),
        }
    }

    fn run_lent(
        &mut self,
        plan: &Plan,
        items: Option<Source>,
        results: Option<Sink>,
    ) -> Result<(), DeviceError> {
        let pool = self.pool;
        let (layout, BufferSet { graphs, queue }) = self.parts();
        assert!(layout.holds(plan), "the stream was opened for a smaller plan");
        let words_of = |buffer: BufferId| {
            layout.places[buffer.0].start..layout.places[buffer.0].start + plan.words(buffer)
        };
        if results.is_some() {
            queue.zero(&words_of(Plan::RESULTS))?;
        }
        queue.run_between(
            items.map(|items| (items, words_of(Plan::ITEMS))),
            |queue| graphs.run(queue, pool, layout, plan),
            results.map(|results| (results, words_of(Plan::RESULTS))),
        )
    }

    fn wait(&mut self) -> Result<(), DeviceError> {
        self.parts().1.queue.wait()
    }

    fn time_launches(&mut self, plan: &Plan) -> Result<Vec<Duration>, DeviceError> {
        let pool = self.pool;
        let (layout, buffer_set) = self.parts();
        assert!(layout.holds(plan), "the stream was opened for a smaller plan");
        buffer_set.queue.time(&calls(pool, layout, &buffer_set.queue, plan)?)
    }
}

impl Drop for CudaStream<'_> {
    fn drop(&mut self) {
        let Some(mut buffer_set) = self.buffer_set.take() else { return };
        for secret in &self.secrets {
            if secret.start < self.layout.host_words {
                wipe(&mut buffer_set.queue.host()[secret.clone()]);
            }
            // This fails only when the context has, and then nothing can reach the card's memory.
            _ = buffer_set.queue.zero(secret);
        }
        self.pool.idle.lock().unwrap_or_else(PoisonError::into_inner).push(buffer_set);
    }
}
