//! Going through a lesson's steps: its words, its controls, its picture, and the buttons below them.

use std::time::Duration;

use egui::{
    Align, Align2, Button, FontId, Frame, Layout, Margin, Panel, RichText, ScrollArea, Ui, Vec2, pos2, vec2,
};

use super::lesson::Lesson;
use super::stage::Stage;
use crate::theme::{self, Ink};
use crate::{layout, widgets};

/// Slow, since there is a picture to look at too.
const LETTERS_A_SECOND: f32 = 18.0;
const FRAME: Duration = Duration::from_millis(30);

#[derive(Clone, Copy)]
pub enum Order {
    Next,
    Back,
    PlayOrPause,
    Reset,
    Present(bool),
    Open(usize),
    NextLesson,
    LessonBefore,
}

pub trait Playing {
    /// Returns what a button asks for.
    fn show(&mut self, ui: &mut Ui, title: &str, is_presenting: bool) -> Option<Order>;

    fn obey(&mut self, order: Order);

    /// The step that it is on, from 0.
    fn step(&self) -> usize;
}

pub fn start<L: Lesson>() -> Box<dyn Playing> {
    let lesson = L::default();
    let step = Step::Scene(lesson.scenes()[0]);
    Box::new(Player {
        lesson,
        step,
        number: 0,
        unfolded: 0.0,
        read_seconds: 0.0,
        last_frame: None,
        motion: Motion::Unfolding,
    })
}

struct Player<L: Lesson> {
    lesson: L,
    step: Step<L::Scene>,
    /// The step's place, in case a control takes that step away.
    number: usize,
    /// How much of the picture is there, from 0 to 1.
    unfolded: f32,
    read_seconds: f32,
    /// While something moves: the window's clock at the last frame.
    last_frame: Option<f64>,
    motion: Motion,
}

#[derive(Clone, Copy, PartialEq)]
enum Step<Scene> {
    Scene(Scene),
    Question,
    Answer,
    Sources,
}

#[derive(Clone, Copy, PartialEq)]
enum Motion {
    /// Up to the end of this picture.
    Unfolding,
    /// The picture unfolds, and then the next step follows, up to the question.
    Playing,
    Paused,
}

impl<L: Lesson> Player<L> {
    fn steps(&self) -> Vec<Step<L::Scene>> {
        self.lesson
            .scenes()
            .into_iter()
            .map(Step::Scene)
            .chain([Step::Question, Step::Answer, Step::Sources])
            .collect()
    }

    fn scene(&self) -> L::Scene {
        if let Step::Scene(scene) = self.step { scene } else { L::EXERCISE }
    }

    fn go_to(&mut self, number: usize) {
        let Some(&step) = self.steps().get(number) else { return };
        (self.step, self.number, self.read_seconds, self.unfolded) = (step, number, 0.0, 0.0);
        match step {
            Step::Scene(scene) => self.lesson.enter(scene),
            Step::Question => self.lesson.set_question(),
            Step::Answer => self.lesson.set_answer(),
            Step::Sources => {}
        }
        if self.motion == Motion::Paused || !matches!(step, Step::Scene(_)) {
            self.motion = Motion::Unfolding;
        }
    }

    fn words(&self) -> (String, String) {
        match self.step {
            Step::Scene(scene) => self.lesson.words(scene),
            Step::Question => ("Try this".into(), L::question()),
            Step::Answer => ("The answer".into(), L::answer()),
            Step::Sources => ("Sources".into(), "What this lesson rests on, and where to read more.".into()),
        }
    }

    fn pass_time(&mut self, ui: &Ui) {
        /// A longer gap between frames was spent on another screen.
        const LONGEST_FRAME: f64 = 0.5;
        let now = ui.input(|input| input.time);
        let seconds = self.last_frame.take().map_or(0.0, |before| (now - before).min(LONGEST_FRAME)) as f32;
        if self.motion == Motion::Paused {
            return;
        }
        self.unfolded = (self.unfolded + seconds / L::seconds(self.scene())).min(1.0);
        self.read_seconds += seconds;
        let is_read =
            self.unfolded == 1.0 && self.read_seconds > self.words().1.len() as f32 / LETTERS_A_SECOND;
        if self.motion == Motion::Playing && is_read {
            self.go_to(self.number + 1);
        }
        if self.motion == Motion::Playing || self.unfolded < 1.0 {
            self.last_frame = Some(now);
            ui.ctx().request_repaint_after(FRAME);
        }
    }

    /// The controls, and the stage below them, which is `zoom` times as wide as the room.
    fn picture(&mut self, ui: &mut Ui, zoom: f32) {
        let (scene, is_sources) = (self.scene(), self.step == Step::Sources);
        let mut has_changed =
            !is_sources && ui.horizontal_wrapped(|ui| self.lesson.controls(ui, scene)).inner;
        let room = ui.available_size() * Vec2::new(zoom, 1.0);
        ScrollArea::new([zoom > 1.0, false]).show(ui, |ui| {
            let mut stage = Stage::new(ui, room, self.unfolded);
            if is_sources {
                draw_sources(&stage, L::SOURCES)
            } else {
                self.lesson.draw(&mut stage, scene)
            }
            has_changed |= stage.has_changed;
        });
        let opened = self.lesson.opened().map(Step::Scene);
        if let Some(number) = self.steps().into_iter().position(|step| Some(step) == opened) {
            self.go_to(number);
        }
        if has_changed {
            // Whoever is playing with it is not to be hurried on, or kept waiting.
            (self.unfolded, self.motion) = (if L::replays(scene) { 0.0 } else { 1.0 }, Motion::Unfolding);
            ui.ctx().request_repaint();
        }
    }

    fn buttons(&self, ui: &mut Ui, title: &str, is_presenting: bool) -> Option<Order> {
        let (steps, mut order) = (self.steps().len(), None);
        let mut button = |ui: &mut Ui, name, is_enabled, own| {
            if ui.add_enabled(is_enabled, Button::new(name).min_size(widgets::BUTTON)).clicked() {
                order = Some(own);
            }
        };
        button(ui, "Back", self.number > 0, Order::Back);
        let is_next = widgets::primary(
            ui,
            if self.step == Step::Question { "Answer" } else { "Next" },
            self.step != Step::Sources,
        );
        let play = if self.motion == Motion::Playing { "Pause" } else { "Play" };
        button(ui, play, matches!(self.step, Step::Scene(_)), Order::PlayOrPause);
        button(ui, "Reset", true, Order::Reset);
        ui.weak(format!("{title}: step {} of {steps}", self.number + 1));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            button(
                ui,
                if is_presenting { "Stop presenting" } else { "Present" },
                true,
                Order::Present(!is_presenting),
            );
        });
        order.or(is_next.then_some(Order::Next))
    }
}

fn draw_sources(stage: &Stage, sources: &[(&str, &str)]) {
    for (row, (source, purpose)) in sources.iter().enumerate() {
        let y = 36.0 + 74.0 * row as f32;
        stage.headline(pos2(10.0, y), Align2::LEFT_CENTER, Ink::Plain, source);
        stage.label(10.0, y + 25.0, Ink::Weak, purpose);
    }
}

impl<L: Lesson> Playing for Player<L> {
    fn show(&mut self, ui: &mut Ui, title: &str, is_presenting: bool) -> Option<Order> {
        let steps = self.steps();
        self.number =
            steps.iter().position(|step| *step == self.step).unwrap_or(self.number.saturating_sub(1));
        self.step = steps[self.number];
        self.pass_time(ui);

        let frame = Frame::new().fill(theme::palette(ui).surface).inner_margin(Margin::symmetric(10, 0));
        let bar = Panel::bottom("buttons").resizable(false).exact_size(44.0).frame(frame);
        let order = bar
            .show(ui, |ui| ui.horizontal_centered(|ui| self.buttons(ui, title, is_presenting)).inner)
            .inner;

        layout::centre(ui, |ui, room| {
            // Zooming leaves fewer points, and a lesson that only filled them would never grow.
            let zoom = ui.ctx().zoom_factor().max(1.0);
            let whole = zoom * vec2(ui.available_width(), room);
            // The same number of letters fills a line in any window.
            let size = (whole.x / if is_presenting { 60.0 } else { 64.0 }).min(whole.y / 28.0);
            let (heading, text) = self.words();
            layout::card(ui, |ui| {
                ui.set_min_height(5.6 * size);
                let ink = if matches!(self.step, Step::Scene(_)) { Ink::Plain } else { Ink::Good };
                ui.label(RichText::new(heading).font(theme::strong(1.25 * size)).color(ink.colour(ui)));
                ui.label(RichText::new(text).font(FontId::proportional(size)).line_height(Some(1.25 * size)));
            });
            let height = layout::rest_of(ui, whole.y).max(300.0);
            layout::card(&mut layout::band(ui, height), |ui| {
                if is_presenting {
                    ui.style_mut().text_styles.values_mut().for_each(|font| font.size = 0.75 * size);
                    ui.spacing_mut().interact_size.y = 1.4 * size;
                }
                self.picture(ui, zoom);
            });
        });
        order
    }

    fn step(&self) -> usize {
        self.number
    }

    fn obey(&mut self, order: Order) {
        match order {
            Order::Next => self.go_to(self.number + 1),
            Order::Back => self.go_to(self.number.saturating_sub(1)),
            Order::PlayOrPause if self.motion == Motion::Playing => self.motion = Motion::Paused,
            Order::PlayOrPause if matches!(self.step, Step::Scene(_)) => self.motion = Motion::Playing,
            _ => {}
        }
    }
}
