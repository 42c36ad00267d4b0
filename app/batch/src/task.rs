//! A job with its keys and short inputs loaded, ready for the engine. From here on, nothing knows its family.

use std::any::{Any, TypeId};

use hashgrove::{Engine, Error};
use hashgrove_runtime::groups::in_groups;

use crate::outcome::Outcome;

/// About what some jobs take.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// The bytes of their inputs and results.
    pub bytes: usize,
    /// The jobs' hashing, in SHA-256 compressions.
    pub work: u64,
}

/// What a job changes, which a later job that reads a file must wait for.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    None,
    WritesFile,
    UsesIndex,
}

pub const ONE_EACH: &str = "a batch gives a result for each request";

/// One kind of job. Those of a kind run together.
pub trait Runnable: Sized + Send + 'static {
    /// About what it adds to a window, besides the text of its line.
    fn cost(&self) -> Cost {
        Cost::default()
    }

    fn effect(&self) -> Effect {
        Effect::None
    }

    /// A step for each of `jobs`.
    fn run_all(engine: &Engine, jobs: Vec<Self>) -> Vec<Step>;
}

/// A job when its window has run.
pub enum Step {
    Done(Result<Outcome, Error>),
    Write(Box<dyn FileJob>),
}

/// A job that writes a file. Such jobs are done one at a time, in their turn among the results.
pub trait FileJob: Send {
    /// Writes its file, and syncs it. `before_writing` is called once the rule for outputs has allowed that.
    fn run(
        &self,
        engine: &Engine,
        before_writing: &mut dyn FnMut() -> Result<(), Error>,
    ) -> Result<Outcome, Error>;

    /// The result that an interrupted run would have given, if that run left a file which cannot be written again.
    fn recognise(&self) -> Option<Result<Outcome, Error>> {
        None
    }
}

/// A [`Runnable`] of any kind.
pub struct Task {
    pub cost: Cost,
    pub effect: Effect,
    job: Box<dyn Any + Send>,
    run_alike: fn(&Engine, Vec<Self>) -> Vec<Step>,
}

impl Task {
    pub fn new<J: Runnable>(job: J) -> Self {
        let run_alike = |engine: &Engine, tasks: Vec<Self>| {
            let jobs = tasks.into_iter().map(|task| *task.job.downcast().expect("they are grouped by type"));
            J::run_all(engine, jobs.collect())
        };
        Self { cost: job.cost(), effect: job.effect(), job: Box::new(job), run_alike }
    }

    /// The task of a `job` that does nothing until its turn among the results.
    pub fn writing(job: impl FileJob + 'static) -> Self {
        Self::new::<Box<dyn FileJob>>(Box::new(job))
    }

    /// Its job, if that is of this kind.
    pub fn job<J: Runnable>(&self) -> Option<&J> {
        self.job.downcast_ref()
    }

    /// Whether it is only the outcome that a worker has sent.
    pub fn is_answered(&self) -> bool {
        self.job.is::<Outcome>()
    }

    /// A step for each of `tasks`, with those of each kind in one batch.
    pub fn run_all(engine: &Engine, tasks: impl Iterator<Item = Result<Self, Error>>) -> Vec<Step> {
        let kind_of = |task: &Result<Self, Error>| task.as_ref().ok().map(|task| (*task.job).type_id());
        in_groups(tasks.map(|task| (kind_of(&task), task)), |kind: Option<TypeId>, alike| match kind {
            Some(_) => {
                let alike = Vec::from_iter(alike.into_iter().flatten());
                (alike[0].run_alike)(engine, alike)
            }
            None => alike.into_iter().filter_map(Result::err).map(|error| Step::Done(Err(error))).collect(),
        })
    }
}

impl Runnable for Outcome {
    fn run_all(_: &Engine, outcomes: Vec<Self>) -> Vec<Step> {
        outcomes.into_iter().map(|outcome| Step::Done(Ok(outcome))).collect()
    }
}

impl Runnable for Box<dyn FileJob> {
    fn effect(&self) -> Effect {
        Effect::WritesFile
    }

    fn run_all(_: &Engine, jobs: Vec<Self>) -> Vec<Step> {
        jobs.into_iter().map(Step::Write).collect()
    }
}

/// The steps of jobs whose `results` each become an outcome.
pub fn done<T>(results: Vec<Result<T, Error>>, outcome: impl Fn(T) -> Outcome) -> Vec<Step> {
    results.into_iter().map(|result| Step::Done(result.map(&outcome))).collect()
}
