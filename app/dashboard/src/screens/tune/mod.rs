//! Tuning a device, by a search or by hand, or watching one being tuned.

mod by_hand;
mod search;
mod workbench;

use std::collections::BTreeSet;

use egui::{Button, Context, Ui};

use self::by_hand::ByHand;
use self::search::Search;
use self::workbench::{Action, Workbench};
use super::{Screen, Shared, Tab, offer_recordings};
use crate::catalogue::{self, Subject};
use crate::command::CommandLine;
use crate::run_view::{HeatmapView, Moment, RunView};
use crate::runs::Feed;
use crate::{devices, layout, widgets};

#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    #[default]
    Search,
    ByHand,
}

#[derive(Default)]
pub struct Tune {
    subject: Subject,
    device: String,
    /// The batch size as it is being typed, and as it last stood.
    typed_size: String,
    size: String,
    mode: Mode,
    search: Search,
    by_hand: ByHand,
    /// The knobs that a search leaves as their controls have them.
    pinned: BTreeSet<String>,
    workbench: Option<Workbench>,
    /// The index in [`Shared::runs`] of a run that comes from elsewhere, which is shown until the user starts their own.
    followed: Option<usize>,
    view: RunView,
}

/// What the controls of either mode work on.
struct Controls<'a> {
    workbench: &'a Workbench,
    moment: &'a Moment<'a>,
    heatmap: &'a mut HeatmapView,
    pinned: &'a mut BTreeSet<String>,
}

impl Screen for Tune {
    fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        layout::side(ui, |ui| self.controls(ui, shared));
        layout::centre(ui, |ui, room| {
            if let Some(feed) = self.followed.map(|index| &shared.runs[index]) {
                return self.view.show_feed(ui, room, feed, None, &mut shared.exporter);
            }
            let Some(workbench) = &mut self.workbench else {
                shared.devices.show_status(ui);
                if shared.lacks_a_gpu() {
                    offer_recordings(ui, shared);
                }
                return;
            };
            let Some(shown) = workbench.shown() else { return workbench.show_opening(ui) };
            let Some(pressed) = self.view.show(ui, room, &shown, &mut shared.exporter) else { return };
            self.mode = Mode::ByHand;
            let moment = Moment::new(shown.run, f64::INFINITY, false);
            let line = by_hand::time_line(workbench, &moment, &self.view.heatmap, &pressed.knobs);
            if let Some(line) = line.filter(|_| !pressed.is_timed && !workbench.is_busy()) {
                workbench.start(ui.ctx(), Action::Time, line);
            }
        });
    }

    fn poll(&mut self, context: &Context, shared: &mut Shared) {
        if let Some(search) = self.workbench.as_mut().and_then(|workbench| workbench.poll(context)) {
            let count = shared.runs.iter().filter(|feed| feed.origin == crate::runs::Origin::Here).count();
            shared
                .runs
                .push(Feed::ended(format!("tune {}: {}", count + 1, search.header.workload.scheme), search));
        }
    }

    fn is_busy(&self, shared: &Shared) -> bool {
        self.workbench.as_ref().is_some_and(Workbench::is_working)
            || self.followed.is_some_and(|index| shared.runs[index].task.is_running())
    }
}

impl Tune {
    pub fn follow(&mut self, feed: Feed, shared: &mut Shared) {
        (self.followed, self.view) = (Some(shared.runs.len()), RunView::default());
        shared.runs.push(feed);
        shared.tab = Tab::Tune;
    }

    fn controls(&mut self, ui: &mut Ui, shared: &Shared) {
        if self.followed.is_some() {
            ui.weak("This run comes from standard input, so it cannot be steered from here.");
            if widgets::secondary(ui, "Tune a device here", true).clicked() {
                (self.followed, self.view) = (None, RunView::default());
            }
            return;
        }
        let is_working = self.workbench.as_ref().is_some_and(Workbench::is_working);
        let job = ui.add_enabled_ui(!is_working, |ui| self.form(ui, shared)).inner;
        if self.workbench.as_ref().map(|workbench| (&workbench.job, &workbench.asked_size))
            != job.as_ref().map(|job| (job, &self.size))
        {
            self.workbench = job.map(|job| Workbench::open(ui.ctx(), job, self.size.clone()));
            (self.view, self.pinned, self.by_hand) = Default::default();
        }
        ui.columns_const(|[left, right]| {
            for (ui, mode, name) in [(left, Mode::Search, "Search"), (right, Mode::ByHand, "By hand")] {
                if ui
                    .add_sized([ui.available_width(), 24.0], Button::selectable(self.mode == mode, name))
                    .clicked()
                {
                    self.mode = mode;
                }
            }
        });
        let Some(workbench) = &mut self.workbench else { return };
        let Some(run) = &workbench.run else { return };
        let moment = &Moment::new(run, f64::INFINITY, false);
        let controls =
            Controls { workbench, moment, heatmap: &mut self.view.heatmap, pinned: &mut self.pinned };
        let asked = match self.mode {
            Mode::Search => self.search.show(ui, controls),
            Mode::ByHand => self.by_hand.show(ui, controls),
        };
        if let Some((action, line)) = asked {
            // A search starts a new map, and the pinned knobs keep their values.
            if action == Action::Search && self.pinned.is_empty() {
                self.view = RunView::default();
            }
            workbench.start(ui.ctx(), action, line);
        }
    }

    /// Returns the start of the job's commands, unless there is no device for it.
    fn form(&mut self, ui: &mut Ui, shared: &Shared) -> Option<CommandLine> {
        self.subject.choose_scheme(ui, |_| true);
        ui.columns_const(|[left, right]| {
            catalogue::choose_operation(left, &mut self.subject.operation, self.subject.scheme.operations());
            widgets::named(right, "Batch size", |ui| {
                let field = ui.add(widgets::line_of(&mut self.typed_size, "large"));
                if !field.has_focus() {
                    self.size = self.typed_size.trim().into();
                }
                field
            });
        });
        let device = devices::choose_gpu(ui, &mut self.device, &shared.devices)?;
        Some(devices::running_on(device, self.subject.command("tune")))
    }
}
