//! The keys that drive a lesson.

use egui::{FocusDirection, Key, Modifiers, Ui};

use super::controls;
use super::player::Order;

#[derive(Default)]
pub struct Keys {
    /// Whether a field or a slider had the focus in the last frame. Escape takes it away before this one sees the key.
    was_in_a_control: bool,
}

impl Keys {
    /// What the key that was pressed asks for, unless the focused control has its own use for it.
    pub fn order(&self, ui: &Ui, is_presenting: bool) -> Option<Order> {
        let (is_typing, has_focus) =
            (ui.ctx().text_edit_focused(), ui.memory(|memory| memory.focused().is_some()));
        let is_in_a_control = is_typing || controls::is_on_a_slider(ui);
        let keys = [
            (Key::F5, Order::Present(!is_presenting), true),
            (Key::PageDown, Order::Next, true),
            (Key::PageUp, Order::Back, true),
            (Key::ArrowRight, Order::Next, !is_in_a_control),
            (Key::ArrowLeft, Order::Back, !is_in_a_control),
            (Key::ArrowDown, Order::NextLesson, !is_typing),
            (Key::ArrowUp, Order::LessonBefore, !is_typing),
            (Key::Space, Order::PlayOrPause, !has_focus),
            (Key::Escape, Order::Present(false), is_presenting && !self.was_in_a_control),
        ];
        let is_pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let (_, order, _) = keys.into_iter().find(|&(key, _, is_free)| is_free && is_pressed(key))?;
        ui.memory_mut(|memory| {
            memory.move_focus(FocusDirection::None);
            // The next picture has other controls, and none of them is to swallow the next key.
            memory.focused().into_iter().for_each(|id| memory.surrender_focus(id));
        });
        Some(order)
    }

    /// Call it after the frame's controls.
    pub fn note_focus(&mut self, ui: &Ui) {
        self.was_in_a_control = ui.ctx().text_edit_focused() || controls::is_on_a_slider(ui);
    }
}
