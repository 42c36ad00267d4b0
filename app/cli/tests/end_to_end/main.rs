//! The binary, run as a user runs it. These live beside it because Cargo builds a binary only for its own
//! package's tests.

mod adapters;
mod batch;
mod devices;
mod files;
mod ggm;
mod keys;
mod openssl;
mod overview;
mod sandbox;
mod stateful;
mod tree_jobs;
mod trees;
mod tuning;

use std::process::ExitCode;

use hashgrove_tests::trial;

fn main() -> ExitCode {
    let suites = [
        overview::tests(),
        keys::tests(),
        files::tests(),
        batch::tests(),
        stateful::tests(),
        trees::tests(),
        tree_jobs::tests(),
        ggm::tests(),
        devices::tests(),
        adapters::tests(),
        openssl::tests(),
        tuning::tests(),
    ];
    trial::run(suites.into_iter().flatten().collect())
}
