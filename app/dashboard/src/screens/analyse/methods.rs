//! The ablation.

use hashgrove_core::text::rate;
use hashgrove_protocol::{Step, Verdict};

use super::Finding;
use crate::catalogue;
use crate::figure::{Bar, Bars, Chart, Figure};
use crate::theme::Ink;

pub fn find(steps: &[Step]) -> Option<Finding> {
    let Step { scheme, op, device, backend, check, per_second: naive, .. } = steps.first()?;
    let scheme = catalogue::label_of(scheme);
    let (baselines, methods): (Vec<_>, Vec<_>) =
        steps.iter().partition(|step| matches!(step.verdict, Verdict::Baseline));
    let bar = |step: &Step| {
        let figures = step
            .speed_up
            .zip(step.per_second)
            .map(|(speed_up, own)| format!("{:+.1}% to {}", 100.0 * speed_up, rate(own)));
        let remark: Vec<_> =
            figures.into_iter().chain([step.remark().into()]).filter(|part| !part.is_empty()).collect();
        let ink = match step.verdict {
            Verdict::Gain => Ink::Series(0),
            Verdict::Loss => Ink::Series(2),
            _ => Ink::Weak,
        };
        let name = format!("{} ({})", step.method, step.source);
        Bar { name, value: step.speed_up.map(|speed_up| 100.0 * speed_up), remark: remark.join(", "), ink }
    };
    let bars = Bars { unit: "change in the rate, %".into(), bars: methods.into_iter().map(bar).collect() };

    let mut sentences =
        vec![format!("The naive kernels run at {} {} a second.", rate((*naive)?), catalogue::items_of(op))];
    if let Some((own, speed_up)) =
        baselines.get(1).and_then(|default| default.per_second.zip(default.speed_up))
    {
        sentences.push(format!("The defaults run at {}, which is {:+.1}%.", rate(own), 100.0 * speed_up));
    }
    let (title, source) = (
        "The speed-up of each method".into(),
        format!("{scheme} {op} on {device} ({backend}), check: {check}"),
    );
    Some(Finding { figure: Figure { title, source, chart: Chart::Bars(bars) }, sentences })
}
