//! A run of jobs that do not depend on each other, and so can go to the engine together.

use hashgrove::{Engine, Error};

use crate::outcome::Tagged;
use crate::task::{Cost, Effect, Step, Task};

/// A window is full when it reaches any of these.
pub struct Limit {
    pub jobs: usize,
    pub bytes: usize,
    pub text_bytes: usize,
    pub work: u64,
}

#[derive(Default)]
pub struct Window {
    pub tasks: Vec<Tagged<Result<Task, Error>>>,
    pub cost: Cost,
    text_bytes: usize,
    pub writes_files: bool,
    pub uses_indices: bool,
}

impl Window {
    /// `cost` and `text_bytes` are those of the one job.
    pub fn add(&mut self, task: Tagged<Result<Task, Error>>, cost: Cost, text_bytes: usize) {
        self.text_bytes += text_bytes;
        self.cost.bytes += cost.bytes;
        self.cost.work = self.cost.work.saturating_add(cost.work);
        self.writes_files |= task.state.as_ref().is_ok_and(|task| task.effect == Effect::WritesFile);
        self.uses_indices |= task.state.as_ref().is_ok_and(|task| task.effect == Effect::UsesIndex);
        self.tasks.push(task);
    }

    pub fn reaches(&self, limit: Limit) -> bool {
        self.tasks.len() >= limit.jobs
            || self.cost.bytes >= limit.bytes
            || self.text_bytes >= limit.text_bytes
            || self.cost.work >= limit.work
    }

    pub fn needs_engine(&self) -> bool {
        self.tasks.iter().any(|task| task.state.as_ref().is_ok_and(|task| !task.is_answered()))
    }

    pub fn run(self, engine: &Engine) -> Vec<Tagged<Step>> {
        let (tags, tasks): (Vec<_>, Vec<_>) =
            self.tasks.into_iter().map(|Tagged { line, id, state }| ((line, id), state)).unzip();
        let steps = Task::run_all(engine, tasks.into_iter());
        tags.into_iter().zip(steps).map(|((line, id), state)| Tagged { line, id, state }).collect()
    }
}
