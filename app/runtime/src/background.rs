//! Getting a GPU ready while the CPU gets on with the work.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use hashgrove_core::gpu::{Device, Kernel};

use crate::event::Event;

/// Work on a thread of its own. Dropping it waits for the work, since a driver must not be unloaded under it, and a
/// kernel that was given up would never reach the cache.
#[must_use]
pub struct Background(Option<JoinHandle<()>>);

impl Background {
    /// Starts `work`. If no thread can be had it counts as finished, and is left to whoever needs its result.
    pub fn start(work: impl FnOnce() + Send + 'static) -> Self {
        Self(thread::Builder::new().spawn(work).ok())
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.0.as_ref().is_none_or(JoinHandle::is_finished)
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        _ = self.0.take().map(JoinHandle::join);
    }
}

/// One device's kernels that have been asked for in the background.
#[derive(Default)]
pub struct Compiling(Mutex<HashMap<Kernel, Background>>);

impl Compiling {
    /// Whether `device` has done with all these `kernels`, well or badly. It starts on those that are new.
    pub fn has_finished(&self, device: &Arc<dyn Device>, kernels: &[&Kernel], tell: &dyn Fn(Event)) -> bool {
        let mut started = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let before = started.len();
        for &kernel in kernels {
            if !started.contains_key(kernel) {
                let (device, own) = (device.clone(), kernel.clone());
                started.insert(kernel.clone(), Background::start(move || _ = device.compile(&own)));
            }
        }
        let (new, has_finished) =
            (started.len() - before, kernels.iter().all(|&kernel| started[kernel].is_finished()));
        drop(started);
        if new > 0 {
            tell(Event::Preparing { kernels: new });
        }
        has_finished
    }
}
