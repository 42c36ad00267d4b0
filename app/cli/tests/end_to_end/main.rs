//! The binary, run as a user runs it. These live beside it because Cargo builds a binary only for its own
//! package's tests.

mod adapters;
mod batch;
mod devices;
mod files;
#[cfg(unix)]
mod folders;
mod ggm;
mod keys;
mod leaf_files;
#[cfg(unix)]
mod ledger;
#[cfg(unix)]
mod memory;
#[cfg(unix)]
mod nats;
mod openssl;
#[cfg(unix)]
mod outputs;
mod overview;
mod proof_files;
#[cfg(unix)]
mod queue;
#[cfg(unix)]
mod queue_access;
mod released;
#[cfg(unix)]
mod resume;
#[cfg(unix)]
mod running;
mod sandbox;
#[cfg(unix)]
mod secrets;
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
        #[cfg(unix)]
        folders::tests(),
        #[cfg(unix)]
        outputs::tests(),
        released::tests(),
        leaf_files::tests(),
        proof_files::tests(),
        #[cfg(unix)]
        memory::tests(),
        batch::tests(),
        #[cfg(unix)]
        queue::tests(),
        #[cfg(unix)]
        queue_access::tests(),
        #[cfg(unix)]
        resume::tests(),
        stateful::tests(),
        #[cfg(unix)]
        ledger::tests(),
        #[cfg(unix)]
        secrets::tests(),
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
