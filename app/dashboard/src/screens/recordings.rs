//! Playing runs back.

use std::path::PathBuf;
use std::time::Duration;

use egui::{Button, Context, Frame, Key, Margin, Modifiers, Panel, Slider, Ui};
use hashgrove_tuner::{Header, Strategy};

use super::{Screen, Shared, Tab, desktop_only};
use crate::host::Wanted;
use crate::paths::PathField;
use crate::run_view::RunView;
use crate::runs::{Feed, Origin};
use crate::{layout, theme, widgets};

/// The run that the screen opens on.
const FIRST: &str = "slh-dsa-sha2-128f-sign";
const FRAME: Duration = Duration::from_millis(40);

#[derive(Default)]
pub struct Recordings {
    /// The shown run's index in [`Shared::runs`], once the user has chosen one.
    shown: Option<usize>,
    view: RunView,
    player: Player,
    path: PathField,
}

struct Player {
    /// `None` is the end, however far that has arrived.
    seconds: Option<f64>,
    /// While it plays: the window's clock at the last frame.
    last_frame: Option<f64>,
    speed: u8,
}

impl Default for Player {
    fn default() -> Self {
        Self { seconds: None, last_frame: None, speed: 4 }
    }
}

impl Screen for Recordings {
    fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        layout::side(ui, |ui| self.list(ui, shared));
        let feed = &shared.runs[self.shown(shared)];
        if let Some(run) = &feed.run {
            let frame = Frame::new().fill(theme::palette(ui).surface).inner_margin(Margin::symmetric(10, 0));
            Panel::bottom("player").resizable(false).exact_size(44.0).frame(frame).show(ui, |ui| {
                ui.horizontal_centered(|ui| self.player.show(ui, run.seconds()));
            });
        }
        layout::centre(ui, |ui, room| {
            let until = self.player.seconds.unwrap_or(f64::INFINITY);
            self.view.show_feed(ui, room, feed, Some(until), &mut shared.exporter);
        });
    }

    fn take_files(&mut self, context: &Context, paths: Vec<PathBuf>, shared: &mut Shared) {
        /// A whole folder's contents, dropped by mistake, would take a thread each.
        const MAX_AT_ONCE: usize = 32;
        shared.runs.extend(paths.iter().take(MAX_AT_ONCE).map(|path| Feed::file(context, path)));
        self.choose(shared.runs.len() - 1);
        shared.tab = Tab::Recordings;
    }
}

impl Recordings {
    fn shown(&self, shared: &Shared) -> usize {
        self.shown.or(shared.runs.iter().position(|feed| feed.name == FIRST)).unwrap_or(0)
    }

    fn choose(&mut self, index: usize) {
        (self.shown, self.view) = (Some(index), RunView::default());
        self.player = Player { speed: self.player.speed, ..Player::default() };
    }

    fn list(&mut self, ui: &mut Ui, shared: &mut Shared) {
        for (heading, is_shipped) in [("Recorded", true), ("Yours", false)] {
            widgets::title(ui, heading);
            let runs = shared.runs.iter().enumerate();
            for (index, feed) in runs.filter(|(_, feed)| (feed.origin == Origin::Shipped) == is_shipped) {
                let about = feed.run.as_ref().map(|run| {
                    let Header { workload, strategy, .. } = &run.header;
                    // A card's model is the word of its name that has a digit.
                    let name = workload.device.split([',', '(']).next().unwrap_or_default().trim();
                    let device = name.split(' ').find(|word| word.contains(char::is_numeric)).unwrap_or(name);
                    let (op, size, backend) =
                        (&workload.op, indicatif::HumanCount(workload.size as u64), &workload.backend);
                    let by = if *strategy == Strategy::Exhaustive { "exhaustive" } else { backend };
                    (&workload.scheme, format!("{op} · {size} · {device} · {by}"))
                });
                let name = about.as_ref().filter(|_| is_shipped).map_or(&feed.name, |about| about.0);
                let entry = widgets::entry(
                    ui,
                    index == self.shown(shared),
                    name,
                    about.as_ref().map(|about| &*about.1),
                );
                if entry.accessible_name(&feed.name).clicked() {
                    self.choose(index);
                }
            }
            ui.add_space(4.0);
        }
        if !desktop_only::can(ui, "Opening a recording of your own") {
            return;
        }
        if let (true, Some(path)) =
            (self.path.show(ui, "Open a recording", "run.jsonl", Wanted::File), self.path.path())
        {
            self.take_files(ui.ctx(), vec![path], shared);
        }
        widgets::caption(ui, "Or drop one on the window. “hashgrove tune --record RUN” writes them.");
    }
}

impl Player {
    fn show(&mut self, ui: &mut Ui, length: f64) {
        /// A longer gap between frames was spent on another screen.
        const LONGEST_FRAME: f64 = 0.5;
        let (now, mut seconds) = (ui.input(|input| input.time), self.seconds.unwrap_or(length));
        if let Some(before) = &mut self.last_frame {
            seconds += (now - std::mem::replace(before, now)).min(LONGEST_FRAME) * f64::from(self.speed);
        }
        let is_playing = self.last_frame.is_some() && seconds < length;
        // A focused widget has its own use for the space bar.
        let is_space = ui.memory(|memory| memory.focused().is_none())
            && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Space));
        let button = ui.add(Button::new(if is_playing { "Pause" } else { "Play" }).min_size(widgets::BUTTON));
        let should_play = is_playing != (button.on_hover_text("Space").clicked() || is_space);
        if should_play && seconds >= length {
            seconds = 0.0;
        }
        widgets::drop_down(
            ui,
            "Speed",
            64.0,
            &mut self.speed,
            &[1, 4, 16].map(|speed| (speed, format!("{speed}×"))),
        );
        ui.spacing_mut().slider_width = ui.available_width() - 110.0;
        ui.add(Slider::new(&mut seconds, 0.0..=length).show_value(false).smart_aim(false))
            .accessible_name("Time");
        ui.weak(format!("{seconds:.1} of {length:.1} s"));

        (self.seconds, self.last_frame) = ((seconds < length).then_some(seconds), should_play.then_some(now));
        if should_play {
            ui.ctx().request_repaint_after(FRAME);
        }
    }
}
