//! A chunk of work as data: buffers, kernel launches, and which launch waits for which.

use std::sync::Arc;

use super::{Folding, GRAPH, Settings, TURNS};

/// A kernel file, and the compile-time constants that make one program of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    /// The file's path under `kernels`, without its extension. Its last part is the entry point.
    pub name: &'static str,
    /// The threads in a block. Kernels see it as `THREADS`.
    pub threads: u32,
    /// The shared memory that a block declares, so that a plan can be refused before it is compiled.
    pub shared_bytes: u32,
    /// Scheme parameters, layout and knobs.
    pub constants: Vec<(&'static str, u32)>,
    /// The files that it includes by a name, as in `#include SUITE`: that name, and a path without its extension.
    pub includes: Vec<(&'static str, &'static str)>,
}

impl Kernel {
    /// A kernel that has no shared memory, and includes no file by a name.
    pub fn new(name: &'static str, threads: u32, constants: Vec<(&'static str, u32)>) -> Self {
        Self { name, threads, shared_bytes: 0, constants, includes: Vec::new() }
    }

    /// The name of the function to launch.
    pub fn entry_point(&self) -> &'static str {
        self.name.rsplit_once('/').map_or(self.name, |(_, last)| last)
    }
}

/// Where a buffer's contents come from and go to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Copied from the host before the launches.
    Input,
    /// Zeroed before the launches, and copied to the host after them.
    Output,
    /// Never leaves the device, and starts out holding anything.
    Scratch,
    /// Only the device has the buffer, and its contents last from one run on a stream to the next.
    Resident,
}

/// Memory that a plan needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Buffer {
    /// Where the buffer's contents come from and go to.
    pub role: Role,
    /// The buffer's size in 32-bit words.
    pub words: usize,
    /// Whether it is wiped, on host and device, after use.
    pub secret: bool,
}

impl Buffer {
    /// The buffer's size in bytes.
    pub fn bytes(&self) -> usize {
        4 * self.words
    }
}

/// An index into [`Plan::buffers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferId(pub usize);

/// An index into [`Plan::launches`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaunchId(pub usize);

/// How a launch keeps the lanes of a full block's warps at work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaneUse {
    /// So many thousandths of them have work throughout.
    Steady(u32),
    /// Fewer have work at each level of its trees.
    Folding(Folding),
}

impl LaneUse {
    /// Every lane has work throughout.
    pub const FULL: Self = Self::Steady(1000);
}

/// One run of a kernel, whose parameters are the launch's completion counter, then `buffers`, then `arguments`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    /// What runs.
    pub kernel: Arc<Kernel>,
    /// The blocks in the grid.
    pub blocks: u32,
    /// About how long it takes, in SHA-256 compressions.
    pub work: u64,
    /// How it keeps a warp's lanes at work.
    pub lane_use: LaneUse,
    /// The buffers that it works on.
    pub buffers: Vec<BufferId>,
    /// Counts and offsets.
    pub arguments: Vec<u32>,
    /// The earlier launches that must finish first.
    pub after: Vec<LaunchId>,
}

impl Launch {
    /// A count or an offset as a kernel takes it. One that overflows belongs to a plan whose buffers are past every
    /// device's limit, so it never runs.
    pub fn narrow(number: usize) -> u32 {
        u32::try_from(number).unwrap_or(u32::MAX)
    }
}

/// Everything that a device needs to run one chunk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    /// [`COUNTERS`](Self::COUNTERS), [`ITEMS`](Self::ITEMS), [`RESULTS`](Self::RESULTS), then the job's own.
    pub buffers: Vec<Buffer>,
    /// The launches, in an order in which they could run one by one.
    pub launches: Vec<Launch>,
    /// Whether to submit the launches as a graph, which lets independent ones run side by side.
    pub as_graph: bool,
    /// How many such plans may have launches running at once, or 0 for any. Different kernels on one multiprocessor
    /// evict each other from its instruction cache, and chunks that all run together also end together.
    pub turns: usize,
}

impl Plan {
    /// The completion counters: a word for each launch, to which each of its blocks adds 1 on reaching its end.
    pub const COUNTERS: BufferId = BufferId(0);
    /// The bit of a completion counter that a thread sets if the driver ended one of its loops early.
    pub const CUT_SHORT: u32 = 1 << 31;
    /// The bit of a completion counter that a thread sets if the driver left gaps in its block's warps.
    pub const SPARSE_WARPS: u32 = 1 << 30;
    /// The bit of a completion counter that a thread sets if a [second pass](Self::doubled) gave another result.
    pub const DIFFERS: u32 = 1 << 29;
    /// A row for each item.
    pub const ITEMS: BufferId = BufferId(1);
    /// A row for each item's result.
    pub const RESULTS: BufferId = BufferId(2);

    /// A plan without launches.
    pub fn new(items: Buffer, results: Buffer) -> Self {
        let counters = Buffer { role: Role::Output, words: 0, secret: false };
        Self { buffers: vec![counters, items, results], launches: Vec::new(), as_graph: false, turns: 0 }
    }

    /// The same plan, to be started as the knobs of every job say.
    pub(crate) fn scheduled_by(self, settings: &Settings) -> Self {
        Self { as_graph: settings[&GRAPH] == 1, turns: settings[&TURNS] as usize, ..self }
    }

    /// Adds a buffer for public intermediate values.
    pub fn scratch(&mut self, words: usize) -> BufferId {
        self.buffers.push(Buffer { role: Role::Scratch, words, secret: false });
        BufferId(self.buffers.len() - 1)
    }

    /// Adds a launch.
    pub fn launch(&mut self, launch: Launch) -> LaunchId {
        self.launches.push(launch);
        self.buffers[Self::COUNTERS.0].words = self.launches.len();
        LaunchId(self.launches.len() - 1)
    }

    /// The same buffers, and those launches alone whose kernels' names start with `prefix`, one after another.
    pub fn only(&self, prefix: &str) -> Self {
        let mut part = Self { launches: Vec::new(), ..self.clone() };
        let mut last = None;
        for launch in self.launches.iter().filter(|launch| launch.kernel.name.starts_with(prefix)) {
            last = Some(part.launch(Launch { after: Vec::from_iter(last), ..launch.clone() }));
        }
        part
    }

    /// The size of a buffer in words.
    pub fn words(&self, buffer: BufferId) -> usize {
        self.buffers[buffer.0].words
    }

    /// The size of all the buffers of that `role`.
    pub fn bytes(&self, role: Role) -> usize {
        self.buffers.iter().filter(|buffer| buffer.role == role).map(Buffer::bytes).sum()
    }

    /// Each kernel that is launched, once.
    pub fn kernels(&self) -> Vec<&Kernel> {
        let mut kernels = Vec::new();
        for launch in &self.launches {
            if !kernels.contains(&&*launch.kernel) {
                kernels.push(&*launch.kernel);
            }
        }
        kernels
    }
}
