//! The engine and its options. Each family's module adds its own batch calls.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use hashgrove_runtime::{Options, Runtime};

use crate::{Backend, Check, Devices, Error, Event};

/// Runs batches: of keys, signatures, trees and proofs.
///
/// Make one and keep it: it holds the threads, the GPU and the compiled kernels. It can be shared between
/// threads. A GPU that has failed is not used again: its work goes to the others, and then under
/// [`Backend::Auto`](crate::Backend::Auto) to the next backend. A new engine tries it afresh.
pub struct Engine {
    pub(crate) runtime: Arc<Runtime>,
    /// The ledger of an engine whose stateful keys sign nothing real, as in a benchmark or a test.
    pub(crate) scratch_ledger: Option<PathBuf>,
}

impl Engine {
    /// An engine with every default: [`Backend::Auto`](crate::Backend::Auto), all cores,
    /// [`Check::Auto`](crate::Check::Auto).
    pub fn new() -> Result<Self, Error> {
        Self::builder().build()
    }

    /// An engine with other options.
    pub fn builder() -> EngineBuilder {
        EngineBuilder::default()
    }

    /// A handle on the same threads, GPU and kernels, whose calls fail with [`Cancelled`](crate::ErrorKind::Cancelled) soon
    /// after `flag` is set. A batch that is on a GPU ends first. Calls on other handles go on.
    pub fn cancel_on(&self, flag: Arc<AtomicBool>) -> Self {
        Self::with_runtime(self.runtime.cancel_on(flag).into(), self.scratch_ledger.clone())
    }

    /// For hashgrove's own crates: an engine over `runtime`. A `scratch_ledger` replaces the user's.
    #[doc(hidden)]
    pub fn with_runtime(runtime: Arc<Runtime>, scratch_ledger: Option<PathBuf>) -> Self {
        Self { runtime, scratch_ledger }
    }

    /// For hashgrove's own crates: what runs its batches.
    #[doc(hidden)]
    pub fn runtime(&self) -> &Arc<Runtime> {
        &self.runtime
    }

    /// Where the ledger of stateful keys is, unless the user has no folder for one.
    pub(crate) fn ledger_folder(&self) -> Option<&Path> {
        self.scratch_ledger.as_deref().or(self.runtime.folders().ledger.as_deref())
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Engine").field(&self.runtime).finish()
    }
}

/// Sets up an [`Engine`].
///
/// ```
/// use hashgrove::{Backend, Check, Engine, Event};
///
/// let engine = Engine::builder()
///     .backend(Backend::Auto)
///     .check(Check::Twice)
///     .on_event(|event| {
///         if let Event::Chose { summary, .. } = event {
///             eprintln!("{summary}");
///         }
///     })
///     .build()?;
/// # Ok::<(), hashgrove::Error>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct EngineBuilder(Options);

impl EngineBuilder {
    /// Where batches run. A backend that is named and missing is an error, never a silent fallback.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.0.backend = backend;
        self
    }

    /// The GPUs to use, for every batch however small. By default it is the first usable one.
    pub fn devices(mut self, devices: Devices) -> Self {
        self.0.devices = Some(devices);
        self
    }

    /// The CPU threads that hash, stage and check, at most 4,096. By default there is one for each core.
    pub fn threads(mut self, threads: NonZeroUsize) -> Self {
        self.0.threads = Some(threads);
        self
    }

    /// How far results are checked. The default is [`Check::Auto`].
    pub fn check(mut self, check: Check) -> Self {
        self.0.check = check;
        self
    }

    /// The folder for tuning profiles, compiled kernels and the ledger of stateful keys. By default it is
    /// `HASHGROVE_HOME`, or else the platform's folders for each.
    pub fn home(mut self, folder: impl Into<PathBuf>) -> Self {
        self.0.home = Some(folder.into());
        self
    }

    /// Calls `listener` with each [`Event`], from any of the engine's threads.
    pub fn on_event(mut self, listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        self.0.listener = Some(Arc::new(listener));
        self
    }

    /// Starts the threads, and any GPU that was asked for by name.
    pub fn build(self) -> Result<Engine, Error> {
        Ok(Engine::with_runtime(Arc::new(Runtime::new(self.0)?), None))
    }
}
