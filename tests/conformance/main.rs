//! The one conformance suite, over every backend: the CPU, the host build of the CUDA kernels, a real card,
//! and wgpu.
//!
//! It needs nothing from the source tree when it runs, so it can be copied to a machine that has a GPU and no
//! cargo. There, `HASHGROVE_REQUIRE=all ./conformance cuda::` runs the card's share.

mod backends;
mod batches;
mod blake3;
mod drafts;
mod fallback;
mod faults;
mod flat;
mod ggm;
mod limits;
mod random_faults;
mod sharing;
mod stateful;
mod top_layers;
mod trees;
mod tuning;
mod vectors;
mod winternitz;
mod wiping;

use std::process::ExitCode;

use hashgrove_tests::trial::{self, trial};

use crate::backends::{Backend, Test};

fn main() -> ExitCode {
    tuning::serve_if_asked();
    eprintln!("{}", hashgrove_tests::sample::describe());
    let mut trials = Vec::new();
    for backend in [Backend::Cpu, Backend::HostBuild, Backend::Cuda, Backend::Wgpu, Backend::WgpuLowLimits] {
        for Test { name, run } in [
            vectors::tests,
            batches::tests,
            top_layers::tests,
            winternitz::tests,
            drafts::tests,
            wiping::tests,
            limits::tests,
            faults::tests,
            random_faults::tests,
            fallback::tests,
            sharing::tests,
            tuning::tests,
            trees::tests,
            blake3::tests,
            ggm::tests,
            flat::tests,
            stateful::tests,
        ]
        .into_iter()
        .flat_map(|tests| tests(backend))
        {
            trials.push(trial(format!("{}::{name}", backend.name()), run));
        }
    }
    trial::run(trials)
}
