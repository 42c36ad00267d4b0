//! Merkle trees and their proofs.

use hashgrove::{
    CommitRequest, Commitment, Digest, Error, Leaves, Matrix, ProofRequest, Prover, TreeRequest, TreeScheme,
};
use hashgrove_core::merkle::Spec;
use hashgrove_io::input_error;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::array::{Array, Packed};
use crate::engine::Engine;
use crate::errors::{exception, objections};
use crate::signing::Item;

/// A scheme, `hashed`, `height` and `mix_length`.
#[derive(FromPyObject)]
pub struct Options(String, bool, Option<u32>, Option<u64>);

impl Options {
    fn spec(&self) -> Result<Spec, Error> {
        let &Self(ref scheme, hashed, height, mix_length) = self;
        Ok(Spec { kind: scheme.parse::<TreeScheme>()?.into(), hashed, height, mix_length })
    }
}

/// An array with a row for each leaf, or the leaves one by one.
#[derive(FromPyObject)]
pub enum Given {
    Rows(Py<Array>),
    Each(Vec<Item>),
}

#[pyclass(frozen, module = "hashgrove._native")]
pub struct Tree(Built);

enum Built {
    Prover(Box<Prover>),
    /// Rows of a field on a GPU, which only a commitment hashes where they lie.
    Commitment(Commitment),
}

#[pymethods]
impl Tree {
    #[getter]
    fn root(&self) -> Vec<u8> {
        match &self.0 {
            Built::Prover(prover) => prover.tree().root.as_ref().into(),
            Built::Commitment(commitment) => commitment.root().as_ref().into(),
        }
    }

    #[getter]
    fn size(&self) -> u64 {
        match &self.0 {
            Built::Prover(prover) => prover.tree().size,
            Built::Commitment(commitment) => commitment.size(),
        }
    }

    #[getter]
    fn mutated(&self) -> bool {
        matches!(&self.0, Built::Prover(prover) if prover.tree().mutated)
    }

    fn path(&self, index: u64) -> PyResult<Vec<Vec<u8>>> {
        let outside = || input_error(format!("index {index} is outside a tree of size {}", self.size()));
        let path = match &self.0 {
            Built::Prover(prover) => prover.path(index).ok_or_else(outside),
            Built::Commitment(commitment) => commitment.path(index),
        };
        Ok(path.map_err(exception)?.iter().map(|node: &Digest| node.as_ref().into()).collect())
    }
}

#[pyfunction]
pub fn build_tree(
    py: Python,
    engine: &Engine,
    options: Options,
    leaves: Given,
    keeps_nodes: bool,
) -> PyResult<Tree> {
    engine.run(py, |engine| {
        let spec = options.spec()?;
        let build = |leaves| {
            let request = TreeRequest::new(spec, leaves);
            let request = if keeps_nodes { request.prove_all() } else { request };
            Ok(Tree(Built::Prover(engine.build_provers([request]).swap_remove(0)?.into())))
        };
        let array = match &leaves {
            Given::Each(items) => return build(Leaves::list(&Item::read_all(items, engine)?)),
            Given::Rows(array) => array.get(),
        };
        let (scheme, row_bytes) = (TreeScheme::from(spec.kind), row_bytes(spec, array)?);
        match &array.packed(engine)? {
            Packed::Host(bytes) if bytes.is_empty() => {
                build(Leaves::each((0..array.shape()[0]).map(|_| Ok([][..].into()))))
            }
            Packed::Host(bytes) => {
                check_signs(array, scheme, bytes).and_then(|()| build(Leaves::packed(bytes, row_bytes)))
            }
            Packed::Device(buffer) if spec == Spec::new(spec.kind) && spec.kind.suite.sponge().is_some() => {
                let matrix =
                    [Matrix::on_device(buffer, row_bytes / scheme.element_len().expect("it has a field"))];
                let request = CommitRequest::new(scheme, &matrix);
                engine
                    .commit(if keeps_nodes { request } else { request.without_openings() })
                    .map(Built::Commitment)
                    .map(Tree)
            }
            Packed::Device(buffer) => build(Leaves::on_device(buffer, row_bytes)),
        }
    })
}

/// The length of a leaf, if the shape and the dtype of `array` suit that tree.
fn row_bytes(spec: Spec, array: &Array) -> Result<usize, Error> {
    let (name, dtype, shape) = (spec.kind.name, &array.dtype, array.shape());
    let &[rows, _] = shape else {
        return Err(input_error(format!(
            "the leaves are the rows of a 2-d array, and this one has shape {shape:?}"
        )));
    };
    if let Some(field) = spec.kind.suite.field() {
        let unsigned = format!("uint{}", 8 * field.element_bytes);
        // A negative 64-bit number may have an element's bits, and nothing looks for those on a GPU.
        let may_be_signed = field.element_bytes == 4 || array.device.is_none();
        if *dtype != unsigned && !(may_be_signed && *dtype == unsigned[1..]) {
            return Err(input_error(format!("the elements of {name} are of dtype {unsigned}, not {dtype}")));
        }
    }
    Ok(array.bytes().checked_div(rows).unwrap_or(0))
}

fn check_signs(array: &Array, scheme: TreeScheme, bytes: &[u8]) -> Result<(), Error> {
    let Some(length) = scheme.element_len().filter(|_| array.dtype.starts_with("int")) else { return Ok(()) };
    let (columns, negative) =
        (array.shape()[1], bytes.chunks(length).position(|element| element[length - 1] >= 0x80));
    negative.map_or(Ok(()), |at| {
        Err(input_error(format!("leaf {}: element {} is negative", at / columns, at % columns + 1)))
    })
}

#[pyfunction]
pub fn verify_proofs(
    py: Python,
    engine: &Engine,
    options: Options,
    root: PyBackedBytes,
    size: u64,
    leaves: Vec<Item>,
    proofs: Vec<(u64, Vec<PyBackedBytes>)>,
) -> PyResult<Vec<Option<String>>> {
    engine.run(py, |engine| {
        if leaves.len() != proofs.len() {
            return Err(input_error(format!(
                "leaves and proofs differ in number: {} and {}",
                leaves.len(),
                proofs.len()
            )));
        }
        let (spec, leaves) = (options.spec()?, Item::read_all(&leaves, engine)?);
        let requests = leaves
            .iter()
            .zip(&proofs)
            .map(|(leaf, (index, path))| ProofRequest::new(spec, &root, size, *index, leaf, path));
        objections(engine.verify_proofs(&Vec::from_iter(requests)))
    })
}
