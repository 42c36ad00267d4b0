//! Making a file of inclusion proofs.

use std::io::{self, Write};
use std::str::FromStr;

use hashgrove::{Engine, Error, Leaves, Prover, TreeRequest};
use hashgrove_core::merkle::Spec;
use hashgrove_io::input_error;
use serde_json::{Value, json};

use crate::table::Types;
use crate::text_in_order::write_in_order;
use crate::tree_results::path_in_hex;
use crate::whole_number::whole_number;

/// The most leaves that ranges may name. `all` has no limit.
const MAX_NAMED: u64 = 1 << 24;

/// The leaves to prove.
#[derive(Clone)]
pub enum At {
    /// Every leaf that is given.
    All,
    /// Those at these indices, in this order.
    Only(Vec<u64>),
}

impl FromStr for At {
    type Err = Error;

    /// Takes `all`, or indices and inclusive ranges such as `0,5-9`.
    fn from_str(text: &str) -> Result<Self, Error> {
        if text.trim().eq_ignore_ascii_case("all") {
            return Ok(Self::All);
        }
        let mut indices = Vec::new();
        for part in text.split(',') {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            let (Ok(first), Ok(last)) = (first.trim().parse::<u64>(), last.trim().parse::<u64>()) else {
                return Err(input_error(format!("{part:?} is neither an index nor a range such as 5-9")));
            };
            match last.checked_sub(first) {
                None => return Err(input_error(format!("the range {part} runs backwards"))),
                Some(more) if more >= MAX_NAMED - indices.len() as u64 => {
                    return Err(input_error("ranges may name 16,777,216 leaves; for every leaf, give all"));
                }
                Some(_) => indices.extend(first..=last),
            }
        }
        Ok(Self::Only(indices))
    }
}

/// The proofs of some leaves of a dense tree, ready to be written.
pub struct ProofFile<'a> {
    prover: Prover,
    at: &'a At,
}

impl<'a> ProofFile<'a> {
    /// Builds the tree, and holds every leaf if it `holds_all`. It fails where a proof would not verify.
    pub fn build(
        engine: &Engine,
        spec: Spec,
        leaves: Leaves,
        at: &'a At,
        holds_all: bool,
    ) -> Result<Self, Error> {
        let mut request = TreeRequest::new(spec, leaves).hold_leaves();
        if let At::Only(indices) = at {
            request = request.prove(indices);
        }
        if holds_all || matches!(at, At::All) {
            request = request.prove_all();
        }
        let file = Self { prover: engine.build_provers([request]).swap_remove(0)?, at };
        match (0..file.count())
            .map(|position| file.index(position))
            .find(|&index| file.prover.is_mutated_at(index))
        {
            Some(index) => Err(input_error(format!(
                "leaf {index} has no valid proof: the list is mutated, with equal siblings on its path (CVE-2012-2459)"
            ))),
            None => Ok(file),
        }
    }

    /// The tree.
    pub fn prover(&self) -> &Prover {
        &self.prover
    }

    fn count(&self) -> usize {
        if let At::Only(indices) = self.at { indices.len() } else { self.prover.tree().size as usize }
    }

    fn index(&self, position: usize) -> u64 {
        if let At::Only(indices) = self.at { indices[position] } else { position as u64 }
    }

    /// Writes a line for each proof. Where the leaves are rows of some `types`, it also has what a contract takes.
    pub fn write(&self, engine: &Engine, types: Option<&Types>, mut sink: impl Write) -> io::Result<()> {
        write_in_order(engine, self.count(), &mut sink, |position| {
            let index = self.index(position);
            let mut job = self.job(index);
            if let Some((types, leaf)) = types.zip(self.prover.leaf(index)) {
                let proof = self.prover.path(index).into_iter().flatten().map(hex::encode_prefixed);
                (job["types"], job["value"], job["proof"]) =
                    (json!(types.names()), types.decode(leaf), proof.collect());
            }
            serde_json::to_string(&job).expect("every key is a string") + "\n"
        })
    }

    /// A whole `verify_proof` job. For an empty place, it is of the empty digest.
    fn job(&self, index: u64) -> Value {
        let (spec, tree) = (Spec::from(self.prover.spec()), self.prover.tree());
        let (leaf, empty) = (self.prover.leaf(index), vec![0; spec.kind.suite.digest_bytes()]);
        let mut job = json!({
            "op": "verify_proof", "scheme": spec.kind.name, "root": tree.root.to_string(),
            "size": whole_number(tree.size), "index": whole_number(index), "leaf": hex::encode(leaf.unwrap_or(&empty)),
            "path": path_in_hex(&self.prover, index),
        });
        if spec.hashed || leaf.is_none() && !spec.takes_digests() {
            job["hashed"] = true.into();
        }
        if let Some(height) = spec.height {
            job["height"] = height.into();
        }
        if let Some(length) = spec.mix_length {
            job["mix_length"] = whole_number(length);
        }
        job
    }
}
