//! How a runtime is set up.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use hashgrove_core::gpu::{Device, Settings};

use crate::backend::{Backend, Devices};
use crate::check::Check;
use crate::event::Listener;

/// The options of a [`Runtime`](crate::Runtime). Those that `hashgrove::EngineBuilder` has are described there.
#[derive(Default)]
pub struct Options {
    /// Where batches run.
    pub backend: Backend,
    /// The GPUs to use, in place of the first usable one.
    pub devices: Option<Devices>,
    /// The CPU threads, in place of one for each core.
    pub threads: Option<NonZeroUsize>,
    /// How far results are checked.
    pub check: Check,
    /// The folder that replaces `HASHGROVE_HOME` and the platform's folders.
    pub home: Option<PathBuf>,
    /// What hears of each event.
    pub listener: Option<Listener>,
    /// Knob values that override the defaults and any profile.
    pub knobs: Settings,
    /// For tests: devices to use, in place of any that would be discovered.
    pub given: Option<GivenDevices>,
    /// For tests: whether the CPU runs the scalar reference, and no SIMD.
    pub is_scalar: bool,
    /// For tests: the seed of the CPU's sample. With 0, the sample is the first result of every 1,024.
    pub sample_seed: Option<u64>,
}

/// Devices that a test has opened or simulates.
pub enum GivenDevices {
    /// Every batch runs on these.
    Named(Vec<Arc<dyn Device>>),
    /// `auto` finds these when it first wants a GPU.
    Auto {
        /// The GPUs that `auto` tries first.
        first: Vec<Arc<dyn Device>>,
        /// What it falls back on before the CPU, if anything.
        second: Vec<Arc<dyn Device>>,
        /// Whether it starts as if earlier work had already paid for starting a GPU.
        is_started: bool,
    },
}
