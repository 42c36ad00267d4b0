//! The dashboard, driven by its labels, with the real binary doing its work.

mod analyse;
mod learn;
mod overview;
mod recordings;
mod run;
mod snapshots;
mod tune;
mod window;

use std::process::ExitCode;

use hashgrove_tests::trial::{self, Missing};

type Outcome = Result<(), Missing>;

fn main() -> ExitCode {
    let suites = [
        overview::tests(),
        tune::tests(),
        analyse::tests(),
        run::tests(),
        recordings::tests(),
        learn::tests(),
        snapshots::tests(),
    ];
    trial::run(suites.into_iter().flatten().collect())
}
