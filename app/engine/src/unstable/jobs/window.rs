//! A run of jobs that do not depend on each other, and so can go to the engine together.

use std::collections::HashMap;

use super::file_job::FileJob;
use super::outcome::{Outcome, Tagged};
use super::task::Task;
use super::{ONE_EACH, stateful, trees};
use crate::{Engine, Error, SignatureScheme, SigningKey};

/// About what some jobs take.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// Of their inputs and results.
    pub bytes: usize,
    /// In SHA-256 compressions.
    pub work: u64,
}

/// A window is full when it reaches any of these.
pub struct Limit {
    pub jobs: usize,
    pub bytes: usize,
    pub work: u64,
}

#[derive(Default)]
pub struct Window {
    pub tasks: Vec<Tagged<Result<Task, Error>>>,
    pub cost: Cost,
    pub writes_files: bool,
    pub uses_indices: bool,
}

/// A job when its window has run.
pub enum Step {
    Done(Result<Outcome, Error>),
    Write(FileJob),
}

impl Window {
    /// `cost` is that of the one job.
    pub fn add(&mut self, task: Tagged<Result<Task, Error>>, cost: Cost) {
        self.cost.bytes += cost.bytes;
        self.cost.work = self.cost.work.saturating_add(cost.work);
        self.writes_files |= task.state.as_ref().is_ok_and(Task::writes_a_file);
        self.uses_indices |= task.state.as_ref().is_ok_and(Task::uses_an_index);
        self.tasks.push(task);
    }

    pub fn reaches(&self, limit: Limit) -> bool {
        self.tasks.len() >= limit.jobs || self.cost.bytes >= limit.bytes || self.cost.work >= limit.work
    }

    pub fn needs_engine(&self) -> bool {
        self.tasks.iter().any(|task| !matches!(task.state, Err(_) | Ok(Task::Answered(_))))
    }

    pub fn run(self, engine: &Engine) -> Vec<Tagged<Step>> {
        let tasks = || self.tasks.iter().filter_map(|task| task.state.as_ref().ok());
        let mut signatures = engine.sign(&Vec::from_iter(tasks().filter_map(Task::sign_request))).into_iter();
        let mut verdicts =
            engine.verify(&Vec::from_iter(tasks().filter_map(Task::verify_request))).into_iter();
        let mut keys = make_keys(engine, tasks());
        let tree_jobs = tasks().filter_map(|task| if let Task::Tree(job) = task { Some(job) } else { None });
        let mut trees = trees::run(engine, &Vec::from_iter(tree_jobs)).into_iter();
        let stateful_jobs =
            tasks().filter_map(|task| if let Task::Stateful(job) = task { Some(job) } else { None });
        let mut stateful = stateful::run(engine, &Vec::from_iter(stateful_jobs)).into_iter();
        let mut leaves = engine.expand(&Vec::from_iter(tasks().filter_map(Task::expand_request))).into_iter();

        let mut step = |task| {
            Step::Done(match task {
                Err(error) => Err(error),
                Ok(Task::Answered(outcome)) => Ok(outcome),
                Ok(Task::Write(job)) => return Step::Write(job),
                Ok(Task::Tree(_)) => trees.next().expect(ONE_EACH),
                Ok(Task::Stateful(_)) => stateful.next().expect(ONE_EACH),
                Ok(Task::Ggm(job)) => job.finish(engine, || leaves.next().expect(ONE_EACH)),
                Ok(Task::Sign { .. }) => signatures
                    .next()
                    .expect(ONE_EACH)
                    .map(|signature| Outcome::Signed { signature, index: None }),
                Ok(Task::Verify { .. }) => verdicts.next().expect(ONE_EACH).map(|()| Outcome::Valid),
                Ok(Task::Keygen { scheme, out, .. }) => {
                    let made = keys.get_mut(&scheme).expect(ONE_EACH).as_mut();
                    match (made.map(|keys| keys.pop().expect(ONE_EACH)), out) {
                        (Ok(key), Some(out)) => return Step::Write(FileJob::SaveKey { key, out }),
                        (Ok(key), None) => Ok(Outcome::Key {
                            public_key: key.verifying_key().to_bytes(),
                            private_key: Some(key.to_bytes()),
                        }),
                        (Err(error), _) => Err(error.clone()),
                    }
                }
            })
        };
        self.tasks.into_iter().map(|task| task.map(&mut step)).collect()
    }
}

/// For each scheme, its keys from last to first.
fn make_keys<'a>(
    engine: &Engine,
    tasks: impl DoubleEndedIterator<Item = &'a Task>,
) -> HashMap<SignatureScheme, Result<Vec<SigningKey>, Error>> {
    let mut seeds: HashMap<_, Vec<&[u8]>> = HashMap::new();
    for task in tasks.rev() {
        if let Task::Keygen { scheme, seed, .. } = task {
            seeds.entry(*scheme).or_default().push(seed);
        }
    }
    seeds.into_iter().map(|(scheme, seeds)| (scheme, engine.keys_from_seeds(scheme, &seeds))).collect()
}
