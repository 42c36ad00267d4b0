//! `hashgrove doctor`.

use hashgrove::{Backend, DeviceReport, ErrorKind};
use hashgrove_protocol::Device;
use indicatif::HumanCount;
use serde_json::{Map, json};

use crate::args::Global;
use crate::console::{Console, Stop};

pub fn run(global: &Global, console: &mut Console) -> Result<(), Stop> {
    let mut reports = hashgrove::survey_devices();
    reports.retain(|report| global.backend == Backend::Auto || global.backend == report.backend);
    if reports.iter().all(|report| report.problem.is_some()) {
        console.count_failure(ErrorKind::Device);
    }
    console.print(|printer| {
        reports.iter().try_for_each(
            |DeviceReport { backend, id, description, api, kind, limits, problem, fix, .. }| {
                let state = if problem.is_some() { "unusable" } else { "usable" };
                let in_words = |limits: &[(String, u64)]| {
                    let each = limits
                        .iter()
                        .map(|(name, value)| format!("{} {}", name.replace('_', " "), HumanCount(*value)));
                    each.collect::<Vec<_>>().join("; ")
                };
                let limit_lines = limits.chunks(3).map(in_words);
                let lines = [problem.clone(), fix.as_ref().map(|fix| format!("to fix: {fix}"))];
                let lines =
                    [description.clone()].into_iter().chain(limit_lines).chain(lines.into_iter().flatten());
                let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
                let limits: Map<_, _> =
                    limits.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
                printer.result(
                    format_args!("{id:8}{state:10}{}", lines.join(&format!("\n{:18}", ""))),
                    json!(Device {
                        backend: backend.to_string(),
                        id: id.clone(),
                        description: description.clone(),
                        api: api.clone(),
                        kind: kind.clone(),
                        limits,
                        usable: problem.is_none(),
                        problem: problem.clone(),
                        fix: fix.clone()
                    }),
                )
            },
        )
    })?;
    // A device that was named must be there.
    Ok(global.device.as_ref().map_or(Ok(()), |_| global.engine(console).map(drop))?)
}
