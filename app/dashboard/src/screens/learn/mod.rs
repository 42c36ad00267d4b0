//! Lessons to play with. What they show comes from `hashgrove_core::lesson` and the recordings; here it is only drawn.

mod chart;
mod controls;
mod keys;
mod lesson;
mod lessons;
mod player;
mod recordings;
mod stage;
mod tree_picture;

use egui::{Ui, ViewportCommand};
use hashgrove_core::lesson::NAMES;

use self::keys::Keys;
use self::lessons::{Entry, LESSONS};
use self::player::{Order, Playing};
use super::{Screen, Shared};
use crate::{layout, widgets};

#[derive(Default)]
pub struct Learn {
    chosen: usize,
    /// Each lesson that has been shown, as it was left.
    started: [Option<Box<dyn Playing>>; LESSONS.len()],
    keys: Keys,
}

impl Learn {
    fn playing(&mut self) -> &mut dyn Playing {
        &mut **self.started[self.chosen].get_or_insert_with(LESSONS[self.chosen].start)
    }

    fn obey(&mut self, order: Order, ui: &Ui, shared: &mut Shared) {
        match order {
            Order::Open(chosen) => self.chosen = chosen,
            Order::NextLesson => self.chosen = (self.chosen + 1).min(LESSONS.len() - 1),
            Order::LessonBefore => self.chosen = self.chosen.saturating_sub(1),
            Order::Reset => self.started[self.chosen] = None,
            Order::Present(is_on) => {
                shared.is_presenting = is_on;
                ui.ctx().send_viewport_cmd(ViewportCommand::Fullscreen(is_on));
                // Space is to play the lesson, and not to press this button again.
                ui.memory_mut(|memory| {
                    memory.focused().into_iter().for_each(|id| memory.surrender_focus(id))
                });
            }
            _ => self.playing().obey(order),
        }
        ui.ctx().request_repaint();
    }

    /// Returns the lesson that is clicked.
    fn list(&self, ui: &mut Ui) -> Option<usize> {
        let mut clicked = None;
        for (number, Entry { title, about, .. }) in LESSONS.iter().enumerate() {
            if widgets::entry(ui, number == self.chosen, &format!("{}. {title}", number + 1), Some(about))
                .clicked()
            {
                clicked = Some(number);
            }
        }
        ui.separator();
        widgets::caption(
            ui,
            "Left and Right go through the steps, Up and Down through the lessons. Tab reaches the controls. Space plays, and F5 presents.",
        );
        clicked
    }
}

impl Screen for Learn {
    fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let mut order = self.keys.order(ui, shared.is_presenting);
        if !shared.is_presenting {
            layout::side(ui, |ui| order = order.or(self.list(ui).map(Order::Open)));
        }
        let title = LESSONS[self.chosen].title;
        let clicked = self.playing().show(ui, title, shared.is_presenting);
        order.or(clicked).into_iter().for_each(|order| self.obey(order, ui, shared));
        self.keys.note_focus(ui);
    }

    fn link(&self) -> Option<String> {
        let step = self.started[self.chosen].as_ref().map_or(0, |playing| playing.step());
        Some(format!("{}/{}", NAMES[self.chosen], step + 1))
    }

    fn follow_link(&mut self, link: &str) -> bool {
        let (name, step) = link.split_once('/').unwrap_or((link, "1"));
        let Some(chosen) = NAMES.iter().position(|own| *own == name) else { return false };
        (self.chosen, self.started[chosen]) = (chosen, None);
        // Through the earlier steps, which set the controls.
        let (playing, wanted) = (self.playing(), step.parse().unwrap_or(1_usize));
        for before in (0..wanted).skip(1) {
            playing.obey(Order::Next);
            if playing.step() < before {
                break;
            }
        }
        true
    }
}
