//! Throughput against the size of a batch.

use hashgrove_core::job::Operation;
use hashgrove_core::text::rate;
use hashgrove_protocol::Measurement;

use super::Finding;
use crate::figure::{Chart, Figure, Lines, Look, Scale, Series};
use crate::theme::Ink;
use crate::{catalogue, devices};

/// A size and a rate, by ascending size.
type Curve = Vec<[f64; 2]>;

pub fn find(measured: &[Measurement]) -> Option<Finding> {
    let Measurement { scheme, op, check, .. } = measured.first()?;
    let scheme = catalogue::label_of(scheme);
    let items = catalogue::items_of(op);
    // A GGM tree is known by its depth.
    let is_by_depth = op == Operation::Expand.name();
    let placed = |points: &[[f64; 2]]| -> Curve {
        points.iter().map(|&[size, rate]| [if is_by_depth { size.log2() } else { size }, rate]).collect()
    };
    let curve =
        |own: &[Measurement]| own.iter().map(|one| [one.size as f64, one.per_second]).collect::<Curve>();
    let curves: Vec<_> =
        measured.chunk_by(|a, b| a.backend == b.backend).map(|own| (&own[0], curve(own))).collect();
    let cpu = curves.iter().find(|(first, _)| first.backend == "cpu").map(|(_, curve)| curve);

    let (mut series, mut sentences, mut crossings) = (Vec::new(), Vec::new(), Vec::new());
    for (Measurement { backend, .. }, curve) in &curves {
        series.push(Series::new(backend, devices::ink(backend), Look::Joined, placed(curve)));
        let most = rate(curve.iter().map(|point| point[1]).fold(0.0, f64::max));
        let crossing = cpu.filter(|_| backend != "cpu").map(|cpu| overtaking(curve, cpu));
        let verdict = match crossing {
            None => String::new(),
            Some(None) => ", and has not overtaken the CPU at these sizes".into(),
            Some(Some([size, _])) if size <= 1.0 => ", and is ahead of the CPU at every size".into(),
            Some(Some([size, _])) if is_by_depth => {
                format!(", and overtakes the CPU at depth {}", size.log2().ceil())
            }
            Some(Some([size, _])) => format!(", and overtakes the CPU at a batch of about {size:.0}"),
        };
        crossings.extend(crossing.flatten());
        sentences.push(format!("The {backend} backend reaches {most} {items} a second{verdict}."));
    }
    series.push(Series::new("overtakes the CPU", Ink::Plain, Look::Spots, placed(&crossings)));
    sentences.push("Each device is warm: starting a GPU and loading its kernels are not counted.".into());
    let (title, x) = match is_by_depth {
        true => ("Throughput by depth", Scale::from_zero("levels below the root")),
        false => ("Throughput by batch size", Scale::logarithmic(format!("{items} in a batch"))),
    };
    let y = Scale::logarithmic(format!("{items} a second"));
    let names: Vec<_> = curves.iter().map(|(first, _)| &*first.device).collect();
    let source = format!("{scheme} {op} on {}, check: {check}", names.join("; "));
    Some(Finding {
        figure: Figure { title: title.into(), source, chart: Chart::Lines(Lines { x, y, series }) },
        sentences,
    })
}

/// Where `gpu` gets ahead for good, as the logarithmic plot shows it.
fn overtaking(gpu: &Curve, cpu: &Curve) -> Option<[f64; 2]> {
    let lead = |&[size, rate]: &[f64; 2]| (rate / rate_at(cpu, size)).ln();
    let Some(behind) = gpu.iter().rposition(|point| lead(point) <= 0.0) else { return gpu.first().copied() };
    let (before, after) = (&gpu[behind], gpu.get(behind + 1)?);
    Some(between(before, after, lead(before) / (lead(before) - lead(after))))
}

/// Past its last size, the CPU's cores are all busy and its rate stays.
fn rate_at(curve: &Curve, size: f64) -> f64 {
    match curve.windows(2).find(|pair| size <= pair[1][0]) {
        Some([before, after]) => {
            between(before, after, (size / before[0]).ln() / (after[0] / before[0]).ln())[1]
        }
        _ => curve[curve.len() - 1][1],
    }
}

fn between(a: &[f64; 2], b: &[f64; 2], share: f64) -> [f64; 2] {
    [0, 1].map(|axis| a[axis] * (b[axis] / a[axis]).powf(share))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_overtakes_where_it_stays_ahead() {
        let cpu = vec![[1.0, 100.0], [4.0, 400.0]];
        let size = |gpu: &[[f64; 2]]| overtaking(&gpu.to_vec(), &cpu).map(|point| point[0].round());
        assert_eq!(size(&[[1.0, 200.0], [16.0, 200.0], [64.0, 800.0]]), Some(32.0));
        assert_eq!(size(&[[1.0, 101.0], [2.0, 201.0]]), Some(1.0));
        assert_eq!(size(&[[1.0, 200.0], [2.0, 199.0]]), None);
    }
}
