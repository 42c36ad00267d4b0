//! Holding a file of inclusion proofs against what the verifier trusts.

use std::path::Path;

use hashgrove::{Engine, Error, ErrorKind, ProofRequest, TreeRequest};
use hashgrove_core::job::Executor;
use hashgrove_core::merkle::{Edge, Spec};
use hashgrove_io::{input_error, invalid_error};
use hashgrove_runtime::groups::run_good;

use super::REVERSED_ROOT;
use super::stated::Stated;
use crate::digest_text;
use crate::json_values::{JsonValues, ValueText};
use crate::leaf_file::{Contents, Description, Format};
use crate::lines::{open_text, unreadable};
use crate::table::Types;

/// The text of the proofs that are verified together.
const BATCH_BYTES: usize = 64 << 20;
const BATCH_PROOFS: usize = 65_536;

/// What the verifier knows of the tree, from somewhere other than the proofs.
#[derive(Clone)]
pub struct Trusted {
    spec: Spec,
    root: Vec<u8>,
    size: Option<u64>,
    leaf_bytes: Option<usize>,
    /// The one leaf that is asked about.
    leaf: Option<Vec<u8>>,
    types: Option<Types>,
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
    size: u64,
    leaf: Vec<u8>,
    path: Vec<Vec<u8>>,
    is_of_empty_place: bool,
    /// Why it is invalid whatever its path leads to.
    disagreement: Option<String>,
}

/// The one leaf in `text`, which is written as a line of a file with that `description` would be.
pub fn parse_leaf(
    engine: &Engine,
    spec: Spec,
    mut description: Description,
    text: &str,
) -> Result<Vec<u8>, Error> {
    if spec.takes_digests() && description.format.is_none() && description.types.is_none() {
        return digest_text::parse(spec.kind, text);
    }
    if description.types.is_some() {
        (description.header, description.exact_amounts) = (Some(false), true);
    }
    let (format, line) = (description.format(spec, None)?, format!("{text}\n"));
    if matches!(format, Format::Npy) {
        return Err(input_error("it cannot be a NumPy array"));
    }
    let alone = Spec { height: None, mix_length: None, ..spec };
    let leaves = format.leaves(alone, Contents::Bytes(line.as_bytes()), engine);
    let prover =
        engine.build_provers([TreeRequest::new(alone, leaves).prove_all().hold_leaves()]).swap_remove(0);
    let prover = prover.map_err(|error| {
        input_error(error.to_string().trim_start_matches("the leaves: ").trim_start_matches("line 1: "))
    })?;
    let only = prover.leaf(0).filter(|_| prover.tree().size == 1);
    only.map(Vec::from).ok_or_else(|| input_error("it is not one leaf"))
}

impl Trusted {
    /// A field tree's sponge cannot tell some lengths of leaf apart, so that must be given too, or the `leaf` itself.
    /// Only a tree whose leaves cannot be taken for its nodes, and whose paths have no directions, needs no `size`.
    pub fn new(
        spec: Spec,
        root: Vec<u8>,
        size: Option<u64>,
        leaf_elements: Option<usize>,
        leaf: Option<Vec<u8>>,
        types: Option<Types>,
    ) -> Result<Self, Error> {
        spec.check().map_err(input_error)?;
        spec.digest(&root).map_err(|cause| input_error(format!("--root: {cause}")))?;
        if size.is_none() && (spec.kind.edge != Edge::SortedHeap || spec.hashed) {
            return Err(input_error(format!("{} needs --size N, the number of leaves", spec.kind.name)));
        }
        leaf.iter()
            .try_for_each(|leaf| spec.check_leaf(leaf))
            .map_err(|cause| input_error(format!("--leaf: {cause}")))?;
        let leaf_bytes = match (leaf_elements, spec.kind.suite.field().filter(|_| !spec.hashed)) {
            (None, Some(_)) if leaf.is_none() => {
                return Err(input_error(format!(
                    "{} needs --leaf-elements N, --leaf, or --hashed",
                    spec.kind.name
                )));
            }
            (Some(_), None) => {
                return Err(input_error("--leaf-elements is for a field tree whose leaves are not --hashed"));
            }
            (Some(count), Some(field)) => Some(count.saturating_mul(field.element_bytes)),
            (None, _) => None,
        };
        let checked = leaf_bytes.map_or(Ok(()), |bytes| spec.check_leaf_length(bytes));
        checked.map_err(|cause| input_error(format!("--leaf-elements: {cause}")))?;
        Ok(Self { spec, root, size, leaf_bytes, leaf, types })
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
                if !report(self.judge_and_explain(engine, &std::mem::take(&mut batch))) {
                    return Ok(());
                }
            }
        };
        report(self.judge_and_explain(engine, &batch));
        end.map(drop).map_err(|cause| unreadable(proofs, cause))
    }

    /// Says of each invalid proof that is valid under the reversed root that it is.
    fn judge_and_explain(&self, engine: &Engine, values: &[ValueText]) -> Vec<Verdict> {
        let mut verdicts = self.judge(engine, &Vec::from_iter(values));
        let is_invalid = |verdict: &&mut Verdict| {
            verdict.outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::Invalid)
        };
        let (invalid, values): (Vec<_>, Vec<_>) =
            verdicts.iter_mut().zip(values).filter(|pair| is_invalid(&pair.0)).unzip();
        let reversed = Self { root: self.root.iter().rev().copied().collect(), ..self.clone() };
        for (verdict, _) in
            invalid.into_iter().zip(reversed.judge(engine, &values)).filter(|pair| pair.1.outcome.is_ok())
        {
            verdict.outcome = Err(invalid_error(REVERSED_ROOT));
        }
        verdicts
    }

    fn judge(&self, engine: &Engine, values: &[&ValueText]) -> Vec<Verdict> {
        let claims = engine.runtime().workers().map_short(values.len(), 64, |i| self.read(&values[i].text));
        let requests = claims.iter().map(|claim| match claim {
            Ok(Claim { disagreement: Some(reason), .. }) => Err(invalid_error(reason)),
            Ok(claim) => {
                let spec = Spec { hashed: self.spec.hashed || claim.is_of_empty_place, ..self.spec };
                Ok(ProofRequest::new(spec, &self.root, claim.size, claim.index, &claim.leaf, &claim.path))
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

    /// Takes the index, leaf and path. Whatever else the proof states must agree, and fields that no layout has are ignored.
    fn read(&self, text: &[u8]) -> Result<Claim, Error> {
        let (mut stated, spec) = (Stated::read(text, self.spec.kind, &self.root)?, self.spec);
        if stated.is_entry && spec.hashed && spec.kind.takes_any_length() {
            stated.leaf = stated.leaf.map(|entry| spec.kind.suite.leaf(&entry).into());
        }
        let lacks_leaf =
            || input_error("`leaf` is missing: the proof does not say of which leaf it is, so give --leaf");
        let leaf = stated.leaf.take().or_else(|| self.leaf.clone()).ok_or_else(lacks_leaf)?;
        // Only the empty digest may stand where the verifier expects a leaf: any other could be an inner node.
        let is_of_empty_place = spec.height.is_some()
            && !spec.takes_digests()
            && stated.hashed == Some(true)
            && leaf == vec![0; spec.kind.suite.digest_bytes()];
        let is_hashing_moot = is_of_empty_place || spec.kind.takes_digests();
        let differs = |said: Option<u64>, own: Option<u64>| said.is_some() && said != own;
        let differences = [
            ("scheme", stated.scheme.is_some_and(|said| said != spec.kind.into())),
            ("root", stated.root.is_some_and(|root| root != self.root)),
            ("size", self.size.is_some() && differs(stated.size, self.size)),
            ("hashed", stated.hashed.is_some_and(|hashed| hashed != spec.hashed && !is_hashing_moot)),
            ("height", differs(stated.height, spec.height.map(u64::from))),
            ("mix_length", differs(stated.mix_length, spec.mix_length)),
            ("types", self.types.is_some() && stated.types.is_some() && stated.types != self.types),
        ];
        let disagreement = match (differences.iter().find(|difference| difference.1), self.leaf_bytes) {
            (Some((name, _)), _) => Some(format!("its `{name}` disagrees with the command line")),
            _ if self.leaf.as_ref().is_some_and(|own| *own != leaf || is_of_empty_place) => {
                Some("it is of another leaf".into())
            }
            (_, Some(expected)) if expected != leaf.len() && !is_of_empty_place => {
                Some(format!("its leaf is not of {}", spec.kind.amount(expected)))
            }
            _ => stated.contradiction.map(String::from),
        };
        let (index, path) = (stated.index, stated.path);
        // Without a size, any tree will do in which a leaf has a path so long.
        let size = self.size.unwrap_or_else(|| 1u64.unbounded_shl(path.len() as u32 + 1).wrapping_sub(1));
        Ok(Claim { index, size, leaf, path, is_of_empty_place, disagreement })
    }
}
