//! Throughput against the size of a block.

use hashgrove_core::catalogue::Entry;
use hashgrove_core::text::rate;
use hashgrove_protocol::Measurement;

use super::Finding;
use crate::catalogue::{self, Subject};
use crate::command::CommandLine;
use crate::figure::{Bar, Bars, Chart, Figure};
use crate::theme::Ink;

/// Whether one knob sets the size of the blocks that do most of the scheme's work.
pub fn is_offered(scheme: Entry) -> bool {
    scheme.family().block_size_knob.is_some()
}

pub fn commands(subject: Subject) -> Vec<CommandLine> {
    let Some(knob) = subject.scheme.family().block_size_knob else { return Vec::new() };
    let with = |threads| subject.command("bench").with(["--knob", &format!("{}={threads}", knob.name)]);
    [32, 64, 128, 256, 512].map(with).into()
}

pub fn find(measured: &[Measurement]) -> Option<Finding> {
    let Measurement { scheme, op, device, .. } = measured.first()?;
    let threads_of = |one: &Measurement| {
        let setting = one.knobs.as_ref()?.split(' ').find_map(|setting| setting.split_once(".threads="))?;
        Some((format!("{} threads", setting.1), one.resident_per_second))
    };
    let rates: Vec<_> = measured.iter().filter_map(threads_of).collect();
    let (best, most) = rates.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let bar = |(name, own): &(String, f64)| Bar {
        name: name.clone(),
        value: Some(*own),
        remark: format!("{} · {:.0}% of the best", rate(*own), 100.0 * own / most),
        ink: Ink::Series(0),
    };
    let items = catalogue::items_of(op);
    let bars = Bars {
        unit: format!("{items} a second, without copies or checks"),
        bars: rates.iter().map(bar).collect(),
    };
    let source = format!("{} {op} on {device}", catalogue::label_of(scheme));
    Some(Finding {
        figure: Figure { title: "Throughput by block size".into(), source, chart: Chart::Bars(bars) },
        sentences: vec![format!("Blocks of {best} are the fastest, at {} {items} a second.", rate(*most))],
    })
}
