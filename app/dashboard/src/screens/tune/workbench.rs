//! One job on one device, and all that has been timed of it. Each action is a command, whose points join one map.

use egui::{Context, Ui};
use hashgrove_core::text::rate;
use hashgrove_tuner::{
    Candidate, Config, Event, Header, Outcome, Point, Run, Space, Strategy, Summary, as_settings, overlaid,
};

use crate::command::CommandLine;
use crate::run_view::Shown;
use crate::runs::Feed;
use crate::theme::Ink;
use crate::work::{Task, json_lines, run_commands};
use crate::{catalogue, widgets};

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Search,
    /// One point, or a sweep.
    Time,
    Apply,
    Undo,
}

pub struct Workbench {
    /// `tune` with the scheme, the operation and the device.
    pub job: CommandLine,
    /// The batch size that the user typed, if any.
    pub asked_size: String,
    /// The command that says what the job's knobs are, and what is in use.
    opening: Feed,
    /// All the points so far, over all the job's knobs. It is there once the device has opened.
    pub run: Option<Run>,
    last: Option<Doing>,
    undoing: Task<serde_json::Value>,
    /// Whether the last profile that was saved is one that was applied here.
    pub can_undo: bool,
    /// What came of the last action.
    pub outcome: Option<(Ink, String)>,
}

/// An action that has been started.
struct Doing {
    action: Action,
    line: CommandLine,
    feed: Feed,
    /// How many of its events have joined the map.
    joined: usize,
    /// The map's clock when it began.
    began: f64,
}

impl Workbench {
    pub fn open(context: &Context, job: CommandLine, asked_size: String) -> Self {
        let opening = describe(context, job.clone().with_text("--size", &asked_size));
        Self {
            job,
            asked_size,
            opening,
            run: None,
            last: None,
            undoing: Task::default(),
            can_undo: false,
            outcome: None,
        }
    }

    /// The start of every command, with the size that the device has settled on.
    pub fn line(&self) -> CommandLine {
        let size = self.run.as_ref().map(|run| run.header.workload.size.to_string());
        self.job.clone().with_text("--size", size.as_ref().unwrap_or(&self.asked_size))
    }

    /// The command for the point that has these `changes` from the defaults.
    pub fn line_at(&self, changes: &Config) -> CommandLine {
        self.line()
            .with(["--at".into(), if changes.is_empty() { "default".into() } else { as_settings(changes) }])
    }

    pub fn undo_line(&self) -> CommandLine {
        CommandLine::new(["profiles", "undo"]).with(self.run.iter().map(|run| &run.header.workload.scheme))
    }

    /// The action that is running, with its command and its work.
    pub fn running(&self) -> Option<(Action, &CommandLine, &Task<Event>)> {
        self.last
            .as_ref()
            .filter(|last| last.feed.task.is_running())
            .map(|last| (last.action, &last.line, &last.feed.task))
    }

    /// Whether an action is running.
    pub fn is_working(&self) -> bool {
        self.running().is_some() || self.undoing.is_running()
    }

    /// Whether no action can start, since the device is in use.
    pub fn is_busy(&self) -> bool {
        self.is_working() || self.opening.task.is_running()
    }

    pub fn start(&mut self, context: &Context, action: Action, line: CommandLine) {
        let Some(run) = &mut self.run else { return };
        self.outcome = None;
        match action {
            Action::Undo => return self.undoing = run_commands(context, vec![line], json_lines),
            Action::Search => run.events.clear(),
            Action::Time | Action::Apply => {
                run.header.budget_seconds = None;
                run.events.retain(|event| !matches!(event, Event::Note { .. }));
            }
        }
        let feed = Feed::tuning(context, String::new(), line.clone());
        self.last = Some(Doing { action, line, feed, joined: 0, began: run.seconds() });
    }

    /// Takes in what has happened. Returns a search that has just ended.
    pub fn poll(&mut self, context: &Context) -> Option<Run> {
        self.opening.poll(context);
        if let Some(Run { header, .. }) = self.opening.run.take() {
            let run = self.run.get_or_insert_with(|| Run {
                header: Header::new(header.workload.clone(), Strategy::ByHand),
                events: Vec::new(),
            });
            run.header.workload = header.workload;
        }
        if self.undoing.is_running() {
            self.undoing.poll(context);
            if !self.undoing.is_running() {
                let failure =
                    self.undoing.failures.first().map(|cause| (Ink::Danger, format!("Not undone: {cause}")));
                self.outcome =
                    failure.or(Some((Ink::Good, "Undone: what was in use before is so again.".into())));
                (self.can_undo, self.opening) = (false, describe(context, self.line()));
            }
        }

        let last = self.last.as_mut().filter(|last| last.feed.task.is_running())?;
        last.feed.poll(context);
        last.join(self.run.as_mut()?);
        if last.feed.task.is_running() {
            return None;
        }
        let (action, own) = (last.action, last.feed.run.clone()?);
        if action == Action::Apply && last.feed.task.failures.is_empty() && own.summary().is_some() {
            let outcome = format!("Applied: later commands use it. {}", verdict(&own).unwrap_or_default());
            (self.can_undo, self.outcome) = (true, Some((Ink::Good, outcome)));
            self.opening = describe(context, self.line());
        } else if action == Action::Time {
            self.outcome = verdict(&own).map(|text| (Ink::Plain, text));
        }
        (action == Action::Search).then_some(own)
    }

    pub fn shown(&self) -> Option<Shown<'_>> {
        let running = self.last.as_ref().filter(|last| last.feed.task.is_running());
        Some(Shown {
            run: self.run.as_ref()?,
            task: self.last.as_ref().map_or(&self.opening.task, |last| &last.feed.task),
            is_recorded: false,
            until: None,
            live_seconds: running.map(|last| last.began + last.feed.task.age().as_secs_f64()),
        })
    }

    pub fn show_opening(&self, ui: &mut Ui) {
        self.opening.task.show_status(ui);
        if self.opening.task.is_running() {
            widgets::nothing_yet(
                ui,
                "Opening the device",
                "It says which knobs this job has, and what is in use.",
            );
        }
    }
}

fn describe(context: &Context, job: CommandLine) -> Feed {
    Feed::tuning(context, String::new(), job.with(["--dry-run"]))
}

impl Doing {
    /// Adds its new events to `map`, whose space may have more knobs and stages than its own.
    fn join(&mut self, map: &mut Run) {
        let Some(own) = &self.feed.run else { return };
        if self.action == Action::Search {
            (map.header.strategy, map.header.budget_seconds) =
                (own.header.strategy, own.header.budget_seconds);
        }
        let space = map.header.workload.space.clone();
        let on_map = |point: &Point| {
            let name = &own.header.workload.space.stages[point.candidate.stage].name;
            let stage = space.stages.iter().position(|stage| stage.name == *name)?;
            let all = |knobs| space.varying(&overlaid(&own.header.workload.fixed, knobs));
            let outcome = match &point.outcome {
                Outcome::Same { same_as } => Outcome::Same { same_as: all(same_as) },
                other => other.clone(),
            };
            let candidate = Candidate { stage, knobs: all(&point.candidate.knobs) };
            Some(Point {
                seconds: self.began + point.seconds,
                candidate,
                outcome,
                kernels: point.kernels.clone(),
            })
        };
        for event in &own.events[self.joined..] {
            let event = match event {
                Event::Point(point) => on_map(point).map(Event::Point),
                Event::Finalist(point) => on_map(point).map(Event::Finalist),
                Event::Finished(summary) => {
                    let standing =
                        map.summary().filter(|standing| !replaces(summary, standing)).unwrap_or(summary);
                    Some(Event::Finished(Summary {
                        seconds: self.began + summary.seconds,
                        ..standing.clone()
                    }))
                }
                other => Some(other.clone()),
            };
            map.events.extend(event);
        }
        self.joined = own.events.len();
    }
}

/// Whether the outcome of timing by hand has a better winner than the `standing` one, or newer figures for it.
fn replaces(outcome: &Summary, standing: &Summary) -> bool {
    let has_won =
        !outcome.kept_present && (standing.kept_present || outcome.per_second > standing.per_second);
    outcome.noise.is_some() && (has_won || outcome.best == standing.best || standing.noise.is_none())
}

/// How the best of the points of a `run` by hand compares with what is in use.
fn verdict(run: &Run) -> Option<String> {
    let workload = &run.header.workload;
    let measure = |knobs: &Config| run.point(Space::WHOLE, knobs)?.measure();
    let points =
        Vec::from_iter(run.header.by_hand.iter().filter(|candidate| candidate.stage == Space::WHOLE));
    let own = points
        .iter()
        .filter_map(|own| measure(&own.knobs))
        .max_by(|a, b| a.per_second.total_cmp(&b.per_second))?;
    let (present, which) =
        (measure(&workload.space.present)?, if points.len() > 1 { "The best" } else { "The whole job" });
    let noise = match run.summary().and_then(|summary| summary.noise) {
        Some(noise) => format!("the noise is {:.1}%", 100.0 * noise.max(own.noise_beside(&present))),
        None => "the noise is not known".into(),
    };
    let (speed, items, gain) = (
        rate(own.per_second),
        catalogue::items_of(&workload.op),
        widgets::gain(own.per_second, present.per_second),
    );
    Some(format!("{which} ran at {speed} {items} a second, {gain} beside what was in use; {noise}."))
}
