//! Lessons to play with. What they show comes from `hashgrove_core::lesson` and the tuner; here it is only drawn.

mod banks;
mod controls;
mod ggm;
mod idle_lanes;
mod lesson;
mod merkle;
mod occupancy;
mod one_time;
mod player;
mod race;
mod slh_dsa;
mod stage;
mod tree_picture;

use std::sync::LazyLock;

use egui::{FocusDirection, Key, Modifiers, Ui, ViewportCommand};
use hashgrove_core::lesson::NAMES;
use hashgrove_tuner::Run;

use self::player::{Order, Playing, start};
use super::{Screen, Shared};
use crate::{layout, widgets};

struct Entry {
    title: &'static str,
    about: &'static str,
    start: fn() -> Box<dyn Playing>,
}

/// The lessons, in the order of [`NAMES`].
const LESSONS: [Entry; NAMES.len()] = [
    Entry { title: "A Merkle tree", about: "One hash for a whole list", start: start::<merkle::Merkle> },
    Entry {
        title: "A one-time signature",
        about: "Signing with only a hash",
        start: start::<one_time::OneTime>,
    },
    Entry { title: "SLH-DSA", about: "A real signature, taken apart", start: start::<slh_dsa::SlhDsa> },
    Entry { title: "A GGM tree", about: "Many secrets from one seed", start: start::<ggm::Ggm> },
    Entry {
        title: "Why GPUs idle on trees",
        about: "Lanes, levels and barriers",
        start: start::<idle_lanes::IdleLanes>,
    },
    Entry {
        title: "Occupancy and banks",
        about: "What a tuner has to weigh",
        start: start::<occupancy::Occupancy>,
    },
];

/// Every shape of the FORS kernel, timed on an H100.
static RECORDING: LazyLock<Run> = LazyLock::new(|| {
    let recording = hashgrove_assets::run("sphincs-sha256-128f-simple-fors");
    Run::read(recording.expect("it is shipped").text.as_bytes()).expect("a test reads it")
});

#[derive(Default)]
pub struct Learn {
    chosen: usize,
    /// Started when it is first shown.
    playing: Option<Box<dyn Playing>>,
}

impl Learn {
    /// Opens on the lesson of that `name`, or else on the first.
    pub fn on(name: &str) -> Self {
        Self { chosen: NAMES.iter().position(|own| *own == name).unwrap_or(0), playing: None }
    }

    fn obey(&mut self, order: Order, ui: &Ui, shared: &mut Shared) {
        match order {
            Order::Open(chosen) if chosen != self.chosen && chosen < LESSONS.len() => {
                *self = Self { chosen, playing: None }
            }
            Order::Reset => self.playing = None,
            Order::Present(is_on) => {
                shared.is_presenting = is_on;
                ui.ctx().send_viewport_cmd(ViewportCommand::Fullscreen(is_on));
            }
            _ => self.playing.iter_mut().for_each(|playing| playing.obey(order)),
        }
        ui.ctx().request_repaint();
    }

    /// A focused control has its own use for the keys. On a projector, only a text field keeps them.
    fn order_by_key(&self, ui: &Ui, is_presenting: bool) -> Option<Order> {
        let is_taken = if is_presenting {
            ui.ctx().text_edit_focused()
        } else {
            ui.memory(|memory| memory.focused().is_some())
        };
        let always = [
            (Key::F5, Order::Present(!is_presenting)),
            (Key::PageDown, Order::Next),
            (Key::PageUp, Order::Back),
        ];
        let others = [
            (Key::ArrowRight, Order::Next),
            (Key::ArrowLeft, Order::Back),
            (Key::ArrowDown, Order::Open(self.chosen + 1)),
            (Key::ArrowUp, Order::Open(self.chosen.saturating_sub(1))),
            (Key::Space, Order::PlayOrPause),
        ];
        let leave = (is_presenting && !is_taken).then_some((Key::Escape, Order::Present(false)));
        let mut keys = always.into_iter().chain(others.into_iter().filter(|_| !is_taken)).chain(leave);
        let (_, order) =
            keys.find(|(key, _)| ui.input_mut(|input| input.consume_key(Modifiers::NONE, *key)))?;
        ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
        Some(order)
    }
}

impl Screen for Learn {
    fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let mut order = self.order_by_key(ui, shared.is_presenting);
        if !shared.is_presenting {
            layout::side(ui, |ui| {
                for (number, Entry { title, about, .. }) in LESSONS.iter().enumerate() {
                    let entry = widgets::entry(
                        ui,
                        number == self.chosen,
                        &format!("{}. {title}", number + 1),
                        Some(about),
                    );
                    order = order.or(entry.clicked().then_some(Order::Open(number)));
                }
                ui.separator();
                widgets::caption(
                    ui,
                    "Left and Right go through the steps, Up and Down through the lessons. Space plays, and F5 presents.",
                );
            });
        }
        let Entry { title, start, .. } = LESSONS[self.chosen];
        let clicked = self.playing.get_or_insert_with(start).show(ui, title, shared.is_presenting);
        order.or(clicked).into_iter().for_each(|order| self.obey(order, ui, shared));
    }
}
