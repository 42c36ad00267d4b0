//! Going through a lesson's steps: its words, its controls, its picture, and the buttons below them.

use std::time::Duration;

use egui::{Align, Button, FontId, Frame, Layout, Margin, Panel, RichText, Ui};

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
}

pub trait Playing {
    /// Returns what a button asks for.
    fn show(&mut self, ui: &mut Ui, title: &str, is_presenting: bool) -> Option<Order>;

    fn obey(&mut self, order: Order);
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
        self.lesson.scenes().into_iter().map(Step::Scene).chain([Step::Question, Step::Answer]).collect()
    }

    fn scene(&self) -> L::Scene {
        if let Step::Scene(scene) = self.step { scene } else { L::TRY_THIS.2 }
    }

    fn go_to(&mut self, number: usize) {
        let Some(&step) = self.steps().get(number) else { return };
        let before = std::mem::replace(&mut self.step, step);
        (self.number, self.read_seconds) = (number, 0.0);
        if !matches!([before, step], [Step::Question, Step::Answer] | [Step::Answer, Step::Question]) {
            self.lesson.enter(self.scene());
            self.unfolded = 0.0;
        }
        if self.motion == Motion::Paused || !matches!(step, Step::Scene(_)) {
            self.motion = Motion::Unfolding;
        }
    }

    fn words(&self) -> (String, String) {
        match self.step {
            Step::Scene(scene) => self.lesson.words(scene),
            Step::Question => ("Try this".into(), L::TRY_THIS.0.into()),
            Step::Answer => ("The answer".into(), L::TRY_THIS.1.into()),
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
            self.step != Step::Answer,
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
            // The same number of letters fills a line in any window.
            let size = (ui.available_width() / if is_presenting { 54.0 } else { 62.0 }).min(room / 26.0);
            let ((heading, text), scene) = (self.words(), self.scene());
            layout::card(ui, |ui| {
                ui.set_min_height(5.6 * size);
                let ink = if matches!(self.step, Step::Scene(_)) { Ink::Plain } else { Ink::Good };
                ui.label(RichText::new(heading).font(theme::strong(1.25 * size)).color(ink.colour(ui)));
                ui.label(RichText::new(text).font(FontId::proportional(size)).line_height(Some(1.25 * size)));
            });
            let height = layout::rest_of(ui, room).max(300.0);
            layout::card(&mut layout::band(ui, height), |ui| {
                if is_presenting {
                    ui.style_mut().text_styles.values_mut().for_each(|font| font.size = 0.75 * size);
                    ui.spacing_mut().interact_size.y = 1.4 * size;
                }
                let mut has_changed = ui.horizontal(|ui| self.lesson.controls(ui, scene)).inner;
                let mut stage = Stage::new(ui, self.unfolded);
                self.lesson.draw(&mut stage, scene);
                has_changed |= stage.has_changed;
                if has_changed {
                    // Whoever is playing with it is not to be hurried on.
                    (self.unfolded, self.motion) = (0.0, Motion::Unfolding);
                    ui.ctx().request_repaint();
                }
            });
        });
        order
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
