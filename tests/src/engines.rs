//! Engines that leave the user's ledger and profiles alone.

use std::sync::{Arc, Mutex};

use hashgrove::{Backend, Engine, Error, Event, StatefulKey};
use hashgrove_runtime::{Options, Runtime};
use tempfile::TempDir;

/// A ledger's folder, which lasts as long as the runtime that holds it.
struct ScratchLedger(TempDir);

impl Default for ScratchLedger {
    fn default() -> Self {
        Self(tempfile::tempdir().unwrap())
    }
}

/// An engine with these `options` and an empty ledger of its own.
pub fn engine_with(options: Options) -> Engine {
    let runtime = Runtime::new(options).unwrap();
    let ledger = runtime.state::<ScratchLedger>().0.path().join("ledger");
    Engine::with_runtime(runtime.into(), Some(ledger))
}

/// The warnings that an engine has given.
pub type Warnings = Arc<Mutex<Vec<String>>>;

/// As [`engine_with`], with the warnings that it gives.
pub fn engine_and_warnings(options: Options) -> (Engine, Warnings) {
    let warnings = Warnings::default();
    let heard = warnings.clone();
    let listener = Arc::new(move |event: Event| {
        if let Event::Warning { summary, .. } = event {
            heard.lock().unwrap().push(summary.into());
        }
    });
    (engine_with(Options { listener: Some(listener), ..options }), warnings)
}

/// The CPU backend, as users get it.
pub fn cpu() -> Engine {
    engine_with(Options { backend: Backend::Cpu, ..Options::default() })
}

/// The scalar reference, which judges every backend, the CPU's SIMD included.
pub fn reference() -> Engine {
    engine_with(Options { backend: Backend::Cpu, is_scalar: true, ..Options::default() })
}

/// Gives up the indices of `key` below `index`, as a test vector needs.
pub fn skip_to(engine: &Engine, key: &mut StatefulKey, index: u64) -> Result<(), Error> {
    let next = key.scheme().capacity() - engine.signatures_left(key)?;
    engine.skip_indices(key, index - next)
}
