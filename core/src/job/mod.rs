//! One operation of one scheme, in the form that every backend runs.

mod executor;
mod operation;
mod target;

pub use self::executor::{Executor, RunOptions};
pub use self::operation::Operation;
pub use self::target::{PlanOptions, Target};
use crate::cost::HashCalls;
use crate::gpu::{DeviceInfo, Plan, Settings, Tuning};
use crate::simd::Simd;

/// Work on independent items. On a GPU an item is one row of the plan's input, and its result one row of the
/// output, so that cutting a batch into chunks needs no knowledge of the scheme.
pub trait Job: Sync + Sized {
    /// What is worked on.
    type Item<'a>: Sync;
    /// What an item gives.
    type Output: Default + PartialEq + Send + Sync;

    /// The scheme's name, and the operation.
    fn identity(&self) -> (&'static str, Operation);

    /// What an item counts as in a size or a rate, such as the leaves of a subtree.
    fn units_per_item(&self) -> usize {
        1
    }

    /// Whether it is the very job that `tune` times under that identity, so that profiles serve it.
    fn is_tunable(&self) -> bool {
        true
    }

    /// The backend and ordinal of the device whose memory its items point into, if they do. No other device can run it.
    fn home(&self) -> Option<(&'static str, usize)> {
        None
    }

    /// For a job that can have a [home](Self::home): the one with the same kernels whose items are on the host, as
    /// [known inputs](Self::with_known_inputs) are.
    fn on_host(&self) -> Option<Self> {
        None
    }

    /// The bytes that an item takes across the bus, if that may take longer than the CPU does to hash them.
    fn upload_bytes(&self) -> usize {
        0
    }

    /// The answer, from the CPU, in any of these `simd` that the job has a use for.
    fn on_cpu(&self, item: &Self::Item<'_>, simd: Simd) -> Self::Output;

    /// As [`on_cpu`](Self::on_cpu), but using nothing that an earlier batch gave, so that it can judge a GPU.
    fn afresh(&self, item: &Self::Item<'_>, simd: Simd) -> Self::Output {
        self.on_cpu(item, simd)
    }

    /// The right answer, by the plainest way.
    fn reference(&self, item: &Self::Item<'_>) -> Self::Output {
        self.afresh(item, Simd::NONE)
    }

    /// Whether `output` blames the user's input, as a device fault would too. Such a result is checked again.
    fn is_refusal(&self, item: &Self::Item<'_>, output: &Self::Output) -> bool;

    /// Whether no wrong result can be released, because the caller compares or verifies each. Otherwise a GPU
    /// computes every result twice.
    fn is_verified_by_caller(&self) -> bool {
        false
    }

    /// Lends `test` `count` fixed items, to try a device on before it is trusted.
    fn with_known_inputs<R>(&self, count: usize, test: impl FnOnce(&[&Self::Item<'_>]) -> R) -> R;

    /// The hashing that one item cannot do without.
    fn hash_calls(&self) -> HashCalls;

    /// A good value for each knob that the job has, for a batch of `count`.
    fn default_settings(&self, count: usize, device: &DeviceInfo) -> Settings;

    /// How to tune the knobs, whose values would otherwise be `defaults`. A job that is never tuned need not say.
    fn tuning(&self, defaults: &Settings, _device: &DeviceInfo) -> Tuning {
        Tuning { naive: defaults.clone(), groups: Vec::new(), methods: Vec::new() }
    }

    /// The plan for a chunk of `count` items.
    fn plan(&self, count: usize, settings: &Settings) -> Plan;

    /// Lays `item` out as a row of [`Plan::ITEMS`].
    fn write_item(&self, item: &Self::Item<'_>, row: &mut [u32]);

    /// Reads the rows of [`Plan::RESULTS`] that belong to `items`: up to two mebibytes of them at a time.
    fn read_results(&self, items: &[&Self::Item<'_>], rows: &[u32]) -> Vec<Self::Output>;
}

/// A job whose items and results are their rows of [`Plan::ITEMS`] and [`Plan::RESULTS`] byte for byte, so that a batch
/// is two flat buffers. None of its results is a [refusal](Job::is_refusal).
pub trait FlatJob: Job {
    /// The bytes of an item.
    fn item_bytes(&self) -> usize;

    /// The bytes of an item's result.
    fn result_bytes(&self) -> usize;

    /// As [`on_cpu`](Job::on_cpu), from one row into another.
    fn on_cpu_into(&self, item: &[u8], simd: Simd, result: &mut [u8]);
}
