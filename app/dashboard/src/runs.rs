//! The tuning runs that the window knows: shipped, opened, piped in or made here.

use std::io::Read;
use std::path::Path;

use egui::Context;
use hashgrove_tuner::{Event, Events, Run};

use crate::command::CommandLine;
use crate::host;
use crate::work::{Reporter, Task, run_commands};

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Shipped,
    File,
    Pipe,
    /// Tuned on this machine, from this window.
    Here,
}

/// A run, as far as it has arrived.
pub struct Feed {
    pub name: String,
    pub origin: Origin,
    /// The run, once its first event has arrived.
    pub run: Option<Run>,
    pub task: Task<Event>,
}

impl Feed {
    pub fn shipped(context: &Context) -> Vec<Self> {
        let read = |recording: hashgrove_assets::Recording| {
            let task =
                Task::spawn(context, move |reporter| read_events(&mut recording.text.as_bytes(), reporter));
            Self { name: recording.name.into(), origin: Origin::Shipped, run: None, task }
        };
        hashgrove_assets::runs().map(read).collect()
    }

    pub fn file(context: &Context, path: &Path) -> Self {
        let (name, path) =
            (path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into(), path.to_owned());
        let host = host::of(context);
        let task = Task::spawn(context, move |reporter| {
            let read = host.open(&path).map_err(|cause| cause.to_string());
            read.and_then(|mut file| read_events(&mut file, reporter))
                .map_err(|cause| format!("cannot read {}: {cause}", path.display()))
        });
        Self { name, origin: Origin::File, run: None, task }
    }

    pub fn pipe(context: &Context, mut pipe: Box<dyn Read + Send>) -> Self {
        let task = Task::spawn(context, move |reporter| {
            read_events(&mut pipe, reporter).map_err(|cause| format!("cannot follow standard input: {cause}"))
        });
        Self { name: "standard input".into(), origin: Origin::Pipe, run: None, task }
    }

    pub fn tuning(context: &Context, name: String, line: CommandLine) -> Self {
        Self { name, origin: Origin::Here, run: None, task: run_commands(context, vec![line], read_events) }
    }

    /// A run that has ended here.
    pub fn ended(name: String, run: Run) -> Self {
        Self { name, origin: Origin::Here, run: Some(run), task: Task::default() }
    }

    pub fn poll(&mut self, context: &Context) {
        self.task.poll(context);
        for event in self.task.items.drain(..) {
            match (event, &mut self.run) {
                (Event::Started(header), _) => self.run = Some(Run { header: *header, events: Vec::new() }),
                (event, Some(run)) => run.events.push(event),
                (_, None) => unreachable!("a stream of events opens with its start"),
            }
        }
    }

    /// Whether its figures were measured at some other time.
    pub fn is_recorded(&self) -> bool {
        matches!(self.origin, Origin::Shipped | Origin::File)
            || self.run.as_ref().is_some_and(|run| run.header.replayed)
    }
}

fn read_events(stream: &mut dyn Read, reporter: &Reporter<Event>) -> Result<(), String> {
    Events::new(stream)
        .try_for_each(|event| event.map(|event| reporter.item(event)))
        .map_err(|cause| cause.to_string())
}
