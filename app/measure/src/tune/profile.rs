//! Saving a point of a run, for later commands to use.

use std::path::PathBuf;

use hashgrove::Error;
use hashgrove_runtime::{Folders, Profile, Tuned};
use hashgrove_tuner::{Header, Objective, Summary};

/// Saves the best point of the run with this `header` and `summary`, and returns its file.
pub fn save_profile(header: &Header, summary: &Summary) -> Result<PathBuf, Error> {
    let workload = header.workload.clone();
    let objective = match header.objective {
        Objective::Speed => "speed",
        Objective::Energy => "energy",
    };
    let profile = Profile::new(Tuned {
        scheme: workload.scheme,
        op: workload.op,
        size: workload.size,
        backend: workload.backend,
        device: workload.device,
        architecture: workload.architecture,
        driver: workload.driver,
        compiler: workload.compiler,
        source: workload.source,
        objective: objective.into(),
        knobs: summary.best.clone(),
        per_second: summary.per_second,
        default_per_second: summary.default_per_second,
    });
    profile.save(&Folders::new(None).require_profiles()?)
}
