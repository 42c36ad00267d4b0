//! The controls that lessons share.

use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::{Id, Response, Slider, TextEdit, Ui};

use crate::widgets;

/// Far more than anybody types in class, and little enough to hash in a frame.
pub const MAX_LETTERS: usize = 10_000;

/// Between two controls.
const GAP: f32 = 14.0;

pub fn slider<N: Numeric>(ui: &mut Ui, name: &str, value: &mut N, range: RangeInclusive<N>) -> bool {
    any_slider(ui, name, Slider::new(value, range))
}

/// A slider that chooses among `values`, and sets `place` to the chosen one's index.
pub fn slider_among(ui: &mut Ui, name: &str, place: &mut usize, values: &[u32]) -> bool {
    let slider = Slider::new(place, 0..=values.len() - 1)
        .custom_formatter(|place, _| values[place as usize].to_string())
        .custom_parser(|text| {
            values.iter().position(|value| text.trim().parse() == Ok(*value)).map(|place| place as f64)
        });
    any_slider(ui, name, slider)
}

/// A slider over the exponents in `range`, which shows what `name_of` makes of that power of two.
pub fn slider_of_powers(
    ui: &mut Ui,
    name: &str,
    exponent: &mut u32,
    range: RangeInclusive<u32>,
    name_of: fn(u64) -> String,
) -> bool {
    let has_changed = any_slider(ui, name, Slider::new(exponent, range).show_value(false));
    ui.add_space(-GAP);
    ui.label(name_of(1 << *exponent));
    ui.add_space(GAP);
    has_changed
}

pub fn any_slider(ui: &mut Ui, name: &str, slider: Slider) -> bool {
    let response = labelled(ui, name, slider);
    if ui.memory(|memory| memory.has_focus(response.id)) {
        ui.data_mut(|data| data.insert_temp(focused_slider(), response.id));
    }
    response.changed()
}

/// Whether a slider has the keyboard's focus.
pub fn is_on_a_slider(ui: &Ui) -> bool {
    let last = ui.data(|data| data.get_temp(focused_slider()));
    last.is_some_and(|id| ui.memory(|memory| memory.has_focus(id)))
}

/// The key under which the last slider that had the focus is remembered.
fn focused_slider() -> Id {
    Id::unique("focused slider")
}

pub fn text(ui: &mut Ui, name: &str, text: &mut String) -> bool {
    labelled(ui, name, field(text).desired_width(220.0)).changed()
}

pub fn field(text: &mut String) -> TextEdit<'_> {
    widgets::line_of(text, "empty").char_limit(MAX_LETTERS)
}

pub fn one_of<T: PartialEq + Copy>(ui: &mut Ui, value: &mut T, options: &[(T, &str)]) -> bool {
    let changes =
        options.iter().filter(|&&(own, name)| ui.selectable_value(value, own, name).changed()).count();
    ui.add_space(GAP);
    changes > 0
}

fn labelled(ui: &mut Ui, name: &str, control: impl egui::Widget) -> Response {
    let label = ui.weak(name);
    let response = ui.add(control).labelled_by(label.id);
    ui.add_space(GAP);
    response
}
