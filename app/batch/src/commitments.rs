//! The jobs on a prover's commitment: `root` and `prove` with matrices or a cap, and `verify_opening`.

use std::path::Path;

use hashgrove::{CommitRequest, Commitment, Engine, Error, Matrix, OpeningRequest, TreeScheme};
use hashgrove_core::merkle::mixed::{MAX_MATRICES, Shape};
use hashgrove_core::merkle::{Spec, TreeKind};
use hashgrove_io::{About, input_error};
use serde_json::{Value, json};

use crate::field_bytes::Bytes;
use crate::fields::Fields;
use crate::leaf_source::{Source, load_digest, load_leaf};
use crate::outcome::Outcome;
use crate::task::{Cost, ONE_EACH, Runnable, Step};
use crate::tree_results::{Proofs, Prove, in_hex};
use crate::trees::MAX_PROOFS;
use crate::values::{bytes, digests, list, named, number, typed};
use crate::whole_number::whole_number;

pub const VERIFY_OP: &str = "verify_opening";
/// The tallest cap, whose digests are all in a line.
const MAX_CAP_HEIGHT: u32 = 16;

/// `B` is a string of bytes: as it was written, and then with any file read.
pub enum CommitmentJob<B> {
    Commit {
        scheme: TreeScheme,
        matrices: Vec<Source<B>>,
        cap_height: Option<u32>,
        at: Option<Vec<u64>>,
    },
    Verify {
        scheme: TreeScheme,
        cap: Vec<B>,
        dimensions: Vec<(usize, usize)>,
        index: u64,
        rows: Vec<B>,
        path: Vec<B>,
    },
}

impl CommitmentJob<Bytes> {
    /// Whether a job with this `op` and these `fields` is one.
    pub fn is_meant(op: &str, fields: &Fields) -> bool {
        let has = |name| fields.raw(name).is_some_and(|value| value.get() != "null");
        op == VERIFY_OP || ["root", "prove"].contains(&op) && (has("matrices") || has("cap_height"))
    }

    pub fn parse(op: &str, fields: &Fields) -> Result<Self, Error> {
        const COMMIT: &[&str] = &["scheme", "matrices", "leaves", "cap_height"];
        let (name, known) = match op {
            "root" => ("root, with matrices or a cap,", COMMIT),
            "prove" => ("prove, with matrices or a cap,", &[COMMIT, &["at"]].concat()[..]),
            _ => (op, &["scheme", "cap", "dimensions", "index", "rows", "path"][..]),
        };
        fields.allow_only(name, known)?;
        let scheme: TreeScheme = fields.required("scheme", named)?;
        if op == VERIFY_OP {
            let pair = |value: &_| typed(value, "a height and a width, as in [1024,8]");
            return Ok(Self::Verify {
                scheme,
                cap: fields.required("cap", |value| list(value, 1 << MAX_CAP_HEIGHT, bytes))?,
                dimensions: fields.required("dimensions", |value| list(value, MAX_MATRICES, pair))?,
                index: fields.required("index", number)?,
                rows: fields.required("rows", |value| list(value, MAX_MATRICES, bytes))?,
                path: fields.required("path", |value| digests(value, bytes))?,
            });
        }
        let source = |value: &_| Source::parse(value, Spec::new(scheme.into()));
        let several = fields.optional("matrices", |value| list(value, MAX_MATRICES, source))?;
        let matrices = match (several, fields.optional("leaves", source)?) {
            (Some(matrices), None) => matrices,
            (None, Some(leaves)) => vec![leaves],
            _ => return Err(input_error("give either `matrices` or `leaves`")),
        };
        Shape::check_count(scheme.into(), matrices.len()).map_err(input_error)?;
        let cap_height = fields.optional("cap_height", |value| match number(value)? {
            height if height <= MAX_CAP_HEIGHT.into() => Ok(height as u32),
            _ => Err(input_error(format!("expected a whole number from 0 to {MAX_CAP_HEIGHT}"))),
        })?;
        let at = (op == "prove").then(|| fields.required("at", |value| list(value, MAX_PROOFS, number)));
        Ok(Self::Commit { scheme, matrices, cap_height, at: at.transpose()? })
    }

    pub fn files_read(&self) -> Box<dyn Iterator<Item = &Path> + '_> {
        match self {
            Self::Commit { matrices, .. } => Box::new(matrices.iter().flat_map(Source::files_read)),
            Self::Verify { cap, rows, path, .. } => {
                Box::new(cap.iter().chain(rows).chain(path).filter_map(Bytes::file))
            }
        }
    }

    /// Reads the files that stand for an opening's rows and digests.
    pub fn load(self) -> Result<CommitmentJob<Vec<u8>>, Error> {
        let all =
            |list: Vec<Bytes>, load: fn(Bytes) -> _| list.into_iter().map(load).collect::<Result<_, _>>();
        Ok(match self {
            Self::Commit { scheme, matrices, cap_height, at } => {
                let matrices = matrices.into_iter().map(Source::load).collect::<Result<_, _>>()?;
                CommitmentJob::Commit { scheme, matrices, cap_height, at }
            }
            Self::Verify { scheme, cap, dimensions, index, rows, path } => {
                let (cap, rows, path) =
                    (all(cap, load_digest)?, all(rows, load_leaf)?, all(path, load_digest)?);
                CommitmentJob::Verify { scheme, cap, dimensions, index, rows, path }
            }
        })
    }
}

impl Runnable for CommitmentJob<Vec<u8>> {
    fn cost(&self) -> Cost {
        let (scheme, bytes) = match self {
            Self::Commit { scheme, matrices, .. } => (scheme, matrices.iter().map(Source::bytes).sum()),
            Self::Verify { scheme, cap, rows, path, .. } => {
                (scheme, cap.iter().chain(rows).chain(path).map(Vec::len).sum())
            }
        };
        Cost { bytes, work: <&TreeKind>::from(*scheme).suite.node_calls().work(bytes / 32) }
    }

    fn run_all(engine: &Engine, jobs: Vec<Self>) -> Vec<Step> {
        let requests = jobs.iter().filter_map(|job| match job {
            Self::Verify { scheme, cap, dimensions, index, rows, path } => {
                Some(OpeningRequest::new(*scheme, cap, dimensions, *index, rows, path))
            }
            Self::Commit { .. } => None,
        });
        let mut verdicts = engine.verify_openings(&Vec::from_iter(requests)).into_iter();
        let outcome = |job| match job {
            Self::Commit { scheme, matrices, cap_height, at } => {
                commit(engine, scheme, &matrices, cap_height, at)
            }
            Self::Verify { .. } => verdicts.next().expect(ONE_EACH).map(|()| Outcome::Valid),
        };
        jobs.into_iter().map(outcome).map(Step::Done).collect()
    }
}

fn commit(
    engine: &Engine,
    scheme: TreeScheme,
    sources: &[Source<Vec<u8>>],
    cap_height: Option<u32>,
    at: Option<Vec<u64>>,
) -> Result<Outcome, Error> {
    let read = |(number, source): (usize, &Source<_>)| {
        let matrix = engine.read_matrix(scheme, source.leaves(Spec::new(scheme.into()), engine));
        matrix.map_err(|error| error.about(format_args!("matrix {number}")))
    };
    let matrices = sources.iter().enumerate().map(read).collect::<Result<Vec<_>, _>>()?;
    let request = CommitRequest::new(scheme, &matrices).cap_height(cap_height.unwrap_or(0));
    let commitment = engine.commit(if at.is_some() { request } else { request.without_openings() })?;
    let Some(at) = at else { return Ok(Outcome::Fields(describe(&commitment, cap_height.is_some()))) };
    at.iter().max().map(|&last| commitment.path(last)).transpose()?;
    let element_bytes = scheme.element_len().expect("it is over a field");
    let opener = Opener { commitment, matrices, element_bytes, has_cap: cap_height.is_some() };
    Ok(Outcome::Proofs(Box::new(Proofs { prover: Box::new(opener), at })))
}

/// A commitment as results give it.
pub fn describe(commitment: &Commitment, has_cap: bool) -> Value {
    let mut result = json!({
        "root": commitment.root().to_string(), "size": whole_number(commitment.size()), "dimensions": commitment.dimensions(),
    });
    if has_cap {
        result["cap"] = in_hex(&commitment.cap());
    }
    result
}

struct Opener {
    commitment: Commitment,
    matrices: Vec<Matrix<'static>>,
    element_bytes: usize,
    has_cap: bool,
}

impl Prove for Opener {
    fn describe(&self) -> Value {
        describe(&self.commitment, self.has_cap)
    }

    fn proof(&self, index: u64) -> Value {
        let opening = self
            .commitment
            .open(index, &self.matrices)
            .expect("these are its matrices, and it has that index");
        let rows = Vec::from_iter(opening.rows.iter().map(hex::encode));
        json!({"index": whole_number(index), "rows": rows, "path": in_hex(&opening.path)})
    }

    fn row_bytes(&self) -> usize {
        self.commitment.dimensions().iter().map(|(_, width)| width * self.element_bytes + 2).sum()
    }
}
