//! What every GPU backend shares: work as data, and the device that runs it.

mod cache;
mod compiled;
mod device;
mod error;
mod features;
mod fold;
mod knobs;
mod memory;
mod plan;
mod rate_kernels;
mod rows;
mod second_pass;
mod send;
mod source;
mod tuning;

pub use self::send::send;
pub use cache::{CacheEntry, KernelStore};
pub use compiled::{Compiled, with_deep_stack};
pub use device::{Copies, Device, DeviceInfo, KernelReport, Limits, Multiprocessor, Stream, Toolchain};
pub use error::{DeviceError, DeviceErrorKind};
pub use features::Features;
pub use fold::{Fold, Folding, Phase, WARP};
pub(crate) use knobs::resident_blocks;
pub use knobs::{
    CHUNK, CONSTANT_MEMORY, GRAPH, INT64, KECCAK_UNROLL, Knob, KnobError, MIXED_ADDS, PADDING, SHARED_KNOBS,
    SHUFFLES, STREAMS, Settings, TURNS,
};
pub use memory::{DeviceMemory, DeviceSlice, HostBuffer, Sink, Source};
pub use plan::{Buffer, BufferId, Kernel, LaneUse, Launch, LaunchId, Plan, Role};
pub use rate_kernels::{memory_kernel, rate_kernels, time_kernel};
pub use rows::bytes_to_share;
pub(crate) use rows::copy_rows;
pub use second_pass::{rotation, second_pass_kernels};
pub use source::source_files;
pub use tuning::{Group, Method, Tuning};
