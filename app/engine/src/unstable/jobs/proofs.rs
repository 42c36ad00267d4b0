//! Files of proofs, as `tree prove` writes them and `tree verify` reads them: a `verify_proof` job a line.

use std::path::Path;

use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::fields::{Bytes, Fields, bytes, flag, named, text};
use super::lines::{Line, Lines};
use super::trees::{VERIFY_PROOF_FIELDS, in_hex, list, number};
use crate::unstable::whole_number;
use crate::{Engine, Error, Proof, ProofRequest, Tree, TreeSpec};

/// The text of the proofs that are verified together.
const BATCH_BYTES: usize = 64 << 20;
const BATCH_PROOFS: usize = 65_536;

/// A whole `verify_proof` job. Where no leaf was given, it is of the empty digest.
pub fn as_job(spec: TreeSpec, tree: &Tree, proof: &Proof) -> Value {
    let leaf = proof.leaf.clone().unwrap_or_else(|| vec![0; spec.scheme.digest_len()]);
    let mut job = json!({
        "op": "verify_proof", "scheme": spec.scheme.to_string(), "root": tree.root.to_string(),
        "size": whole_number(tree.size), "index": whole_number(proof.index), "leaf": hex::encode(leaf),
        "path": in_hex(&proof.path),
    });
    let is_hashed = spec.hashed || proof.leaf.is_none() && !spec.takes_digests();
    let options = [
        ("hashed", is_hashed.then_some(true.into())),
        ("height", spec.height.map(Value::from)),
        ("mix_length", spec.mix_length.map(whole_number)),
    ];
    options
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)))
        .for_each(|(name, value)| job[name] = value);
    job
}

/// What the verifier knows of the tree, from somewhere other than the proofs.
pub struct Trusted {
    spec: TreeSpec,
    root: Vec<u8>,
    size: u64,
    leaf_bytes: Option<usize>,
}

/// What became of one line.
pub struct Verdict {
    /// Counted from 1.
    pub line: usize,
    /// The leaf's, if the line says.
    pub index: Option<u64>,
    /// As from [`Engine::verify_proofs`].
    pub outcome: Result<(), Error>,
}

struct Claim {
    index: u64,
    leaf: Vec<u8>,
    path: Vec<Vec<u8>>,
}

impl Trusted {
    /// A field tree's sponge cannot tell some lengths of leaf apart, so that must be given too.
    pub fn new(
        spec: TreeSpec,
        root: Vec<u8>,
        size: u64,
        leaf_elements: Option<usize>,
    ) -> Result<Self, Error> {
        spec.check()?;
        spec.scheme.digest(&root).map_err(|cause| Error::input(format!("--root: {cause}")))?;
        let leaf_bytes = match (leaf_elements, spec.scheme.is_over_field() && !spec.hashed) {
            (None, true) => {
                return Err(Error::input(format!("{} needs --leaf-elements N, or --hashed", spec.scheme)));
            }
            (Some(_), false) => {
                return Err(Error::input(
                    "--leaf-elements is for a field tree whose leaves are not --hashed",
                ));
            }
            (elements, _) => elements.map(|count| count.saturating_mul(8)),
        };
        let checked = leaf_bytes.map_or(Ok(()), |bytes| spec.check_leaf_length(bytes));
        checked.map_err(|cause| Error::input(format!("--leaf-elements: {cause}")))?;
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
        let mut lines = Lines::open(proofs)?;
        let (mut batch, mut bytes) = (Vec::new(), 0);
        loop {
            let block = lines.next_block()?;
            let is_last = block.is_empty();
            bytes += block.iter().map(|line| line.text.len()).sum::<usize>();
            batch.extend(block);
            if is_last || bytes >= BATCH_BYTES || batch.len() >= BATCH_PROOFS {
                bytes = 0;
                if !report(self.judge(engine, &std::mem::take(&mut batch))) || is_last {
                    return Ok(());
                }
            }
        }
    }

    fn judge(&self, engine: &Engine, lines: &[Line]) -> Vec<Verdict> {
        let claims = engine.dispatcher.workers.map_short(lines.len(), 64, |i| self.read(&lines[i]));
        let requests = claims.iter().flatten().map(|Claim { index, leaf, path }| {
            ProofRequest::new(self.spec, &self.root, self.size, *index, leaf, path)
        });
        let mut outcomes = engine.verify_proofs(&Vec::from_iter(requests)).into_iter();
        let verdict = |(line, claim): (&Line, &Result<Claim, Error>)| Verdict {
            line: line.number,
            index: claim.as_ref().ok().map(|claim| claim.index),
            outcome: match claim {
                Ok(_) => outcomes.next().expect(super::ONE_EACH),
                Err(error) => Err(Error::invalid(error)),
            },
        };
        lines.iter().zip(&claims).map(verdict).collect()
    }

    /// Takes the index, leaf and path. Whatever else is there must agree.
    fn read(&self, line: &Line) -> Result<Claim, Error> {
        let (fields, spec) = (Fields::of(&line.text)?, self.spec);
        fields.allow_only("a proof", VERIFY_PROOF_FIELDS)?;
        let differs = |name, own: Option<u64>| {
            Ok::<_, Error>(fields.optional(name, number)?.is_some_and(|said| Some(said) != own))
        };
        let is_hashing_moot = TreeSpec::new(spec.scheme).takes_digests();
        for (name, is_different) in [
            ("op", fields.optional("op", text)?.is_some_and(|op| op != "verify_proof")),
            (
                "scheme",
                fields
                    .optional("scheme", named)?
                    .is_some_and(|scheme: crate::TreeScheme| scheme != spec.scheme),
            ),
            ("root", fields.optional("root", inline)?.is_some_and(|root| root != self.root)),
            ("size", differs("size", Some(self.size))?),
            (
                "hashed",
                fields
                    .optional("hashed", flag)?
                    .is_some_and(|hashed| hashed != spec.hashed && !is_hashing_moot),
            ),
            ("height", differs("height", spec.height.map(u64::from))?),
            ("mix_length", differs("mix_length", spec.mix_length)?),
        ] {
            if is_different {
                return Err(Error::input(format!("its `{name}` disagrees with the command line")));
            }
        }
        let leaf = fields.required("leaf", inline)?;
        if let Some(expected) = self.leaf_bytes.filter(|&expected| expected != leaf.len()) {
            return Err(Error::input(format!("its leaf is not of {}", spec.amount(expected))));
        }
        Ok(Claim {
            index: fields.required("index", number)?,
            leaf,
            path: fields.required("path", |value| list(value, inline))?,
        })
    }
}

/// A proof's author does not get to have files opened.
fn inline(value: &RawValue) -> Result<Vec<u8>, Error> {
    match bytes(value)? {
        Bytes::Given(mut bytes) => Ok(std::mem::take(&mut *bytes)),
        Bytes::File(_) => Err(Error::input("a proof holds its own bytes, and names no file")),
    }
}
