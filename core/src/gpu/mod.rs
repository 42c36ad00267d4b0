//! What every GPU backend shares: work as data, the device that runs it, and the loop that feeds the device.

mod cache;
mod compiled;
mod device;
mod fold;
mod knobs;
mod pipeline;
mod plan;
mod rows;
mod send;
mod tables;
mod target;
pub mod timing;
mod tuning;

pub(crate) use self::send::send;
pub use cache::{CacheEntry, KernelStore};
pub use compiled::{Compiled, compile_all, with_deep_stack};
pub use device::{
    Copies, Device, DeviceError, DeviceErrorKind, DeviceInfo, Features, KernelReport, Limits, Stream,
    Toolchain,
};
pub use fold::{Fold, WARP};
pub use hashgrove_tuner::occupancy::Multiprocessor;
pub(crate) use knobs::resident_blocks;
pub use knobs::{
    CHUNK, CONSTANT_MEMORY, GRAPH, INT64, KECCAK_UNROLL, Knob, KnobError, MIXED_ADDS, PADDING, SHARED_KNOBS,
    SHUFFLES, STREAMS, Settings, TURNS,
};
pub use pipeline::{Batch, Blame, Shared};
pub use plan::{Buffer, BufferId, Kernel, Launch, LaunchId, Plan, Role};
pub(crate) use rows::copy_rows;
pub use tables::{Table, tables};
pub use target::Target;
pub use tuning::{Group, Method, Tuning};
