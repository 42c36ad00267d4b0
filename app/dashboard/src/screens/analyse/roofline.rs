//! Each operation under the device's roofs: how fast it can hash, and how fast bytes can get to it.

use hashgrove_core::catalogue::Entry;
use hashgrove_core::job::Operation;
use hashgrove_core::text::rate;
use hashgrove_protocol::Measurement;

use super::Finding;
use crate::command::CommandLine;
use crate::figure::{Chart, Figure, Lines, Look, Scale, Series};
use crate::theme::Ink;

pub fn command(scheme: Entry) -> CommandLine {
    // Under one key, signing has the same place on the plot.
    let operations = scheme.operations().iter().filter(|&&operation| operation != Operation::SignOneKey);
    let names: Vec<_> =
        ["primitive"].into_iter().chain(operations.map(|operation| operation.name())).collect();
    CommandLine::new(["bench", &scheme.name(), "--op", &names.join(","), "--by-kernel"])
}

/// An operation, in hash calls.
struct Placed<'a> {
    name: &'a str,
    calls_a_byte: f64,
    reached: f64,
    ceiling: f64,
}

pub fn find(measured: &[Measurement]) -> Option<Finding> {
    let place = |own: &'_ Measurement| {
        let calls = own.hash_calls?;
        Some((calls / own.item_bytes? as f64, calls * own.per_second, calls * own.ceiling_per_second))
    };
    let placed: Vec<_> = measured
        .iter()
        .filter_map(|own| {
            place(own).map(|(calls_a_byte, reached, ceiling)| Placed {
                name: &own.op,
                calls_a_byte,
                reached,
                ceiling,
            })
        })
        .collect();
    let hashing = placed.iter().map(|own| own.ceiling).reduce(f64::max)?;
    let memory = measured.iter().find(|own| own.scheme == "memory-bytes")?.per_second;
    // The largest copy says most about the link.
    let copy = measured.iter().flat_map(|own| &own.copies).max_by_key(|copy| copy.bytes)?;
    let link = copy.bytes as f64 / copy.seconds;

    let intensities = || placed.iter().map(|own| own.calls_a_byte).chain([hashing / memory, hashing / link]);
    let (left, right) =
        (intensities().fold(f64::MAX, f64::min) / 4.0, intensities().fold(0.0, f64::max) * 4.0);
    let slope = |name: &str, ink, bandwidth: f64| {
        let name = format!("{name}, {}B a second", with_space(rate(bandwidth)));
        Series::new(name, ink, Look::Dashed, [[left, left * bandwidth], [hashing / bandwidth, hashing]])
    };
    let ridge = hashing / memory.max(link);
    let mut series = vec![
        Series::new(
            format!("hashing, {} calls a second", rate(hashing)),
            Ink::Plain,
            Look::Line,
            [[ridge, hashing], [right, hashing]],
        ),
        slope("device memory", Ink::Weak, memory),
        slope("copies", Ink::Danger, link),
    ];
    let spots = placed.iter().enumerate();
    series.extend(spots.map(|(index, own)| {
        Series::new(own.name, Ink::Series(index), Look::Spots, [[own.calls_a_byte, own.reached]])
    }));

    let explain = |own: &Placed| {
        let copying = own.calls_a_byte * link;
        let (bound, roof) =
            if copying < own.ceiling { ("copying", copying) } else { ("hashing", own.ceiling) };
        let (name, calls, share) = (own.name, rate(own.calls_a_byte), 100.0 * own.reached / roof);
        format!(
            "{name} makes {calls} hash calls for each byte copied: its roof is {bound}, and it reaches {share:.0}% of that."
        )
    };
    let Measurement { scheme, device, check, .. } = measured.last()?;
    let scheme = crate::catalogue::label_of(scheme);
    let (x, y) =
        (Scale::logarithmic("hash calls for each byte copied"), Scale::logarithmic("hash calls a second"));
    let figure = Figure {
        title: "Roofline".into(),
        source: format!("{scheme} on {device}, check: {check}"),
        chart: Chart::Lines(Lines { x, y, series }),
    };
    Some(Finding { figure, sentences: placed.iter().map(explain).collect() })
}

/// Ready for a unit to follow.
fn with_space(rate: String) -> String {
    if rate.contains(' ') { rate } else { rate + " " }
}

#[cfg(test)]
mod tests {
    use hashgrove_protocol::CopyShare;

    use super::*;

    #[test]
    fn the_lower_roof_is_the_bound() {
        let job = |op: &str, hash_calls, per_second| Measurement {
            op: op.into(),
            hash_calls: Some(hash_calls),
            item_bytes: Some(100),
            per_second,
            ceiling_per_second: 1e6 / hash_calls,
            copies: vec![CopyShare { name: "upload".into(), bytes: 5000, seconds: 0.01 }],
            ..Default::default()
        };
        let memory = Measurement { scheme: "memory-bytes".into(), per_second: 1e9, ..Default::default() };
        let sentences =
            find(&[memory, job("sign", 1000.0, 900.0), job("verify", 100.0, 2000.0)]).unwrap().sentences;
        assert!(sentences[0].ends_with("its roof is hashing, and it reaches 90% of that."), "{sentences:?}");
        assert!(sentences[1].ends_with("its roof is copying, and it reaches 40% of that."), "{sentences:?}");
    }
}
