//! How a run stands, and how it came out.

use egui::{Label, RichText, Ui};
use hashgrove_core::text::rate;
use hashgrove_tuner::{End, Outcome, Space, Summary};
use indicatif::HumanCount;

use super::Moment;
use crate::runs::{Feed, Origin};
use crate::theme::Ink;
use crate::{layout, widgets};

pub fn show(ui: &mut Ui, moment: &Moment, feed: &Feed, is_played_back: bool) {
    let (header, workload) = (moment.header, &moment.header.workload);
    ui.horizontal(|ui| {
        if feed.is_recorded() || is_played_back {
            widgets::badge(ui, Ink::Caution, "Recording");
        }
        let (ink, state) = match moment.summary.map(|summary| summary.end) {
            Some(End::Complete | End::Budget) => (Ink::Good, "Finished"),
            Some(End::Interrupted) => (Ink::Caution, "Stopped"),
            None if moment.seconds < moment.length || feed.task.is_running() && feed.is_recorded() => {
                (Ink::Weak, "Searching")
            }
            None if feed.task.is_running() => (Ink::Good, "Live"),
            None => (Ink::Caution, "Cut short"),
        };
        widgets::badge(ui, ink, state);
        widgets::title(ui, &format!("{} {}", crate::catalogue::label_of(&workload.scheme), workload.op));
        let strategy = header.strategy;
        let size = HumanCount(workload.size as u64);
        let about = format!(
            "{} ({}) · check: {} · batches of {size} · {strategy}",
            workload.device, workload.backend, workload.check
        );
        ui.add(Label::new(RichText::new(about).weak()).truncate());
    });
    if moment.summary.is_none() && !feed.task.is_running() && moment.seconds >= moment.length {
        widgets::caption(ui, "Its events end before the run did. This is as far as they go.");
    }
    show_figures(ui, moment, feed);
}

fn show_figures(ui: &mut Ui, moment: &Moment, feed: &Feed) {
    let (header, whole) = (moment.header, || moment.timed(Space::WHOLE));
    let (name, best, default, joules) = match moment.summary {
        Some(own) => ("Winner", Some(own.per_second), own.default_per_second, own.joules_per_item),
        None => {
            let best = whole()
                .map(|(_, own)| own)
                .max_by(|a, b| a.merit(header.objective).total_cmp(&b.merit(header.objective)));
            let default = whole().find(|(point, _)| point.candidate.knobs == header.workload.space.default);
            (
                "Best so far",
                best.map(|own| own.per_second),
                default.map(|(_, own)| own.per_second),
                best.and_then(|own| own.joules_per_item),
            )
        }
    };
    let count =
        |is_it: fn(&Outcome) -> bool| moment.points.iter().filter(|point| is_it(&point.outcome)).count();
    let (timed, failed) = (
        count(|own| matches!(own, Outcome::Measured(_))),
        count(|own| matches!(own, Outcome::Failed { .. })),
    );
    let gain = best.zip(default).map(|(best, default)| format!("{:+.1}%", 100.0 * (best / default - 1.0)));
    let budget = header.budget_seconds.map_or(String::new(), |seconds| format!(" of {seconds:.0}"));
    // Compiling can keep a live run silent for a while.
    let is_ticking = feed.origin == Origin::Here && feed.task.is_running() && moment.summary.is_none();
    let seconds = if is_ticking { feed.task.age().as_secs_f64() } else { moment.seconds };
    if is_ticking {
        ui.ctx().request_repaint_after_secs(1.0);
    }
    let stats = [
        (format!("{name}, {} a second", moment.items()), best.map(rate), Ink::Good),
        ("Over the default".into(), gain, Ink::Plain),
        (
            format!("Energy, {} a joule", moment.items()),
            joules.map(|joules| rate(joules.recip())),
            Ink::Plain,
        ),
        ("Timed".into(), Some(HumanCount(timed as u64).to_string()), Ink::Plain),
        (
            "Pruned".into(),
            Some(HumanCount((moment.points.len() - timed - failed) as u64).to_string()),
            Ink::Plain,
        ),
        ("Failed".into(), Some(failed.to_string()), if failed > 0 { Ink::Danger } else { Ink::Plain }),
        ("Seconds".into(), Some(format!("{seconds:.0}{budget}")), Ink::Plain),
    ];
    widgets::stats(ui, 18.0, &stats.map(|(name, value, ink)| (name, value.unwrap_or("–".into()), ink)));
}

/// What the winner does otherwise than the default.
pub fn show_winner(ui: &mut Ui, moment: &Moment, summary: &Summary) {
    widgets::title(ui, "The winner's knobs");
    let noise = 100.0 * summary.noise;
    ui.label(match summary.kept_present {
        true => format!("They stay as they were: nothing beat them by more than the noise, {noise:.1}%."),
        false => format!("They beat those in use by more than the noise, {noise:.1}%."),
    });
    for (name, default) in &moment.header.workload.space.default {
        let Some(value) = summary.best.get(name).filter(|&value| value != default) else { continue };
        let about = hashgrove_core::catalogue::KNOBS
            .iter()
            .find(|knob| knob.name == name)
            .map_or("", |knob| knob.about);
        let texts =
            [RichText::new(name), RichText::new(format!("{default} → {value}")), RichText::new(about).weak()];
        for (text, mut ui) in texts.into_iter().zip(layout::across(ui, 16.0, &[1.0, 0.9, 4.6])) {
            ui.add(Label::new(text).truncate());
        }
    }
}
