//! Each way of hashing in lanes that this CPU has, beside the reference.

use std::process::ExitCode;

use hashgrove_core::catalogue::Entry;
use hashgrove_core::job::Job;
use hashgrove_core::lanes::{Lanes, Sha256Lanes, Shake256Lanes};
use hashgrove_core::{slh_dsa, stateful};
use hashgrove_tests::trial::{self, trial};

/// The probes' chains have every length, so lanes are full, part full and empty.
fn compare<J: Job>(job: J, lanes: Lanes) {
    job.with_probes(2, |probes| {
        assert!(
            probes.iter().all(|probe| job.on_cpu(probe, lanes) == job.reference(probe)),
            "{:?}",
            job.identity()
        );
    });
}

fn compare_all(lanes: Lanes) {
    use slh_dsa::jobs::{Keygen, Sign, Verify};
    for entry in Entry::all() {
        // The `s` sets have the same chains, and twenty times as many.
        if let Entry::Signature(scheme) = entry
            && scheme.params.h_prime <= 4
        {
            compare(Keygen(scheme), lanes);
            compare(Sign(scheme), lanes);
            compare(Verify(scheme), lanes);
        }
    }
    for set in
        stateful::SETS.iter().filter(|set| set.height == 5 && set.function == stateful::Function::Sha256)
    {
        compare(stateful::jobs::Subtrees::usual(set), lanes);
        compare(stateful::jobs::SignOnce(set), lanes);
        compare(stateful::jobs::Verify(set), lanes);
    }
}

/// A CPU that has no lanes lists no test.
fn main() -> ExitCode {
    let sha256 = Sha256Lanes::available().map(|way| (way.name, Lanes { sha256: Some(way), ..Lanes::NONE }));
    let shake256 =
        Shake256Lanes::available().map(|way| (way.name, Lanes { shake256: Some(way), ..Lanes::NONE }));
    let test = |(name, lanes)| {
        trial(name, move || {
            compare_all(lanes);
            Ok(())
        })
    };
    trial::run(sha256.chain(shake256).map(test).collect())
}
