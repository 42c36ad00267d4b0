//! A device that gives wrong bytes gets no signature released, and no wrong root signed.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use hashgrove::{Engine, Message, StatefulKey};
use hashgrove_core::gpu::Plan;
use hashgrove_tests::faults::{Fault, Faulty};
use hashgrove_tests::trial::Missing;
use tempfile::TempDir;

use super::{create, sign_at};
use crate::backends::{Backend, NO_KNOBS, Test, engine_on, reference, tests_of};
use crate::faults::assert_all_fail;

pub fn tests(backend: Backend) -> Vec<Test> {
    if matches!(backend, Backend::Cpu | Backend::WgpuLowLimits) {
        return Vec::new();
    }
    tests_of![backend: a_wrong_signature_is_not_released, a_wrong_root_is_not_signed, a_wrong_link_is_not_kept]
}

const NODE_WORDS: usize = 8;
const CHAINS: usize = 67;

fn key() -> (StatefulKey, TempDir) {
    create(&reference(), "hss-sha256-m32-h5-w4-h5-w4".parse().unwrap(), &[7; 48]).unwrap()
}

/// Its last result is wrong in the first plan that `is_affected`. That is not in the CPU's sample.
fn engine(backend: Backend, is_affected: fn(&Plan) -> bool) -> Result<Engine, Missing> {
    let seen = AtomicUsize::new(0);
    let strikes = move |plan: &Plan| is_affected(plan) && seen.fetch_add(1, Ordering::Relaxed) == 0;
    let device = Faulty::whenever(backend.device()?, Fault::FlipBit(-1), strikes);
    Ok(engine_on(vec![Arc::new(device)], NO_KNOBS))
}

fn signs_three_times(plan: &Plan) -> bool {
    plan.launches.len() == 1 && plan.words(Plan::RESULTS) == 3 * CHAINS * NODE_WORDS
}

fn a_wrong_signature_is_not_released(backend: Backend) -> Result<(), Missing> {
    let ((mut key, _folder), messages) = (key(), [Message::from("a"); 3]);
    assert_all_fail(
        &engine(backend, signs_three_times)?.sign_stateful(&mut key, &messages),
        "does not verify",
    );
    // They may have been seen on the device, so their indices stay used.
    assert_eq!(key.signatures_left().unwrap(), 1024 - 3);
    Ok(())
}

/// A batch that needs three new trees fails for `cause`, and leaves the key as it was.
fn fails_before_the_state_is_saved(engine: &Engine, cause: &str) {
    let ((mut key, _folder), messages) = (key(), [Message::from("a"); 100]);
    assert_all_fail(&engine.sign_stateful(&mut key, &messages), cause);
    sign_at(&reference(), &mut key, 0, &messages);
}

fn a_wrong_root_is_not_signed(backend: Backend) -> Result<(), Missing> {
    let builds_three_roots = |plan: &Plan| plan.words(Plan::RESULTS) == 3 * NODE_WORDS;
    fails_before_the_state_is_saved(&engine(backend, builds_three_roots)?, "two different results");
    Ok(())
}

fn a_wrong_link_is_not_kept(backend: Backend) -> Result<(), Missing> {
    fails_before_the_state_is_saved(
        &engine(backend, signs_three_times)?,
        "of the tree below it does not verify",
    );
    Ok(())
}
