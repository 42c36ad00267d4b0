//! An engine, and how its work runs beside the interpreter.

use std::ffi::CString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use hashgrove::{Check, Error, Event};
use hashgrove_io::input_error;
use pyo3::exceptions::PyRuntimeWarning;
use pyo3::prelude::*;

use crate::errors::{Unforked, exception};

/// How long Ctrl-C may go unnoticed.
const SIGNAL_PERIOD: Duration = Duration::from_millis(50);

#[pyclass(frozen, module = "hashgrove._native")]
pub struct Engine {
    engine: Unforked<hashgrove::Engine>,
    /// Those that no call has passed on yet.
    warnings: Arc<Mutex<Vec<String>>>,
}

#[pymethods]
impl Engine {
    #[new]
    fn new(
        py: Python,
        backend: &str,
        devices: Option<&str>,
        threads: Option<NonZeroUsize>,
        check: &str,
        home: Option<PathBuf>,
    ) -> PyResult<Self> {
        let warnings = Arc::<Mutex<Vec<String>>>::default();
        let heard = warnings.clone();
        let build = || {
            let checks = [Check::Auto, Check::Sample, Check::Twice];
            let known = checks.into_iter().find(|own| own.to_string() == check);
            let unknown =
                || input_error(format!("unknown check {check:?}; the checks are auto, sample and twice"));
            let mut builder =
                hashgrove::Engine::builder().backend(backend.parse()?).check(known.ok_or_else(unknown)?);
            if let Some(devices) = devices {
                builder = builder.devices(devices.parse()?);
            }
            if let Some(threads) = threads {
                builder = builder.threads(threads);
            }
            if let Some(home) = home {
                builder = builder.home(home);
            }
            let listener = move |event: Event| {
                if let Event::Warning { summary, .. } = event {
                    heard.lock().unwrap_or_else(PoisonError::into_inner).push(summary.into());
                }
            };
            builder.on_event(listener).build()
        };
        Ok(Self { engine: Unforked::new(py.detach(build).map_err(exception)?), warnings })
    }
}

impl Engine {
    /// Does `work` without the GIL, on a thread of its own, since Python hears a signal only on its main one. An
    /// exception from a signal's handler cancels the work, and is raised once that has let go of what it borrowed.
    pub fn run<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&hashgrove::Engine) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let cancelled = Arc::new(AtomicBool::new(false));
        let engine = self.engine.get("engine")?.cancel_on(cancelled.clone());
        let outcome = py.detach(|| {
            std::thread::scope(|scope| {
                let (done, outcome) = mpsc::channel();
                let engine = &engine;
                std::thread::Builder::new()
                    .stack_size(8 << 20)
                    .spawn_scoped(scope, move || done.send(work(engine)).is_ok())?;
                loop {
                    match outcome.recv_timeout(SIGNAL_PERIOD) {
                        Ok(outcome) => return outcome.map_err(exception),
                        Err(RecvTimeoutError::Timeout) => Python::try_attach(|py| py.check_signals())
                            .unwrap_or(Ok(()))
                            .inspect_err(|_| cancelled.store(true, Ordering::Relaxed))?,
                        Err(RecvTimeoutError::Disconnected) => panic!("the work has panicked"),
                    }
                }
            })
        });
        let warnings = std::mem::take(&mut *self.warnings.lock().unwrap_or_else(PoisonError::into_inner));
        warnings.into_iter().try_for_each(|text| warn(py, text))?;
        outcome
    }
}

/// Issues a `RuntimeWarning` about the line that called the package.
pub fn warn(py: Python, text: String) -> PyResult<()> {
    PyErr::warn(py, &py.get_type::<PyRuntimeWarning>(), &CString::new(text)?, 2)
}
