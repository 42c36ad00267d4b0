//! A faulty device causes an error, never a root, a proof or a verdict.

use std::sync::Arc;

use hashgrove::{Check, Engine, Error, ErrorKind, Leaves, ProofRequest, Tree, TreeRequest};
use hashgrove_core::gpu::Plan;
use hashgrove_tests::faults::{Fault, Faulty};
use hashgrove_tests::trees::random_leaves;
use hashgrove_tests::trial::Missing;

use super::named;
use crate::backends::{Backend, NO_KNOBS, Test, engine_on, reference, tests_of};
use crate::faults::{FIRST_BATCH, assert_all_fail, engine};

pub fn tests(backend: Backend) -> Vec<Test> {
    if matches!(backend, Backend::Cpu | Backend::WgpuLowLimits) {
        return Vec::new();
    }
    tests_of![backend: a_wrong_subtree_is_noticed, a_wrong_climb_is_not_blamed_on_the_proof, a_wrong_kept_path_is_noticed]
}

/// Of its three subtrees, only the first is in the CPU's sample.
fn build(engine: &Engine, at: &[u64]) -> Result<Tree, Error> {
    let (bytes, length) = random_leaves(named("ssz"), 3 * 4096, None);
    engine.build_tree(TreeRequest::new(named("ssz"), Leaves::packed(&bytes, length)).prove(at))
}

fn a_wrong_subtree_is_noticed(backend: Backend) -> Result<(), Missing> {
    for (fault, chunks, check, cause) in [
        (Fault::FlipBit(-1), 0..1, Check::Sample, "known-answer test"),
        (Fault::LoseBlock(0), FIRST_BATCH, Check::Sample, "subtrees stopped early"),
        (Fault::FlipBit(0), FIRST_BATCH, Check::Sample, "differs from the CPU's"),
        (Fault::FlipBit(-1), FIRST_BATCH, Check::Twice, "two different results"),
    ] {
        assert_all_fail(&[build(&engine(backend, fault, chunks, check)?, &[])], cause);
    }
    Ok(())
}

fn a_wrong_climb_is_not_blamed_on_the_proof(backend: Backend) -> Result<(), Missing> {
    const THIRD_ROOT: isize = 2 * 16;
    let (tree, (bytes, _)) = (build(&reference(), &[0]).unwrap(), random_leaves(named("ssz"), 1, None));
    let claim = || ProofRequest::new(named("ssz"), &tree.root, tree.size, 0, &bytes, &tree.proofs[0].path);
    let engine = engine(backend, Fault::FlipBit(THIRD_ROOT), FIRST_BATCH, Check::Sample)?;
    assert_all_fail(
        &engine.verify_proofs(&[claim(), claim(), claim()]),
        "changed when it was computed again",
    );
    Ok(())
}

fn a_wrong_kept_path_is_noticed(backend: Backend) -> Result<(), Missing> {
    let gathers = |plan: &Plan| plan.kernels()[0].name == "merkle/gather_paths";
    let device = Faulty::whenever(backend.device()?, Fault::FlipBit(-1), gathers);
    let (engine, (bytes, length)) =
        (engine_on(vec![Arc::new(device)], NO_KNOBS), random_leaves(named("ssz"), 4096, None));
    let kept = engine.keep_tree(TreeRequest::new(named("ssz"), Leaves::packed(&bytes, length))).unwrap();
    assert_all_fail(&[kept.prove(&[5, 6])], "a device-resident path does not lead to its root");
    assert_eq!(build(&engine, &[]).unwrap_err().kind(), ErrorKind::Device);
    Ok(())
}
