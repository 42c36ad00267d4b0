//! Where a commitment is made, given that it may not fail.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use hashgrove::{Backend, CommitRequest, Commitment, Engine, EngineBuilder, ErrorKind, Event};

/// What every [`GpuMmcs`](crate::GpuMmcs) shares unless it is given an engine, so that the GPU is started once.
static SHARED: LazyLock<Engine> = LazyLock::new(|| {
    start(Engine::builder().on_event(|event| {
        if let Event::Warning { summary, .. } = event {
            eprintln!("hashgrove: {summary}");
        }
    }))
});

static ON_CPU: LazyLock<Engine> = LazyLock::new(|| start(Engine::builder().backend(Backend::Cpu)));

fn start(builder: EngineBuilder) -> Engine {
    builder.build().unwrap_or_else(|error| panic!("hashgrove: {error}"))
}

/// The engine of a [`GpuMmcs`](crate::GpuMmcs) and its clones.
#[derive(Debug, Default)]
pub struct Engines {
    pub given: Option<Arc<Engine>>,
    pub has_warned: AtomicBool,
}

impl Engines {
    /// Makes the commitment that `request` asks for, on the CPU if a GPU fails. It panics at an input that Plonky3 refuses too.
    pub fn commit<'a>(&self, request: impl Fn() -> CommitRequest<'a>) -> Commitment {
        match self.given.as_deref().unwrap_or_else(|| &SHARED).commit(request()) {
            Ok(commitment) => commitment,
            Err(error) if error.kind() == ErrorKind::Device => {
                if !self.has_warned.swap(true, Ordering::Relaxed) {
                    eprintln!("hashgrove: {error}; the work goes to the CPU");
                }
                on_cpu(request())
            }
            Err(error) => panic!("{error}"),
        }
    }
}

/// As [`Engines::commit`], with no GPU.
pub fn on_cpu(request: CommitRequest) -> Commitment {
    ON_CPU.commit(request).unwrap_or_else(|error| panic!("{error}"))
}
