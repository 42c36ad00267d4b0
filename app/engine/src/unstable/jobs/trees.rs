//! The five jobs on Merkle trees.

use std::path::{Path, PathBuf};

use hashgrove_io::{files, input_error};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::ONE_EACH;
use super::fields::{Bytes, Fields};
use super::leaf_list::{LeafList, read_leaf_file};
use super::outcome::Outcome;
use super::values::{bytes, check_path, digests, flag, for_each_item, list, named, number, typed};
use crate::tree::Prover;
use crate::unstable::{leaf_format, whole_number};
use crate::{
    Digest, Engine, Error, LeafFormat, Leaves, ProofRequest, Tree, TreeRequest, TreeScheme, TreeSpec,
};

pub const OPS: [&str; 5] = ["root", "prove", "verify_proof", "prove_consistency", "verify_consistency"];
pub const VERIFY_PROOF_FIELDS: &[&str] =
    &["scheme", "root", "size", "index", "leaf", "path", "hashed", "height", "mix_length"];

/// Far above any digest. The start of a longer file is enough to show that it is none.
const MAX_DIGEST_FILE_BYTES: usize = 64 << 10;
/// The most that one job proves. The nodes of their paths are held until they are written.
const MAX_PROOFS: usize = 1 << 20;
/// The same in a sparse tree, whose paths share hardly any nodes.
const MAX_SPARSE_PROOFS: usize = 1 << 17;
/// The most leaves of a sparse tree, which is built in memory.
const MAX_SPARSE_LEAVES: usize = 1 << 21;

/// `B` is a string of bytes: as it was written, and then with any file read.
pub enum TreeJob<B> {
    Build {
        spec: TreeSpec,
        leaves: Source<B>,
        indices: Option<Vec<u64>>,
        at: Option<Vec<u64>>,
        old_size: Option<u64>,
    },
    VerifyProof {
        spec: TreeSpec,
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

pub enum Source<B> {
    List(LeafList),
    File(PathBuf, LeafFormat),
    /// Those of such a file, which a submitter has read.
    Contents(B, LeafFormat),
}

impl TreeJob<Bytes> {
    /// `op` is one of [`OPS`].
    pub fn parse(op: &str, fields: &Fields) -> Result<Self, Error> {
        const ROOT: &[&str] = &["scheme", "leaves", "hashed", "height", "indices", "mix_length"];
        let known = match op {
            "root" => ROOT,
            "prove" => &[ROOT, &["at"]].concat(),
            "verify_proof" => VERIFY_PROOF_FIELDS,
            "prove_consistency" => &["scheme", "leaves", "old_size", "hashed"],
            _ => &["scheme", "old_size", "old_root", "size", "root", "path"],
        };
        fields.allow_only(op, known)?;
        let spec = TreeSpec {
            scheme: fields.required("scheme", named)?,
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
                let (index, leaf) = (size("index")?, root("leaf")?);
                Self::VerifyProof {
                    spec,
                    root: root("root")?,
                    size: size("size")?,
                    index,
                    leaf,
                    path: path()?,
                }
            }
            "verify_consistency" => {
                let (old, new) = ((size("old_size")?, root("old_root")?), (size("size")?, root("root")?));
                Self::VerifyConsistency { scheme: spec.scheme, old, new, path: path()? }
            }
            _ => Self::Build {
                spec,
                leaves: fields.required("leaves", |value| source(value, spec.scheme))?,
                indices,
                at: (op == "prove").then(at).transpose()?,
                old_size: (op == "prove_consistency").then(|| size("old_size")).transpose()?,
            },
        })
    }

    pub fn files_read(&self) -> Box<dyn Iterator<Item = &Path> + '_> {
        match self {
            Self::Build { leaves: Source::List(leaves), .. } => Box::new(leaves.files()),
            Self::Build { leaves: Source::File(path, _), .. } => Box::new([&**path].into_iter()),
            Self::Build { leaves: Source::Contents(bytes, _), .. } => Box::new(bytes.file().into_iter()),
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
        let leaf_of = |bytes| match bytes {
            Bytes::Given(mut bytes) => Ok(std::mem::take(&mut *bytes)),
            Bytes::File(path) => read_leaf_file(&path),
        };
        let one = |bytes| match bytes {
            Bytes::File(path) => files::read_up_to(&path, MAX_DIGEST_FILE_BYTES),
            given => leaf_of(given),
        };
        let all = |list: Vec<Bytes>| list.into_iter().map(one).collect::<Result<_, _>>();
        Ok(match self {
            Self::Build { spec, leaves, indices, at, old_size } => {
                let leaves = match leaves {
                    Source::List(leaves) => Source::List(leaves),
                    Source::File(path, format) => Source::File(path, format),
                    Source::Contents(bytes, format) => Source::Contents(leaf_of(bytes)?, format),
                };
                TreeJob::Build { spec, leaves, indices, at, old_size }
            }
            Self::VerifyProof { spec, root, size, index, leaf, path } => TreeJob::VerifyProof {
                spec,
                root: one(root)?,
                size,
                index,
                leaf: leaf_of(leaf)?,
                path: all(path)?,
            },
            Self::VerifyConsistency { scheme, old, new, path } => TreeJob::VerifyConsistency {
                scheme,
                old: (old.0, one(old.1)?),
                new: (new.0, one(new.1)?),
                path: all(path)?,
            },
        })
    }
}

impl TreeJob<Vec<u8>> {
    /// About the memory that it holds, and that its proofs will take.
    pub fn bytes(&self) -> usize {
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
    pub fn work(&self) -> u64 {
        let in_file = |path: &PathBuf| path.metadata().map_or(0, |about| about.len() as usize);
        let (scheme, nodes) = match self {
            Self::Build { spec, leaves, .. } => match leaves {
                Source::List(leaves) => (spec.scheme, 2 * leaves.count()),
                Source::File(path, _) => (spec.scheme, in_file(path) / 32),
                Source::Contents(bytes, _) => (spec.scheme, bytes.len() / 32),
            },
            Self::VerifyProof { spec, path, .. } => (spec.scheme, path.len()),
            Self::VerifyConsistency { scheme, path, .. } => (*scheme, path.len()),
        };
        scheme.0.suite.node_calls().work(nodes)
    }

    fn tree_request(&self) -> Option<TreeRequest<'_>> {
        let Self::Build { spec, leaves, indices, at, old_size } = self else { return None };
        let leaves = match leaves {
            Source::List(leaves) => Leaves::each(leaves.read()),
            Source::File(path, format) => Leaves::file(path, *format),
            Source::Contents(bytes, format) => Leaves::reader(&bytes[..], *format),
        };
        let request = TreeRequest::new(*spec, leaves).prove(at.as_deref().unwrap_or_default());
        let request = indices.iter().fold(request, |request, indices| request.indices(indices));
        Some(old_size.iter().fold(request, |request, &old_size| request.prove_consistency(old_size)))
    }

    fn proof_request(&self) -> Option<ProofRequest<'_>> {
        let Self::VerifyProof { spec, root, size, index, leaf, path } = self else { return None };
        Some(ProofRequest::new(*spec, root, *size, *index, leaf, path))
    }
}

/// An outcome for each of `jobs`.
pub fn run(engine: &Engine, jobs: &[&TreeJob<Vec<u8>>]) -> Vec<Result<Outcome, Error>> {
    let mut trees = engine.build_provers(jobs.iter().filter_map(|job| job.tree_request())).into_iter();
    let mut verdicts =
        engine.verify_proofs(&Vec::from_iter(jobs.iter().filter_map(|job| job.proof_request()))).into_iter();
    let valid = |()| Outcome::Valid;
    let result = |job: &&TreeJob<_>| match job {
        TreeJob::Build { at, .. } => trees.next().expect(ONE_EACH).map(|prover| match at {
            Some(at) => Outcome::Proofs(Box::new(Proofs { prover, at: at.clone() })),
            None => Outcome::Fields(describe(prover.spec.scheme, &prover.tree)),
        }),
        TreeJob::VerifyProof { .. } => verdicts.next().expect(ONE_EACH).map(valid),
        TreeJob::VerifyConsistency { scheme, old, new, path } => {
            engine.verify_consistency(*scheme, (old.0, &old.1), (new.0, &new.1), path).map(valid)
        }
    };
    jobs.iter().map(result).collect()
}

/// The result of a `prove` job. Each proof is made only as it is written.
pub struct Proofs {
    prover: Prover,
    at: Vec<u64>,
}

impl Proofs {
    pub fn count(&self) -> usize {
        self.at.len()
    }

    /// The result's other fields.
    pub fn tree(&self) -> Value {
        describe(self.prover.spec.scheme, &self.prover.tree)
    }

    /// The proof for the job's `at[position]`.
    pub fn get(&self, position: usize) -> Value {
        let index = self.at[position];
        json!({"index": whole_number(index), "path": in_hex(&self.prover.path(index))})
    }

    /// The whole result.
    pub fn to_json(&self) -> Value {
        let mut result = self.tree();
        result["proofs"] = (0..self.count()).map(|position| self.get(position)).collect();
        result
    }
}

/// A tree as results give it.
pub fn describe(scheme: TreeScheme, tree: &Tree) -> Value {
    let mut result = json!({"root": tree.root.to_string(), "size": whole_number(tree.size)});
    if scheme.0.edge == hashgrove_core::merkle::Edge::Duplicate {
        result["mutated"] = tree.mutated.into();
    }
    if let Some(consistency) = &tree.consistency {
        result["old_root"] = consistency.old_root.to_string().into();
        result["path"] = in_hex(&consistency.path);
    }
    result
}

pub fn in_hex(path: &[Digest]) -> Value {
    path.iter().map(Digest::to_string).collect()
}

fn source(value: &RawValue, scheme: TreeScheme) -> Result<Source<Bytes>, Error> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct LeafFile {
        file: PathBuf,
        format: Option<String>,
        leaf_bytes: Option<usize>,
    }
    if value.get().starts_with('[') {
        let mut leaves = LeafList::default();
        for_each_item(value, |item| bytes(item).map(|leaf| leaves.push(&leaf)))?;
        return Ok(Source::List(leaves));
    }
    let LeafFile { file, format, leaf_bytes } = serde_json::from_str(value.get()).map_err(|cause| {
        let cause = if value.get().starts_with('{') { format!(": {cause}") } else { String::new() };
        input_error(format!(r#"expected a list, or {{"file":"path"}} with any format and leaf_bytes{cause}"#))
    })?;
    Ok(Source::File(check_path(file)?, leaf_format(scheme, format.as_deref(), leaf_bytes)?))
}
