//! The controls that lessons share.

use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::{Slider, TextEdit, Ui};

use crate::widgets;

/// Far more than anybody types in class, and little enough to hash in a frame.
pub const MAX_LETTERS: usize = 10_000;

pub fn slider<N: Numeric>(ui: &mut Ui, name: &str, value: &mut N, range: RangeInclusive<N>) -> bool {
    labelled(ui, name, Slider::new(value, range))
}

/// A slider that chooses among `values`, and sets `place` to the chosen one's index.
pub fn slider_among(ui: &mut Ui, name: &str, place: &mut usize, values: &[u32]) -> bool {
    let slider = Slider::new(place, 0..=values.len() - 1)
        .custom_formatter(|place, _| values[place as usize].to_string())
        .custom_parser(|text| {
            values.iter().position(|value| text.trim().parse() == Ok(*value)).map(|place| place as f64)
        });
    labelled(ui, name, slider)
}

pub fn text(ui: &mut Ui, name: &str, text: &mut String) -> bool {
    labelled(ui, name, field(text).desired_width(280.0))
}

pub fn field(text: &mut String) -> TextEdit<'_> {
    widgets::line_of(text, "empty").char_limit(MAX_LETTERS)
}

pub fn one_of<T: PartialEq + Copy>(ui: &mut Ui, value: &mut T, options: &[(T, &str)]) -> bool {
    let changes =
        options.iter().filter(|&&(own, name)| ui.selectable_value(value, own, name).changed()).count();
    ui.add_space(14.0);
    changes > 0
}

pub fn labelled(ui: &mut Ui, name: &str, control: impl egui::Widget) -> bool {
    let label = ui.weak(name);
    let has_changed = ui.add(control).labelled_by(label.id).changed();
    ui.add_space(14.0);
    has_changed
}
