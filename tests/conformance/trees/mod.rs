//! Merkle trees.

mod commitments;
mod faults;
mod field;
mod plonky3;
mod shapes;
mod vectors;

use hashgrove::{Engine, Proof, ProofRequest, Tree, TreeScheme, TreeSpec};

use crate::backends::{Backend, Test};

pub fn tests(backend: Backend) -> Vec<Test> {
    let parts = [
        ("vectors", vectors::tests(backend)),
        ("field", field::tests(backend)),
        ("shapes", shapes::tests(backend)),
        ("commitments", commitments::tests(backend)),
        ("plonky3", plonky3::tests(backend)),
        ("faults", faults::tests(backend)),
    ];
    let named = |part, test: Test| Test { name: format!("trees::{part}::{}", test.name), ..test };
    parts.into_iter().flat_map(|(part, tests)| tests.into_iter().map(move |test| named(part, test))).collect()
}

fn named(name: &str) -> TreeScheme {
    name.parse().unwrap()
}

/// Each of the tree's proofs is valid for its leaf. On a GPU, that hashes even the smallest tree's nodes there.
#[track_caller]
fn assert_proofs_hold<'a>(engine: &Engine, spec: TreeSpec, tree: &Tree, leaf_at: impl Fn(u64) -> &'a [u8]) {
    let claim = |Proof { index, path, .. }| (index, leaf_at(index), path);
    let claims: Vec<_> = tree.proofs.iter().cloned().map(claim).collect();
    let requests: Vec<_> = claims
        .iter()
        .map(|(index, leaf, path)| ProofRequest::new(spec, &tree.root, tree.size, *index, leaf, path))
        .collect();
    assert!(!requests.is_empty());
    for (verdict, (index, ..)) in engine.verify_proofs(&requests).into_iter().zip(&claims) {
        verdict.unwrap_or_else(|error| panic!("leaf {index} of {}: {error}", tree.size));
    }
}
