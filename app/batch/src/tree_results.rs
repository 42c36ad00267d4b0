//! Trees and their proofs, as results give them.

use hashgrove::{Digest, Prover, Tree, TreeSpec};
use hashgrove_core::merkle::{Edge, Spec};
use serde_json::{Value, json};

use crate::whole_number::whole_number;

/// The result of a `prove` job. Each proof is made only as it is written.
pub struct Proofs {
    pub prover: Prover,
    pub at: Vec<u64>,
}

impl Proofs {
    pub fn count(&self) -> usize {
        self.at.len()
    }

    /// The result's other fields.
    pub fn tree(&self) -> Value {
        describe(self.prover.spec(), self.prover.tree())
    }

    /// The proof for the job's `at[position]`.
    pub fn get(&self, position: usize) -> Value {
        let index = self.at[position];
        json!({"index": whole_number(index), "path": path_in_hex(&self.prover, index)})
    }

    /// The whole result.
    pub fn to_json(&self) -> Value {
        let mut result = self.tree();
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

fn in_hex(path: &[Digest]) -> Value {
    path.iter().map(Digest::to_string).collect()
}

/// The authentication path of an `index` that the request of `prover` has.
pub fn path_in_hex(prover: &Prover, index: u64) -> Value {
    in_hex(&prover.path(index).expect("it was asked for"))
}
