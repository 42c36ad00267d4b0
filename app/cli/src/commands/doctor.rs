//! `hashgrove doctor`.

use hashgrove::{Backend, DeviceReport, ErrorKind};
use serde_json::json;

use crate::args::Global;
use crate::console::{Console, Stop};

pub fn run(global: &Global, console: &mut Console) -> Result<(), Stop> {
    let mut reports = hashgrove::survey_devices();
    reports.retain(|report| global.backend == Backend::Auto || global.backend == report.backend);
    if reports.iter().all(|report| report.problem.is_some()) {
        console.count_failure(ErrorKind::Device);
    }
    console.print(|printer| {
        reports.iter().try_for_each(|DeviceReport { backend, id, description, problem, fix, .. }| {
            let state = if problem.is_some() { "unusable" } else { "usable" };
            let lines = [
                Some(description.clone()).filter(|text| !text.is_empty()),
                problem.clone(),
                fix.as_ref().map(|fix| format!("to fix: {fix}")),
            ];
            let lines: Vec<_> = lines.into_iter().flatten().collect();
            printer.result(
                format_args!("{id:8}{state:10}{}", lines.join(&format!("\n{:18}", ""))),
                json!({
                    "backend": backend.to_string(), "device": id, "description": description,
                    "usable": problem.is_none(), "problem": problem, "fix": fix,
                }),
            )
        })
    })?;
    // A device that was named must be there.
    Ok(global.device.as_ref().map_or(Ok(()), |_| global.engine(console).map(drop))?)
}
