//! How a run stands, and how it came out.

use egui::{Label, RichText, TextWrapMode, Ui, vec2};
use hashgrove_core::text::rate;
use hashgrove_tuner::{End, Outcome, Space, Summary};
use indicatif::HumanCount;

use super::{Moment, Shown};
use crate::theme::Ink;
use crate::{catalogue, widgets};

pub fn show(ui: &mut Ui, moment: &Moment, shown: &Shown) {
    let (header, workload) = (moment.header, &moment.header.workload);
    let (ink, state) = match moment.summary.map(|summary| summary.end) {
        _ if shown.live_seconds.is_some() => (Ink::Good, "Live"),
        Some(End::Complete | End::Budget) => (Ink::Good, "Finished"),
        Some(End::Interrupted) => (Ink::Caution, "Stopped"),
        None if moment.seconds < moment.length || shown.task.is_running() && shown.is_recorded => {
            (Ink::Weak, "Searching")
        }
        None if shown.run.events.is_empty() && !shown.is_recorded => (Ink::Weak, "Not timed yet"),
        None if shown.task.is_running() => (Ink::Good, "Live"),
        None => (Ink::Caution, "Cut short"),
    };
    ui.horizontal(|ui| {
        if shown.is_recorded || shown.until.is_some() {
            widgets::badge(ui, Ink::Caution, "Recording");
        }
        widgets::badge(ui, ink, state);
        widgets::title(ui, &format!("{} {}", catalogue::label_of(&workload.scheme), workload.op));
        let (size, strategy) = (HumanCount(workload.size as u64), header.strategy);
        let about = format!(
            "{} ({}) · check: {} · batches of {size} · {strategy}",
            workload.device, workload.backend, workload.check
        );
        ui.add(Label::new(RichText::new(about).weak()).truncate());
    });
    if state == "Cut short" {
        widgets::caption(ui, "Its events end before the run did. This is as far as they go.");
    }
    show_figures(ui, moment, shown);
    match moment.winner() {
        Some(winner) => show_winner(ui, moment, winner),
        None if shown.run.events.is_empty() && !shown.is_recorded => {
            widgets::caption(
                ui,
                "Click a cell to time it, or Start a search. Each point is checked against the CPU, and then timed.",
            );
        }
        None => {
            _ = widgets::caption(
                ui,
                "There is a winner only once the finals have timed the best few in turn, and measured the noise.",
            )
        }
    }
}

fn show_figures(ui: &mut Ui, moment: &Moment, shown: &Shown) {
    let (header, space) = (moment.header, moment.space());
    let peak = moment.peak(Space::WHOLE).and_then(|point| point.measure());
    let (name, best, joules) = match moment.summary {
        Some(own) if own.noise.is_some() => ("Winner", Some(own.per_second), own.joules_per_item),
        Some(own) => ("No winner; in use", Some(own.per_second), None),
        None => ("Best so far", peak.map(|own| own.per_second), peak.and_then(|own| own.joules_per_item)),
    };
    let default = moment.summary.and_then(|own| own.default_per_second).or(moment.rate_with(&space.default));
    let naive =
        moment.summary.and_then(|own| own.naive_per_second).or_else(|| moment.rate_with(space.naive()?));
    let is_unconfirmed = moment.summary.is_some() && moment.winner().is_none();
    let gain_over = |other: Option<f64>| Some(widgets::gain(best.filter(|_| !is_unconfirmed)?, other?));

    let count =
        |is_it: fn(&Outcome) -> bool| moment.points.iter().filter(|point| is_it(&point.outcome)).count();
    let (timed, failed) = (
        count(|own| matches!(own, Outcome::Measured(_))),
        count(|own| matches!(own, Outcome::Failed { .. })),
    );
    let budget = header.budget_seconds.map_or(String::new(), |seconds| format!(" of {seconds:.0}"));
    // Compiling can keep a live run silent for a while.
    if shown.live_seconds.is_some() {
        ui.ctx().request_repaint_after_secs(1.0);
    }
    let seconds = shown.live_seconds.unwrap_or(moment.seconds);
    let mut stats = vec![
        (format!("{name}, {} a second", moment.items()), best.map(rate), Ink::Good),
        ("Over naive".into(), gain_over(naive), Ink::Plain),
        ("Over the default".into(), gain_over(default), Ink::Plain),
    ];
    if header.workload.has_power_meter {
        stats.push((
            format!("Energy, {} a joule", moment.items()),
            joules.map(|own| rate(own.recip())),
            Ink::Plain,
        ));
    }
    stats.extend([
        ("Timed".into(), Some(HumanCount(timed as u64).to_string()), Ink::Plain),
        (
            "Pruned".into(),
            Some(HumanCount(count(|own| matches!(own, Outcome::Pruned { .. })) as u64).to_string()),
            Ink::Plain,
        ),
        ("Failed".into(), Some(failed.to_string()), if failed > 0 { Ink::Danger } else { Ink::Plain }),
        ("Seconds".into(), Some(format!("{seconds:.0}{budget}")), Ink::Plain),
    ]);
    let stats = stats.into_iter().map(|(name, value, ink)| (name, value.unwrap_or("–".into()), ink));
    widgets::stats(ui, 18.0, &Vec::from_iter(stats));
}

/// The winner's knobs, with those first that are not the default's.
fn show_winner(ui: &mut Ui, moment: &Moment, winner: &Summary) {
    let (space, noise) = (moment.space(), 100.0 * winner.noise.unwrap_or_default());
    let lead = match winner.kept_present {
        true => format!("Nothing beat the knobs in use by more than the noise, {noise:.1}%"),
        false => format!("These knobs beat those in use by more than the noise, {noise:.1}%"),
    };
    let knob = |axis: &hashgrove_tuner::Axis| {
        let (name, value, default) =
            (&axis.name, winner.best.get(&axis.name)?, space.default.get(&axis.name)?);
        Some(match value == default {
            true => (format!("{name} {value}"), catalogue::meaning_of(name), Ink::Plain),
            false => (format!("{name} {default} → {value}"), catalogue::meaning_of(name), Ink::Good),
        })
    };
    let mut knobs = Vec::from_iter(space.axes.iter().filter_map(knob));
    knobs.sort_by_key(|knob| knob.2 != Ink::Good);
    knob_list(ui, &lead, knobs.into_iter());
}

/// Knobs in running text after a `lead`: each one's words, its meaning for a hover, and its colour.
pub fn knob_list(ui: &mut Ui, lead: &str, knobs: impl Iterator<Item = (String, &'static str, Ink)>) {
    ui.scope(|ui| {
        (ui.spacing_mut().item_spacing, ui.spacing_mut().interact_size.y) = (vec2(10.0, 1.0), 14.0);
        ui.horizontal_wrapped(|ui| {
            widgets::caption(ui, &format!("{lead}:"));
            for (text, meaning, ink) in knobs {
                let label = Label::new(RichText::new(text).small().color(ink.colour(ui)));
                ui.add(label.wrap_mode(TextWrapMode::Extend)).on_hover_text(meaning);
            }
        });
    });
}
