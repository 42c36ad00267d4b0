//! Two tuning runs, side by side.

use std::collections::BTreeSet;

use egui::{Label, RichText, Ui};
use hashgrove_core::text::rate;
use hashgrove_tuner::{Run, Space, Summary};

use crate::figure::{Chart, Figure, Lines, Look, Scale, Series};
use crate::run_view::{Moment, best_so_far};
use crate::runs::Feed;
use crate::screens::Shared;
use crate::theme::Ink;
use crate::{layout, widgets};

const NAMES: [&str; 2] = ["Run A", "Run B"];

/// Two indices among the shared runs, once the user has chosen them.
#[derive(Default)]
pub struct Compare(Option<[usize; 2]>);

struct Side<'a> {
    feed: &'a Feed,
    run: &'a Run,
    summary: Summary,
}

impl Compare {
    /// The user's choice, or else the first two runs that have the most in common.
    fn indices(&self, shared: &Shared) -> [usize; 2] {
        let workload = |index: usize| shared.runs[index].run.as_ref().map(|run| &run.header.workload);
        let likeness = |&[a, b]: &[usize; 2]| {
            let (a, b) = workload(a).zip(workload(b))?;
            Some([a.scheme == b.scheme, a.op == b.op, a.device == b.device])
        };
        let pairs = (0..shared.runs.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
        self.0.or_else(|| pairs.rev().max_by_key(likeness)).unwrap_or_default()
    }

    pub fn controls(&mut self, ui: &mut Ui, shared: &Shared) {
        let options: Vec<_> = shared.runs.iter().map(|feed| feed.name.clone()).enumerate().collect();
        let before = self.indices(shared);
        let mut indices = before;
        NAMES
            .into_iter()
            .zip(&mut indices)
            .for_each(|(name, index)| widgets::choice(ui, name, index, &options));
        if indices != before {
            self.0 = Some(indices);
        }
        widgets::caption(ui, "Runs that you tune or open in this window join these lists.");
    }

    pub fn show(&self, ui: &mut Ui, room: f32, shared: &mut Shared) {
        let feeds = self.indices(shared).map(|index| &shared.runs[index]);
        feeds.iter().for_each(|feed| feed.task.show_failures(ui));
        let [Some(a), Some(b)] = feeds.map(|feed| {
            let run = feed.run.as_ref()?;
            Some(Side { feed, run, summary: run.summary().cloned().or_else(|| run.summary_so_far())? })
        }) else {
            return widgets::nothing_yet(
                ui,
                "Nothing to compare",
                "One of these runs has not timed the whole job.",
            );
        };
        if !a.is_of_same_job(&b) {
            widgets::banner(
                ui,
                Ink::Caution,
                "These are runs of different jobs, so their rates count different things.",
            );
        }
        let sides = [a, b];
        layout::card(ui, |ui| table(ui, &sides));
        figure(&sides)
            .show(&mut layout::band(ui, layout::rest_of(ui, room).max(240.0)), &mut shared.exporter);
    }
}

impl Side<'_> {
    fn is_of_same_job(&self, other: &Side) -> bool {
        let (own, other) = (&self.run.header.workload, &other.run.header.workload);
        (&own.scheme, &own.op) == (&other.scheme, &other.op)
    }
}

fn table(ui: &mut Ui, sides: &[Side; 2]) {
    ui.spacing_mut().item_spacing.y = 2.0;
    let mut row = |name: &str, text: &dyn Fn(usize, &Side) -> RichText| {
        let mut cells = layout::across(ui, 18.0, &[0.5, 1.0, 1.0]);
        cells[0].add(Label::new(RichText::new(name).weak()).truncate());
        sides
            .iter()
            .enumerate()
            .for_each(|(index, side)| _ = cells[1 + index].add(Label::new(text(index, side)).truncate()));
    };
    row("", &|index, side| {
        let kind = if side.feed.is_recorded() { ", a recording" } else { "" };
        RichText::new(format!("{}{kind}", NAMES[index])).font(crate::theme::strong(13.0))
    });
    row("Job", &|_, Side { run, .. }| {
        format!("{} {}", run.header.workload.scheme, run.header.workload.op).into()
    });
    row("Batch size", &|_, side| {
        indicatif::HumanCount(side.run.header.workload.size as u64).to_string().into()
    });
    row("Device", &|_, Side { run, .. }| {
        format!("{} ({})", run.header.workload.device, run.header.workload.backend).into()
    });
    row("Check", &|_, side| side.run.header.workload.check.clone().into());
    row("Best", &|index, side| {
        let change = widgets::gain(side.summary.per_second, sides[0].summary.per_second);
        let is_comparable = index > 0 && side.is_of_same_job(&sides[0]);
        let against = if is_comparable { format!(", {change} against A") } else { String::new() };
        format!("{} a second{against}", rate(side.summary.per_second)).into()
    });
    row("Default", &|_, side| {
        side.summary.default_per_second.map_or("not timed".into(), |own| rate(own) + " a second").into()
    });
    row("Naive", &|_, Side { run, summary, .. }| {
        let recorded =
            || Some(run.point(Space::WHOLE, run.header.workload.space.naive()?)?.measure()?.per_second);
        summary
            .naive_per_second
            .or_else(recorded)
            .map_or("not timed".into(), |own| rate(own) + " a second")
            .into()
    });
    row("Search", &|_, Side { summary, .. }| {
        format!("{} in {:.1} s", widgets::counted(summary.measured, "point"), summary.seconds).into()
    });
    let knobs: BTreeSet<_> = sides.iter().flat_map(|side| side.summary.best.keys()).collect();
    for knob in
        knobs.into_iter().filter(|&knob| sides[0].summary.best.get(knob) != sides[1].summary.best.get(knob))
    {
        row(knob, &|_, side| side.summary.best.get(knob).map_or("–".into(), u32::to_string).into());
    }
}

fn figure(sides: &[Side; 2]) -> Figure {
    let series = sides.iter().enumerate().map(|(index, side)| {
        let moment = Moment::new(side.run, f64::INFINITY, side.feed.is_recorded());
        let timed = moment.timed(Space::WHOLE).map(|(point, measure)| [point.seconds, measure.per_second]);
        let name = format!("{}: {}", NAMES[index], side.feed.name);
        Series::new(name, Ink::Series(1 + index), Look::Line, best_so_far(timed, moment.seconds))
    });
    let source = |side: &Side| Moment::new(side.run, 0.0, side.feed.is_recorded()).source();
    let lines = Lines {
        x: Scale::from_zero("seconds"),
        y: Scale::from_zero("items a second"),
        series: series.collect(),
    };
    Figure {
        title: "Best so far, whole job".into(),
        source: format!("A: {}\nB: {}", source(&sides[0]), source(&sides[1])),
        chart: Chart::Lines(lines),
    }
}
