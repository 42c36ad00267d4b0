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

    /// The words that `plan` uses of `buffer`.
    fn used(&self, plan: &Plan, buffer: BufferId) -> Range<usize> {
        let start = self.places[buffer.0].start;
        start..start + plan.words(buffer)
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

    fn place<'s>(&'s mut self, plan: &'s Plan) -> (Placed<'s>, &'s mut BufferSet) {
        let pool = self.pool;
        let (layout, buffer_set) = self.parts();
        assert!(layout.holds(plan), "the stream was opened for a smaller plan");
        (Placed { pool, layout, plan }, buffer_set)
    }

    fn host_words(&mut self, buffer: BufferId) -> &mut [u32] {
        let (layout, buffer_set) = self.parts();
        &mut buffer_set.queue.host()[layout.places[buffer.0].clone()]
    }
}

/// A plan, on the buffers of one stream.
#[derive(Clone, Copy)]
struct Placed<'a> {
    pool: &'a StreamPool,
    layout: &'a Layout,
    plan: &'a Plan,
}

impl Placed<'_> {
    fn calls(self, queue: &Queue) -> Result<Vec<Call>, DeviceError> {
        let address = |buffer: &BufferId| queue.address_of(&self.layout.places[buffer.0]);
        let call = |(index, launch): (u64, &Launch)| {
            let counter = address(&Plan::COUNTERS) + 4 * index;
            Ok(Call {
                function: self.pool.kernels.function(&launch.kernel)?,
                blocks: launch.blocks,
                threads: launch.kernel.threads,
                addresses: [counter].into_iter().chain(launch.buffers.iter().map(address)).collect(),
                numbers: launch.arguments.clone(),
                after: launch.after.iter().map(|earlier| earlier.0).collect(),
            })
        };
        (0..).zip(&self.plan.launches).map(call).collect()
    }

    /// The words that it uses of each buffer with that `role`.
    fn used(self, role: Role) -> impl Iterator<Item = Range<usize>> {
        let buffers = (0..self.plan.buffers.len()).filter(move |&at| self.plan.buffers[at].role == role);
        buffers.map(move |at| self.layout.used(self.plan, BufferId(at)))
    }

    /// Queues it with its copies.
    fn run(self, graphs: &mut Graphs, queue: &mut Queue) -> Result<(), DeviceError> {
        self.used(Role::Input).try_for_each(|words| queue.upload(&words))?;
        self.used(Role::Output).try_for_each(|words| queue.zero(&words))?;
        self.launch_in_turn(graphs, queue)?;
        self.used(Role::Output).try_for_each(|words| queue.download(&words))
    }

    fn launch_in_turn(self, graphs: &mut Graphs, queue: &mut Queue) -> Result<(), DeviceError> {
        if self.plan.turns == 0 {
            return self.launch(graphs, queue);
        }
        let mut last_turns = self.pool.last_turns.lock().unwrap_or_else(PoisonError::into_inner);
        let awaited = (last_turns.len() + 1).saturating_sub(self.plan.turns);
        last_turns.drain(..awaited).try_for_each(|end| queue.hold_until(&end))?;
        self.launch(graphs, queue)?;
        last_turns.push(queue.mark()?);
        Ok(())
    }

    fn launch(self, Graphs(graphs): &mut Graphs, queue: &mut Queue) -> Result<(), DeviceError> {
        let Self { pool, layout, plan } = self;
        if !plan.as_graph {
            return self.calls(queue)?.iter().try_for_each(|call| queue.launch(call));
        }
        let cached = graphs.iter().position(|cached| cached.0 == *layout && cached.1 == *plan);
        let mut entry = match cached.and_then(|at| graphs.remove(at)) {
            Some(entry) => entry,
            None => (layout.clone(), plan.clone(), Graph::new(&pool.kernels.context, &self.calls(queue)?)?),
        };
        queue.launch_graph(&mut entry.2)?;
        graphs.push_front(entry);
        graphs.truncate(CACHED_GRAPHS);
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
        let (placed, BufferSet { graphs, queue }) = self.place(plan);
        match copies {
            Copies::Both => placed.run(graphs, queue),
            Copies::Neither => placed.launch_in_turn(graphs, queue),
        }
    }

    fn run_lent(
        &mut self,
        plan: &Plan,
        items: Option<Source>,
        results: Option<Sink>,
    ) -> Result<(), DeviceError> {
        let (placed, BufferSet { graphs, queue }) = self.place(plan);
        let used = |buffer| placed.layout.used(plan, buffer);
        if results.is_some() {
            queue.zero(&used(Plan::RESULTS))?;
        }
        queue.run_between(
            items.map(|items| (items, used(Plan::ITEMS))),
            |queue| placed.run(graphs, queue),
            results.map(|results| (results, used(Plan::RESULTS))),
        )
    }

    fn wait(&mut self) -> Result<(), DeviceError> {
        self.parts().1.queue.wait()
    }

    fn time_launches(&mut self, plan: &Plan) -> Result<Vec<Duration>, DeviceError> {
        let (placed, BufferSet { queue, .. }) = self.place(plan);
        queue.time(&placed.calls(queue)?)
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
