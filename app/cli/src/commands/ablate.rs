//! `hashgrove bench --ablate`.

use hashgrove_core::text::rate;
use hashgrove_measure::tune::{self, Request};
use hashgrove_protocol::Step;
use hashgrove_runtime::Runtime;
use serde_json::json;

use crate::console::{Console, Printer, Stop};

pub fn run(runtime: &Runtime, request: &Request, console: &mut Console) -> Result<(), Stop> {
    super::warn_if_insecure(request.scheme, console);
    console.start_progress(
        format_args!("ablating {} {}", request.scheme.name(), request.operation.name()),
        None,
    );
    let mut printed = Ok(());
    tune::ablate(runtime, request, &mut |step| {
        console.advance(&step.method);
        if printed.is_ok() {
            printed = console.print(|printer| row(&step, printer));
        }
    })?;
    printed
}

fn row(step: &Step, printer: &mut Printer) -> Result<(), Stop> {
    let columns = |[method, source, rate, speed_up, note]: [&str; 5]| {
        format!("{method:36}{source:12}{rate:>10}{speed_up:>9}  {note}").trim_end().to_owned()
    };
    if step.method == "naive" {
        printer.text(format_args!(
            "\n{} {} on {} ({}), check: {}\n",
            step.scheme, step.op, step.device, step.backend, step.check
        ))?;
        printer.text(columns(["method", "from", "per second", "speed-up", ""]))?;
    }
    let speed_up = step.speed_up.map_or(String::new(), |speed_up| format!("{:+.1}%", 100.0 * speed_up));
    printer.result(
        columns([
            &step.method,
            &step.source,
            &step.per_second.map_or(String::new(), rate),
            &speed_up,
            step.remark(),
        ]),
        json!(step),
    )
}
