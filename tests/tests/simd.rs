//! Each way of hashing in lanes that this CPU has, beside the reference.

use std::process::ExitCode;

use hashgrove_core::catalogue::Entry;
use hashgrove_core::job::Job;
use hashgrove_core::primitive::keccak::Shake256Simd;
use hashgrove_core::primitive::sha256::Sha256Simd;
use hashgrove_core::simd::Simd;
use hashgrove_core::{slh_dsa, stateful};
use hashgrove_tests::trial::{self, trial};

/// The known-answer inputs' chains have every length, so lanes are full, part full and empty.
fn compare<J: Job>(job: J, simd: Simd) {
    job.with_known_inputs(2, |inputs| {
        assert!(
            inputs.iter().all(|input| job.on_cpu(input, simd) == job.reference(input)),
            "{:?}",
            job.identity()
        );
    });
}

fn compare_all(simd: Simd) {
    use slh_dsa::jobs::{Keygen, Sign, Verify};
    for entry in Entry::all() {
        // The `s` sets have the same chains, and twenty times as many.
        if let Entry::Signature(scheme) = entry
            && scheme.params.h_prime <= 4
        {
            compare(Keygen(scheme), simd);
            compare(Sign(scheme), simd);
            compare(Verify(scheme), simd);
        }
    }
    for set in
        stateful::SETS.iter().filter(|set| set.height == 5 && set.function == stateful::Function::Sha256)
    {
        compare(stateful::Subtrees::usual(set), simd);
        compare(stateful::jobs::SignOnce(set), simd);
        compare(stateful::jobs::Verify(set), simd);
    }
}

/// A CPU that has no lanes lists no test.
fn main() -> ExitCode {
    let sha256 = Sha256Simd::available().map(|way| (way.name, Simd { sha256: Some(way), ..Simd::NONE }));
    let shake256 =
        Shake256Simd::available().map(|way| (way.name, Simd { shake256: Some(way), ..Simd::NONE }));
    let test = |(name, simd)| {
        trial(name, move || {
            compare_all(simd);
            Ok(())
        })
    };
    trial::run(sha256.chain(shake256).map(test).collect())
}
