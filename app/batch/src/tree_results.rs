//! Trees and their proofs, as results give them.

use hashgrove::{Digest, Prover, Tree, TreeSpec};
use hashgrove_core::merkle::{Edge, Spec};
use serde_json::{Value, json};

use crate::whole_number::whole_number;

/// The text of the longest path.
const PATH_BYTES: usize = 4500;

/// The result of a `prove` job. Each proof is made only as it is written.
pub struct Proofs {
    pub prover: Box<dyn Prove>,
    pub at: Vec<u64>,
}

/// What makes the proofs of a job.
pub trait Prove: Send + Sync {
    /// The result's other fields.
    fn describe(&self) -> Value;

    /// The proof for one of the job's indices.
    fn proof(&self, index: u64) -> Value;

    /// The bytes that a proof has besides its path.
    fn row_bytes(&self) -> usize {
        0
    }
}

impl Prove for Prover {
    fn describe(&self) -> Value {
        describe(self.spec(), self.tree())
    }

    fn proof(&self, index: u64) -> Value {
        json!({"index": whole_number(index), "path": path_in_hex(self, index)})
    }
}

impl Proofs {
    pub fn count(&self) -> usize {
        self.at.len()
    }

    /// An upper bound on the text of one.
    pub fn text_bytes_each(&self) -> usize {
        PATH_BYTES + 2 * self.prover.row_bytes()
    }

    /// The proof for the job's `at[position]`.
    pub fn get(&self, position: usize) -> Value {
        self.prover.proof(self.at[position])
    }

    /// The whole result.
    pub fn to_json(&self) -> Value {
        let mut result = self.prover.describe();
        result["proofs"] = (0..self.count()).map(|position| self.get(position)).collect();
        result
    }
}

/// A tree as results give it.
pub fn describe(spec: TreeSpec, tree: &Tree) -> Value {
    let mut result = json!({"root": tree.root.to_string(), "size": whole_number(tree.size)});
    if Spec::from(spec).kind.edge == Edge::Duplicate {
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

/// The authentication path of an `index` that the request of `prover` has.
pub fn path_in_hex(prover: &Prover, index: u64) -> Value {
    in_hex(&prover.path(index).expect("it was asked for"))
}
