//! A run's events on the terminal, as JSON, and in a recording.

use std::fs::File;
use std::io::Write;

use hashgrove_core::text::rate;
use hashgrove_io::files::Output;
use hashgrove_tuner::{Event, Header, Outcome, Run};
use serde_json::json;

use super::{heatmap, report};
use crate::console::{Console, Stop};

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
                Some(report::opening(header))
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
                            report::changes(&point.candidate.knobs, &header.workload.space)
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
                let is_wanted = header.by_hand.is_empty() || self.axes.is_some();
                let panels = if is_wanted { super::panels(&self.run, self.axes) } else { Vec::new() };
                Some(heatmap::draw(&panels) + &report::closing(&self.run, summary))
            }
        };
        if text.is_none() && !self.console.json {
            return Ok(());
        }
        let text = text.unwrap_or_default();
        self.console.print(|printer| printer.result(text, json!(event)))
    }
}
