//! A device that gives wrong bytes or stops early causes an error, never a result.

use std::ops::Range;
use std::sync::Arc;

use hashgrove::{Check, Engine, Error, ErrorKind, SignRequest, Signature, VerifyRequest};
use hashgrove_runtime::Options;
use hashgrove_tests::engines::engine_with;
use hashgrove_tests::faults::{Fault, Faulty};
use hashgrove_tests::trial::Missing;

use crate::backends::{Backend, NO_KNOBS, Test, options, reference, tests_of};
use crate::batches::{failures, fastest};

/// The chunks after the known-answer test.
pub const FIRST_BATCH: Range<usize> = 1..2;
const SIGNATURE_WORDS: isize = 17_088 / 4;

pub fn tests(backend: Backend) -> Vec<Test> {
    if matches!(backend, Backend::Cpu | Backend::WgpuLowLimits) {
        return Vec::new();
    }
    tests_of![backend:
        a_wrong_kernel_fails_its_known_answer_test,
        a_block_that_never_ran_is_noticed,
        a_wrong_sampled_signature_is_noticed,
        a_wrong_root_is_not_blamed_on_the_key,
        a_wrong_root_is_not_blamed_on_the_signature,
        checking_twice_notices_what_the_sample_misses,
        a_weak_spot_cannot_agree_with_itself,
        a_failed_device_is_not_used_again,
    ]
}

pub fn engine(backend: Backend, fault: Fault, chunks: Range<usize>, check: Check) -> Result<Engine, Missing> {
    Ok(engine_with(Options {
        check,
        ..options(vec![Arc::new(Faulty::new(backend.device()?, fault, chunks))], NO_KNOBS)
    }))
}

/// Of these, only the first is in the CPU's sample.
fn sign_three(engine: &Engine) -> Vec<Result<Signature, Error>> {
    let key = reference().generate_key(fastest()).unwrap();
    engine.sign(&["a", "b", "c"].map(|text| SignRequest::new(&key, text)))
}

#[track_caller]
pub fn assert_all_fail<T>(results: &[Result<T, Error>], cause: &str) {
    assert_eq!(failures(results), vec![Some(ErrorKind::Device); results.len()]);
    let message = results[0].as_ref().err().unwrap().to_string();
    assert!(message.contains(cause), "{message}");
}

fn a_wrong_kernel_fails_its_known_answer_test(backend: Backend) -> Result<(), Missing> {
    let wrong = || engine(backend, Fault::FlipBit(-1), 0..1, Check::Sample);
    assert_all_fail(&sign_three(&wrong()?), "known-answer test");
    assert_all_fail(&[wrong()?.generate_key(fastest())], "known-answer test");
    Ok(())
}

fn a_block_that_never_ran_is_noticed(backend: Backend) -> Result<(), Missing> {
    // FORS and the WOTS+ signatures, neither of which the top root depends on.
    for (launch, kernel) in [(0, "fors_trees"), (5, "wots_sign")] {
        let engine = engine(backend, Fault::LoseBlock(launch), FIRST_BATCH, Check::Sample)?;
        assert_all_fail(&sign_three(&engine), &format!("{kernel} stopped early"));
    }
    Ok(())
}

fn a_wrong_sampled_signature_is_noticed(backend: Backend) -> Result<(), Missing> {
    let engine = engine(backend, Fault::FlipBit(2000), FIRST_BATCH, Check::Sample)?;
    assert_all_fail(&sign_three(&engine), "differs from the CPU's");
    Ok(())
}

fn a_wrong_root_is_not_blamed_on_the_key(backend: Backend) -> Result<(), Missing> {
    let engine = engine(backend, Fault::FlipBit(SIGNATURE_WORDS), FIRST_BATCH, Check::Sample)?;
    assert_all_fail(&sign_three(&engine), "changed when it was computed again");
    Ok(())
}

fn a_wrong_root_is_not_blamed_on_the_signature(backend: Backend) -> Result<(), Missing> {
    let key = reference().generate_key(fastest()).unwrap();
    let signature = reference().sign(&[SignRequest::new(&key, "true")]).remove(0).unwrap();
    let key = key.verifying_key();
    // Behind no forgeries the CPU confirms the refusal; behind many, the device must repeat it.
    for forgeries in [0, 400] {
        let mut requests = vec![VerifyRequest::new(&key, "false", &signature); forgeries];
        requests.extend([VerifyRequest::new(&key, "true", &signature); 2]);
        let engine = engine(backend, Fault::FlipBit(-1), FIRST_BATCH, Check::Sample)?;
        assert_all_fail(&engine.verify(&requests), "changed when it was computed again");
    }
    Ok(())
}

fn checking_twice_notices_what_the_sample_misses(backend: Backend) -> Result<(), Missing> {
    let with = |check| engine(backend, Fault::FlipBit(SIGNATURE_WORDS + 2000), FIRST_BATCH, check);
    assert_eq!(failures(&sign_three(&with(Check::Sample)?)), [None; 3]);
    for check in [Check::Twice, Check::default()] {
        assert_all_fail(&sign_three(&with(check)?), "two different results");
    }
    assert_eq!(failures(&sign_three(&engine(backend, Fault::Fail, 0..0, Check::Twice)?)), [None; 3]);
    Ok(())
}

/// The same word of the results is wrong in every run after the known-answer test.
fn a_weak_spot_cannot_agree_with_itself(backend: Backend) -> Result<(), Missing> {
    for count in [1, 2, 3, 33, 64] {
        // The first batch is sound, and has the CPU's sample in it.
        let engine = engine(backend, Fault::WeakSpot(0), 2..usize::MAX, Check::default())?;
        engine.generate_keys(fastest(), count).unwrap();
        assert_all_fail(&[engine.generate_keys(fastest(), count)], "two different results");
    }
    Ok(())
}

fn a_failed_device_is_not_used_again(backend: Backend) -> Result<(), Missing> {
    let engine = engine(backend, Fault::Fail, FIRST_BATCH, Check::Sample)?;
    assert_all_fail(&sign_three(&engine), "the device was lost");
    assert_all_fail(&sign_three(&engine), "earlier failure");

    let engine = self::engine(backend, Fault::FlipBit(SIGNATURE_WORDS + 2000), FIRST_BATCH, Check::Twice)?;
    assert_all_fail(&sign_three(&engine), "two different results");
    assert_all_fail(&sign_three(&engine), "earlier failure");
    Ok(())
}
