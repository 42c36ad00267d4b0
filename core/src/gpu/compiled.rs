//! A device's compiled kernels, in memory.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread;

use super::{DeviceError, DeviceErrorKind, Kernel};

/// Compilers recurse along a kernel's chains of values, and an inlined hash can take one past the 2 MiB of Rust's threads.
pub fn with_deep_stack<T: Send>(
    kernel: &Kernel,
    compile: impl FnOnce() -> Result<T, DeviceError> + Send,
) -> Result<T, DeviceError> {
    const STACK_BYTES: usize = 64 << 20;
    thread::scope(|scope| {
        let compiler =
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, compile).map_err(|cause| {
                DeviceError::new(format!("cannot start a thread to compile {}: {cause}", kernel.name))
            })?;
        compiler.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

type Compilation<T> = Arc<OnceLock<Result<T, DeviceError>>>;

/// Each kernel is compiled once, and different ones at the same time.
pub struct Compiled<T>(Mutex<HashMap<Kernel, Compilation<T>>>);

impl<T> Default for Compiled<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Compiled<T> {
    /// What `compile` gave when `kernel` was first asked for. After a lack of memory it is tried again.
    pub fn get_or_compile(
        &self,
        kernel: &Kernel,
        compile: impl FnOnce() -> Result<T, DeviceError>,
    ) -> Result<T, DeviceError> {
        let compilation =
            self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(kernel.clone()).or_default().clone();
        let compiled = compilation.get_or_init(compile).clone();
        if compiled.as_ref().is_err_and(|error| error.kind == DeviceErrorKind::OutOfMemory) {
            self.0.lock().unwrap_or_else(PoisonError::into_inner).remove(kernel);
        }
        compiled
    }
}
