//! Files of proofs. `tree prove` writes a `verify_proof` job a line, and `tree verify` reads any sequence of those.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use hashgrove::{Engine, Error, Leaves, ProofRequest, Prover, Tree, TreeRequest, TreeScheme, TreeSpec};
use hashgrove_core::job::Executor;
use hashgrove_core::merkle::Spec;
use hashgrove_io::{input_error, invalid_error};
use hashgrove_runtime::groups::run_good;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::field_bytes::Bytes;
use crate::fields::Fields;
use crate::json_values::{JsonValues, ValueText};
use crate::lines::{open_text, unreadable};
use crate::tree_results::path_in_hex;
use crate::trees::VERIFY_PROOF_FIELDS;
use crate::values::{bytes, digests, flag, name, named, number};
use crate::whole_number::whole_number;

/// The text of the proofs that are verified together.
const BATCH_BYTES: usize = 64 << 20;
const BATCH_PROOFS: usize = 65_536;

/// The proofs of some leaves of a dense tree, ready to be written.
pub struct ProofFile<'a> {
    prover: Prover,
    at: &'a [u64],
}

impl<'a> ProofFile<'a> {
    /// Builds the tree. It fails where a proof would not verify.
    pub fn build(engine: &Engine, spec: TreeSpec, leaves: Leaves, at: &'a [u64]) -> Result<Self, Error> {
        let prover =
            engine.build_provers([TreeRequest::new(spec, leaves).prove(at).hold_leaves()]).swap_remove(0)?;
        match at.iter().find(|&&index| prover.is_mutated_at(index)) {
            Some(index) => Err(input_error(format!(
                "leaf {index} has no valid proof: the list is mutated, with equal siblings on its path (CVE-2012-2459)"
            ))),
            None => Ok(Self { prover, at }),
        }
    }

    /// The tree, without its proofs.
    pub fn tree(&self) -> &Tree {
        self.prover.tree()
    }

    /// Writes a line for each proof.
    pub fn write(&self, sink: impl Write) -> io::Result<()> {
        let mut sink = BufWriter::new(sink);
        self.at.iter().try_for_each(|&index| writeln!(sink, "{}", self.job(index)))?;
        sink.flush()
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

/// What the verifier knows of the tree, from somewhere other than the proofs.
pub struct Trusted {
    spec: Spec,
    root: Vec<u8>,
    size: u64,
    leaf_bytes: Option<usize>,
}

/// What became of one proof.
pub struct Verdict {
    /// The line on which the proof starts, counted from 1.
    pub line: usize,
    /// The leaf's, if the proof could be read.
    pub index: Option<u64>,
    /// Whether it claims that its place is empty, and not that a leaf is there.
    pub is_of_empty_place: bool,
    /// [`ErrorKind::Invalid`](hashgrove::ErrorKind::Invalid) only for a proof that was understood.
    pub outcome: Result<(), Error>,
}

struct Claim {
    index: u64,
    leaf: Vec<u8>,
    path: Vec<Vec<u8>>,
    is_of_empty_place: bool,
    /// Why it is invalid whatever its path leads to.
    disagreement: Option<String>,
}

impl Trusted {
    /// A field tree's sponge cannot tell some lengths of leaf apart, so that must be given too.
    pub fn new(
        spec: TreeSpec,
        root: Vec<u8>,
        size: u64,
        leaf_elements: Option<usize>,
    ) -> Result<Self, Error> {
        let spec = Spec::from(spec);
        spec.check().map_err(input_error)?;
        spec.digest(&root).map_err(|cause| input_error(format!("--root: {cause}")))?;
        let leaf_bytes = match (leaf_elements, spec.kind.suite.field().filter(|_| !spec.hashed)) {
            (None, Some(_)) => {
                return Err(input_error(format!("{} needs --leaf-elements N, or --hashed", spec.kind.name)));
            }
            (Some(_), None) => {
                return Err(input_error("--leaf-elements is for a field tree whose leaves are not --hashed"));
            }
            (Some(count), Some(field)) => Some(count.saturating_mul(field.element_bytes)),
            (None, None) => None,
        };
        let checked = leaf_bytes.map_or(Ok(()), |bytes| spec.check_leaf_length(bytes));
        checked.map_err(|cause| input_error(format!("--leaf-elements: {cause}")))?;
        Ok(Self { spec, root, size, leaf_bytes })
    }

    /// Hands `report` the verdicts on each batch of the file of `proofs`, or else of standard input, until that says
    /// to stop.
    pub fn verify(
        &self,
        engine: &Engine,
        proofs: Option<&Path>,
        report: &mut dyn FnMut(Vec<Verdict>) -> bool,
    ) -> Result<(), Error> {
        let mut values = JsonValues::new(open_text(proofs)?);
        let (mut batch, mut bytes) = (Vec::new(), 0);
        let end = loop {
            match values.read() {
                Ok(Some(value)) => {
                    bytes += value.text.len();
                    batch.push(value);
                }
                end => break end,
            }
            if bytes >= BATCH_BYTES || batch.len() >= BATCH_PROOFS {
                bytes = 0;
                if !report(self.judge(engine, &std::mem::take(&mut batch))) {
                    return Ok(());
                }
            }
        };
        report(self.judge(engine, &batch));
        end.map(drop).map_err(|cause| unreadable(proofs, cause))
    }

    fn judge(&self, engine: &Engine, values: &[ValueText]) -> Vec<Verdict> {
        let claims = engine.runtime().workers().map_short(values.len(), 64, |i| self.read(&values[i].text));
        let requests = claims.iter().map(|claim| match claim {
            Ok(Claim { disagreement: Some(reason), .. }) => Err(invalid_error(reason)),
            Ok(claim) => {
                let spec = Spec { hashed: self.spec.hashed || claim.is_of_empty_place, ..self.spec };
                Ok(ProofRequest::new(spec, &self.root, self.size, claim.index, &claim.leaf, &claim.path))
            }
            Err(error) => Err(error.clone()),
        });
        let outcomes = run_good(requests.collect(), |requests| engine.verify_proofs(requests));
        let mut verdicts = Vec::new();
        for ((value, claim), outcome) in values.iter().zip(&claims).zip(outcomes) {
            let claim = claim.as_ref().ok();
            let is_of_empty_place = claim.is_some_and(|claim| claim.is_of_empty_place);
            verdicts.push(Verdict {
                line: value.line,
                index: claim.map(|claim| claim.index),
                is_of_empty_place,
                outcome,
            });
        }
        verdicts
    }

    /// Takes the index, leaf and path. The other fields of a `verify_proof` job must agree, and any others are ignored.
    fn read(&self, text: &[u8]) -> Result<Claim, Error> {
        let (fields, spec) = (Fields::of(text, "not a proof, which is a JSON object")?, self.spec);
        fields.check_given_once(&[VERIFY_PROOF_FIELDS, &["op"]].concat())?;
        if let Some(op) = fields.optional("op", name)?.filter(|op| op != "verify_proof") {
            return Err(input_error(format!("its `op` is {op:?}, and a proof's is \"verify_proof\"")));
        }
        let (index, leaf) = (fields.required("index", number)?, fields.required("leaf", inline)?);
        let path = fields.required("path", |value| digests(value, inline))?;

        let hashed = fields.optional("hashed", flag)?;
        // Only the empty digest may stand where the verifier expects a leaf: any other could be an inner node.
        let is_of_empty_place = spec.height.is_some()
            && !spec.takes_digests()
            && hashed == Some(true)
            && leaf == vec![0; spec.kind.suite.digest_bytes()];
        let is_hashing_moot = is_of_empty_place || spec.kind.takes_digests();
        let differs = |name, own: Option<u64>| {
            Ok::<_, Error>(fields.optional(name, number)?.is_some_and(|said| Some(said) != own))
        };
        let differences = [
            (
                "scheme",
                fields.optional("scheme", named::<TreeScheme>)?.is_some_and(|said| said != spec.kind.into()),
            ),
            ("root", fields.optional("root", inline)?.is_some_and(|root| root != self.root)),
            ("size", differs("size", Some(self.size))?),
            ("hashed", hashed.is_some_and(|hashed| hashed != spec.hashed && !is_hashing_moot)),
            ("height", differs("height", spec.height.map(u64::from))?),
            ("mix_length", differs("mix_length", spec.mix_length)?),
        ];
        let disagreement = match (differences.iter().find(|difference| difference.1), self.leaf_bytes) {
            (Some((name, _)), _) => Some(format!("its `{name}` disagrees with the command line")),
            (_, Some(expected)) if expected != leaf.len() && !is_of_empty_place => {
                Some(format!("its leaf is not of {}", spec.kind.amount(expected)))
            }
            _ => None,
        };
        Ok(Claim { index, leaf, path, is_of_empty_place, disagreement })
    }
}

/// A proof's author does not get to have files opened.
fn inline(value: &RawValue) -> Result<Vec<u8>, Error> {
    match bytes(value)? {
        Bytes::Given(bytes) => Ok(bytes.into_public()),
        Bytes::File(_) => Err(input_error("a proof holds its own bytes, and names no file")),
    }
}
