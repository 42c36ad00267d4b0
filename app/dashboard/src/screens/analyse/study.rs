//! One topic's subject and results: the user's own for each command, and a recording to open on.

use egui::{Context, Ui};
use serde::de::DeserializeOwned;

use super::Finding;
use crate::catalogue::Subject;
use crate::command::CommandLine;
use crate::export::Exporter;
use crate::figure::Chart;
use crate::theme::Ink;
use crate::work::{Task, json_lines, run_commands};
use crate::{layout, recorded, widgets};

pub struct Study<T> {
    subject: Subject,
    /// What the recording is of.
    recorded_subject: Subject,
    recorded: Vec<T>,
    /// Each measurement, with the commands that made it.
    own: Vec<(Vec<CommandLine>, Task<T>)>,
    find: fn(&[T]) -> Option<Finding>,
}

/// A [`Study`], whatever its results are.
pub trait AnyStudy {
    fn subject(&mut self) -> &mut Subject;

    fn poll(&mut self, context: &Context);

    fn is_running(&self) -> bool;

    fn stop(&self);

    fn start(&mut self, context: &Context, lines: Vec<CommandLine>);

    /// Shows the results of just these `lines`, or else the recording if it is of the same subject.
    fn show(&mut self, ui: &mut Ui, room: f32, lines: &[CommandLine], exporter: &mut Exporter);
}

impl<T: DeserializeOwned + Send + 'static> Study<T> {
    /// A study that opens on the shipped results of this `name`, which are of the scheme's chief operation.
    pub fn boxed(name: &str, scheme: &str, find: fn(&[T]) -> Option<Finding>) -> Box<dyn AnyStudy> {
        let subject = Subject::named(scheme);
        Box::new(Self {
            subject,
            recorded_subject: subject,
            recorded: recorded::measurements(name),
            own: Vec::new(),
            find,
        })
    }
}

impl<T: DeserializeOwned + Send + 'static> AnyStudy for Study<T> {
    fn subject(&mut self) -> &mut Subject {
        &mut self.subject
    }

    fn poll(&mut self, context: &Context) {
        self.own.iter_mut().for_each(|(_, task)| task.poll(context));
    }

    fn is_running(&self) -> bool {
        self.own.iter().any(|(_, task)| task.is_running())
    }

    fn stop(&self) {
        self.own.iter().filter(|(_, task)| task.is_running()).for_each(|(_, task)| task.stop());
    }

    fn start(&mut self, context: &Context, lines: Vec<CommandLine>) {
        self.own.retain(|(own, _)| *own != lines);
        self.own.push((lines.clone(), run_commands(context, lines, json_lines)));
    }

    fn show(&mut self, ui: &mut Ui, room: f32, lines: &[CommandLine], exporter: &mut Exporter) {
        let task = self.own.iter().find(|(own, _)| own == lines).map(|(_, task)| task);
        task.iter().for_each(|task| task.show_status(ui));
        let own = task.and_then(|task| (self.find)(&task.items));
        let is_recorded = own.is_none();
        let recorded = || (self.find)(&self.recorded).filter(|_| self.subject == self.recorded_subject);
        let Some(Finding { mut figure, sentences }) = own.or_else(recorded) else {
            let Subject { scheme, operation } = self.subject;
            let heading = format!("{} {} is not measured yet", scheme.label(), operation.name());
            widgets::nothing_yet(
                ui,
                &heading,
                "Measure runs the command on the left, and the figure fills in as it goes.",
            );
            let back = format!("Show the recording of {}", self.recorded_subject.scheme.name());
            if self.subject != self.recorded_subject && !self.is_running() && ui.button(back).clicked() {
                self.subject = self.recorded_subject;
            }
            return;
        };
        if is_recorded {
            figure.source += ", from a recording";
        }
        layout::card(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                if is_recorded {
                    widgets::badge(ui, Ink::Caution, "Recording");
                }
                ui.weak(&figure.source);
            });
            sentences.iter().for_each(|sentence| _ = ui.label(sentence));
        });
        let height = match &figure.chart {
            Chart::Bars(bars) => bars.card_height(layout::rest_of(ui, room)),
            _ => layout::rest_of(ui, room).max(320.0),
        };
        figure.show(&mut layout::band(ui, height), exporter);
    }
}
