//! The screens, and the bar that leads from one to another.

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use egui::{
    Align, Button, Context, Frame, Key, KeyboardShortcut, Layout, Margin, Modifiers, Panel, RichText, Theme,
    Ui, vec2,
};

use crate::devices;
use crate::host::{self, Host};
use crate::runs::Feed;
use crate::screens::{Analyse, DesktopOnly, Learn, Overview, Recordings, Run, Screen, Shared, Tab, Tune};
use crate::theme::{self, Ink, SIDE_WIDTH};

/// What the window starts on.
pub enum Opening {
    /// The devices and their speed.
    Overview,
    /// A recorded run.
    Recording(PathBuf),
    /// A run's events, as they arrive.
    Pipe(Box<dyn Read + Send>),
    /// The lesson of this name.
    Lesson(String),
}

/// All that the window holds. Dropping it stops its child processes.
pub struct Dashboard {
    shared: Shared,
    /// The screens, in the order of [`Tab::ALL`].
    screens: [Box<dyn Screen>; 6],
}

impl Dashboard {
    /// `context` must have the [theme](crate::install_theme).
    pub fn new(context: &Context, host: impl Host + 'static, opening: Opening) -> Self {
        host::install(context, Arc::new(host));
        let (devices, runs) = (devices::survey(context), Feed::shipped(context));
        let mut shared =
            Shared { tab: Tab::Overview, devices, runs, exporter: Default::default(), is_presenting: false };
        let (mut tune, mut recordings, mut learn) =
            (Tune::default(), Recordings::default(), Learn::default());
        match opening {
            Opening::Overview => {}
            Opening::Recording(path) => recordings.take_files(context, vec![path], &mut shared),
            Opening::Pipe(pipe) => tune.follow(Feed::pipe(context, pipe), &mut shared),
            Opening::Lesson(name) => {
                learn.follow_link(&name);
                shared.tab = Tab::Learn;
            }
        }
        let mut screens: [Box<dyn Screen>; _] = [
            Box::new(Overview::new(context)),
            Box::new(tune),
            Box::new(Analyse::default()),
            Box::new(Run::default()),
            Box::new(recordings),
            Box::new(learn),
        ];
        if !host::is_desktop(context) {
            screens[Tab::Tune as usize] =
                Box::new(DesktopOnly { doing: "Tuning", reason: "It times kernels on your GPU." });
            screens[Tab::Run as usize] =
                Box::new(DesktopOnly { doing: "Running jobs", reason: "They work on your keys and files." });
        }
        Self { shared, screens }
    }

    /// Whether a lesson has the whole window.
    pub fn is_presenting(&self) -> bool {
        self.shared.is_presenting
    }

    /// What it shows: a screen, such as `analyse`, or a lesson and its step, such as `ggm/2`.
    pub fn link(&self) -> String {
        let tab = self.shared.tab as usize;
        self.screens[tab].link().unwrap_or_else(|| Tab::ALL[tab].1.to_lowercase())
    }

    /// Shows what such a [link](Self::link) names. One that names nothing changes nothing.
    pub fn follow_link(&mut self, link: &str) {
        let mut screens = Tab::ALL.into_iter().zip(&mut self.screens);
        let named = screens.find_map(|((tab, name), screen)| {
            (name.eq_ignore_ascii_case(link) || screen.follow_link(link)).then_some(tab)
        });
        self.shared.tab = named.unwrap_or(self.shared.tab);
        self.shared.is_presenting &= self.shared.tab == Tab::Learn;
    }

    /// Takes in what its work has sent. Call it before each frame.
    pub fn poll(&mut self, context: &Context) {
        self.shared.devices.poll(context);
        self.shared.runs.iter_mut().for_each(|feed| feed.poll(context));
        self.screens.iter_mut().for_each(|screen| screen.poll(context, &mut self.shared));
    }

    /// Lays out one frame.
    pub fn show(&mut self, ui: &mut Ui) {
        let dropped: Vec<_> =
            ui.input(|input| input.raw.dropped_files.iter().map(|file| file.path().into()).collect());
        if !dropped.is_empty() && !self.shared.is_presenting {
            let taker = if self.shared.tab == Tab::Run { Tab::Run } else { Tab::Recordings };
            self.screens[taker as usize].take_files(ui.ctx(), dropped, &mut self.shared);
        }
        let frame = Frame::new().fill(theme::palette(ui).surface).inner_margin(Margin::symmetric(12, 0));
        if !self.shared.is_presenting {
            Panel::top("bar").resizable(false).exact_size(42.0).frame(frame).show(ui, |ui| {
                ui.horizontal_centered(|ui| self.bar(ui));
            });
        }
        // A browser keeps Ctrl+T for itself.
        let is_t_free = self.shared.is_presenting && !ui.ctx().text_edit_focused();
        if ui.input_mut(|input| {
            input.consume_shortcut(&shortcut(Key::T))
                || is_t_free && input.consume_key(Modifiers::NONE, Key::T)
        }) {
            change_theme(ui.ctx());
        }
        let tab = self.shared.tab;
        ui.push_id(tab as usize, |ui| self.screens[tab as usize].show(ui, &mut self.shared));
        self.shared.exporter.show(ui.ctx());
    }

    fn bar(&mut self, ui: &mut Ui) {
        draw_mark(ui);
        ui.label(RichText::new("hashgrove").font(theme::strong(15.0)));
        ui.add_space(SIDE_WIDTH - ui.cursor().left());
        let digits = [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6];
        for (((tab, name), screen), key) in Tab::ALL.into_iter().zip(&self.screens).zip(digits) {
            let button = ui.add(Button::selectable(tab == self.shared.tab, name).min_size(vec2(0.0, 28.0)));
            if screen.is_busy(&self.shared) {
                ui.painter().circle_filled(
                    button.rect.right_top() + vec2(-5.0, 6.0),
                    3.0,
                    Ink::Good.colour(ui),
                );
            }
            if is_pressed(button, key) {
                self.shared.tab = tab;
            }
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let name = if ui.visuals().dark_mode { "Light theme" } else { "Dark theme" };
            if is_pressed(ui.add(Button::new(RichText::new(name).weak()).frame_when_inactive(false)), Key::T)
            {
                change_theme(ui.ctx());
            }
        });
    }
}

fn change_theme(context: &Context) {
    context.set_theme(Theme::from_dark_mode(context.theme() == Theme::Light));
    context.request_repaint();
}

/// `key` with Ctrl, or on a Mac with Command.
fn shortcut(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND, key)
}

/// Whether `button` was clicked, or the [shortcut] of `key` typed.
fn is_pressed(button: egui::Response, key: Key) -> bool {
    let context = button.ctx.clone();
    let button = button.on_hover_ui(|ui| _ = ui.label(context.format_shortcut(&shortcut(key))));
    button.clicked() || context.input_mut(|input| input.consume_shortcut(&shortcut(key)))
}

/// A tree of four leaves.
fn draw_mark(ui: &mut Ui) {
    let (rect, colour) = (ui.allocate_space(vec2(22.0, 16.0)).1, Ink::Good.colour(ui));
    let place = |node: u8| {
        let (level, width) = (node.ilog2() as f32, f32::from(1u8 << node.ilog2()));
        rect.lerp_inside(vec2((f32::from(node) - width + 0.5) / width, level / 2.0))
    };
    (2..8).for_each(|node| _ = ui.painter().line_segment([place(node), place(node / 2)], (1.2, colour)));
    (1..8).for_each(|node| _ = ui.painter().circle_filled(place(node), 2.2, colour));
}
