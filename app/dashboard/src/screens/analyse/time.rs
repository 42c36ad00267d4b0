//! One chunk's time, by kernel and by copy; or a tree's, by level.

use hashgrove_core::text::rate;
use hashgrove_protocol::{LevelShare, Measurement};
use indicatif::DecimalBytes;

use super::Finding;
use crate::catalogue;
use crate::figure::{Bar, Bars, Chart, Figure};
use crate::theme::Ink;
use crate::widgets::counted;

pub fn find(measured: &[Measurement]) -> Option<Finding> {
    let Measurement { scheme, op, device, check, per_second, resident_per_second, kernels, copies, .. } =
        measured.first()?;
    let scheme = catalogue::label_of(scheme);
    let in_copies: f64 = copies.iter().map(|copy| copy.seconds).sum();
    let total = in_copies + kernels.iter().map(|kernel| kernel.seconds).sum::<f64>();
    let share = |seconds: f64| format!("{:.1}%", 100.0 * seconds / total);
    let bar = |name: &str, seconds: f64, ink, detail: String| Bar {
        name: name.into(),
        value: Some(1000.0 * seconds),
        remark: format!("{:.3} ms · {} · {detail}", 1000.0 * seconds, share(seconds)),
        ink,
    };
    let kernel_bars = kernels.iter().map(|kernel| {
        let registers = kernel.registers.map(|count| counted(count as usize, "register"));
        let detail = registers.unwrap_or_else(|| format!("launched {}×", kernel.launches));
        bar(&kernel.name, kernel.seconds, Ink::Series(0), detail)
    });
    let copy_bars = copies.iter().map(|copy| {
        bar(&copy.name, copy.seconds, Ink::Series(2), DecimalBytes(copy.bytes as u64).to_string())
    });
    let bars =
        Bars { unit: "milliseconds for one chunk".into(), bars: kernel_bars.chain(copy_bars).collect() };

    let longest = kernels.iter().max_by(|a, b| a.seconds.total_cmp(&b.seconds))?;
    let (title, bars, shares) = match &measured[0].levels[..] {
        [] => {
            let (kernel, copies) = (share(longest.seconds), share(in_copies));
            let shares =
                format!("{} takes {kernel} of the time, and the copies take {copies}.", longest.name);
            ("Time by kernel and by copy", bars, shares)
        }
        levels => {
            let shares =
                format!("Copies take {} of a chunk's time, and are not in these bars.", share(in_copies));
            ("Time by level", by_level(levels), shares)
        }
    };
    let sentences = vec![
        shares,
        format!(
            "A whole batch runs at {} {} a second (check: {check}), and at {} without copies, checks or work on the host.",
            rate(*per_second),
            catalogue::items_of(op),
            rate(*resident_per_second)
        ),
    ];
    let (title, source) = (title.into(), format!("{scheme} {op} on {device}, check: none"));
    Some(Finding { figure: Figure { title, source, chart: Chart::Bars(bars) }, sentences })
}

fn by_level(levels: &[LevelShare]) -> Bars {
    let total: f64 = levels.iter().map(|level| level.seconds).sum();
    let bar = |level: &LevelShare| Bar {
        name: level.name(),
        value: Some(1000.0 * level.seconds),
        remark: format!("{:.3} ms · {:.1}%", 1000.0 * level.seconds, 100.0 * level.seconds / total),
        ink: Ink::Series(level.is_top.into()),
    };
    Bars {
        unit: "milliseconds for the whole tree, without copies".into(),
        bars: levels.iter().rev().map(bar).collect(),
    }
}
