//! The five jobs on Merkle trees.

use std::path::Path;

use hashgrove::{Engine, Error, ProofRequest, TreeRequest, TreeScheme};
use hashgrove_core::merkle::Spec;
use hashgrove_io::input_error;

use crate::field_bytes::Bytes;
use crate::fields::Fields;
use crate::leaf_source::{Source, load_digest, load_leaf};
use crate::outcome::Outcome;
use crate::proofs::{ROW_FIELDS, check_row_fields};
use crate::task::{Cost, ONE_EACH, Runnable, Step};
use crate::tree_results::{Proofs, describe};
use crate::values::{bytes, digests, flag, list, named, number, typed};

pub const OPS: [&str; 5] = ["root", "prove", "verify_proof", "prove_consistency", "verify_consistency"];
pub const VERIFY_PROOF_FIELDS: &[&str] =
    &["scheme", "root", "size", "index", "leaf", "path", "hashed", "height", "mix_length"];

/// The most that one job proves. The nodes of their paths are held until they are written.
pub const MAX_PROOFS: usize = 1 << 20;
/// The most proofs from one sparse tree, whose paths share hardly any nodes.
const MAX_SPARSE_PROOFS: usize = 1 << 17;
/// The most leaves of a sparse tree, which is built in memory.
const MAX_SPARSE_LEAVES: usize = 1 << 21;

/// `B` is a string of bytes: as it was written, and then with any file read.
pub enum TreeJob<B> {
    Build {
        spec: Spec,
        leaves: Source<B>,
        indices: Option<Vec<u64>>,
        at: Option<Vec<u64>>,
        old_size: Option<u64>,
    },
    VerifyProof {
        spec: Spec,
        root: B,
        size: u64,
        index: u64,
        leaf: B,
        path: Vec<B>,
    },
    VerifyConsistency {
        scheme: TreeScheme,
        old: (u64, B),
        new: (u64, B),
        path: Vec<B>,
    },
}

impl TreeJob<Bytes> {
    /// `op` is one of [`OPS`].
    pub fn parse(op: &str, fields: &Fields) -> Result<Self, Error> {
        const ROOT: &[&str] =
            &["scheme", "leaves", "hashed", "height", "indices", "mix_length", "matrices", "cap_height"];
        let known = match op {
            "root" => ROOT,
            "prove" => &[ROOT, &["at"]].concat(),
            "verify_proof" => &[VERIFY_PROOF_FIELDS, ROW_FIELDS].concat(),
            "prove_consistency" => &["scheme", "leaves", "old_size", "hashed"],
            _ => &["scheme", "old_size", "old_root", "size", "root", "path"],
        };
        fields.allow_only(op, known)?;
        let scheme: TreeScheme = fields.required("scheme", named)?;
        let spec = Spec {
            kind: scheme.into(),
            hashed: fields.optional("hashed", flag)?.unwrap_or(false),
            height: fields.optional("height", |value| typed(value, "a whole number from 0 to 64"))?,
            mix_length: fields.optional("mix_length", number)?,
        };
        let (size, root) = (|name| fields.required(name, number), |name| fields.required(name, bytes));
        let path = || fields.required("path", |value| digests(value, bytes));
        let indices = fields.optional("indices", |value| list(value, MAX_SPARSE_LEAVES, number))?;
        let max_proofs = if indices.is_some() { MAX_SPARSE_PROOFS } else { MAX_PROOFS };
        let at = || fields.required("at", |value| list(value, max_proofs, number));
        Ok(match op {
            "verify_proof" => {
                let (index, leaf, path) = (size("index")?, root("leaf")?, path()?);
                let given = Vec::from_iter(path.iter().filter_map(Bytes::given));
                if let Some(contradiction) = check_row_fields(fields, leaf.given(), &given)? {
                    return Err(input_error(contradiction));
                }
                Self::VerifyProof { spec, root: root("root")?, size: size("size")?, index, leaf, path }
            }
            "verify_consistency" => {
                let (old, new) = ((size("old_size")?, root("old_root")?), (size("size")?, root("root")?));
                Self::VerifyConsistency { scheme, old, new, path: path()? }
            }
            _ => Self::Build {
                spec,
                leaves: fields.required("leaves", |value| Source::parse(value, spec))?,
                indices,
                at: (op == "prove").then(at).transpose()?,
                old_size: (op == "prove_consistency").then(|| size("old_size")).transpose()?,
            },
        })
    }

    pub fn files_read(&self) -> Box<dyn Iterator<Item = &Path> + '_> {
        match self {
            Self::Build { leaves, .. } => leaves.files_read(),
            Self::VerifyProof { root, leaf, path, .. } => {
                Box::new([root, leaf].into_iter().chain(path).filter_map(Bytes::file))
            }
            Self::VerifyConsistency { old, new, path, .. } => {
                Box::new([&old.1, &new.1].into_iter().chain(path).filter_map(Bytes::file))
            }
        }
    }

    /// Reads the files that stand for a proof's leaf and digests.
    pub fn load(self) -> Result<TreeJob<Vec<u8>>, Error> {
        let all = |list: Vec<Bytes>| list.into_iter().map(load_digest).collect::<Result<_, _>>();
        Ok(match self {
            Self::Build { spec, leaves, indices, at, old_size } => {
                TreeJob::Build { spec, leaves: leaves.load()?, indices, at, old_size }
            }
            Self::VerifyProof { spec, root, size, index, leaf, path } => TreeJob::VerifyProof {
                spec,
                root: load_digest(root)?,
                size,
                index,
                leaf: load_leaf(leaf)?,
                path: all(path)?,
            },
            Self::VerifyConsistency { scheme, old, new, path } => TreeJob::VerifyConsistency {
                scheme,
                old: (old.0, load_digest(old.1)?),
                new: (new.0, load_digest(new.1)?),
                path: all(path)?,
            },
        })
    }
}

impl TreeJob<Vec<u8>> {
    /// About the memory that it holds, and that its proofs will take.
    fn bytes(&self) -> usize {
        let held = |all: &[Vec<u8>]| all.iter().map(|one| one.len() + size_of::<Vec<u8>>()).sum::<usize>();
        match self {
            Self::Build { leaves, at, .. } => {
                4096 * at.as_ref().map_or(0, Vec::len)
                    + if let Source::List(leaves) = leaves { leaves.bytes() } else { 0 }
            }
            Self::VerifyProof { leaf, path, .. } => leaf.len() + held(path),
            Self::VerifyConsistency { path, .. } => held(path),
        }
    }

    /// About the hashing that it takes.
    fn work(&self) -> u64 {
        let (kind, nodes) = match self {
            Self::Build { spec, leaves: Source::List(leaves), .. } => (spec.kind, 2 * leaves.count()),
            Self::Build { spec, leaves, .. } => (spec.kind, leaves.bytes() / 32),
            Self::VerifyProof { spec, path, .. } => (spec.kind, path.len()),
            Self::VerifyConsistency { scheme, path, .. } => ((*scheme).into(), path.len()),
        };
        kind.suite.node_calls().work(nodes)
    }

    fn tree_request<'a>(&'a self, engine: &'a Engine) -> Option<TreeRequest<'a>> {
        let Self::Build { spec, leaves, indices, at, old_size } = self else { return None };
        let mut request =
            TreeRequest::new(*spec, leaves.leaves(*spec, engine)).prove(at.as_deref().unwrap_or_default());
        if let Some(indices) = indices {
            request = request.indices(indices);
        }
        if let Some(old_size) = *old_size {
            request = request.prove_consistency(old_size);
        }
        Some(request)
    }

    fn proof_request(&self) -> Option<ProofRequest<'_>> {
        let Self::VerifyProof { spec, root, size, index, leaf, path } = self else { return None };
        Some(ProofRequest::new(*spec, root, *size, *index, leaf, path))
    }
}

impl Runnable for TreeJob<Vec<u8>> {
    fn cost(&self) -> Cost {
        Cost { bytes: self.bytes(), work: self.work() }
    }

    fn run_all(engine: &Engine, jobs: Vec<Self>) -> Vec<Step> {
        let mut trees =
            engine.build_provers(jobs.iter().filter_map(|job| job.tree_request(engine))).into_iter();
        let mut verdicts =
            engine.verify_proofs(&Vec::from_iter(jobs.iter().filter_map(Self::proof_request))).into_iter();
        let valid = |()| Outcome::Valid;
        let outcome = |job| match job {
            Self::Build { at, .. } => trees.next().expect(ONE_EACH).map(|prover| match at {
                Some(at) => Outcome::Proofs(Box::new(Proofs { prover: Box::new(prover), at })),
                None => Outcome::Fields(describe(prover.spec(), prover.tree())),
            }),
            Self::VerifyProof { .. } => verdicts.next().expect(ONE_EACH).map(valid),
            Self::VerifyConsistency { scheme, old, new, path } => {
                engine.verify_consistency(scheme, old, new, &path).map(valid)
            }
        };
        jobs.into_iter().map(outcome).map(Step::Done).collect()
    }
}
