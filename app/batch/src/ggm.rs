//! The jobs of GGM trees: `expand` and `puncture`.

use std::path::{Path, PathBuf};

use hashgrove::{Engine, Error, ExpandRequest, GgmScheme};
use hashgrove_core::Wiped;
use hashgrove_io::files::{FileSet, Output, Unwritten};
use hashgrove_io::input_error;

use crate::field_bytes::{Bytes, load};
use crate::fields::Fields;
use crate::outcome::Outcome;
use crate::seeds;
use crate::task::{Cost, FileJob, ONE_EACH, Runnable, Step, Task};
use crate::values::{flag, list, named, number, path, secret_bytes, typed};

pub const OPS: [&str; 2] = ["expand", "puncture"];
/// The most leaves, in bytes, that a result holds itself. In hex, that is as long as a line of jobs may be.
const MAX_INLINE_BYTES: u128 = 32 << 20;
/// A co-path has a seed for each level, and the deepest tree has this many.
const MAX_COPATH_SEEDS: usize = 64;

/// `S` is its seed, or its co-path.
pub struct GgmJob<S> {
    scheme: GgmScheme,
    depth: u32,
    seeds: S,
    action: Action,
}

enum Action {
    Expand {
        punctured: Option<u64>,
        start: Option<u64>,
        count: Option<u64>,
        all_nodes: bool,
        out: Option<PathBuf>,
    },
    Puncture {
        index: u64,
    },
}

impl<S> GgmJob<S> {
    /// The file that its leaves go to, if they do not go into its result.
    pub fn out(&self) -> Option<&Path> {
        if let Action::Expand { out, .. } = &self.action { out.as_deref() } else { None }
    }
}

impl GgmJob<Vec<Bytes>> {
    pub fn parse(op: &str, fields: &Fields) -> Result<Self, Error> {
        let (seeds, action) = if op == "puncture" {
            fields.allow_only(op, &["scheme", "seed", "depth", "index"])?;
            (
                vec![fields.required("seed", secret_bytes)?],
                Action::Puncture { index: fields.required("index", number)? },
            )
        } else {
            let known =
                ["scheme", "depth", "seed", "copath", "punctured", "start", "count", "out", "all_nodes"];
            fields.allow_only(op, &known)?;
            let punctured = fields.optional("punctured", number)?;
            let copath = fields.optional("copath", |value| list(value, MAX_COPATH_SEEDS, secret_bytes))?;
            let seeds = match (fields.optional("seed", secret_bytes)?, copath, punctured) {
                (Some(seed), None, None) => vec![seed],
                (None, Some(copath), Some(_)) => copath,
                _ => return Err(input_error("give either `seed`, or `copath` and `punctured`")),
            };
            let (start, count) = (fields.optional("start", number)?, fields.optional("count", number)?);
            let (all_nodes, out) =
                (fields.optional("all_nodes", flag)?.unwrap_or(false), fields.optional("out", path)?);
            (seeds, Action::Expand { punctured, start, count, all_nodes, out })
        };
        let depth = fields.required("depth", |value| typed(value, "a whole number from 0 to 64"))?;
        Ok(Self { scheme: fields.required("scheme", named)?, depth, seeds, action })
    }

    pub fn files_read(&self) -> impl Iterator<Item = &Path> {
        self.seeds.iter().filter_map(Bytes::file)
    }

    /// Reads any files of seeds, and refuses a result that would not fit in its line.
    pub fn load(self) -> Result<Task, Error> {
        let Self { scheme, depth, mut seeds, action } = self;
        let seeds = if let Action::Expand { punctured: Some(_), .. } = action {
            let each: Result<Vec<_>, _> = seeds.into_iter().map(|seed| load("copath", seed)).collect();
            seeds::join_copath(scheme, &each?)?.into()
        } else {
            load("seed", seeds.swap_remove(0))?
        };
        let job = GgmJob { scheme, depth, seeds, action };
        if let Some(out) = job.out() {
            return Ok(Task::writing(ExpandToFile { out: out.into(), job }));
        }
        match job.request().map(|request| request.result_bytes()).transpose()? {
            Some(bytes) if bytes > MAX_INLINE_BYTES => Err(input_error(format!(
                "the leaves are {bytes} bytes, and a result holds at most 32 MiB; name a file in `out`"
            ))),
            _ => Ok(Task::new(job)),
        }
    }
}

impl GgmJob<Wiped> {
    fn request(&self) -> Option<ExpandRequest<'_>> {
        let Action::Expand { punctured, start, count, all_nodes, .. } = self.action else { return None };
        let mut request = match punctured {
            Some(index) => ExpandRequest::punctured(self.scheme, &self.seeds, self.depth, index),
            None => ExpandRequest::new(self.scheme, &self.seeds, self.depth),
        };
        if let Some(start) = start {
            request = request.start(start);
        }
        if let Some(count) = count {
            request = request.count(count);
        }
        Some(if all_nodes { request.all_nodes() } else { request })
    }
}

/// Runs the GGM jobs whose seeds go into their results, and not into a file.
impl Runnable for GgmJob<Wiped> {
    fn cost(&self) -> Cost {
        let bytes = self.request().and_then(|request| request.result_bytes().ok()).unwrap_or(0) as usize;
        Cost { bytes, work: bytes as u64 / 8 }
    }

    fn run_all(engine: &Engine, jobs: Vec<Self>) -> Vec<Step> {
        let mut leaves = engine.expand(&Vec::from_iter(jobs.iter().filter_map(Self::request))).into_iter();
        let outcome = |job: &Self| match job.action {
            Action::Expand { .. } => leaves.next().expect(ONE_EACH).map(Outcome::Leaves),
            Action::Puncture { index } => {
                let seeds = engine.puncture(job.scheme, &job.seeds, job.depth, index)?;
                Ok(Outcome::Copath { seeds, seed_len: job.scheme.seed_len() })
            }
        };
        jobs.iter().map(outcome).map(Step::Done).collect()
    }
}

struct ExpandToFile {
    job: GgmJob<Wiped>,
    out: PathBuf,
}

impl FileJob for ExpandToFile {
    fn run(
        &self,
        engine: &Engine,
        before_writing: &mut dyn FnMut() -> Result<(), Error>,
    ) -> Result<Outcome, Error> {
        // The guard has compared it with the run's inputs.
        let output = Output::named(&self.out, &FileSet::default())?.private().durable();
        before_writing()?;
        let request = self.job.request().expect("only an expand job has an output");
        match seeds::write_file(engine, request, &output) {
            Ok(()) => Ok(Outcome::Written),
            Err(Unwritten::Failed(error)) => Err(error),
            Err(Unwritten::Writing(cause)) => Err(output.failed(cause)),
        }
    }
}
