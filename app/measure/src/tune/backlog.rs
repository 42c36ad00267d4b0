//! The kernels that are waiting to be compiled ahead of their turn.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use hashgrove_core::gpu::{Device, Kernel};

#[derive(Default)]
pub struct Backlog {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<Kernel>,
    started: Vec<Kernel>,
    compiling: usize,
    is_paused: bool,
    is_closed: bool,
}

pub struct Pause<'a>(&'a Backlog);

impl Drop for Pause<'_> {
    fn drop(&mut self) {
        self.0.wait_until(|_| true).is_paused = false;
        self.0.changed.notify_all();
    }
}

impl Backlog {
    /// Takes `kernels` in place of those that are waiting, which a search that has moved on no longer wants.
    pub fn replace(&self, kernels: impl IntoIterator<Item = Kernel>) {
        let mut state = self.wait_until(|_| true);
        state.waiting.clear();
        for kernel in kernels {
            if !state.started.contains(&kernel) && !state.waiting.contains(&kernel) {
                state.waiting.push_back(kernel);
            }
        }
        self.changed.notify_all();
    }

    /// Compiles what comes, until the backlog is closed.
    pub fn work(&self, device: &dyn Device) {
        loop {
            let mut state =
                self.wait_until(|state| state.is_closed || !state.is_paused && !state.waiting.is_empty());
            let Some(kernel) = state.waiting.pop_front().filter(|_| !state.is_closed) else { return };
            state.started.push(kernel.clone());
            state.compiling += 1;
            drop(state);
            device.compile_ahead(&kernel);
            self.wait_until(|_| true).compiling -= 1;
            self.changed.notify_all();
        }
    }

    /// Waits for the kernels that are being compiled, and starts no others while the result lives.
    pub fn pause(&self) -> Pause<'_> {
        self.wait_until(|_| true).is_paused = true;
        drop(self.wait_until(|state| state.compiling == 0));
        Pause(self)
    }

    pub fn close(&self) {
        self.wait_until(|_| true).is_closed = true;
        self.changed.notify_all();
    }

    fn wait_until(&self, is_ready: impl Fn(&State) -> bool) -> MutexGuard<'_, State> {
        let state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        self.changed.wait_while(state, |state| !is_ready(state)).unwrap_or_else(PoisonError::into_inner)
    }
}
