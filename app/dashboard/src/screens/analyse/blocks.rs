//! Throughput against the size of a block.

use hashgrove::unstable::Entry;
use hashgrove::unstable::bench::Measurement;
use hashgrove_tuner::figures::rate;

use super::Finding;
use crate::catalogue::{self, Subject};
use crate::figure::{Bar, Bars, Chart, Figure};
use crate::theme::Ink;
use crate::work::CommandLine;

/// Whether one knob sets the size of the blocks that do most of its work.
pub fn is_offered(scheme: Entry) -> bool {
    !matches!(scheme, Entry::Signature(_))
}

pub fn commands(subject: Subject) -> Vec<CommandLine> {
    let family = match subject.scheme {
        Entry::Ggm(_) => "ggm",
        Entry::Stateful(_) => "chain",
        _ => "tree",
    };
    let with = |threads| subject.command("bench").with(["--knob", &format!("{family}.threads={threads}")]);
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
