//! The tokio runtime of a batch or a worker, and the signals that end one.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::time::Duration;

use hashgrove_io::device_error;
use hashgrove_io::signals::{self, Signal};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::Error;

/// They only pass messages. Parsing, hashing and files have threads of their own.
const MESSAGE_THREADS: usize = 2;
/// A process should not exit under a GPU that is still at work for it.
const ABANDONED_WORK_WAIT: Duration = Duration::from_secs(5);

/// Runs `main` on this thread, where it may block without holding up any task that it has spawned.
pub fn run<T, E: From<Error>>(main: impl Future<Output = Result<T, E>>) -> Result<T, E> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(MESSAGE_THREADS)
        .enable_all()
        .build()
        .map_err(|cause| device_error(format!("cannot start threads: {cause}")))?;
    let outcome = runtime.block_on(main);
    runtime.shutdown_timeout(ABANDONED_WORK_WAIT);
    outcome
}

/// What a task that is never aborted gave. Its panic becomes the caller's.
pub async fn joined<T>(task: JoinHandle<T>) -> T {
    task.await.unwrap_or_else(|failure| resume_unwind(failure.into_panic()))
}

/// Threads that do one stage's work, and may block. An allocator keeps for each thread the most that it ever held,
/// so if the stages shared tokio's, memory would grow until every thread had done every stage.
pub struct Stage(mpsc::Sender<Box<dyn FnOnce() + Send>>);

impl Stage {
    pub fn new(threads: usize) -> Self {
        let (sender, receiver) = mpsc::channel::<Box<dyn FnOnce() + Send>>();
        for receiver in std::iter::repeat_n(Arc::new(Mutex::new(receiver)), threads) {
            let next = move || receiver.lock().ok()?.recv().ok();
            tokio::task::spawn_blocking(move || std::iter::from_fn(next).for_each(|work| work()));
        }
        Self(sender)
    }

    /// Starts `work` when a thread is free, awaited or not. Its panic becomes that of whoever awaits it.
    pub fn run<T: Send + 'static, F: FnOnce() -> T + Send + 'static>(
        &self,
        work: F,
    ) -> impl Future<Output = T> + use<T, F> {
        let (sender, outcome) = oneshot::channel();
        _ = self.0.send(Box::new(move || drop(sender.send(catch_unwind(AssertUnwindSafe(work))))));
        async {
            outcome
                .await
                .expect("its threads finish what they are sent")
                .unwrap_or_else(|panic| resume_unwind(panic))
        }
    }
}

/// Says when to start nothing more.
#[derive(Clone, Default)]
pub struct Stop {
    pub token: CancellationToken,
    signal: Arc<OnceLock<Signal>>,
}

impl Stop {
    /// The first signal sets it, and a second ends the process.
    pub fn on_signal() -> Result<Self, Error> {
        let stop = Self::default();
        let Self { token, signal } = stop.clone();
        signals::stop_gracefully_on(&[Signal::Interrupt, Signal::Terminate], move |heard| {
            _ = signal.set(heard);
            token.cancel();
        })?;
        Ok(stop)
    }

    /// The one that set it, if one did.
    pub fn signal(&self) -> Option<Signal> {
        self.signal.get().copied()
    }
}
