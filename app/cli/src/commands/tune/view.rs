//! A run's events on the terminal, as JSON, and in a recording.

use std::fs::File;
use std::io::Write;

use hashgrove_core::text::rate;
use hashgrove_io::files::Output;
use hashgrove_tuner::{Config, End, Event, Header, Kernel, Outcome, Point, Run, Space, Summary};
use indicatif::HumanCount;
use serde_json::json;

use super::heatmap;
use crate::console::{Console, Stop, counted, one_line};

pub struct View<'a> {
    run: Run,
    axes: Option<(usize, usize)>,
    record: Option<&'a Output>,
    recording: Option<File>,
    console: &'a mut Console,
    failure: Option<Stop>,
}

impl<'a> View<'a> {
    pub fn new(
        header: &Header,
        axes: Option<(usize, usize)>,
        record: Option<&'a Output>,
        console: &'a mut Console,
    ) -> Self {
        let run = Run { header: header.clone(), events: Vec::new() };
        Self { run, axes, record, recording: None, console, failure: None }
    }

    pub fn show(&mut self, event: Event) {
        if self.failure.is_none() {
            self.failure = self.record(&event).and_then(|()| self.print(&event)).err();
        }
        if !matches!(event, Event::Started(_)) {
            self.run.events.push(event);
        }
    }

    /// Whether an event could not be written, so that going on is pointless.
    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    pub fn finish(self) -> Result<Run, Stop> {
        self.failure.map_or(Ok(self.run), Err)
    }

    fn record(&mut self, event: &Event) -> Result<(), Stop> {
        let Some(output) = self.record else { return Ok(()) };
        let file = match &mut self.recording {
            Some(file) => file,
            None => self.recording.insert(output.create_log()?),
        };
        let written = file.write_all(format!("{}\n", json!(event)).as_bytes());
        Ok(written.map_err(|cause| output.failed(cause))?)
    }

    fn print(&mut self, event: &Event) -> Result<(), Stop> {
        let header = &self.run.header;
        let text = match event {
            Event::Started(_) => {
                header.workload.warnings.iter().for_each(|warning| self.console.say(warning));
                self.console.start_progress("tuning", None);
                Some(opening(header))
            }
            Event::Point(point) | Event::Finalist(point) => {
                let stage = &header.workload.space.stages[point.candidate.stage].name;
                match &point.outcome {
                    Outcome::Measured(measure) => {
                        self.console.advance(format_args!("{stage}: {}", rate(measure.per_second)))
                    }
                    Outcome::Failed { reason } => {
                        self.console.say(format_args!(
                            "a candidate failed ({}): {reason}",
                            differences(&point.candidate.knobs, &header.workload.space.default)
                        ));
                    }
                    _ => {}
                }
                None
            }
            Event::Note { text } => {
                self.console.say(text);
                None
            }
            Event::Finished(_) if self.console.json => None,
            Event::Finished(summary) => {
                let panels = super::panels(&self.run, self.axes);
                Some(heatmap::draw(&panels) + &self.kernels(summary) + &closing(header, summary))
            }
        };
        if text.is_none() && !self.console.json {
            return Ok(());
        }
        let text = text.unwrap_or_default();
        self.console.print(|printer| printer.result(text, json!(event)))
    }

    /// Why the winner wins: its kernels beside those that the search started from.
    fn kernels(&self, summary: &Summary) -> String {
        let space = &self.run.header.workload.space;
        let whole = || self.run.points().filter(|point| point.candidate.stage == Space::WHOLE);
        let find = |knobs: &Config| {
            whole().find(|point| {
                point.candidate.knobs.iter().all(|(name, value)| knobs.get(name) == Some(value))
            })
        };
        let timed = |knobs: &Config| match find(knobs)? {
            Point { outcome: Outcome::Same { same_as }, .. } => find(same_as),
            point => Some(point),
        };
        let mut text = format!(
            "\n{:8}{:24}{:>8}{:>8}{:>8}{:>11}{:>8}  occupancy\n",
            "", "kernel", "threads", "shared", "lanes*", "registers", "spills"
        );
        for (label, point) in [("start", timed(&space.start)), ("winner", timed(&summary.best))] {
            for (index, kernel) in point.iter().flat_map(|point| &point.kernels).enumerate() {
                text += &format!("{:8}{}\n", if index == 0 { label } else { "" }, kernel_row(kernel));
            }
        }
        text + "* The share of a warp's lanes that have work: computed from the plan, not measured.\n"
    }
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

fn opening(header: &Header) -> String {
    let workload = &header.workload;
    let strategy = header.strategy;
    let budget = header.budget_seconds.map_or(String::new(), |seconds| format!(", within {seconds} s"));
    let recorded = if header.replayed { "From a recording: " } else { "" };
    let (batch, knobs) = (counted(workload.size, "item"), counted(workload.space.axes.len(), "knob"));
    let what = one_line(format_args!(
        "{} {}, {batch}, on {} ({}), check: {}",
        workload.scheme, workload.op, workload.device, workload.backend, workload.check
    ));
    format!("{recorded}{what}\n{strategy} search over {knobs}{budget}")
}

fn closing(header: &Header, summary: &Summary) -> String {
    let space = &header.workload.space;
    let energy = summary
        .joules_per_item
        .map_or(String::new(), |joules| format!(", {} items a joule", rate(joules.recip())));
    let untuned = summary.default_per_second.map_or("not measured".into(), |default| {
        format!(
            "{} a second; the winner is {:+.1}%",
            rate(default),
            100.0 * (summary.per_second / default - 1.0)
        )
    });
    let knobs = match summary.kept_present {
        true => format!("as before: nothing beat them by more than the noise, {:.1}%", 100.0 * summary.noise),
        false => one_line(differences(&summary.best, &space.default)),
    };
    let end = match summary.end {
        End::Complete => "",
        End::Budget => "; the budget ran out",
        End::Interrupted => "; interrupted",
    };
    let size = if summary.candidates < 10_000_000 {
        HumanCount(summary.candidates).to_string()
    } else {
        format!("{:.1e}", summary.candidates)
    };
    format!(
        "\nwinner   {} a second{energy}\n\
         untuned  {untuned}\n\
         knobs    {knobs}\n\
         timed    {} of {size} configurations in {:.1} s{end}",
        rate(summary.per_second),
        HumanCount(summary.measured as u64),
        summary.seconds
    )
}

/// The knobs that are not as in `default`, as `--knob` takes them.
fn differences(knobs: &Config, default: &Config) -> String {
    let changed =
        knobs.iter().filter(|(name, value)| default.get(*name).is_some_and(|default| default != *value));
    let changed: Vec<_> = changed.map(|(name, value)| format!("{name}={value}")).collect();
    if changed.is_empty() { "the defaults".into() } else { changed.join(",") }
}
