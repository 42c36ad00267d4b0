//! The tokio runtime of a batch or a worker, and the signals that end one.

use std::panic::resume_unwind;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use hashgrove::Error;
use hashgrove_io::device_error;
use hashgrove_io::signals::{self, Signal};
use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

/// The threads that only pass messages. Parsing, hashing and files have threads of their own.
const MESSAGE_THREADS: usize = 2;
/// A process should not exit under a GPU that is still at work for it.
const ABANDONED_WORK_WAIT: Duration = Duration::from_secs(5);
/// Long enough that a stage keeps its threads, and their memory, between two windows.
const IDLE_THREAD_LIFE: Duration = Duration::from_secs(3600);

/// Runs `main` on this thread, where it may block without holding up any task that it has spawned.
pub fn run<T, E: From<Error>>(main: impl Future<Output = Result<T, E>>) -> Result<T, E> {
    let runtime = Builder::new_multi_thread()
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
/// so if the stages shared their threads, memory would grow until every thread had done every stage.
///
/// It is tokio's pool and not rayon's, whose threads take on more work while they wait, and may then be holding a lock.
pub struct Stage {
    pool: Handle,
    /// Dropping it ends the pool.
    _is_open: oneshot::Sender<()>,
}

impl Stage {
    pub fn new(threads: usize) -> Self {
        let pool = Builder::new_current_thread()
            .max_blocking_threads(threads)
            .thread_keep_alive(IDLE_THREAD_LIFE)
            .build()
            .expect("it has no driver that could fail");
        let (is_open, closed) = oneshot::channel();
        let stage = Self { pool: pool.handle().clone(), _is_open: is_open };
        // Dropping a pool waits for its work, which only a thread that may block can do.
        tokio::task::spawn_blocking(move || {
            _ = closed.blocking_recv();
            drop(pool);
        });
        stage
    }

    /// Starts `work` when a thread is free, awaited or not. Its panic becomes that of whoever awaits it.
    pub fn run<T: Send + 'static, F: FnOnce() -> T + Send + 'static>(
        &self,
        work: F,
    ) -> impl Future<Output = T> + use<T, F> {
        joined(self.pool.spawn_blocking(work))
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

    /// One that this sets too, and that can be set without setting this.
    pub fn for_one_pass(&self) -> Self {
        Self { token: self.token.child_token(), signal: self.signal.clone() }
    }

    /// The one that set it, if one did.
    pub fn signal(&self) -> Option<Signal> {
        self.signal.get().copied()
    }
}
