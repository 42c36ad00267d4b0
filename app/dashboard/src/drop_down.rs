//! A list that drops down, which the keyboard can search and move through.

use egui::{
    Button, ComboBox, FocusDirection, Key, Modifiers, Popup, PopupCloseBehavior, Response, ScrollArea,
    TextEdit, TextWrapMode, Ui, vec2,
};
use hashgrove_core::catalogue::usual_spelling;

/// A list with more options than this has a field to search them.
const LONG: usize = 17;
/// The options that Page Up and Page Down pass.
const PAGE: isize = 10;
const MAX_HEIGHT: f32 = 340.0;

/// A list while it is open.
#[derive(Clone, Default)]
struct Open {
    search: String,
    /// The highlighted option, among those that match.
    at: usize,
    /// For how many more frames that is kept in view. The list has no size in its first.
    frames_to_scroll: u8,
}

/// A list that sets `value` to one of `options`.
pub fn drop_down<T: PartialEq + Clone>(
    ui: &mut Ui,
    name: &str,
    width: f32,
    value: &mut T,
    options: &[(T, String)],
) -> Response {
    let (id, current) =
        (ui.scope_id().with((name, "open")), options.iter().position(|(own, _)| own == value));
    let mut open = ui.data_mut(|data| data.remove_temp::<Open>(id));
    // The keys are taken before the list's button sees them.
    let mut picked = open.as_mut().and_then(|open| open.take_keys(ui, options));
    let mut open = open.unwrap_or(Open { at: current.unwrap_or(0), frames_to_scroll: 2, ..Open::default() });

    let list = ComboBox::from_id_salt(name)
        .width(width)
        .height(2.0 * MAX_HEIGHT)
        .truncate()
        .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
        .selected_text(current.map_or("none", |at| &options[at].1));
    let list = ui.allocate_ui(vec2(width, ui.spacing().interact_size.y), |ui| {
        ui.spacing_mut().button_padding.x = 7.0;
        ui.spacing_mut().icon_width = 10.0;
        list.show_ui(ui, |ui| open.show(ui, options))
    });
    let (button, clicked) = (list.inner.response, list.inner.inner);
    picked = picked.or(clicked.flatten());
    let is_left = ui.input(|input| input.key_pressed(Key::Escape) || input.key_pressed(Key::Tab));
    if clicked.is_some() && (picked.is_some() || is_left) {
        Popup::close_all(ui.ctx());
        ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
        button.request_focus();
    } else if clicked.is_some() {
        ui.data_mut(|data| data.insert_temp(id, open));
    }
    if let Some(at) = picked {
        *value = options[at].0.clone();
        ui.ctx().request_repaint();
    }
    button.accessible_name(name)
}

impl Open {
    /// The indices of the options that have every word of the search.
    fn matches<T>(&self, options: &[(T, String)]) -> Vec<usize> {
        let search = usual_spelling(&self.search);
        let has_words = |&at: &usize| {
            let text = usual_spelling(&options[at].1);
            search.split_whitespace().all(|word| text.contains(word))
        };
        (0..options.len()).filter(has_words).collect()
    }

    /// Moves the highlight, and returns the index of the option that Enter picks.
    fn take_keys<T>(&mut self, ui: &Ui, options: &[(T, String)]) -> Option<usize> {
        let (matches, all) = (self.matches(options), options.len() as isize);
        let presses = |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)) as isize;
        let steps = [
            (Key::ArrowUp, -1),
            (Key::ArrowDown, 1),
            (Key::PageUp, -PAGE),
            (Key::PageDown, PAGE),
            (Key::Home, -all),
            (Key::End, all),
        ];
        let step: isize = steps.into_iter().map(|(key, step)| presses(key) * step).sum();
        if step != 0 {
            self.at = self.at.saturating_add_signed(step).min(matches.len().saturating_sub(1));
            self.frames_to_scroll = 1;
            ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
        }
        matches.get(self.at).copied().filter(|_| presses(Key::Enter) > 0)
    }

    /// Returns the index of the option that was clicked.
    fn show<T>(&mut self, ui: &mut Ui, options: &[(T, String)]) -> Option<usize> {
        if options.len() > LONG {
            let field =
                TextEdit::singleline(&mut self.search).hint_text("Type to search").margin(vec2(8.0, 4.0));
            let field = ui.add(field.desired_width(ui.available_width())).accessible_name("Search");
            if !field.has_focus() {
                field.request_focus();
            }
            if field.changed() {
                (self.at, self.frames_to_scroll) = (0, 1);
            }
        }
        let (matches, mut clicked) = (self.matches(options), None);
        // A long list keeps its height as it is searched, or it could not grow again.
        let is_long = options.len() > LONG;
        let area =
            ScrollArea::vertical().max_height(MAX_HEIGHT).auto_shrink([true, !is_long]).animated(false);
        area.min_scrolled_height(MAX_HEIGHT).show(ui, |ui| {
            ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
            for (place, &index) in matches.iter().enumerate() {
                let option = ui.add(Button::selectable(place == self.at, &options[index].1));
                if place == self.at && self.frames_to_scroll > 0 {
                    option.scroll_to_me(None);
                }
                clicked = clicked.or(option.clicked().then_some(index));
            }
            if matches.is_empty() {
                ui.weak("Nothing matches.");
            }
        });
        if self.frames_to_scroll > 0 {
            self.frames_to_scroll -= 1;
            ui.ctx().request_repaint();
        }
        clicked
    }
}
