//! The seam between plans and GPU APIs. A device knows no scheme.

use std::fmt::Display;
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::{
    BufferId, DeviceError, DeviceErrorKind, DeviceMemory, Features, HostBuffer, Kernel, Plan, Sink, Source,
};

/// What a plan must stay within.
#[derive(Clone, Debug)]
pub struct Limits {
    /// The memory that all chunks in flight may take together.
    pub memory_bytes: usize,
    /// The largest buffer. Kernels index words with 32 bits, so at most 16 GiB.
    pub buffer_bytes: usize,
    /// The most blocks in a launch.
    pub blocks: u32,
    /// The most threads in a block.
    pub threads: u32,
    /// The most shared memory in a block.
    pub shared_bytes: u32,
    /// The most [work](super::Launch::work) in a launch, so that a display stays responsive. A single item may
    /// have more, since it cannot be cut.
    pub work: u64,
}

/// What a kernel's speed depends on, besides the device. A tuned profile is good for one of these.
#[derive(Clone, Debug, Default)]
pub struct Toolchain {
    /// The driver's version.
    pub driver: String,
    /// The kernel compiler's version.
    pub compiler: String,
    /// A hash of the kernels' source.
    pub source: String,
}

impl Toolchain {
    /// `files` are the kernels' paths and texts.
    pub fn new(driver: String, compiler: String, files: &[(&str, &str)]) -> Self {
        let hash =
            files.iter().fold(Sha256::new(), |hash, (path, text)| hash.chain_update(path).chain_update(text));
        Self { driver, compiler, source: hex::encode(&hash.finalize()[..8]) }
    }
}

/// The resources of one multiprocessor, from which occupancy follows.
#[derive(Clone, Copy, Debug)]
pub struct Multiprocessor {
    /// The most warps.
    pub warps: u32,
    /// The most blocks.
    pub blocks: u32,
    /// The size of its register file.
    pub registers: u32,
    /// The equal parts of that file. A warp's registers lie within one.
    pub partitions: u32,
    /// The shared memory of one block.
    pub shared_bytes: u32,
    /// The shared memory that the driver takes for each block.
    pub reserved_shared_bytes: u32,
    /// The unit in which shared memory is allocated.
    pub shared_unit_bytes: u32,
}

/// What a device says about itself.
#[derive(Clone, Debug)]
pub struct DeviceInfo {
    /// The API that drives it, such as `cuda`.
    pub backend: &'static str,
    /// The device's number within its API.
    pub ordinal: usize,
    /// The maker's name for the device.
    pub name: String,
    /// What it has in common with the devices that run kernels alike: `sm_90`, or where that is not known its name.
    pub architecture: String,
    /// How many multiprocessors it has, or is as fast as, which says how much work fills it.
    pub multiprocessors: usize,
    /// What each of those has, where the API tells.
    pub multiprocessor: Option<Multiprocessor>,
    /// Where it is on the PCI bus, as `0000:01:00.0`, if that is known.
    pub pci_address: Option<String>,
    /// What its kernels are made with.
    pub toolchain: Toolchain,
    /// What its kernels may use.
    pub features: Features,
    /// What its plans must stay within.
    pub limits: Limits,
}

impl Display for DeviceInfo {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{} ({})", self.backend, self.ordinal, self.name)
    }
}

/// What a compiled kernel takes of a multiprocessor, where the backend can tell.
#[derive(Clone, Copy, Debug, Default)]
pub struct KernelReport {
    /// Registers in a thread.
    pub registers: Option<u32>,
    /// A thread's memory beyond its registers: indexed arrays, and spills.
    pub local_bytes: Option<u32>,
    /// What a thread's code stores to that memory for want of registers.
    pub spill_bytes: Option<u32>,
    /// A block's shared memory.
    pub shared_bytes: Option<u32>,
    /// How many blocks fit on a multiprocessor at once, by the driver's own count.
    pub resident_blocks: Option<u32>,
}

/// Something that runs plans.
pub trait Device: Send + Sync {
    /// The device's name and limits.
    fn info(&self) -> &DeviceInfo;

    /// Compiles `kernel`, unless that was done before. Several threads may compile at once.
    fn compile(&self, kernel: &Kernel) -> Result<KernelReport, DeviceError>;

    /// Does what it can of that without disturbing work on the device. A failure waits for [`compile`](Self::compile).
    fn compile_ahead(&self, kernel: &Kernel) {
        _ = self.compile(kernel);
    }

    /// Raises its clock, where a driver lowers that while the device idles. For those who time it.
    fn wake(&self) -> Result<(), DeviceError> {
        Ok(())
    }

    /// Gives back the memory that it holds for streams to come.
    fn free_idle_memory(&self) {}

    /// Whether [`pin`](Self::pin) does anything.
    fn can_pin(&self) -> bool {
        false
    }

    /// Tries to make it so that it [reaches](Self::reaches) `buffer`.
    fn pin(&self, _buffer: &HostBuffer) {}

    /// Whether its streams can be [lent](Stream::run_lent) this `memory`.
    fn reaches(&self, _memory: Source) -> bool {
        false
    }

    /// So many `bytes` of its memory, which start as zeros and are wiped when dropped.
    fn allocate(&self, _bytes: usize) -> Result<Box<dyn DeviceMemory>, DeviceError> {
        Err(no_memory_to_lend(self.info()))
    }

    /// Memory on it that something else has allocated, and will free.
    ///
    /// # Safety
    ///
    /// So many `bytes` at `address` must stay allocated while the result lives.
    #[expect(unsafe_code, reason = "the boundary with other users of the driver")]
    unsafe fn adopt(&self, _address: u64, _bytes: usize) -> Result<Box<dyn DeviceMemory>, DeviceError> {
        Err(no_memory_to_lend(self.info()))
    }

    /// Reserves a queue, and memory for `largest` or for any plan whose buffers are each no larger.
    /// Dropping the stream wipes the secret ones.
    fn open_stream(&self, largest: &Plan) -> Result<Box<dyn Stream + '_>, DeviceError>;
}

fn no_memory_to_lend(device: &DeviceInfo) -> DeviceError {
    DeviceError::new(format!("buffers on a device require CUDA, and this is {device}"))
        .of_kind(DeviceErrorKind::Unsupported)
}

/// Whether a run moves data between host and device.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Copies {
    /// Inputs go up first and outputs come down last.
    Both,
    /// The launches alone, on whatever the last run left there. For measuring.
    Neither,
}

/// Runs one plan at a time, beside the device's other streams.
pub trait Stream: Send {
    /// Where to write an input buffer, which may be very slow to read. Not between `start` and `wait`.
    fn input(&mut self, buffer: BufferId) -> Result<&mut [u32], DeviceError>;

    /// What the last run with copies gave in an output buffer. Not between `start` and `wait`.
    fn output(&mut self, buffer: BufferId) -> Result<&[u32], DeviceError>;

    /// Queues `plan` and returns without waiting for it.
    fn start(&mut self, plan: &Plan, copies: Copies) -> Result<(), DeviceError>;

    /// Waits for what was started.
    fn wait(&mut self) -> Result<(), DeviceError>;

    /// As `start` with copies and then `wait`, but the items come straight from the caller's memory, or the results go
    /// straight there, or both. The device must [reach](Device::reaches) it, and in `plan` such a buffer is scratch.
    fn run_lent(
        &mut self,
        _plan: &Plan,
        _items: Option<Source>,
        _results: Option<Sink>,
    ) -> Result<(), DeviceError> {
        unreachable!("nothing is lent to a device that reaches nothing")
    }

    /// Runs the launches one by one, on whatever the last run left, and gives the time of each.
    fn time_launches(&mut self, plan: &Plan) -> Result<Vec<Duration>, DeviceError>;
}

impl Plan {
    /// Runs the plan on `stream` to its end, with its copies.
    pub fn run(&self, stream: &mut dyn Stream) -> Result<(), DeviceError> {
        stream.start(self, Copies::Both)?;
        stream.wait()?;
        self.check_completion(stream.output(Self::COUNTERS)?)
    }

    /// Fails unless every block of every launch reported that it ran to its end, and any second pass agreed.
    pub fn check_completion(&self, counters: &[u32]) -> Result<(), DeviceError> {
        for (index, launch) in self.launches.iter().enumerate() {
            if counters[index] & Self::CUT_SHORT != 0 {
                return Err(DeviceError::new(format!(
                    "the driver cut the loops of kernel {} short",
                    launch.kernel.name
                )));
            }
            if counters[index] == launch.blocks | Self::SPARSE_WARPS && launch.blocks < Self::SPARSE_WARPS {
                return Err(DeviceError::new(format!(
                    "the driver leaves gaps in the subgroups of kernel {}; run it with --knob shuffles=0",
                    launch.kernel.name
                )));
            }
            if counters[index] == launch.blocks | Self::DIFFERS && launch.blocks < Self::DIFFERS {
                return Err(DeviceError::new("it gave two different results for the same input"));
            }
            if counters[index] != launch.blocks {
                return Err(DeviceError::new(format!(
                    "kernel {} stopped early: {} of {} blocks finished",
                    launch.kernel.name, counters[index], launch.blocks
                )));
            }
        }
        Ok(())
    }
}
