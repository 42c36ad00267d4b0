//! The jobs of GGM trees: `expand` and `puncture`.

use std::path::{Path, PathBuf};

use hashgrove_io::files::{Output, Unwritten};
use hashgrove_io::input_error;

use super::fields::{Bytes, Fields};
use super::outcome::Outcome;
use super::task::{Loaded, load};
use super::values::{flag, list, named, number, path, secret_bytes, typed};
use crate::unstable::seeds;
use crate::{Engine, Error, ExpandRequest, GgmScheme};

pub const OPS: [&str; 2] = ["expand", "puncture"];
/// In hex, that is as long as a line of jobs may be.
const MAX_INLINE_BYTES: u128 = 32 << 20;
/// One for each level of the deepest tree.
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
    pub fn load(self) -> Result<GgmJob<Loaded>, Error> {
        let Self { scheme, depth, mut seeds, action } = self;
        let seeds = if let Action::Expand { punctured: Some(_), .. } = action {
            let each: Result<Vec<_>, _> = seeds.into_iter().map(|seed| load("copath", seed)).collect();
            seeds::join_copath(scheme, &each?)?
        } else {
            load("seed", seeds.swap_remove(0))?
        };
        let job = GgmJob { scheme, depth, seeds, action };
        match job.inline_request().map(|request| request.result_bytes()).transpose()? {
            Some(bytes) if bytes > MAX_INLINE_BYTES => Err(input_error(format!(
                "the leaves are {bytes} bytes, and a result holds at most 32 MiB; name a file in `out`"
            ))),
            _ => Ok(job),
        }
    }
}

impl GgmJob<Loaded> {
    fn request(&self) -> Option<ExpandRequest<'_>> {
        let Action::Expand { punctured, start, count, all_nodes, .. } = self.action else { return None };
        let request = match punctured {
            Some(index) => ExpandRequest::punctured(self.scheme, &self.seeds, self.depth, index),
            None => ExpandRequest::new(self.scheme, &self.seeds, self.depth),
        };
        let request = count
            .into_iter()
            .fold(start.into_iter().fold(request, ExpandRequest::start), ExpandRequest::count);
        Some(if all_nodes { request.all_nodes() } else { request })
    }

    /// That of a job whose leaves go into its result. Such jobs run as one batch.
    pub fn inline_request(&self) -> Option<ExpandRequest<'_>> {
        self.request().filter(|_| self.out().is_none())
    }

    /// The memory that its leaves will take.
    pub fn bytes(&self) -> usize {
        self.inline_request()
            .and_then(|request| request.result_bytes().ok())
            .map_or(0, |bytes| bytes as usize)
    }

    /// `batch` gives the leaves of its [`inline_request`](Self::inline_request).
    pub fn finish(
        &self,
        engine: &Engine,
        batch: impl FnOnce() -> Result<Loaded, Error>,
    ) -> Result<Outcome, Error> {
        let Action::Puncture { index } = self.action else { return batch().map(Outcome::Leaves) };
        let seeds = engine.puncture(self.scheme, &self.seeds, self.depth, index)?;
        Ok(Outcome::Copath { seeds, seed_len: self.scheme.seed_len() })
    }

    /// Writes its leaves to the `output` for its [`out`](Self::out).
    pub fn write(&self, engine: &Engine, output: &Output) -> Result<(), Error> {
        let request = self.request().expect("only an expand job has an output");
        seeds::write_file(engine, request, output).map_err(|unwritten| match unwritten {
            Unwritten::Failed(error) => error,
            Unwritten::Writing(cause) => output.failed(cause),
        })
    }
}
