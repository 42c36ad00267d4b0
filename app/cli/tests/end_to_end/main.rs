//! The binary, run as a user runs it. These live beside it because Cargo builds a binary only for its own
//! package's tests.

mod adapters;
mod batch;
mod devices;
mod files;
#[cfg(unix)]
mod folders;
mod foreign_keys;
mod foreign_trees;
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
mod openzeppelin;
#[cfg(unix)]
mod outputs;
mod overview;
mod passphrases;
mod proof_files;
#[cfg(unix)]
mod queue;
#[cfg(unix)]
mod queue_access;
#[cfg(unix)]
mod queue_networks;
mod released;
#[cfg(unix)]
mod resume;
#[cfg(unix)]
mod retry;
#[cfg(unix)]
mod running;
mod sandbox;
#[cfg(unix)]
mod secrets;
mod signing_options;
mod stateful;
#[cfg(unix)]
mod throttle;
mod tree_jobs;
mod trees;
mod tuning;

use std::process::ExitCode;

use hashgrove_tests::trial;

fn main() -> ExitCode {
    let suites = [
        // These mostly wait, so they start first.
        #[cfg(unix)]
        queue_networks::tests(),
        overview::tests(),
        keys::tests(),
        foreign_keys::tests(),
        passphrases::tests(),
        signing_options::tests(),
        files::tests(),
        #[cfg(unix)]
        folders::tests(),
        #[cfg(unix)]
        outputs::tests(),
        released::tests(),
        leaf_files::tests(),
        foreign_trees::tests(),
        openzeppelin::tests(),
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
        #[cfg(unix)]
        retry::tests(),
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
