//! Building trees from their seeds, a window of subtrees at a time.
//!
//! A tree is cut at one level. Its crown lies above the cut, and is kept. Each bough below is built when one of its
//! leaves is to sign.

use std::sync::atomic::{AtomicBool, Ordering};

use hashgrove_core::job::Job;
use hashgrove_core::stateful::jobs::Subtrees;
use hashgrove_core::stateful::{Levels, SecretTree, Set};
use hashgrove_io::error_of_kind;

use crate::dispatch::Dispatcher;
use crate::{Check, Error, ErrorKind};

/// So a crown's lowest row takes 2 MiB at most.
const MOST_CROWN_LEVELS: u32 = 15;
/// A window is the work between two chances to stop. However little that is, no more subtrees are listed at once.
const MOST_WINDOW_SUBTREES: usize = 1 << 17;

/// The level of the cut.
pub fn crown_level(set: &Set) -> u32 {
    set.height.saturating_sub(MOST_CROWN_LEVELS).max(Subtrees::HEIGHT)
}

#[derive(Clone, Copy)]
pub struct Grower<'a> {
    pub dispatcher: &'a Dispatcher,
    /// Whether the listener is told of leaves, which are not what somebody who signs is counting.
    pub counts_leaves: bool,
    pub check: Check,
    pub stop: Option<&'a AtomicBool>,
}

impl<'a> Grower<'a> {
    /// With the engine's own check.
    pub fn new(dispatcher: &'a Dispatcher, counts_leaves: bool) -> Self {
        Self { dispatcher, counts_leaves, check: dispatcher.check, stop: None }
    }

    /// That of each of these `trees`, which are all of `set`.
    pub fn crowns(&self, set: &'static Set, trees: &[&SecretTree]) -> Result<Vec<Levels>, Error> {
        let each = 1 << (set.height - crown_level(set));
        let boughs = Vec::from_iter(trees.iter().flat_map(|&tree| (0..each).map(move |index| (tree, index))));
        let roots = self.build(Subtrees::usual(set), &boughs, |bough| bough.root())?;
        let row = |number: usize| roots[number * each as usize..][..each as usize].to_vec();
        let crown = |number: usize| Levels::fold(&trees[number].suite, crown_level(set), 0, row(number));
        Ok(self.dispatcher.workers.map(trees.len(), crown))
    }

    /// Each of these, given by its tree and its place at the cut, with all its nodes.
    pub fn boughs(&self, set: &'static Set, boughs: &[(&SecretTree, u32)]) -> Result<Vec<Levels>, Error> {
        self.build(Subtrees { set, gives_leaves: true }, boughs, |bough| bough)
    }

    /// What is to be kept of each of these `boughs`.
    pub fn build<T: Send>(
        &self,
        job: Subtrees,
        boughs: &[(&SecretTree, u32)],
        keep: impl Fn(Levels) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        if boughs.is_empty() {
            return Ok(Vec::new());
        }
        let parts = 1 << (crown_level(job.set) - Subtrees::HEIGHT);
        let lowest = if job.gives_leaves { 0 } else { Subtrees::HEIGHT };
        let mut kept = Vec::with_capacity(boughs.len());
        for window in boughs.chunks(self.window(&job, boughs.len() * parts).div_ceil(parts)) {
            if self.stop.is_some_and(|stop| stop.load(Ordering::Relaxed)) {
                return Err(error_of_kind(ErrorKind::Cancelled, "the key was not made: that was cancelled"));
            }
            let subtrees = window.iter().flat_map(|&(tree, index)| {
                (0..parts as u32).map(move |part| (tree, index * parts as u32 + part))
            });
            let subtrees = Vec::from_iter(subtrees);
            let nodes = self.dispatcher.run_checking(
                &job,
                &Vec::from_iter(&subtrees),
                self.counts_leaves,
                self.check,
            )?;
            kept.extend(self.dispatcher.workers.map(window.len(), |at| {
                let (tree, index) = window[at];
                keep(Levels::fold(&tree.suite, lowest, index, nodes[at * parts..][..parts].concat()))
            }));
        }
        Ok(kept)
    }

    /// The subtrees in a window. The device is chosen for all `count` of them, not for the first few.
    fn window(&self, job: &Subtrees, count: usize) -> usize {
        let (calls, dispatcher) = (job.hash_calls(), self.dispatcher);
        dispatcher.start_gpus_for(dispatcher.cpu_seconds(&calls, count));
        ((2 * dispatcher.brief_work() / calls.work(1)) as usize).clamp(1, MOST_WINDOW_SUBTREES)
    }
}
