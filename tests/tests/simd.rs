//! Each choice of SIMD that this CPU has, beside the reference.

use std::process::ExitCode;

use hashgrove_core::catalogue::{Entry, TREES};
use hashgrove_core::family::JobVisitor;
use hashgrove_core::job::Job;
use hashgrove_core::merkle::{LeafDigests, Subtrees};
use hashgrove_core::simd::Simd;
use hashgrove_core::stateful;
use hashgrove_tests::trial::{self, trial};

#[derive(Clone, Copy)]
struct Compare(Simd);

impl JobVisitor for Compare {
    type Output = ();

    /// The known-answer inputs' chains have every length, so lanes are full, part full and empty.
    fn visit<J: Job>(self, job: &J) {
        job.with_known_inputs(2, |inputs| {
            let agrees = |input: &&J::Item<'_>| job.on_cpu(input, self.0) == job.on_cpu(input, Simd::NONE);
            assert!(inputs.iter().all(agrees), "{:?}", job.identity());
        });
    }
}

fn signatures(compare: Compare) {
    // The `s` sets have the same chains, and twenty times as many.
    for entry in
        Entry::all().filter(|entry| matches!(entry, Entry::Signature(scheme) if scheme.params.h_prime <= 4))
    {
        entry.visit_every_job(compare);
    }
}

fn stateful(compare: Compare) {
    // A height changes no hash, and every hash has a set of this one.
    for set in stateful::SETS.iter().filter(|set| set.height <= 5) {
        compare.visit(&stateful::Subtrees::usual(set));
        compare.visit(&stateful::jobs::SignOnce(set));
        compare.visit(&stateful::jobs::Verify(set));
    }
}

fn trees(compare: Compare) {
    for kind in TREES.iter() {
        let usual = Subtrees { height: 6, keeps_nodes: true, ..Subtrees::usual(kind) };
        compare.visit(&usual);
        let spec = hashgrove_core::merkle::Spec::new(kind);
        for bytes in
            (1..=200).filter(|&bytes| usual.leaf_bytes.is_some() && spec.check_leaf_length(bytes).is_ok())
        {
            compare.visit(&Subtrees { height: 3, leaf_bytes: Some(bytes), ..usual });
        }
        if kind.takes_any_length() {
            compare.visit(&LeafDigests { kind, leaf_bytes: None });
        }
    }
}

fn ggm_trees(compare: Compare) {
    for kind in hashgrove_core::catalogue::GGM_TREES.iter() {
        [1, 2, 3, 9]
            .into_iter()
            .for_each(|height| compare.visit(&hashgrove_core::ggm::Expand { kind, height }));
    }
}

/// A CPU that has no vectors lists no test.
fn main() -> ExitCode {
    let families: [(_, fn(Compare)); _] =
        [("signatures", signatures), ("stateful", stateful), ("trees", trees), ("ggm_trees", ggm_trees)];
    let tests = Simd::available().flat_map(|simd| {
        let with = if simd.has_sha256_instructions() { "_and_sha256_instructions" } else { "" };
        families.map(|(family, compare_all)| {
            trial(format!("{}_bits{with}::{family}", simd.bits()), move || {
                compare_all(Compare(simd));
                Ok(())
            })
        })
    });
    trial::run(tests.collect())
}
