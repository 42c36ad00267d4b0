//! A run in words: what it is of, and how it came out.

use std::fmt::Write;

use hashgrove_core::text::rate;
use hashgrove_model::Model;
use hashgrove_tuner::{
    Config, End, Header, Kernel, Outcome, Point, Run, Space, Strategy, Summary, Workload, as_settings,
};
use indicatif::HumanCount;

use crate::console::{counted, one_line};

/// The most causes that are listed for a difference.
const SHOWN_REASONS: usize = 4;

pub fn opening(header: &Header) -> String {
    let budget = header.budget_seconds.map_or(String::new(), |seconds| format!(", within {seconds} s"));
    let recorded = if header.replayed { "From a recording: " } else { "" };
    let how = match header.strategy {
        Strategy::ByHand => "timing by hand".into(),
        strategy => format!("{strategy} search over {}", counted(header.workload.space.axes.len(), "knob")),
    };
    format!("{recorded}{}\n{how}{budget}", job(&header.workload))
}

fn job(Workload { scheme, op, size, device, backend, check, .. }: &Workload) -> String {
    one_line(format_args!(
        "{scheme} {op}, {}, on {device} ({backend}), check: {check}",
        counted(*size, "item")
    ))
}

/// The knobs that can vary.
pub fn knobs(workload: &Workload) -> String {
    let space = &workload.space;
    let mut text = format!(
        "{}\n\n{:20}{:12}{:>8}{:>9}{:>7}  values",
        job(workload),
        "knob",
        "stage",
        "in use",
        "default",
        "naive"
    );
    for axis in &space.axes {
        let value = |knobs: Option<&Config>| knobs.map_or("-".into(), |knobs| knobs[&axis.name].to_string());
        let [present, default, naive] =
            [Some(&space.present), Some(&space.default), space.naive()].map(value);
        let (stage, values) = (&space.stages[axis.stage].name, &axis.values);
        _ = write!(text, "\n{:20}{stage:12}{present:>8}{default:>9}{naive:>7}  {values:?}", axis.name);
    }
    text
}

/// The knobs that are not as by default, as `--at` and `--knob` take them.
pub fn changes(knobs: &Config, space: &Space) -> String {
    let changes = space.changes(knobs);
    if changes.is_empty() { "the defaults".into() } else { one_line(as_settings(&changes)) }
}

pub fn closing(run: &Run, summary: &Summary) -> String {
    let space = &run.header.workload.space;
    let timed = |knobs: Option<&Config>| {
        run.point(Space::WHOLE, &space.varying(knobs?)).filter(|own| own.measure().is_some())
    };
    let best = timed(Some(&summary.best));
    let (table, other) = match run.header.by_hand.last() {
        Some(last) => (points_by_hand(run), timed(Some(&last.knobs))),
        None => (kernels([("naive", timed(space.naive())), ("best", best)]), timed(space.naive())),
    };
    // One point by hand is held against what is in use, whichever of them won.
    let pair = if run.header.by_hand.is_empty() || summary.kept_present {
        other.zip(best)
    } else {
        timed(Some(&space.present)).zip(best)
    };
    let why = pair.and_then(|(slower, faster)| why(run, slower, faster)).unwrap_or_default();
    table + &why + &verdict(run, summary)
}

fn points_by_hand(run: &Run) -> String {
    let space = &run.header.workload.space;
    let mut text = String::from("\n");
    for candidate in &run.header.by_hand {
        let outcome = match run.point(candidate.stage, &candidate.knobs).map(|point| &point.outcome) {
            Some(Outcome::Measured(own)) => {
                format!("{} a second ± {:.1}%", rate(own.per_second), 100.0 * own.spread)
            }
            Some(Outcome::Pruned { reason }) => format!("cannot run: {reason}"),
            Some(Outcome::Failed { reason }) => format!("failed: {reason}"),
            _ => "not timed".into(),
        };
        let stage = space.stages.get(candidate.stage).map_or("", |stage| &stage.name);
        _ = writeln!(
            text,
            "{}",
            one_line(format_args!("{stage:12}{}: {outcome}", changes(&candidate.knobs, space)))
        );
    }
    text
}

fn kernels(points: [(&str, Option<&Point>); 2]) -> String {
    let mut text = format!(
        "\n{:8}{:24}{:>8}{:>8}{:>8}{:>11}{:>8}  occupancy\n",
        "", "kernel", "threads", "shared", "lanes*", "registers", "spills"
    );
    for (label, point) in points {
        for (index, kernel) in point.iter().flat_map(|point| &point.kernels).enumerate() {
            _ = writeln!(text, "{:8}{}", if index == 0 { label } else { "" }, kernel_row(kernel));
        }
    }
    text + "* The share of a warp's lanes that have work: computed from the plan, not measured.\n"
}

fn kernel_row(kernel: &Kernel) -> String {
    let or_dash = |number: Option<u32>| number.map_or("-".into(), |number| number.to_string());
    let occupancy = kernel
        .occupancy
        .map_or("-".into(), |own| format!("{:.0}%, limited by {}", 100.0 * own.share, own.limited_by));
    let Kernel { threads, shared_bytes, .. } = kernel;
    let (name, lanes) = (one_line(&kernel.name), 100.0 * kernel.planned_lane_use);
    format!(
        "{name:24}{threads:8}{shared_bytes:8}{lanes:7.0}%{:>11}{:>8}  {occupancy}",
        or_dash(kernel.registers),
        or_dash(kernel.spill_bytes)
    )
}

/// The model's causes, if `slower` is slower by more than the noise.
fn why(run: &Run, slower: &Point, faster: &Point) -> Option<String> {
    let (workload, objective) = (&run.header.workload, hashgrove_tuner::Objective::Speed);
    faster.measure()?.beats(&slower.measure()?, objective).then_some(())?;
    let why = Model::of(workload)?.why(slower, faster)?;
    let name = match workload.space.naive() == Some(&slower.candidate.knobs) {
        true => "the naive kernels".into(),
        false => changes(&slower.candidate.knobs, &workload.space),
    };
    let mut text = format!("\nWhere the time goes with {name}, beside the best, by the model:\n");
    for reason in why.reasons.iter().take(SHOWN_REASONS) {
        _ = writeln!(text, "{:>8}  {:15}{}", reason.size(), reason.cause.name(), reason.detail);
    }
    Some(text)
}

fn verdict(run: &Run, summary: &Summary) -> String {
    let space = &run.header.workload.space;
    let energy = summary
        .joules_per_item
        .map_or(String::new(), |joules| format!(", {} items a joule", rate(joules.recip())));
    let best = format!("{} a second{energy}", rate(summary.per_second));
    let mut text = match summary.noise {
        Some(_) => format!("\nwinner   {best}\n"),
        None => format!("\nwinner   none, without the finals\nso far   {best}\n"),
    };
    let naive = summary
        .naive_per_second
        .or_else(|| Some(run.point(Space::WHOLE, space.naive()?)?.measure()?.per_second));
    for (name, other) in [("untuned", summary.default_per_second), ("naive", naive)] {
        let Some(other) = other else { continue };
        let gain = summary
            .noise
            .map(|_| format!("; the winner is {:+.1}%", 100.0 * (summary.per_second / other - 1.0)));
        _ = writeln!(text, "{name:9}{} a second{}", rate(other), gain.unwrap_or_default());
    }
    let knobs = match (summary.kept_present, summary.noise) {
        (true, Some(noise)) => {
            format!("as before: nothing beat them by more than the noise, {:.1}%", 100.0 * noise)
        }
        (true, None) => "as before".into(),
        (false, _) => changes(&summary.best, space),
    };
    let end = match summary.end {
        End::Complete => "",
        End::Budget => "; the budget ran out",
        End::Interrupted => "; interrupted",
    };
    let size = match summary.candidates {
        ..10_000_000 => HumanCount(summary.candidates).to_string(),
        many => format!("{many:.1e}"),
    };
    let measured = HumanCount(summary.measured as u64);
    text + &format!(
        "knobs    {knobs}\ntimed    {measured} of {size} configurations in {:.1} s{end}",
        summary.seconds
    )
}
